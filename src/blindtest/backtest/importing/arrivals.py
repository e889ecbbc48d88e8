"""Pinning the frozen strategies when an outcome first enters the ledger. That makes a case forward."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from blindtest.backtest.importing.known_outcomes import known_outcomes
from blindtest.errors import some
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.runs import attempt_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt
from blindtest.records.base import Pins
from blindtest.records.cases import Panel
from blindtest.records.forward import Arrival
from blindtest.records.truth import Truth
from blindtest.text.plurals import count


def record_arrival(store: Store, dataset: str, version: str, truths: Iterable[Truth]) -> None:
    """Record which of these truths, just added in this transaction, are new to the ledger and to whom."""
    strategies = [
        id for id in folder_ids(store, "strategy") if store.is_frozen(layout.folder("strategy", id))
    ]
    if not strategies or not (closed := {truth.case: truth.closed for truth in truths if truth.has_outcome}):
        return
    stored = StoredDataset(store, dataset)
    known = known_outcomes(
        store, [stored.cases[id] for id in closed], lambda path: (store.root / path).exists()
    )
    if not (cases := {id: day for id, day in closed.items() if id not in known}):
        return
    attempts = tuple(_made_elsewhere(store, dataset, cases.keys()))
    pins = arrival_pins(stored, version, cases.keys(), strategies, attempts)
    store.add_event(Arrival(dataset, version, cases, tuple(strategies), pins, attempts))
    store.note(
        f"{count(len(cases), 'case is', 'cases are')} forward for the strategies frozen by now: "
        f"{some(strategies)}."
    )


def arrival_pins(
    dataset: StoredDataset,
    version: str,
    cases: Collection[str],
    strategies: Sequence[str],
    attempts: Sequence[str],
) -> Pins:
    batches = [name for name, batch in dataset.batches.items() if any(case.id in cases for case in batch)]
    frozen = [*(layout.folder("strategy", id) for id in strategies), *map(layout.attempt, attempts)]
    truth_files = [layout.resolutions(dataset.id, batch, version) for batch in batches]
    return dataset.store.pins(*truth_files, *map(layout.seal, frozen))


def _made_elsewhere(store: Store, dataset: str, cases: Collection[str]) -> Iterator[str]:
    for id in attempt_ids(store):
        attempt = store.read(layout.attempt(id), Attempt)
        if attempt.submitted:
            panel = store.read(layout.panel(attempt.panel), Panel)
            if panel.dataset == dataset and any(case in cases for case in panel.cases):
                yield id
