"""The baseline: the incumbent's recorded results, and the truth version that the gate is pinned to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import field

from blindtest.backtest.board import record_event
from blindtest.backtest.engines import load_manifest
from blindtest.backtest.grade import open_judge
from blindtest.backtest.group import Group, load_group
from blindtest.backtest.options import Options
from blindtest.backtest.record import score_and_record
from blindtest.backtest.reuse import recorded_answers, reusable_attempt
from blindtest.backtest.run import run
from blindtest.backtest.score import cached_scores
from blindtest.errors import CheckFailed, Incomplete, InputError
from blindtest.judges.ranking import ranking_settings
from blindtest.ledger import layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.runs import attempt_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Predictions
from blindtest.records.base import Result
from blindtest.records.events import Event
from blindtest.records.parity import Baseline
from blindtest.records.scores import Doubt
from blindtest.records.truth import Target
from blindtest.scoring.doubts import doubts
from blindtest.scoring.doubts.parity import FitBaseline
from blindtest.scoring.history import retractions
from blindtest.studies.holdout.looks import read_history
from blindtest.studies.retrieval.parity.gates import (
    Gates,
    ParityGate,
    Query,
    apply_gates,
    passing,
    tested_queries,
)


class VanishedFailure(Result):
    """A failure that the gate reported before a move, and would not report after it."""

    case: str
    query: str
    how: str


class ParityBaseline(Result):
    panel: str
    run: str
    truth: str
    recorded: bool
    """False when the gate was pinned to this run already."""
    previous: str | None
    """The run that it was moved from."""
    top: int
    gates: tuple[ParityGate, ...]
    """How the incumbent itself does, which decides nothing."""
    failing: tuple[str, ...]
    vanished: tuple[VanishedFailure, ...]
    changed: tuple[str, ...]
    """The cases that expect another primary path now. An unrecorded check may have failed on them."""
    any_relevant: bool = False
    queries: dict[str, str] = field(default_factory=dict)
    """The text of each case in `failing` and `changed`."""


class CurrentBaseline(NamedTuple):
    """A panel's baseline."""

    events: tuple[str, ...]
    """More than one after a merge of two moves, of which the later holds."""
    run: str
    retracted: bool

    @property
    def name(self) -> RunName:
        return RunName.parse(self.run)


def standing_baseline(store: Store, panel: str) -> CurrentBaseline | None:
    if not (events := {id: event for id, event in store.live(Baseline).items() if event.panel == panel}):
        return None
    newest = list(events.values())[-1].run
    return CurrentBaseline(tuple(events), newest, newest in retractions(store.live(Event)))


def against_baseline(store: Store, run: str) -> tuple[Doubt, ...]:
    return doubts(FitBaseline(cached_scores(store, [run])[0]), read_history(store))


def retrieval_group(store: Store, panel: str, judge: str | None, truth: str | None) -> Group:
    group = load_group(store, panel, judge, truth)
    if (task := group.panel.dataset.task) != "retrieval":
        raise InputError(
            f'Panel "{panel}" is for {task}, and `parity` for retrieval. Use `blindtest compare`.'
        )
    return group


def recorded_queries(
    store: Store, panel: StoredPanel, attempt: str, truth: str, gates: Gates, *, erased: bool = False
) -> dict[str, Query]:
    predictions = store.read(layout.predictions(attempt), Predictions).predictions
    return tested_queries(panel, truth, predictions, gates, erased=erased)


