"""Work that was begun on this machine and can still be resumed, as its journals show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from blindtest.backtest.engines import load_manifest
from blindtest.backtest.missing_runs import catch_up_steps
from blindtest.backtest.retire import retired_strategies
from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.journal import panel_journals
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import panel_ids
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.scoring.wording import listed
from blindtest.studies.truth.threads import waiting_threads


class Interrupted(NamedTuple):
    text: str
    command: str


def interrupted_work(store: Store, datasets: Sequence[StoredDataset]) -> Iterator[Interrupted]:
    for dataset in datasets:
        yield from _distilling(dataset)
    active = set(folder_ids(store, "strategy")) - retired_strategies(store)
    for panel, workers in _workers_by_panel(store).items():
        ids = sorted(workers & active)
        flags = [f"--judge {id}" for id in folder_ids(store, "judge") if id in workers - active]
        if not (ids or flags):
            continue
        verb = f"run {' '.join(ids)}" if ids else "regrade"
        command = " ".join(["blindtest", verb, "--panel", panel, *flags[:1]])
        for dataset in datasets if ids and not flags else ():  # An update knows each strategy's judge.
            if any(step.panel == panel and {*ids} <= {*step.to_run} for step in catch_up_steps(dataset)):
                command = f"blindtest update --dataset {dataset.id}"
        who = listed(ids) if ids else "a judge"
        text = f"Work by {who} on {panel} was interrupted. The command that began it resumes it."
        yield Interrupted(text, command)


def _workers_by_panel(store: Store) -> dict[str, set[str]]:
    """Without work that was set aside, as after an edit: its worker has recorded a run on the panel since."""
    runs, panels = {id: RunName.parse(id) for id in run_ids(store)}, panel_ids(store)
    workers = defaultdict(set)
    for worker, panel, journal in panel_journals(store):
        own = (id for id, run in runs.items() if run.panel == panel and worker in (run.strategy, run.judge))
        recorded = max(((store.root / layout.run(id)).stat().st_mtime for id in own), default=0)
        with suppress(FileNotFoundError):  # Another command has just finished it.
            if panel in panels and journal.stat().st_mtime > recorded:
                workers[panel].add(worker)
    return workers


def _distilling(dataset: StoredDataset) -> Iterator[Interrupted]:
    """Its journal is named `distil__DATASET__FINGERPRINT`."""
    store = dataset.store
    begun = {path.stem for path in (store.state / "journals").glob(f"distil__{dataset.id}__*.jsonl")}
    for id in folder_ids(store, "distiller") if begun else ():
        with suppress(InputError):  # A draft that does not load has been edited since.
            distiller = load_manifest(store, "distiller", id)
            name = f"distil__{dataset.id}__{distiller.folder.fingerprint}"
            if name in begun and waiting_threads(dataset, id):
                yield Interrupted(
                    f"Some findings of {id} on {dataset.id} are kept, and wait for the rest.",
                    f"blindtest pack DIR --dataset {dataset.id} --distiller {id}"
                    if distiller.external
                    else f"blindtest distil {dataset.id} --by {id}",
                )
