"""The document folders of a retrieval dataset, as they are on this machine now."""

from dataclasses import dataclass
from pathlib import Path

from blindtest.backtest.access import require_grants, truth_within_reach
from blindtest.backtest.options import Options
from blindtest.errors import InputError
from blindtest.ledger.store import Store
from blindtest.records.cases import Dataset


@dataclass(frozen=True)
class Corpora:
    folders: dict[str, Path]
    versions: dict[str, str]


def locate_corpora(store: Store, dataset: Dataset, options: Options) -> Corpora:
    """Find each corpus and its version, and say so when that is not the version that was imported."""
    found = Corpora({}, {corpus.name: corpus.version for corpus in dataset.corpora})
    for corpus in dataset.corpora:
        if corpus.path is None or not (folder := (store.root / corpus.path).resolve()).is_dir():
            continue
        from blindtest.search.corpus import version_of

        refuse_corpus_with_truth(store, corpus.name, folder)
        require_grants(store, f"datasets/{dataset.id}", corpus_requests(store, corpus.path), options)
        found.folders[corpus.name], found.versions[corpus.name] = folder, version_of(folder)
        if found.versions[corpus.name] != corpus.version:
            store.note(
                f'Corpus "{corpus.name}" has drifted: it was {corpus.version} at import, and is '
                f"{found.versions[corpus.name]} now. Runs on different versions are ranked apart."
            )
    return found


def corpus_requests(store: Store, path: str) -> list[str]:
    """A corpus outside the ledger's repository needs the owner's grant."""
    home = store.repository[0] if store.repository else store.root
    return [] if (store.root / path).resolve().is_relative_to(home) else [f"mount:{path}"]


def refuse_corpus_with_truth(store: Store, name: str, folder: Path) -> None:
    if reached := truth_within_reach(store, folder):
        raise InputError(
            f'Corpus "{name}" reaches the truth in {reached}. Choose a folder of documents alone.'
        )
