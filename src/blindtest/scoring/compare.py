"""Two runs, paired by case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean

from msgspec.structs import asdict, replace

from blindtest.errors import InputError, suggest
from blindtest.records.answers import Answer
from blindtest.records.comparisons import Comparison, Contrast, Flipped
from blindtest.records.events import Event
from blindtest.records.tasks import TASKS
from blindtest.scoring.contest import Contest
from blindtest.scoring.doubts import Claim, blocked, doubts, provisional, qualified
from blindtest.scoring.doubts.gate import NoWorse
from blindtest.scoring.doubts.lead import Lead, NoLead
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.history import History
from blindtest.scoring.one_label import about_label
from blindtest.scoring.repeats import case_means, usual_grade
from blindtest.scoring.rulings import final_rulings
from blindtest.scoring.scorecard import Scored, score
from blindtest.scoring.wording import few_families
from blindtest.stats.families import too_few
from blindtest.stats.paired import Series, cases_to_settle, difference, name_of_test, p_value
from blindtest.stats.ranks import holm
from blindtest.stats.rounding import rounded, significant
from blindtest.text.label_sets import labels_in
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count

FEWEST_DISCORDANT = 10


def compare(
    a: Evidence,
    b: Evidence,
    events: Mapping[str, Event],
    *,
    rule: str | None = None,
    scored: Sequence[Scored] = (),
) -> Comparison:
    """A against B. `rule` limits it to one label or tag.

    `scored` holds the ledger's runs, which tell what each strategy and its components have seen.
    """
    _check_comparable(a, b)
    if rule is not None and a.dataset.multi_label:
        a, b, events = about_label(a, b, events, rule)
    ours, theirs = score(a, events), score(b, events)
    history = History([*scored, ours, theirs], events)
    contest = Contest.on_panel_of(ours)
    contest = contest if rule is None else contest.within(set(_under_rule(a, b, rule)))
    if not contest.places:
        raise InputError("Every one of these cases is erased, so there is nothing to compare the runs on.")
    first, second = contest.series(ours.weights), contest.series(theirs.weights)
    overall = _contrast(first, second)
    needed = None if overall.significant else cases_to_settle(first, second)
    alone = _contrast(Series(first.weights), Series(second.weights)) if too_few(first.families) else None
    corrected = history.labels.difference(ours, theirs, contest)
    found = doubts(_claim(ours, theirs, overall, contest), history)
    unfit = tuple(doubt.text for doubt in doubts(NoWorse(ours, theirs, contest), history))
    deciding = corrected if corrected and corrected.significant else overall
    return Comparison(
        **asdict(overall),
        a=a.run.id,
        b=b.run.id,
        rule=rule,
        metric=ours.card.metric if ours.card.metric == theirs.card.metric else None,
        a_accuracy=rounded(fmean(first.weights)),
        b_accuracy=rounded(fmean(second.weights)),
        sentence=qualified(_sentence(a, b, overall, needed, blocked(found)), found),
        cases_needed=needed,
        warnings=(
            *_evidence_warnings(overall, alone, len(first.sizes), len(ours.erased)),
            *_run_warnings([ours] if a.run.id == b.run.id else [ours, theirs], history),
            *unfit,
        ),
        unfit=unfit,
        by_case=alone,
        by_tag=_by_tag(a, ours, theirs, contest),
        flipped=_flipped(a, b, events, contest),
        corrected=corrected,
        doubts=found,
        provisional=provisional(found),
        no_worse=not unfit and not (deciding.significant and deciding.difference < 0),
    )


def _claim(a: Scored, b: Scored, result: Contrast, contest: Contest) -> Claim:
    if not result.significant:
        return NoLead([a, b])
    better, worse = (a, b) if result.difference > 0 else (b, a)
    return Lead(better, [worse], contest, whole_field=False)


def _flipped(a: Evidence, b: Evidence, events: Mapping[str, Event], contest: Contest) -> tuple[Flipped, ...]:
    """With repeats, a case has their mean weight and their most frequent grade."""
    ours, theirs = ([final_rulings(one, events) for one in run.by_repeat()] for run in (a, b))
    gaps = [rounded(one - other) for one, other in zip(case_means(ours), case_means(theirs), strict=True)]
    return tuple(
        Flipped(a.cases[at].id, usual_grade(ours, at), usual_grade(theirs, at), gaps[at])
        for at in contest.places
        if gaps[at]
    )


def _check_comparable(a: Evidence, b: Evidence) -> None:
    panel = a.panel.id
    regrade = f"blindtest regrade --panel {panel} --judge {a.run.judge} --truth {a.run.truth}"
    if panel != b.panel.id:
        why = f'they are on different panels ("{panel}" and "{b.panel.id}"). Run both strategies on one panel'
    elif a.attempt.id == b.attempt.id and a.run.id != b.run.id:
        why = "they are one attempt under two judges or truths. `blindtest board` shows the change"
    elif a.run.judge != b.run.judge:
        why = f'they have different judges ("{a.run.judge}" and "{b.run.judge}"). Run `{regrade}`'
    elif a.run.truth != b.run.truth:
        why = f"they have different truth versions ({a.run.truth} and {b.run.truth}). Run `{regrade}`"
    elif a.attempt.corpora != b.attempt.corpora:
        why = "they searched different corpus versions. Run both again on the same corpus, with --again"
    else:
        return
    raise InputError(f"{a.run.id} and {b.run.id} are not comparable: {why}.")


def _under_rule(a: Evidence, b: Evidence, rule: str) -> list[int]:
    """The cases with the tag, and those where the label is the truth or either run's answer.

    On its true cases alone, a wording that gave the label to everything would win. Both runs choose
    alike, so the test stays fair.
    """
    verdict = TASKS[a.dataset.task].labelled

    def named(texts: Iterable[str]) -> Iterable[str]:
        return chain.from_iterable(map(labels_in, texts)) if a.dataset.multi_label else texts

    labels = {label for truth in a.truths for label in named(truth.answers)} if verdict else set()
    tags = {tag for case in a.cases for tag in case.tags}
    wanted = {verdict_key(rule)}.intersection(map(verdict_key, labels))
    # A tag is COLUMN=VALUE, and the value alone names it too.
    same_tags = {tag for tag in tags if rule.casefold() in (tag.casefold(), tag.casefold().partition("=")[2])}
    if not wanted and not same_tags:
        advice = suggest(rule, sorted(labels | tags))
        raise InputError(f'No case on panel "{a.panel.id}" has the label or tag "{rule}". {advice}')
    if not wanted:
        return [index for index, case in enumerate(a.cases) if same_tags.intersection(case.tags)]
    return [
        index
        for index, (truth, ours, theirs) in enumerate(zip(a.truths, _verdicts(a), _verdicts(b), strict=True))
        if wanted.intersection(map(verdict_key, named((*truth.answers, ours, theirs))))
    ]


def _verdicts(evidence: Evidence) -> Iterator[str]:
    for prediction in evidence.predictions:
        given = prediction.outcome
        yield str(given.answer) if isinstance(given, Answer) and not given.declined else ""


def _contrast(a: Series, b: Series) -> Contrast:
    n, p = len(a.points), p_value(a, b)
    better = sum(one > other for one, other in zip(a.points, b.points, strict=True))
    worse = sum(one < other for one, other in zip(a.points, b.points, strict=True))
    gap, interval = difference(a, b)
    return Contrast(
        n, better, worse, n - better - worse, gap, interval, rounded(p), significant(p), name_of_test(a, b)
    )


def _by_tag(evidence: Evidence, a: Scored, b: Scored, contest: Contest) -> dict[str, Contrast]:
    tagged: dict[str, list[int]] = defaultdict(list)
    for index in contest.places:
        for tag in set(evidence.cases[index].tags):
            tagged[tag].append(index)
    parts = {tag: Contest(tagged[tag], contest.panel_families) for tag in sorted(tagged)}
    series = {tag: (part.series(a.weights), part.series(b.weights)) for tag, part in parts.items()}
    adjusted = holm([p_value(*pair) for pair in series.values()])
    return {
        tag: replace(_contrast(*pair), p=p, significant=significant(p))
        for (tag, pair), p in zip(series.items(), adjusted, strict=True)
    }


def _sentence(a: Evidence, b: Evidence, result: Contrast, needed: int | None, in_doubt: bool) -> str:
    one, other = a.attempt.strategy, b.attempt.strategy
    if one == other:
        one, other = f"{one} (attempt {a.attempt.number})", f"{other} (attempt {b.attempt.number})"
    if result.significant:
        gap, ahead = f"{100 * abs(result.difference):.1f} points", result.difference > 0
        if in_doubt:
            return f"Neither is shown to be better, though {one if ahead else other} scores {gap} more."
        return f"{one} is {'better' if ahead else 'worse'} than {other} by {gap} ({_p(result.p)})."
    sentence = f"{one} and {other} cannot be told apart on {count(result.n, 'case')} ({_p(result.p)})."
    return f"{sentence} If the gap is real, about {needed:,} cases would show it." if needed else sentence


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _evidence_warnings(result: Contrast, alone: Contrast | None, families: int, erased: int) -> Iterator[str]:
    if erased:
        yield f"Left out for both runs: {count(erased, 'erased case')}."
    if (discordant := result.better + result.worse) < FEWEST_DISCORDANT:
        yield (
            f"The runs differ on {count(discordant, 'case')}. "
            f"Under {FEWEST_DISCORDANT} discordant pairs, a test can show very little."
        )
    if alone:
        yield (
            f"{few_families(families)} "
            f"If every case stood alone, {_p(alone.p)}, but that overstates the certainty."
        )


def _run_warnings(runs: Sequence[Scored], history: History) -> Iterator[str]:
    for run in runs:
        id = run.card.run
        if cases := len(history.contaminated(run)):
            yield f"{id} is contaminated: its strategy has the text of {count(cases, 'case')} of this panel."
        if cases := history.in_sample(run):
            yield f"{id} is in-sample: {count(cases, 'case')} of this panel taught it."
        if history.holdout_worn(run):
            yield f"The holdout was used repeatedly for {id}, so it is not a fresh test."
    if len({run.card.supplied for run in runs}) > 1:
        yield "One run's grades were supplied and the other's were not, so they may not be graded alike."
