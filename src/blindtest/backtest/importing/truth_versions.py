"""Recording the next version of a dataset's truth."""

from collections.abc import Collection, Mapping

from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.records.truth import Resolutions, Truth, version_number


def next_version(dataset: StoredDataset) -> str:
    return f"r{version_number(dataset.newest_version) + 1}"


def record_truth(
    dataset: StoredDataset, version: str, truths: Mapping[str, Truth], updated: Collection[str] = ()
) -> None:
    """Write a truth for every case. Read `dataset` inside the same transaction, so that none is missed."""
    for batch, cases in dataset.batches.items():
        own = tuple(case.id for case in cases if case.id in updated)
        resolutions = Resolutions(version, tuple(truths[case.id] for case in cases), own)
        dataset.store.add({layout.resolutions(dataset.id, batch, version): resolutions})
