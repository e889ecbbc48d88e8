"""A run, case by case, as flat rows for people, spreadsheets and data frames."""

from collections.abc import Mapping

from blindtest.records.answers import Answer, Hit
from blindtest.records.base import Result
from blindtest.records.cases import Split
from blindtest.records.events import Event
from blindtest.records.runs import Grade, Undecided
from blindtest.records.truth import Quality, Target
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.rulings import find_overrides, overrule, weight


class CaseResult(Result):
    """How one strategy did on one case."""

    run: str
    strategy: str
    case: str
    split: Split
    family: str | None
    tags: tuple[str, ...]
    date: str | None
    input: str
    truth: tuple[str, ...]
    quality: Quality
    answer: str
    """For retrieval, one result to a line."""
    confidence: float | None
    borderline: bool
    justification: str | None
    chain: tuple[str, ...]
    error: str | None
    """The kind of a failure that was counted as wrong."""
    grade: Grade
    """The one that counts: a person's override, or else the judge's."""
    weight: float
    reason: str
    undecided: Undecided | None
    overridden: bool
    judge_grade: Grade
    metrics: dict[str, float]
    seconds: float | None
    cost: float | None
    distilled_by: str | None = None
    """The distiller that drew the truth from the case's thread."""
    revised: bool = False
    """A reviewer has since edited or rejected that finding."""
    quotes: tuple[str, ...] = ()
    """The words of the thread that back it."""
    multi_label: bool = False
    """The truth and the answer are each a set of labels, written as a JSON list."""
    probabilities: dict[str, float] = {}
    """By label, where the strategy gave them."""


def case_results(evidence: Evidence, events: Mapping[str, Event]) -> list[CaseResult]:
    """One row for each case, in the panel's order."""
    overrides = find_overrides(evidence, evidence.grades, events)
    rulings, run = overrule(evidence.grades, overrides), evidence.run.id
    rows = []
    for index, (case, truth, prediction, ruling) in enumerate(
        zip(evidence.cases, evidence.truths, evidence.predictions, rulings, strict=True)
    ):
        outcome = prediction.outcome
        answer = outcome if isinstance(outcome, Answer) else Answer()
        rows.append(
            CaseResult(
                run=run,
                strategy=evidence.attempt.strategy,
                case=case.id,
                split=case.split,
                family=case.family,
                tags=case.tags,
                date=case.date,
                input=case.input,
                truth=truth.answers or tuple(map(_target, truth.relevant)),
                quality=truth.quality,
                answer=answer.answer
                if isinstance(answer.answer, str)
                else "\n".join(map(_hit, answer.answer)),
                confidence=answer.confidence,
                borderline=answer.borderline,
                justification=answer.justification,
                chain=answer.chain,
                error=None if isinstance(outcome, Answer) else outcome.kind,
                grade=ruling.grade,
                weight=weight(ruling),
                reason=ruling.reason,
                undecided=(ruling.undecided or "truth") if ruling.grade == "unverifiable" else None,
                overridden=index in overrides,
                judge_grade=evidence.grades[index].ruling.grade,
                metrics=ruling.metrics,
                seconds=prediction.usage.seconds,
                cost=prediction.usage.cost,
                distilled_by=truth.distilled.by if truth.distilled else None,
                revised=truth.distilled.revised if truth.distilled else False,
                quotes=truth.distilled.quotes if truth.distilled else (),
                multi_label=evidence.dataset.multi_label,
                probabilities=answer.probabilities,
            )
        )
    return rows


def _hit(hit: Hit) -> str:
    return hit.path if hit.lines is None else f"{hit.path}:{hit.lines[0]}-{hit.lines[1]}"


def _target(target: Target) -> str:
    return target.path if target.line is None else f"{target.path}:{target.line}"
