"""An export, read as new cases or as a revised truth. Nothing here records anything."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from blindtest.backtest.corpora import golden_sources, note_if_not_in_git, pin_corpus, require_same_sources
from blindtest.backtest.importing.later_flags import (
    warn_of_lost_details,
)
from blindtest.errors import InputError
from blindtest.intake.cases.batch import Batch, Revision, read_cases, read_truths
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.remembered_columns import DETAILS
from blindtest.intake.cases.undecided import as_open, withheld
from blindtest.intake.golden import beir
from blindtest.intake.golden.golden_set import GoldenSet, read_golden, revise_golden
from blindtest.intake.masking.masker import Masker
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.local import read_local
from blindtest.ledger.store import Store
from blindtest.records.base import Task
from blindtest.records.cases import Case, Dataset
from blindtest.records.truth import Truth
from blindtest.text.plurals import count


@dataclass(frozen=True, kw_only=True)
class Export:
    """Files to import, and how to read them."""

    paths: Sequence[Path]
    columns: Columns = Columns()  # noqa: RUF009 (it is frozen)
    mask: bool | None = None
    """None leaves it to the ledger's settings."""
    mask_patterns: Sequence[str] = ()
    corpora: Mapping[str, str] = field(default_factory=dict)
    """Retrieval: by name, each source's folder, or `declared:VERSION` for a database."""
    qrels: Path | None = None
    is_open: bool = False
    """Nobody has decided these cases yet, so no outcome is read."""

    @property
    def files(self) -> list[Path]:
        """All that holds truth."""
        return [*self.paths, *map(Path, self.columns.comments), *filter(None, [self.qrels])]

    def with_beir_parts(self, source: str | None) -> "Export":
        """A BEIR folder as its queries, its judgments and, for a new dataset, a `source` of that name."""
        if len(self.paths) != 1 or not beir.is_beir(folder := self.paths[0]):
            return self
        return dataclasses.replace(
            self,
            paths=[folder / beir.QUERIES],
            qrels=self.qrels or beir.judgments_in(folder),
            corpora=self.corpora or ({source: str(folder)} if source else {}),
        )


def read_batch(
    store: Store,
    export: Export,
    dataset: Dataset,
    stored: StoredDataset | None,
    task: Task | None = None,
    *,
    withhold: bool = False,
    is_update: bool = False,
) -> tuple[Dataset, Batch]:
    """The cases of an export that are new, as they are to be recorded, and the dataset with its task."""
    if _is_golden(export, task, stored):
        dataset, batch = _read_golden(store, export, dataset, stored)
    else:
        dataset, batch = _read(store, export, dataset, stored, task, is_update)
    if withhold:
        _warn_if_in_repository(store, export.files)
    batch = _without_erased(batch, stored.erased) if stored else batch
    if stored:
        warn_of_lost_details(stored, batch.cases)
    return dataset, as_open(batch) if export.is_open else withheld(batch) if withhold else batch


def _read(
    store: Store,
    export: Export,
    dataset: Dataset,
    stored: StoredDataset | None,
    task: Task | None,
    is_update: bool,
) -> tuple[Dataset, Batch]:
    batch = read_cases(
        export.paths,
        export.columns,
        task=task,
        dataset=stored.record if stored else None,
        existing=_without(stored.cases.values(), stored.erased) if stored else (),
        previous=_as_exported(stored) if stored else None,
        masker=_masker(store, export, stored),
        seed=dataset.seed,
        dev_share=dataset.dev_share,
        is_open=export.is_open,
        is_update=is_update,
        multi_label=dataset.multi_label,
        split_at=dataset.split_at,
        watcher=store.watcher,
    )
    return replace(dataset, task=batch.task), batch


def _as_exported(stored: StoredDataset) -> dict[str, Truth]:
    """What an export last said of each case: its newest thread, or else the truth that it came with."""
    newest = stored.newest_truths
    return stored.truths("r1") | {case: truth for case, truth in newest.items() if truth.thread}


def _is_golden(export: Export, task: Task | None, stored: StoredDataset | None) -> bool:
    """Sources or judgments imply the retrieval task."""
    if not (export.corpora or export.qrels or "retrieval" in (task, stored and stored.task)):
        return False
    if stored and stored.task != "retrieval":
        raise InputError(f'"{stored.id}" is a {stored.task} dataset, and takes no golden set or corpus.')
    if task not in (None, "retrieval"):
        raise InputError(f"These cases are for retrieval, and not for {task}. Leave out --task.")
    return True


def _read_golden(
    store: Store, export: Export, dataset: Dataset, stored: StoredDataset | None
) -> tuple[Dataset, Batch]:
    if dataset.split_at:
        raise InputError("--split-at is for dated cases, and not for a golden set. Use a --split column.")
    if stored:
        require_same_sources(store, dataset, export.corpora)
    else:
        corpora = tuple(pin_corpus(store, name, place) for name, place in export.corpora.items())
        dataset = replace(dataset, task="retrieval", corpora=corpora)
        for corpus in corpora:
            note_if_not_in_git(store, corpus)
    batch = read_golden(
        _golden_set(store, export, dataset, _masker(store, export, stored)),
        existing=_without(stored.cases.values(), stored.erased) if stored else (),
        seed=dataset.seed,
        dev_share=dataset.dev_share,
    )
    return dataset, batch


def read_revision(
    store: Store, export: Export, stored: StoredDataset, previous: Mapping[str, Truth]
) -> Revision:
    cases, masker = list(stored.cases.values()), _masker(store, export, stored)
    if not _is_golden(export, None, stored):
        return read_truths(
            export.paths,
            export.columns,
            task=stored.task,
            cases=cases,
            previous=previous,
            masker=masker,
            multi_label=stored.record.multi_label,
        )
    require_same_sources(store, stored.record, export.corpora)
    if any(getattr(export.columns, name) for name in DETAILS):
        store.note("Warning: a golden set's recorded questions get no tags, family, date or commit later.")
    golden = _golden_set(store, export, stored.record, masker)
    return revise_golden(golden, cases=_without(cases, stored.erased), previous=previous)


def _golden_set(store: Store, export: Export, dataset: Dataset, masker: Masker) -> GoldenSet:
    sources = golden_sources(store, dataset, export.files)
    return GoldenSet(export.paths, export.columns, sources, masker, export.qrels)


def _warn_if_in_repository(store: Store, files: Sequence[Path]) -> None:
    for file in files:
        if store.repository and file.resolve().is_relative_to(store.repository[0]):
            store.note(f"Warning: {file} holds the withheld truth, and lies in the repository. Move it out.")


def _without_erased(batch: Batch, erased: Collection[str]) -> Batch:
    """A fresh export must not bring back what was erased."""
    kept = tuple(truth for truth in batch.truths if truth.case not in erased)
    return dataclasses.replace(batch, cases=tuple(_without(batch.cases, erased)), truths=kept)


def _masker(store: Store, export: Export, stored: StoredDataset | None) -> Masker:
    enabled = store.config.mask if export.mask is None else export.mask
    kept = read_local(store).mask_patterns.get(stored.id, ()) if stored and enabled else ()
    if kept:
        store.note(f"Using this dataset's {count(len(kept), 'mask pattern')} from {layout.LOCAL_CONFIG}.")
    return Masker(dict.fromkeys((*store.config.mask_patterns, *kept, *export.mask_patterns)), enabled)


def _without(cases: Collection[Case], erased: Collection[str]) -> list[Case]:
    return [case for case in cases if case.id not in erased]
