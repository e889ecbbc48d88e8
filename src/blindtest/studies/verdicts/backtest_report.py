"""All that the backtest of a judgment stage found, in the order in which it should be read."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from blindtest.backtest.results import CaseResult
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.records.base import Result
from blindtest.records.decisions import Amendment, Triage
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import percent, span
from blindtest.stats.rounding import rounded
from blindtest.studies.holdout.disclosure import describe_looks
from blindtest.studies.holdout.looks import WORN, read_history
from blindtest.studies.verdicts.amend import lesson, teaches
from blindtest.studies.verdicts.borderline import close_calls
from blindtest.studies.verdicts.confidence import ConfidenceCalibration, calibration
from blindtest.studies.verdicts.confusion import ConfusionMatrix, confusion, label_names
from blindtest.studies.verdicts.triage import OPENING, TriageResult, confirmed, sort_errors
from blindtest.studies.verdicts.verdict_run import named
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count

SHADOW = (
    "A backtest replays history. Going live still needs agreement in shadow operation: "
    "let the stage judge new cases beside people, without acting, and compare."
)


class CohortSummary(Result):
    """What the cohort consists of, and what to keep in mind about its labels."""

    panel: str
    drawn: str
    n: int
    splits: dict[str, int]
    dates: tuple[str, str] | None
    labels: dict[str, int]
    caveats: tuple[str, ...]


class AdjustedMatrix(Result):
    """The same cohort, if the confirmed buckets are right."""

    matrix: ConfusionMatrix
    score_at_best: float
    """If the strategy was also right wherever the truth was confirmed as weak."""
    assumptions: tuple[str, ...]


class ProposedAmendment(Result):
    """An amendment that some errors call for."""

    text: str
    cases: tuple[str, ...]
    forks: tuple[str, ...]
    """The strategies whose prompt `amend` added it to."""


class BorderlineCase(Result):
    case: str
    opening: str
    answer: str
    truth: tuple[str, ...]
    confidence: float | None
    flagged: bool
    """The strategy itself called it borderline."""
    because: str


class BacktestReport(Result):
    cohort: CohortSummary
    raw: ConfusionMatrix
    adjusted: AdjustedMatrix | None
    """Null until an error is triaged."""
    errors: TriageResult
    amendments: tuple[ProposedAmendment, ...]
    borderline: tuple[BorderlineCase, ...]
    borderline_closed: int
    """Borderline holdout cases, which are not listed."""
    holdout_looks: int
    limits: tuple[str, ...]
    calibration: ConfidenceCalibration | None
    """Null where no answer has a confidence."""


def backtest_report(
    store: Store, evidence: Evidence, scored: Scored, rows: Sequence[CaseResult], *, opened: bool = False
) -> BacktestReport:
    """With `opened`, holdout cases are listed too, and the caller has recorded the look."""
    names, triaged = label_names(rows), confirmed(store, evidence.run.id, rows)
    hidden = {} if opened else _holdout_labels(store, evidence, rows, names)
    names |= hidden
    raw, history = confusion(rows, names), read_history(store)
    visible = {row.case: row for row in rows if opened or row.split == "dev"}
    calls = close_calls(store, rows)
    borderline = tuple(_borderline(visible[id], call.because) for id, call in calls.items() if id in visible)
    return BacktestReport(
        cohort=_cohort_summary(evidence, scored, raw),
        raw=raw,
        adjusted=_adjust(rows, names, triaged) if triaged else None,
        errors=sort_errors(store, evidence, rows, opened=opened),
        amendments=_lessons(store, evidence.run.id, [t for t in triaged.values() if t.case in visible]),
        borderline=borderline,
        borderline_closed=len(calls) - len(borderline),
        holdout_looks=history.looks(scored).total,
        limits=tuple(_limits(evidence, scored, history, name_control=not hidden)),
        calibration=calibration(rows),
    )


def _holdout_labels(
    store: Store, evidence: Evidence, rows: Sequence[CaseResult], names: Mapping[str, str]
) -> dict[str, str]:
    """A number in place of each name that no dev case of the dataset has, or was given in this run."""
    known = set(label_names([row for row in rows if row.split == "dev"]))
    if names.keys() - known:
        dataset = StoredDataset(store, evidence.dataset.id)
        truths = dataset.truths(evidence.run.truth).values()
        texts = {text for one in truths if dataset.cases[one.case].split == "dev" for text in one.answers}
        known.update(verdict_key(label) for text in texts for label in named(rows[0], text))
    hidden = (key for key in names if key not in known)
    return {key: f"(holdout label {number})" for number, key in enumerate(hidden, 1)}


def _cohort_summary(evidence: Evidence, scored: Scored, raw: ConfusionMatrix) -> CohortSummary:
    dates = [case.date for case in evidence.cases if case.date]
    caveats = list(scored.card.caveats)
    if rare := sum(0 < label.cases < 5 for label in raw.labels):
        caveats.append(f"There are under 5 cases for {count(rare, 'label')}, too few to say much of any.")
    if bases := Counter(truth.basis for truth in evidence.truths if truth.basis).most_common(3):
        caveats.append(f"What backs the truth: {'; '.join(f'{basis} ({n:,})' for basis, n in bases)}.")
    caveats.append("A label shows what people decided then, which need not be what is right now.")
    if raw.undecided:
        undecided = count(raw.undecided, "case")
        caveats.append(f"The truth cannot decide {undecided}. They stay in the cohort, and earn nothing.")
    return CohortSummary(
        panel=evidence.panel.id,
        drawn=evidence.panel.drawn,
        n=raw.n,
        splits=dict(Counter(case.split for case in evidence.cases)),
        dates=(min(dates), max(dates)) if dates else None,
        labels={label.label: label.cases for label in raw.labels if label.cases},
        caveats=tuple(caveats),
    )


def _adjust(
    rows: Sequence[CaseResult], names: Mapping[str, str], triaged: Mapping[str, Triage]
) -> AdjustedMatrix:
    eras = {case for case, event in triaged.items() if event.bucket == "era" and not event.live_gap}
    weak = {case for case, event in triaged.items() if event.bucket == "weak-truth"}

    def adjusted(row: CaseResult) -> CaseResult:
        if row.case in eras:
            return replace(row, grade="correct", weight=1.0)
        return replace(row, grade="unverifiable", undecided="truth", weight=0.0) if row.case in weak else row

    changed = list(map(adjusted, rows))
    matrix = confusion(changed, names)
    at_best = rounded((math.fsum(row.weight for row in changed) + len(weak)) / len(rows))
    assumptions = [
        f"Era artifacts ({len(eras):,}) count as matches, which assumes that today's convention is right.",
        f"Errors on weak truth ({len(weak):,}) count as neither a match nor an error, and earn nothing. "
        f"Were they all matches, the score would be {percent(at_best)}.",
        f"Genuine misses, live gaps and errors that nobody has triaged ({matrix.errors:,}) stay errors.",
        f"All {count(matrix.n, 'case')} stay in the cohort. No match was questioned, "
        "so the adjustment leans towards the strategy.",
    ]
    return AdjustedMatrix(matrix, at_best, tuple(assumptions))


def _lessons(store: Store, run: str, triaged: Sequence[Triage]) -> tuple[ProposedAmendment, ...]:
    cases: defaultdict[str, list[str]] = defaultdict(list)
    for event in filter(teaches, triaged):
        cases[lesson(event)].append(event.case)
    forks: defaultdict[str, set[str]] = defaultdict(set)
    for fork in store.live(Amendment).values():
        for text in fork.texts if fork.run == run else ():
            forks[text].add(fork.strategy)
    return tuple(
        ProposedAmendment(text, tuple(ids), tuple(sorted(forks[text]))) for text, ids in cases.items()
    )


def _borderline(row: CaseResult, because: str) -> BorderlineCase:
    opening = row.input[:OPENING]
    return BorderlineCase(row.case, opening, row.answer, row.truth, row.confidence, row.borderline, because)


def _limits(evidence: Evidence, scored: Scored, history: History, *, name_control: bool) -> Iterator[str]:
    card, looks = scored.card, history.looks(scored)
    yield f"On {count(card.n, 'case')}, the true score may lie anywhere in {span(card.raw_interval)}%."
    if control := scored.control:
        name = control.name if name_control else "the best constant answer"
        yield f"With no skill at all, {name} scores {percent(control.figures.raw_accuracy)}."
    yield "Score and precision hold for this cohort's mix of labels, and change with the mix."
    if held := len(history.contaminated(scored)):
        yield f"Contaminated: the strategy has the text of {count(held, 'case')}, so expect less on new ones."
    if trained := len(history.trained_on(scored)):
        yield f"In-sample: it was trained on {count(trained, 'case')} here, so expect less on new ones."
    if taught := len(history.amended_on(scored)):
        yield f"In-sample: {count(taught, 'case')} here prompted amendments, so expect less on new cases."
    if any(case.split == "dev" for case in evidence.cases):
        yield "Dev cases are there to be learned from, so only a holdout run can confirm a score on them."
    yield f"{describe_looks(looks)} {WORN}" if looks.repeated else describe_looks(looks)
    yield SHADOW
