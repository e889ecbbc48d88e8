"""What a reader must be told: a few words on a row, and a sentence on a group."""

from collections.abc import Iterator, Sequence

from blindtest.records.leaderboard import Group, Row
from blindtest.records.manifests import RankBy
from blindtest.records.scores import Doubt
from blindtest.scoring.controls import PARROT
from blindtest.scoring.efficiency import partly_measured
from blindtest.scoring.history import History, flip_words
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import listed, percent
from blindtest.text.plurals import agreeing, count

BEST_TRADE_OFF = "best trade-off"
AUTHOR_MAY_HAVE_READ = "A strategy's author may still have read the truth."
ENFORCED_LEAVES_OPEN = f"Enforced: the strategy could not reach the truth as it ran. {AUTHOR_MAY_HAVE_READ}"
ECHO_LIMIT = 0.2
"""A parrot with this raw accuracy is doing well."""


def marks(row: Row, run: Scored, history: History) -> Iterator[str]:
    reasons = {"retracted": row.retracted, "retired": history.retired.get(row.strategy)}
    yield from (f"{word}: {why}" if why else word for word, why in reasons.items() if why is not None)
    if row.contaminated:
        yield f"contaminated: {count(row.contaminated, 'case')}"
    if history.mostly_contaminated(run):
        yield "unranked"
    if row.in_sample:
        yield f"in-sample: {count(row.in_sample, 'case')}"
    if len(run.grid) > 1 and _is_best_of_grid(run, history):
        yield f"chosen from a grid of {len(run.grid)}"
    if history.holdout_worn(run):
        yield f"{row.holdout_looks} holdout looks"
    if fall := history.forward.fall(run):
        yield f"falls to {percent(fall.after)} on forward cases"
    yield from _grading(row, run)
    if row.failures:
        yield f"{count(row.failures, 'error')} counted as wrong"
    if withdrawn := history.withdrawn_answers(run):
        yield f"{count(withdrawn, 'answer')} from a retracted attempt"
    yield from _steadiness(row, run)
    if partly := partly_measured(run.card):
        yield f"no total: {partly}"
    if row.best_trade_off:
        yield BEST_TRADE_OFF


def _is_best_of_grid(run: Scored, history: History) -> bool:
    others = (one for one in history.standing(history.group_of(run)) if one.card.strategy in run.grid)
    return all(one.card.raw_accuracy <= run.card.raw_accuracy for one in others)


def _grading(row: Row, run: Scored) -> Iterator[str]:
    if row.supplied:
        yield "supplied grades"
    if run.graded_by_people:
        yield f"{len(run.graded_by_people):,} graded by a person"
    if row.overridden:
        yield f"{row.overridden:,} overridden" + (f" ({run.disputed:,} disputed)" if run.disputed else "")


def _steadiness(row: Row, run: Scored) -> Iterator[str]:
    if row.repeats:
        scores = row.repeats.raw_accuracies
        yield f"mean of {row.repeats.n} repeats, from {percent(min(scores))} to {percent(max(scores))}"
    if row.flips or (run.strategy_varies and not row.repeats):
        yield flip_words(row.flips)


def order_warning(ranked: Sequence[Row], rank_by: RankBy) -> Iterator[str]:
    """Point at the row that gains most when the cases that it left unverifiable are not counted."""
    gains = [(row.raw_rank - row.gradable_rank, row) for row in ranked if row.raw_rank and row.gradable_rank]
    gain, row = max(gains, key=lambda pair: pair[0], default=(0, None))
    if gain and row:
        advice = " Abstaining games this order." if rank_by == "gradable" else ""
        yield (
            f"The two orders differ: {row.name} ranks {row.raw_rank} by raw accuracy, "
            f"but {row.gradable_rank} by accuracy on its {count(row.gradable, 'gradable case')} "
            f"of {row.n:,}.{advice}"
        )


def control_warnings(ranked: Sequence[Row], control: Row) -> Iterator[str]:
    score = percent(control.raw_accuracy)
    if control.strategy == PARROT and control.raw_accuracy >= ECHO_LIMIT:
        yield f"A parrot that repeats the input scores {score}, so this judge or truth rewards echoing."
    if behind := [row.name for row in ranked if not row.beats_control]:
        verb = agreeing(len(behind), "does", "do")
        yield f"{listed(behind)} {verb} not clearly beat the control ({control.name}: {score})."


def exposure_warnings(ranked: Sequence[Row], holdout_worn: Sequence[str]) -> Iterator[str]:
    """The ways in which a strategy may have seen what it is tested on."""
    if names := [row.name for row in ranked if row.contaminated]:
        yield f"This panel's own text is in the files of {listed(names)}, so expect less on new cases."
    if names := [row.name for row in ranked if row.in_sample]:
        yield f"Cases on this panel trained or amended {listed(names)}, so expect less on new cases."
    if holdout_worn:
        yield f"The holdout was used repeatedly for {listed(holdout_worn)}, so it is not a fresh test."


def group_notes(group: Group) -> list[str]:
    """What follows a group's table, wherever it is shown."""
    findings = [group.findings.sentence] if group.findings else []
    check = group.judge_check
    judge = [check.sentence] if check.checked or not check.by_rule else []
    return [*group.warnings, *judge, *findings, *how_to_settle(group.doubts)]


def how_to_settle(doubts: Sequence[Doubt]) -> list[str]:
    commands = dict.fromkeys(doubt.command for doubt in doubts)
    return [f"To settle the doubt{'s' * (len(doubts) > 1)}: {'; '.join(commands)}"] if doubts else []