def pin_baseline(
    store: Store,
    strategy: str,
    panel: str,
    options: Options,
    gates: Gates,
    *,
    judge: str | None = None,
    truth: str | None = None,
    reason: str = "",
    again: bool = False,
) -> ParityBaseline:
    """Record the incumbent's results, and pin the gate to them and to a truth, by default the newest.

    The standing baseline's strategy is not run again unless asked, so the truth can move after it is gone.
    """
    old = standing_baseline(store, panel)
    group = retrieval_group(store, panel, judge or (old.name.judge if old else None), truth)
    gates = replace(gates, judge=ranking_settings(group.judge.folder.manifest))
    incumbent = load_manifest(store, "strategy", strategy, "retrieval")
    if incumbent.external:
        kept = reusable_attempt(store, incumbent, group, options)
    elif old and old.name.strategy == strategy:
        again = again or old.retracted
        kept = None if again else old.name.attempt
    else:
        kept = None
    unchanged = bool(old and kept and group.run_id(kept) == old.run)
    if old and not unchanged and not reason.strip():
        raise InputError(
            f'The gate on panel "{panel}" is pinned to {old.run}. Moving its baseline or its truth can make '
            "failures vanish, so say why with --reason."
        )
    new = _regraded(store, group, kept, options) if kept else _run(store, strategy, group, options, again)
    if unfit := against_baseline(store, new):
        raise CheckFailed(f"This run cannot be a baseline, so add --again. {unfit[0].text}")
    queries = recorded_queries(store, group.panel, RunName.parse(new).attempt, group.truth, gates)
    before = recorded_queries(store, group.panel, old.name.attempt, old.name.truth, gates) if old else {}
    found = [*_by_truth(store, group, old, gates), *_by_incumbent(before, queries)] if old else []
    vanished = dict(sorted({one.case: one for one in found}.items()))
    if not unchanged:
        why, replaced = reason.strip(), old.events if old else ()
        record_event(store, Baseline(panel, new, group.truth, tuple(vanished), why=why, supersedes=replaced))
    failing = {id: query.case.input for id, query in queries.items() if not query.passed}
    changed = {id: was.case.input for id, was in before.items() if _primary(was) != _primary(queries.get(id))}
    return ParityBaseline(
        panel=panel,
        run=new,
        truth=group.truth,
        recorded=not unchanged,
        previous=old.run if old and not unchanged else None,
        top=gates.top,
        any_relevant=gates.any_relevant,
        gates=apply_gates([query.case for query in queries.values()], passing(queries.values()), gates),
        failing=tuple(failing),
        vanished=tuple(vanished.values()),
        changed=tuple(changed),
        queries=failing | changed,
    )


def _run(store: Store, strategy: str, group: Group, options: Options, again: bool) -> str:
    try:
        return run(store, [strategy], group, options, again=again)[0]
    except (Incomplete, InputError) as error:
        # `run` offers a flag that would make the attempt unfit for a baseline.
        lines = [line for line in str(error).split("\n") if "--errors-as-wrong" not in line]
        raise CheckFailed("No baseline was recorded. " + "\n".join(lines)) from None


def _regraded(store: Store, group: Group, attempt: str, options: Options) -> str:
    if not store.exists(layout.run(group.run_id(attempt))):
        with open_judge(store, group, options) as judge:
            score_and_record(store, group, judge.grade([recorded_answers(store, attempt)]))
    return group.run_id(attempt)


def _by_incumbent(before: dict[str, Query], after: dict[str, Query]) -> Iterator[VanishedFailure]:
    for id, was in before.items():
        if (now := after.get(id)) is None:
            yield VanishedFailure(id, was.case.input, "it expects nothing now, so it cannot fail")
        elif now.passed and not was.passed:
            yield VanishedFailure(id, was.case.input, "the baseline failed it, and now passes")
        elif was.passed and not now.passed:
            yield VanishedFailure(
                id, was.case.input, "the baseline now fails it, so failing it is no regression"
            )


def _by_truth(store: Store, group: Group, old: CurrentBaseline, gates: Gates) -> Iterator[VanishedFailure]:
    """The failures of any recorded attempt that the new truth turns into passes."""
    attempts: Sequence[str] = (
        () if group.truth == old.name.truth else attempt_ids(store, panel=group.panel.id)
    )
    for attempt in attempts:
        before = recorded_queries(store, group.panel, attempt, old.name.truth, gates)
        for id, now in recorded_queries(store, group.panel, attempt, group.truth, gates).items():
            if now.passed and id in before and not before[id].passed:
                yield VanishedFailure(id, now.case.input, f"{attempt} failed it, and now passes")


def _primary(query: Query | None) -> Target | None:
    return query.expected[0] if query else None
