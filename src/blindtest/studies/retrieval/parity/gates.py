"""Which queries find what they expect in time, and whether enough of them do."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, get_args

from blindtest.judges.ranking import RankingSettings, hits_of, ranks_of
from blindtest.ledger.panels import StoredPanel
from blindtest.records.answers import Hit, Prediction
from blindtest.records.base import Result
from blindtest.records.cases import Case, Scope
from blindtest.records.truth import Target
from blindtest.stats.rounding import rounded


@dataclass(frozen=True, kw_only=True)
class Gates:
    top: int = 3
    """A query passes when its primary path is among this many results."""
    federated: float = 1.0
    """The share of federated queries that must pass."""
    isolated: float = 0.9
    any_relevant: bool = False
    """Any relevant document will do in place of the primary one."""
    judge: RankingSettings = field(default_factory=RankingSettings)
    """Says what is relevant, and which results count."""


class ParityGate(Result):
    scope: Scope
    n: int
    found: int
    required: float
    status: Literal["passed", "failed", "empty"]


@dataclass(frozen=True)
class Query:
    """One query, with what it expects and what an engine served."""

    case: Case
    expected: Sequence[Target]
    hits: Sequence[Hit]
    accepted: Sequence[Target]
    """What would pass it: the primary one, or all that is expected."""
    found: Sequence[Target]
    """Those of `accepted` that are in the top results."""
    rank: int | None
    """The best of any that is accepted."""
    any_found: bool
    """Something that it expects is in the top results, accepted or not."""

    @property
    def passed(self) -> bool:
        return bool(self.found)

    @property
    def scope(self) -> Scope:
        return _scope(self.case)


def _scope(case: Case) -> Scope:
    return case.scope or "federated"


def tested_queries(
    panel: StoredPanel, truth: str, predictions: Sequence[Prediction], gates: Gates, *, erased: bool = False
) -> dict[str, Query]:
    """By case: the queries that stand, or the `erased` ones. One that expects nothing is left out."""
    queries = {}
    for case, outcome, prediction in zip(panel.cases, panel.truths(truth), predictions, strict=True):
        if (expected := gates.judge.relevant(outcome.targets)) and (
            case.id in panel.dataset.erased
        ) == erased:
            hits = gates.judge.counted(hits_of(prediction.outcome), case.id)
            accepted = expected if gates.any_relevant else expected[:1]
            all_ranks = ranks_of(expected, hits)
            ranks = all_ranks[: len(accepted)]
            found = [one for one, rank in zip(accepted, ranks, strict=True) if rank and rank <= gates.top]
            best = min(filter(None, ranks), default=None)
            any_found = any(rank and rank <= gates.top for rank in all_ranks)
            queries[case.id] = Query(case, expected, hits, accepted, found, best, any_found)
    return queries


def apply_gates(cases: Sequence[Case], found: Set[str], gates: Gates) -> tuple[ParityGate, ...]:
    """`found` holds the ids of the queries that passed."""
    required = {"federated": gates.federated, "isolated": gates.isolated}
    return tuple(
        _gate(scope, [case.id in found for case in cases if _scope(case) == scope], required[scope])
        for scope in get_args(Scope)
    )


def passing(queries: Iterable[Query]) -> set[str]:
    return {query.case.id for query in queries if query.passed}


def _gate(scope: Scope, passes: Sequence[bool], required: float) -> ParityGate:
    n, found = len(passes), sum(passes)
    if not n:
        return ParityGate(scope, 0, 0, required, "empty")
    return ParityGate(
        scope, n, found, required, "passed" if rounded(found / n) >= rounded(required) else "failed"
    )
