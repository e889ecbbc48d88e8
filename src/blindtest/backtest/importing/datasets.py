"""Recording cases, later truths and panels."""

import dataclasses
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from msgspec.structs import replace

from blindtest.backtest.corpora import typed_requests
from blindtest.backtest.importing.arrivals import record_arrival
from blindtest.backtest.importing.export import (
    Export,
    read_batch,
    read_revision,
)
from blindtest.backtest.importing.later_flags import (
    flags_to_repeat,
    mapping_after,
    record_details,
    record_mapping,
    with_remembered,
)
from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.backtest.missing_runs import missing_runs
from blindtest.errors import InputError
from blindtest.intake.cases.batch import Batch
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.panels import draw_panel, read_day
from blindtest.intake.cases.remembered_columns import DETAILS
from blindtest.intake.cases.split import parts_of
from blindtest.intake.quality.assess import WRITTEN, count_qualities
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.local import grant, remember_exports, remember_mask_patterns
from blindtest.ledger.store import Store
from blindtest.records.base import Record, Result, Task, check_id
from blindtest.records.cases import Case, Cases, Corpus, Dataset, Panel, Split
from blindtest.records.truth import Resolutions, Truth, version_number
from blindtest.runtime.temporary_folders import is_private
from blindtest.text.plurals import count

PREVIEWED = 3
_SPLITS: tuple[Split, ...] = ("dev", "holdout")


class Preview(Result):
    case: Case
    truth: Truth


class Imported(Result):
    """What an import recorded, or would record."""

    dataset: str
    task: Task
    cases: int
    truth: dict[str, int]
    """Cases per quality."""
    panels: dict[str, int]
    """The size of each panel that it froze."""
    mapping: dict[str, str]
    preview: tuple[Preview, ...]
    """In a dry run, the first few cases. Holdout ones come last."""
    corpora: tuple[Corpus, ...]
    notes: tuple[str, ...]
    """All that was guessed, masked, rejected or left out."""


class Revised(Result):
    """A new version of the truth."""

    dataset: str
    version: str
    new: bool
    """False when nothing changed and no version was named, so that the newest one stands."""
    changed: int
    truth: dict[str, int]
    annotated: int = 0
    """Cases that got a tag, a date or a family. That makes no version."""
    runs_are_stale: bool = False
    """Some strategy's runs are not against the newest truth, or not on the newest cases."""


