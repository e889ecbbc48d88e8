"""Testing a live engine against the golden set, and against the baseline when there is one."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

import msgspec

from blindtest.backtest.attempts import lock_attempts
from blindtest.backtest.calls import Budget
from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.grade import open_judge
from blindtest.backtest.group import Group
from blindtest.backtest.options import Options
from blindtest.backtest.predict import DEFAULT_DEPTH, Answers, OpenStrategy, open_strategy
from blindtest.backtest.record import score_and_record
from blindtest.errors import Incomplete, InputError
from blindtest.judges.ranking import hits_of, ranking_settings
from blindtest.ledger.store import Store
from blindtest.records.answers import Blinding, Hit
from blindtest.records.base import Result
from blindtest.records.cases import Scope
from blindtest.records.scores import Doubt
from blindtest.scoring.doubts import blocked, doubts, provisional
from blindtest.scoring.doubts.parity import Parity
from blindtest.studies.holdout.looks import read_history
from blindtest.studies.retrieval.expected_documents import ExpectedDocuments
from blindtest.studies.retrieval.misses import DEEP
from blindtest.studies.retrieval.parity.baseline import (
    CurrentBaseline,
    against_baseline,
    recorded_queries,
    retrieval_group,
    standing_baseline,
)
from blindtest.studies.retrieval.parity.causes import Cause, Causes, foreign_results
from blindtest.studies.retrieval.parity.gates import (
    Gates,
    ParityGate,
    Query,
    apply_gates,
    passing,
    tested_queries,
)


class FailedQuery(Result):
    """A query that does not find what it expects in the top results. A gate may allow some."""

    case: str
    query: str
    scope: Scope
    source: str | None
    expected: tuple[str, ...]
    line: int | None
    """Of the primary anchor."""
    actual: tuple[str, ...]
    """The paths of the top results."""
    cause: Cause
    detail: str
    regressed: bool
    other_found: bool = False
    """Another expected document is in the top results, so `any_relevant` would pass it."""


class ForeignResults(Result):
    """A query that got results from outside its source, whether it passed or not."""

    case: str
    query: str
    source: str | None
    results: tuple[str, ...]


class ParityCheck(Result):
    strategy: str
    panel: str
    truth: str
    baseline: str | None
    top: int
    no_regression: bool
    """Regressions alone decide, and the gates do not."""
    passed: bool = False
    error: str | None = None
    """Why the gate could not run."""
    blinding: Blinding | None = None
    gates: tuple[ParityGate, ...] = ()
    failures: tuple[FailedQuery, ...] = ()
    passes: tuple[str, ...] = ()
    regressions: tuple[str, ...] = ()
    """The cases that the baseline passes and this engine fails."""
    improvements: tuple[str, ...] = ()
    other_sources: tuple[ForeignResults, ...] = ()
    skipped: tuple[str, ...] = ()
    """The cases that expect nothing at the judge's relevance level, or were erased."""
    drifted: tuple[str, ...] = ()
    """The sources that are not at the version that was imported."""
    run: str | None = None
    """Set when the results were recorded."""
    doubts: tuple[Doubt, ...] = ()
    """What stands against a pass. One that blocks fails the check, whatever the gates say."""
    provisional: bool = False
    any_relevant: bool = False
    deleted: tuple[str, ...] = ()
    """The failures that are no regressions only because what the baseline found has left its source."""


def check_parity(
    store: Store,
    id: str,
    panel: str,
    options: Options,
    gates: Gates,
    *,
    judge: str | None = None,
    truth: str | None = None,
    no_regression: bool = False,
    record: bool = False,
) -> ParityCheck:
    """Bad usage raises. A gate that could not run comes back as failed, with its `error`."""
    baseline = standing_baseline(store, panel)
    group = _pinned_group(store, panel, baseline, judge, truth)
    strategy = load_manifest(store, "strategy", id, "retrieval")
    gates = replace(gates, judge=ranking_settings(group.judge.folder.manifest))
    pinned = baseline.run if baseline else None
    result = ParityCheck(
        id, panel, group.truth, pinned, gates.top, no_regression, any_relevant=gates.any_relevant
    )
    try:
        before = _baseline_queries(store, group, baseline, gates, no_regression)
        asked = _ask(store, strategy, group, options, gates)
        run = _record(store, group, asked.answers, options) if record else None
    except (Incomplete, InputError) as error:
        return msgspec.structs.replace(result, error=str(error))
    claim = _claim(store, group, asked, gates, baseline if no_regression else None)
    found = doubts(claim, read_history(store))
    return msgspec.structs.replace(
        _describe(result, group, asked, before, gates),
        passed=claim.passes(claim.tested, claim.found) and not blocked(found),
        run=run,
        doubts=found,
        provisional=provisional(found),
    )


@dataclass(frozen=True)
class _EngineResults:
    answers: Answers
    queries: Sequence[Query]
    causes: Causes
    documents: ExpectedDocuments


def _pinned_group(
    store: Store, panel: str, baseline: CurrentBaseline | None, judge: str | None, truth: str | None
) -> Group:
    if baseline is None:
        return retrieval_group(store, panel, judge, truth)
    pinned = baseline.name
    group = retrieval_group(store, panel, judge or pinned.judge, pinned.truth)
    if (wanted := group.panel.dataset.version(truth)) != pinned.truth:
        move = (
            f"The gate is pinned to truth {pinned.truth}. To move it to {wanted}: "
            f"`blindtest parity baseline {pinned.strategy} --panel {panel} --truth {wanted} --reason TEXT`."
        )
        if truth:
            raise InputError(move)
        store.note(move)
    return group


