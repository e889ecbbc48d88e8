"""Taking in a later export in one step: its changed outcomes, and its new cases."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from blindtest.backtest.importing.arrivals import record_arrival
from blindtest.backtest.importing.datasets import add_truth, batch_records, remember_files
from blindtest.backtest.importing.export import Export, read_batch
from blindtest.backtest.importing.later_flags import (
    PARTS,
    flags_to_repeat,
    mapping_after,
    record_details,
    record_mapping,
    with_remembered,
)
from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.errors import InputError
from blindtest.intake.cases.batch import Batch
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry
from blindtest.intake.cases.later_export import changed_truths, sign_of_other_column, sign_of_other_dataset
from blindtest.intake.cases.recorded_cases import kept_notes
from blindtest.intake.quality.assess import WITHHELD
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.store import Store
from blindtest.records.truth import Truth
from blindtest.text.plurals import count

_THREAD = "the thread in"


class ExportChanges(NamedTuple):
    """How many cases an export brought or changed."""

    added: int = 0
    changed: int = 0
    annotated: int = 0


def take_export(
    store: Store, id: str, export: Export, *, withhold: bool = False, dry_run: bool = False
) -> ExportChanges:
    """Record what is new in an export. That makes one batch and one truth version at most.

    A `dry_run` belongs inside `Store.rehearsal`: it stages the same records.
    """
    with store.transaction():
        export = export.with_beir_parts(None)
        stored, given = StoredDataset(store, id), export.columns
        columns = with_remembered(
            stored, given, export.paths, is_open=export.is_open, required=("preset", *PARTS)
        )
        export = replace(export, columns=columns)
        newest = stored.newest_truths
        withhold = withhold or bool(withheld_cases(stored))
        _, batch = read_batch(store, export, stored.record, stored, withhold=withhold, is_update=True)
        if left_out := list(flags_to_repeat(stored, given, batch, mask=export.mask, is_open=export.is_open)):
            raise InputError("\n".join(left_out))
        if stored.task != "retrieval":
            _refuse_other_export(stored, export, given, batch)
        changed = {} if export.is_open else _changes(stored, export, batch)
        store.note(*batch.notes, *kept_notes(batch.known, stored.cases.values()))
        if given.closed:
            _name_undated(stored, [row for row in batch.known if row.id not in changed], given.closed)
        stored = record_details(stored, batch.details)
        if changed:  # Before the batch, which then needs no second file.
            record_truth(stored, version := next_version(stored), newest | changed, updated=changed)
            record_arrival(
                store, id, version, [t for t in changed.values() if not newest[t.case].has_outcome]
            )
            stored = StoredDataset(store, id)
        store.add(batch_records(store, stored.record, stored, batch, export)[0])
        record_arrival(store, id, "r1", batch.truths)
        record_mapping(stored, mapping_after(store, stored.columns, given, batch.mapping, export.mask))
        if not dry_run:
            remember_files(store, stored.record, export)
        if stored.task == "retrieval":
            return ExportChanges(len(batch.cases), add_truth(store, id, export, dry_run=dry_run).changed)
    return ExportChanges(len(batch.cases), len(changed), len(batch.details))


def withheld_cases(stored: StoredDataset) -> list[str]:
    newest = stored.newest_truths
    return [case.id for case in stored.current_cases if newest[case.id].basis == WITHHELD]


def _changes(stored: StoredDataset, export: Export, batch: Batch) -> dict[str, Truth]:
    newest = stored.newest_truths
    notes: list[str] = []
    changed = changed_truths(batch.known, newest, stored.since_export, notes)
    if sign := sign_of_other_column(batch.known, newest, changed):
        raise InputError(
            f'{export.files[0].name}: {sign}, in "{batch.mapping.get("truth")}". If that is the wrong '
            "column, name the right one with --truth. If they did change, record that first: "
            f"`blindtest truth FILE --dataset {stored.id}`."
        )
    stored.store.note(*notes)
    return changed


def _name_undated(stored: StoredDataset, unchanged: Sequence[Entry], column: str) -> None:
    """A closing date is part of a truth, and an update makes no new truth for a date alone."""
    newest = stored.newest_truths
    truths = (newest[row.id] for row in unchanged if row.closing_day)
    if n := sum(truth.has_outcome and not truth.closed for truth in truths):
        stored.store.note(
            f"The outcome of {count(n, 'recorded case')} is kept, and so gets no closing date. To add it: "
            f"`blindtest truth FILE --dataset {stored.id} --closed {shlex.quote(column)}`."
        )


def _refuse_other_export(stored: StoredDataset, export: Export, given: Columns, batch: Batch) -> None:
    name, truths = export.files[0].name, stored.newest_truths.values()
    taken = mapping_after(stored.store, stored.columns, given, batch.mapping).taken
    if sign := _other_owner(stored, batch) or sign_of_other_dataset(batch, stored.cases, truths, taken):
        raise InputError(
            f'{name} looks like the export of another dataset than "{stored.id}": {sign}. Check --dataset '
            "and the column flags. If these cases do belong here, add them with `blindtest import --append`."
        )
    if (
        _THREAD in taken.get("truth", "")
        and _THREAD not in batch.mapping.get("truth", "")
        and not export.is_open
    ):
        raise InputError(
            f'{name} has no comments, and the truth of "{stored.id}" is {taken["truth"]}. '
            "Export them too, or give their file with --comments."
        )


def _other_owner(stored: StoredDataset, batch: Batch) -> str | None:
    """Datasets may be drawn from one export, so a file that has cases of this one is not held to this."""
    inputs = {case.input for case in batch.cases}
    for id in dataset_ids(stored.store) if inputs and not batch.known else ():
        if id != stored.id:
            theirs = {case.input for case in StoredDataset(stored.store, id).cases.values()}
            is_related = any(case.input in theirs for case in stored.cases.values())
            if not is_related and len(shared := inputs & theirs) > len(inputs) / 4:
                return f'{len(shared):,} of its cases are in "{id}"'
    return None