def import_cases(
    store: Store,
    id: str,
    export: Export,
    *,
    task: Task | None = None,
    append: bool = False,
    description: str = "",
    seed: int = 0,
    dev_share: float = 0.8,
    multi_label: bool = False,
    split_at: str | date | None = None,
    withhold: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Record a batch of cases with truth r1, and freeze the panels of all, dev and holdout cases."""
    with store.transaction():
        stored = _append_to(store, check_id(id, "dataset"), append, dry_run)
        if multi_label and (task := task or "verdict") != "verdict":
            raise InputError(f"--multi-label is for labels, and not for {task}. Leave out --task.")
        asked = Dataset(id, task or "diagnosis", description, seed, dev_share)
        asked = replace(asked, multi_label=multi_label, split_at=read_day(split_at, "--split-at"))
        dataset = stored.record if stored else asked
        export = export.with_beir_parts(None if stored else id)
        given = export.columns
        if stored and append:
            _warn_of_fixed_flags(store, dataset, asked)
            columns = with_remembered(stored, given, export.paths, is_open=export.is_open)
            export = dataclasses.replace(export, columns=columns)
        dataset, batch = read_batch(store, export, dataset, stored, task, withhold=withhold)
        mapping = mapping_after(store, stored.columns if stored else None, given, batch.mapping, export.mask)
        dataset = dataset if stored else replace(dataset, columns=mapping)
        if stored:
            left_out = flags_to_repeat(stored, given, batch, mask=export.mask, is_open=export.is_open)
            store.note(*(f"Warning: {problem}" for problem in left_out))
            stored = record_details(stored, batch.details, dry_run=dry_run)
        store.note(*batch.notes, *_distil_advice(id, batch.truths))
        records, panels = batch_records(store, dataset, stored, batch, export)
        if not dry_run:
            store.add(records)
            record_arrival(store, id, "r1", batch.truths)
            remember_files(store, dataset, export)
            if stored and (batch.cases or batch.details):
                record_mapping(stored, mapping)
    dev_first = sorted(zip(batch.cases, batch.truths, strict=True), key=lambda pair: pair[0].split != "dev")
    preview = tuple(Preview(*pair) for pair in dev_first[:PREVIEWED]) if dry_run else ()
    sizes = {panel.id: len(panel.cases) for panel in panels}
    return Imported(
        dataset=id,
        task=dataset.task,
        cases=len(batch.cases),
        truth=count_qualities(batch.truths),
        panels=sizes,
        mapping=batch.mapping,
        preview=preview,
        corpora=dataset.corpora,
        notes=batch.notes,
    )


def add_truth(
    store: Store, id: str, export: Export, version: str | None = None, *, dry_run: bool = False
) -> Revised:
    """Record a new version of the truth. Cases that the files omit keep their previous one."""
    with store.transaction():
        stored, export = StoredDataset(store, id), export.with_beir_parts(None)
        newest = stored.newest_version
        named, version = version, version or next_version(stored)
        if version_number(version) <= version_number(newest):
            raise InputError(
                f'Dataset "{id}" already has truth up to {newest}, and a version is never replaced. '
                f"Use --version {next_version(stored)}."
            )
        previous = stored.truths(newest)
        given, columns = export.columns, with_remembered(stored, export.columns, export.paths, partial=True)
        revision = read_revision(store, dataclasses.replace(export, columns=columns), stored, previous)
        store.note(*revision.notes)
        if given.split:
            store.note("Warning: --split is not used. A recorded case stays in dev or in the holdout.")
        record_details(stored, revision.details, dry_run=dry_run)
        if revision.details and not dry_run:  # The other flags may only be those of a file of corrections.
            details = Columns(**{name: getattr(given, name) for name in DETAILS})
            record_mapping(stored, mapping_after(store, stored.columns, details, {}))
        truths = previous | {t.case: t for t in revision.truths if t.case not in stored.erased}
        store.note(*_distil_advice(id, truths.values()))
        changed = sum(truth != previous[case] for case, truth in truths.items())
        if not changed and not named:  # An equal version would only split the board.
            version = newest
        elif not dry_run:
            record_truth(stored, version, truths)
            record_arrival(
                store, id, version, [t for t in truths.values() if not previous[t.case].has_outcome]
            )
            remember_files(store, stored.record, export)
    return Revised(
        id,
        version,
        version != newest,
        changed,
        count_qualities(list(truths.values())),
        len(revision.details),
        runs_are_stale=bool(missing_runs(StoredDataset(store, id))),
    )


def add_panel(store: Store, id: str, dataset: str, **choices: Any) -> Panel:
    """Draw and freeze a panel. The choices are those of `draw_panel`."""
    with store.transaction():
        stored = StoredDataset(store, dataset)
        cases = stored.current_cases
        panel, notes = draw_panel(id, stored.record, cases, stored.newest_truths, **choices)
        panel = replace(panel, families_from=stored.family_annotations)
        store.add({layout.panel(id): panel})
        store.note(*notes)
    return panel


def _warn_of_fixed_flags(store: Store, recorded: Dataset, asked: Dataset) -> None:
    if asked.multi_label and not recorded.multi_label:
        raise InputError(f'"{recorded.id}" has no sets of labels. For --multi-label, start a new dataset.')
    unset = Dataset(recorded.id, recorded.task)
    for name in ("description", "seed", "dev_share", "split_at"):
        if getattr(asked, name) not in (getattr(unset, name), getattr(recorded, name)):
            store.note(f"Warning: --{name.replace('_', '-')} is not used. The first import fixed it.")


def _append_to(store: Store, id: str, append: bool, dry_run: bool) -> StoredDataset | None:
    if not append and id not in dataset_ids(store):
        return None
    stored = StoredDataset(store, id)
    if not append and dry_run and stored.task == "retrieval":
        store.note(f'Dataset "{id}" exists, so this is vetted as a fresh batch. To merge it, use --append.')
    elif not append:
        raise InputError(
            f'Dataset "{id}" exists, and is never replaced. Add cases with --append, better outcomes with '
            "`blindtest truth`, or choose another id."
        )
    return stored


def _distil_advice(id: str, truths: Iterable[Truth]) -> Iterator[str]:
    if joined := sum(
        bool(truth.thread) and not truth.distilled and truth.basis != WRITTEN for truth in truths
    ):
        yield (
            f"{count(joined, 'truth is', 'truths are')} a thread's comments, joined. "
            "To turn each into a short finding, run "
            f"`blindtest new distiller ID --engine llm`, then `blindtest distil {id} --by ID`."
        )


def remember_files(store: Store, dataset: Dataset, export: Export) -> None:
    remember_exports(store, (file for file in export.files if not is_private(file)))
    remember_mask_patterns(store, dataset.id, export.mask_patterns)
    grant(store, f"datasets/{dataset.id}", typed_requests(store, dataset, export.corpora))


def batch_records(
    store: Store, dataset: Dataset, stored: StoredDataset | None, batch: Batch, export: Export
) -> tuple[dict[str, Record], list[Panel]]:
    """The files of a batch, by path. Old panels stay as they are, so a later batch gets new ones."""
    if not batch.cases:
        return {}, []
    number = f"{int(max(stored.batches, key=int)) + 1 if stored else 1:03}"
    cases = [*(stored.current_cases if stored else ()), *batch.cases]
    truths = (stored.newest_truths if stored else {}) | {t.case: t for t in batch.truths}
    name = stored.panel_of(number) if stored else dataset.id
    panels = [draw_panel(name, dataset, cases, truths)[0]]
    for split in _SPLITS:
        if any(case.split == split for case in cases):
            panels.append(draw_panel(f"{name}-{split}", dataset, cases, truths, split=split)[0])
        else:
            store.note(f"No case is in {split}, so there is no panel {name}-{split}.")
    for part, held in parts_of(cases).items():
        panel = draw_panel(f"{name}-{part}", dataset, held, truths)[0]
        panels.append(replace(panel, drawn=f"the source's {part} part"))
    panels = [replace(panel, families_from=stored.family_annotations if stored else ()) for panel in panels]
    records: dict[str, Record] = {} if stored else {layout.dataset(dataset.id): dataset}
    records[layout.cases(dataset.id, number)] = Cases(batch.cases, tuple(path.name for path in export.files))
    records[layout.resolutions(dataset.id, number, "r1")] = Resolutions("r1", batch.truths)
    return records | {layout.panel(panel.id): panel for panel in panels}, panels