def _baseline_queries(
    store: Store, group: Group, baseline: CurrentBaseline | None, gates: Gates, needed: bool
) -> dict[str, Query]:
    pin = f"`blindtest parity baseline STRATEGY --panel {group.panel.id}"
    if baseline is None:
        if needed:
            raise InputError(f"There is no baseline to regress from. Record one with {pin}`.")
        return {}
    if unfit := against_baseline(store, baseline.run):
        raise InputError(f"The baseline is no evidence. Move it with {pin} --reason TEXT`. {unfit[0].text}")
    return recorded_queries(store, group.panel, baseline.name.attempt, group.truth, gates)


def _ask(
    store: Store, strategy: LoadedManifest, group: Group, options: Options, gates: Gates
) -> _EngineResults:
    depth = max(group.depth or DEFAULT_DEPTH, gates.top + gates.judge.ignore_identical_ids)
    budget = Budget(options.max_cost)
    with open_strategy(store, strategy, group.panel, options, repeat=None, depth=depth) as opened:
        answers = opened.answer(budget=budget)
        if not (
            queries := list(tested_queries(group.panel, group.truth, answers.predictions, gates).values())
        ):
            raise InputError(f'No query of panel "{group.panel.id}" expects a document, so none was tested.')
        deep = _ask_deeper(opened, [query for query in queries if query.rank is None], gates, budget)
    documents = ExpectedDocuments(opened.corpora.folders)
    return _EngineResults(answers, queries, Causes(queries, deep, depth, documents), documents)


def _ask_deeper(
    opened: OpenStrategy, lost: Sequence[Query], gates: Gates, budget: Budget
) -> dict[str, Sequence[Hit]]:
    """This only sharpens the causes, so a query that fails here costs the gate nothing."""
    part = replace(opened, panel=opened.panel.only([query.case for query in lost]), depth=DEEP)
    done = part.ask(budget=budget).journal.done
    return {
        query.case.id: gates.judge.counted(hits_of(done[id].result), query.case.id)
        for id, query in zip(part.panel.opaque_ids, lost, strict=True)
        if id in done
    }


def _record(store: Store, group: Group, answers: Answers, options: Options) -> str:
    with lock_attempts(store, answers.strategy.id, group), open_judge(store, group, options) as judge:
        return score_and_record(store, group, judge.grade([answers]))[0]


def _claim(
    store: Store, group: Group, asked: _EngineResults, gates: Gates, baseline: CurrentBaseline | None
) -> Parity:
    """With a `baseline`, the queries that it passes decide, and the gates do not."""
    panel, answers = group.panel, asked.answers

    def deciding(*, erased: bool) -> set[str]:
        if baseline is None:
            return set(tested_queries(panel, group.truth, answers.predictions, gates, erased=erased))
        before = recorded_queries(store, panel, baseline.name.attempt, group.truth, gates, erased=erased)
        return _still_passing(before, asked.documents)

    def passes(queries: Set[str], found: Set[str]) -> bool:
        outcomes = apply_gates([case for case in panel.cases if case.id in queries], found, gates)
        return queries <= found if baseline else all(gate.status != "failed" for gate in outcomes)

    return Parity(
        strategy=answers.strategy.id,
        dataset=panel.dataset.id,
        panel=panel.id,
        blinding=answers.blinding,
        replayed=answers.strategy.engine_name == "fixture",
        tested=deciding(erased=False),
        found=passing(asked.queries),
        held={case for finding in group.contamination(answers.strategy) for case in finding.cases},
        erased=deciding(erased=True),
        passes=passes,
    )


def _still_passing(before: Mapping[str, Query], documents: ExpectedDocuments) -> set[str]:
    """The queries that the baseline passes with a document that is still there to be found."""
    return {id for id, was in before.items() if not all(documents.lacks(t.source, t.path) for t in was.found)}


def _describe(
    result: ParityCheck, group: Group, asked: _EngineResults, before: Mapping[str, Query], gates: Gates
) -> ParityCheck:
    outcomes = apply_gates([query.case for query in asked.queries], passing(asked.queries), gates)
    passed_before, can_regress = passing(before.values()), _still_passing(before, asked.documents)
    failures = tuple(
        _failure(query, asked.causes, gates.top, regressed=query.case.id in can_regress)
        for query in asked.queries
        if not query.passed
    )
    passes = tuple(query.case.id for query in asked.queries if query.passed)
    regressions = tuple(failure.case for failure in failures if failure.regressed)
    tested, versions = {query.case.id for query in asked.queries}, asked.answers.corpora
    return msgspec.structs.replace(
        result,
        blinding=asked.answers.blinding,
        gates=outcomes,
        failures=failures,
        passes=passes,
        regressions=regressions,
        deleted=tuple(one.case for one in failures if one.case in passed_before and not one.regressed),
        improvements=tuple(id for id in passes if id in before and id not in passed_before),
        other_sources=tuple(
            ForeignResults(query.case.id, query.case.input, query.case.source, foreign)
            for query in asked.queries
            if (foreign := foreign_results(query, asked.documents))
        ),
        drifted=tuple(c.name for c in group.panel.dataset.record.corpora if c.version != versions[c.name]),
        skipped=tuple(id for id in group.panel.record.cases if id not in tested),
    )


def _failure(query: Query, causes: Causes, top: int, *, regressed: bool) -> FailedQuery:
    line, paths = query.expected[0].line, [hit.path for hit in query.hits]
    cause, detail = causes.explain(query)
    return FailedQuery(
        case=query.case.id,
        query=query.case.input,
        scope=query.scope,
        source=query.case.source,
        expected=tuple(dict.fromkeys(target.path for target in query.expected)),
        line=line,
        actual=tuple(paths if line else dict.fromkeys(paths))[:top],  # As the judge ranks them.
        cause=cause,
        detail=detail,
        regressed=regressed,
        other_found=query.any_found,
    )
