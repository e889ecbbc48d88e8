"""What a ledger holds, what is stale or unfinished, and what to do next."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from blindtest.backtest.dependencies import visible_changes
from blindtest.backtest.engines import load_manifest
from blindtest.backtest.importing.later_export import withheld_cases
from blindtest.backtest.missing_runs import catch_up_steps, missing_runs
from blindtest.backtest.options import Options
from blindtest.backtest.retire import retired_strategies
from blindtest.errors import InputError
from blindtest.intake.quality.assess import count_qualities
from blindtest.ledger import conflicts, git, layout
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.folders import MANIFEST_TYPES, folder_ids, is_external, read_manifest
from blindtest.ledger.layout import Role, RunName
from blindtest.ledger.runs import standing_attempts, standing_runs
from blindtest.ledger.store import Store
from blindtest.ledger.uncommitted import paths_to_add, uncommitted
from blindtest.records.answers import Attempt
from blindtest.records.base import Result, Task
from blindtest.scoring.wording import listed
from blindtest.studies.truth.threads import Backlog, backlog
from blindtest.studies.upkeep.interrupted import interrupted_work
from blindtest.text.plurals import agreeing, count


class DatasetStatus(Result):
    id: str
    task: Task
    cases: int
    """Without erased cases and retired batches."""
    batches: int
    truth: str
    """The newest version."""
    truth_quality: dict[str, int]
    panel: str
    """The newest panel of all cases."""


class FolderStatus(Result):
    """A strategy, judge or distiller."""

    id: str
    engine: str
    state: Literal["draft", "frozen", "retired"]
    runs: int
    """Those that are not retracted."""


class Todo(Result):
    kind: Literal["conflict", "unfinished", "stale", "unused", "withheld"]
    text: str
    command: str


class Status(Result):
    datasets: tuple[DatasetStatus, ...] = ()
    strategies: tuple[FolderStatus, ...] = ()
    judges: tuple[FolderStatus, ...] = ()
    distillers: tuple[FolderStatus, ...] = ()
    todo: tuple[Todo, ...] = ()
    """The most pressing first."""
    uncommitted: tuple[str, ...] = ()
    keep: str | None = None
    """The command that stages what is uncommitted."""
    undo: str | None = None
    """The command that sets it aside. Null before the first commit."""
    next: str = ""


def status(store: Store) -> Status:
    if advice := conflicts.how_to_settle(store.root):  # Until it is settled, the files cannot be read.
        return Status(todo=(Todo("conflict", advice, "blindtest board"),), next="blindtest board")
    datasets, runs = [StoredDataset(store, id) for id in dataset_ids(store)], standing_runs(store)
    strategies, changed = _folders(store, "strategy", runs), uncommitted(store.root)
    todo = [
        *(Todo("unfinished", *work) for work in interrupted_work(store, datasets)),
        *(item for dataset in datasets for item in _out_of_date(dataset)),
        *_unused(datasets, strategies),
    ]
    withheld = [item for dataset in datasets for item in _withheld(dataset)]  # Waiting may be the point.
    keep = shlex.join(["git", "add", *paths_to_add(store.root, changed)]) if changed else None
    undoable = changed and git.ask(store.root, "rev-parse", "--verify", "HEAD")
    return Status(
        datasets=tuple(map(_describe, datasets)),
        strategies=strategies,
        judges=_folders(store, "judge", runs),
        distillers=_folders(store, "distiller", runs),
        todo=(*todo, *withheld),
        uncommitted=tuple(changed),
        keep=keep,
        undo=shlex.join(["git", "stash", "--include-untracked", "--", *changed]) if undoable else None,
        next=todo[0].command if todo else keep or "blindtest board",
    )


def _describe(dataset: StoredDataset) -> DatasetStatus:
    version, cases = dataset.newest_version, dataset.current_cases
    truths = dataset.truths(version)
    return DatasetStatus(
        id=dataset.id,
        task=dataset.task,
        cases=len(cases),
        batches=len(dataset.batches) - len(dataset.retired_batches),
        truth=version,
        truth_quality=count_qualities([truths[case.id] for case in cases]),
        panel=dataset.current_panel,
    )


def _folders(store: Store, role: Role, runs: Sequence[RunName]) -> tuple[FolderStatus, ...]:
    retired = retired_strategies(store) if role == "strategy" else set()
    return tuple(
        FolderStatus(
            id,
            read_manifest(store, role, id, MANIFEST_TYPES[role]).engine,
            "retired" if id in retired else "frozen" if store.is_frozen(layout.folder(role, id)) else "draft",
            sum(getattr(run, role, None) == id for run in runs),
        )
        for id in folder_ids(store, role)
    )


def _withheld(dataset: StoredDataset) -> Iterator[Todo]:
    if n := len(withheld_cases(dataset)):
        text = (
            f"The truth of {count(n, 'holdout case')} is withheld, and an update withholds that of new ones. "
            "Once the strategies are frozen and committed, whoever keeps the export brings it."
        )
        yield Todo("withheld", text, f"blindtest truth FILE --dataset {dataset.id}")


def _out_of_date(dataset: StoredDataset) -> list[Todo]:
    unread = backlog(dataset)
    return [*_stale(dataset, unread), *outside_work(dataset, unread), *_outdated(dataset)]


def _stale(dataset: StoredDataset, unread: Backlog | None) -> Iterator[Todo]:
    """What `update` would do by itself."""
    if unread and unread.external:
        return
    store, command = dataset.store, f"blindtest update --dataset {dataset.id}"
    texts = [_not_read(unread)] if unread else []
    for panel, judge, to_run, to_grade in reversed(catch_up_steps(dataset)):
        if to_run:
            texts.append(f"{listed(to_run)} {agreeing(len(to_run), 'has', 'have')} not answered {panel}.")
        if to_grade and not is_external(store, "judge", judge):
            texts.append(_ungraded(dataset, judge, to_grade, panel))
    if texts:
        yield Todo("stale", " ".join(dict.fromkeys(texts)), command)


def outside_work(dataset: StoredDataset, unread: Backlog | None) -> Iterator[Todo]:
    """What waits for an external distiller, or else for external strategies and judges."""
    store = dataset.store
    if unread and unread.external:
        text = (
            f"{_not_read(unread)} Once it has, `blindtest update` does the rest. "
            "With --partial it does not wait, and grades against the raw threads."
        )
        yield Todo("stale", text, f"blindtest pack DIR --dataset {dataset.id} --distiller {unread.distiller}")
        return
    missing, ungraded = missing_runs(dataset), defaultdict(list)
    unanswered = ((one.strategy, one.panel) for one in missing if not one.answered)
    for id, panel in dict.fromkeys(pair for pair in unanswered if is_external(store, "strategy", pair[0])):
        yield Todo(
            "stale", f"{id} has not answered {panel}.", f"blindtest pack DIR --panel {panel} --strategy {id}"
        )
    for one in missing:
        if one.answered and is_external(store, "judge", one.judge):
            ungraded[one.panel, one.judge].append(one.strategy)
    for (panel, judge), ids in ungraded.items():
        command = f"blindtest pack DIR --panel {panel} --judge {judge}"
        yield Todo("stale", _ungraded(dataset, judge, ids, panel), command)


def _outdated(dataset: StoredDataset) -> Iterator[Todo]:
    """Attempts on the newest panel whose packages, programs or mounts have changed since."""
    store, panel, retired = dataset.store, dataset.current_panel, retired_strategies(dataset.store)
    attempts = (store.read(layout.attempt(id), Attempt) for id in standing_attempts(store, panel=panel))
    for id, attempt in {one.strategy: one for one in attempts if one.strategy not in retired}.items():
        if attempt.dependencies:
            with suppress(InputError):  # This machine lacks what the strategy needs, and cannot tell.
                if changes := visible_changes(
                    store, load_manifest(store, "strategy", id), attempt, Options()
                ):
                    text = f"Changed since {attempt.id}: {'; '.join(changes)}."
                    yield Todo("stale", text, f"blindtest run {id} --panel {panel}")


def _not_read(unread: Backlog) -> str:
    return f"{unread.distiller} has not read {count(unread.threads, 'thread')}."


def _ungraded(dataset: StoredDataset, judge: str, ids: Sequence[str], panel: str) -> str:
    return f"{judge} has not graded {listed(ids)} on {panel} against truth {dataset.newest_version}."


def _unused(datasets: Sequence[StoredDataset], strategies: Sequence[FolderStatus]) -> Iterator[Todo]:
    if not datasets:
        yield Todo("unused", "There are no cases yet.", "blindtest import FILE --dataset ID")
    elif not strategies:
        yield Todo("unused", "There is no strategy yet.", "blindtest new strategy ID --engine ENGINE")
    elif ids := [s.id for s in strategies if not s.runs and s.state != "retired" and s.engine != "external"]:
        panel = datasets[0].current_panel if len(datasets) == 1 else "PANEL"
        text = f"No run of {listed(ids)} is on the board."
        yield Todo("unused", text, f"blindtest run {' '.join(ids)} --panel {panel}")
