"""Whether a result can rest on its judge. Where people have labelled the answers, they decide."""

from collections.abc import Iterator, Sequence

from blindtest.records.scores import CorrectedDifference, Doubt
from blindtest.records.tasks import TASKS
from blindtest.scoring.contest import Contest
from blindtest.scoring.doubts import commands
from blindtest.scoring.history import History, most_of
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import gap_with_span
from blindtest.text.plurals import count, portion

GOOD_KAPPA = 0.6
"""By convention, agreement above this is substantial."""
ENOUGH_LABELS = 30
"""With fewer, neither a kappa nor the mere sign of a difference says much."""
MOST_BEYOND_JUDGE = 0.1
"""The share of the truths that may be too long for the `reference` judge, or in another language."""


def against_grades(run: Scored, history: History) -> Iterator[Doubt]:
    """Labels and rankings are graded by rule. Free text takes judgment, and a judge must earn trust in it."""
    card = run.card
    if not TASKS[card.task].free_text:
        return
    agreement = history.agreement(run)
    if not run.graded_by_judge:
        text = f"The grades of {card.strategy} were supplied, so no check of judge {card.judge} covers them."
        yield Doubt("judge-unchecked", text, commands.label_answers(run), blocks=False)
    elif agreement.labels < ENOUGH_LABELS:
        so_far = (
            f": it has {agreement.labels} of the {ENOUGH_LABELS} labels needed" if agreement.labels else ""
        )
        text = f"Judge {card.judge} has not been checked against people on this dataset{so_far}."
        yield Doubt("judge-unchecked", text, commands.label_answers(run), blocks=False)
    elif agreement.kappa is None or agreement.kappa <= GOOD_KAPPA:
        kappa = "no kappa" if agreement.kappa is None else f"kappa {agreement.kappa:.2f}"
        text = (
            f"Judge {card.judge} does not agree well enough with people on this dataset "
            f"({kappa} on {count(agreement.labels, 'label')}; it needs over {GOOD_KAPPA})."
        )
        yield Doubt("judge-disagrees", text, commands.change_judge(run), blocks=False)
    yield from _beyond_judge(run)


def against_lead(
    leader: Scored, rivals: Sequence[Scored], contest: Contest, history: History
) -> Iterator[Doubt]:
    """People's labels contradict the lead, bear it out, or leave it with the judge for now."""
    gaps = [(rival, history.labels.difference(leader, rival, contest)) for rival in rivals]
    open_gaps = [(rival, gap) for rival, gap in gaps if not bears_out(gap)]
    labelled = [(rival, gap) for rival, gap in open_gaps if gap]
    if against := [(rival, gap) for rival, gap in labelled if _contradicts(gap, leader, rival, contest)]:
        rival, gap = min(against, key=lambda pair: pair[1].difference)
        text = f"People's labels do not bear the judge out: {_by_people(leader, rival, gap)}."
        yield Doubt("labels-contradict", text, commands.change_judge(leader), blocks=True)
    elif earlier := [
        doubt for rival, gap in gaps if not gap for doubt in contradicted_earlier(leader, rival, history)
    ]:
        yield max(earlier, key=lambda doubt: doubt.blocks)
    elif labelled and TASKS[leader.card.task].free_text:
        rival, gap = min(labelled, key=lambda pair: pair[1].interval[0])
        more = (
            f"Labels on about {count(gap.more_labels, 'more case')} would settle it."
            if gap.more_labels
            else "Even labels on the whole panel may not settle it."
        )
        text = f"People's labels leave it open: {_by_people(leader, rival, gap)}. {more}"
        yield Doubt("labels-undecided", text, commands.label_answers(leader), blocks=False)
    elif open_gaps:
        yield from against_grades(leader, history)


def contradicted_earlier(
    run: Scored, rival: Scored, history: History, *, worse: bool = False
) -> Iterator[Doubt]:
    """A panel that grows leaves its sample behind, but what people said of the same answers still holds.

    They saw no lead or, with `worse`, found the run clearly worse. It blocks while those are most cases.
    """
    runs = history.runs_on(run.card.dataset)[::-1] if history.labels.any_given else []
    for ours in (one for one in runs if one.card.panel != run.card.panel and _continues(run, one)):
        theirs = next((one for one in runs if one.group == ours.group and _continues(rival, one)), None)
        contest = Contest.on_panel_of(ours)
        if not theirs or not (gap := history.labels.difference(ours, theirs, contest)):
            continue
        if gap.difference <= 0 and (gap.significant if worse else _contradicts(gap, ours, theirs, contest)):
            text = (
                f"People's labels on panel {ours.card.panel} did not bear the judge out: "
                f"{_by_people(ours, theirs, gap)}."
            )
            blocks = most_of(set(ours.cases).intersection(run.cases), run.cases)
            yield Doubt("labels-contradict", text, commands.label_answers(run), blocks=blocks)
        return


def _continues(run: Scored, earlier: Scored) -> bool:
    """It has most of the earlier run's answers, against the same truth."""
    if run.card.strategy != earlier.card.strategy:
        return False
    now, then = (set(zip(one.cases, one.first_versions, one.answers, strict=True)) for one in (run, earlier))
    return 2 * len(now & then) > len(then)


def bears_out(gap: CorrectedDifference | None) -> bool:
    """People's labels put the first run clearly ahead."""
    return bool(gap and gap.significant and gap.difference > 0)


def _contradicts(gap: CorrectedDifference, leader: Scored, rival: Scored, contest: Contest) -> bool:
    """People see no lead and have seen enough to say so, or they have seen every case and it is not clear."""
    ours, theirs = leader.judged, rival.judged
    by_judge = sum(ours[at] - theirs[at] for at in contest.places) / len(contest.places)
    enough = gap.labels >= ENOUGH_LABELS or gap.interval[1] < by_judge
    return (gap.difference <= 0 and enough) or gap.more_labels == 0


def _by_people(leader: Scored, rival: Scored, gap: CorrectedDifference) -> str:
    return (
        f"on {count(gap.labels, 'case')} they put {leader.card.strategy} at "
        f"{gap_with_span(gap.difference, gap.interval)} points against {rival.card.strategy}"
    )


def _beyond_judge(run: Scored) -> Iterator[Doubt]:
    card = run.card
    for kind, cases, problem in (
        ("long-truth", run.long_truths, "too long to be graded by comparing words"),
        ("language", run.foreign_truths, "in a language that it cannot read"),
    ):
        if cases > MOST_BEYOND_JUDGE * card.n:
            text = f"For judge {card.judge}, {portion(cases, card.n, 'truth', 'is', 'are')} {problem}."
            settle = f"blindtest distil {card.dataset} --by DISTILLER" if kind == "long-truth" else None
            yield Doubt(kind, text, settle or commands.change_judge(run), blocks=False)
