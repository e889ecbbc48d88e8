"""From files to one batch of cases with their first truth. `read_truths` adds later versions."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from blindtest.errors import InputError
from blindtest.intake.cases.chunks import map_chunks
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry, collapse, places
from blindtest.intake.cases.export_files import ExportFile, missing, no_outcomes, open_sources
from blindtest.intake.cases.guesses import guess_notes, likely_task, require_plain_truth
from blindtest.intake.cases.later_truth import Revision, read_truths
from blindtest.intake.cases.recorded_cases import name_by_content, supplied_details, unrecorded
from blindtest.intake.cases.rows import read_entries
from blindtest.intake.cases.spellings import (
    unify_families,
    unify_field_names,
    unify_labels,
    unify_tag_columns,
)
from blindtest.intake.cases.split import lopsided, split_of
from blindtest.intake.masking.masker import PLACEHOLDER, Masker
from blindtest.intake.masking.ticket_numbers import projects_in
from blindtest.intake.quality.assess import assess, draw_answers, few_strong, sweep_note, thread_notes
from blindtest.ledger.watcher import Watcher
from blindtest.records.base import Task
from blindtest.records.cases import Case, Dataset, Details
from blindtest.records.truth import Truth
from blindtest.text.plurals import count

__all__ = ["Batch", "Revision", "read_cases", "read_truths", "to_cases", "unrecorded"]

_MERE_ENDINGS = {"closed", "solved", "resolved", "deleted"}


@dataclass(frozen=True)
class Batch:
    task: Task
    cases: tuple[Case, ...]
    """Empty when every row of an appended file is in the dataset already."""
    truths: tuple[Truth, ...]
    notes: tuple[str, ...]
    mapping: dict[str, str]
    """Each stored part of a case, and the columns of the first file that it comes from."""
    known: tuple[Entry, ...] = ()
    """The rows of cases that the dataset has already."""
    details: dict[str, Details] = field(default_factory=dict)
    """By case, what those rows add to it."""


def read_cases(
    paths: Sequence[Path],
    columns: Columns,
    *,
    task: Task | None = None,
    dataset: Dataset | None = None,
    existing: Sequence[Case] = (),
    previous: Mapping[str, Truth] | None = None,
    masker: Masker,
    seed: int = 0,
    dev_share: float = 0.8,
    is_open: bool = False,
    is_update: bool = False,
    multi_label: bool = False,
    split_at: str | None = None,
    watcher: Watcher | None = None,
) -> Batch:
    """The new cases in the files.

    To append, give the `dataset`, whose task and split then hold, its `existing` cases, and as `previous`
    the truths that they were imported with. Cases that are `is_open` need no outcome. A row that differs from
    its recorded case is refused, unless this `is_update`.
    """
    previous, watcher = previous or {}, watcher or Watcher()
    if dataset:
        if task not in (None, dataset.task):
            raise InputError(f'"{dataset.id}" is a {dataset.task} dataset. Leave out --task to append to it.')
        task, seed, dev_share = dataset.task, dataset.seed, dataset.dev_share
    notes: list[str] = []
    sources = [_complete(source, is_open) for source in open_sources(paths, columns, existing, notes)]
    if not dataset:
        require_plain_truth(sources[0], columns)
    if is_open and not task:
        raise InputError("Open cases have no outcome to tell the task by. Give --task verdict or diagnosis.")
    task = task or likely_task(sources, notes)
    notes += dict.fromkeys(note for source in sources for note in guess_notes(source, columns, task))

    entries = _with_input(
        read_entries(sources, columns, task, (case.id for case in existing), notes, multi_label), notes
    )
    if not dataset and not is_open and not any(entry.answers for entry in entries):
        raise no_outcomes(sources[0], task)
    if task == "verdict":
        unify_labels(entries, previous.values(), notes, multi_label)
        if (
            not dataset
            and not is_open
            and {label.lower() for entry in entries for label in entry.answers} <= _MERE_ENDINGS
        ):
            notes.append(
                "These statuses only say that a ticket ended. Name a better field with --truth, "
                "or give a file of comments with --comments."
            )
    entries = collapse(entries, notes)
    with watcher.progress("Masking", 0, len(entries)) as advance:
        entries = _mask(entries, existing, task, masker, notes, advance)
    unify_families(entries, existing, notes)
    unify_tag_columns(entries, existing)
    unify_field_names(entries, existing)
    with watcher.progress("Cleaning threads", 0, len(entries)) as advance:
        draw_answers(entries, previous, advance)
    with watcher.progress("Assessing truths", 0, len(entries)) as advance:
        assess(entries, task, advance)
    name_by_content(entries, existing, previous, task, may_correct=is_update)
    recorded = {case.id for case in existing}
    known = tuple(entry for entry in entries if entry.id in recorded)
    details = supplied_details(known, existing, dates=bool(columns.date))
    if is_update:
        entries = [entry for entry in entries if entry.id not in recorded]
    else:
        entries = unrecorded(entries, existing, previous, notes)

    if split_at:
        _split_in_time(entries, split_at)
    related = [replace(case, family=details[case.id].family) for case in existing if case.id in details]
    cases = to_cases(entries, [*related, *existing], seed, dev_share)
    truths = tuple(entry.truth() for entry in entries)
    if cases:
        notes += thread_notes(entries)
        notes += masker.notes()
        notes += masker.lapses((case.input for case in existing), (case.id for case in cases))
        notes += filter(
            None,
            [
                sweep_note(truths),
                None if is_open else few_strong(truths),
                None if split_at else lopsided([*existing, *cases], dev_share, is_given=bool(columns.split)),
            ],
        )
    return Batch(task, cases, truths, tuple(notes), sources[0].mapping(task), known, details)


def _complete(source: ExportFile, is_open: bool) -> ExportFile:
    if not source.layout.input:
        raise missing(source, "input")
    if not (source.layout.truth or source.layout.tracker or is_open):
        raise InputError(f"{missing(source, 'truth')} If the cases are not decided yet, give --open.")
    return source


def _with_input(entries: Sequence[Entry], notes: list[str]) -> list[Entry]:
    empty = [entry.place for entry in entries if not entry.input]
    if len(empty) > len(entries) / 2:
        raise InputError(
            f"{empty[0]}: the input is empty, as it is in {len(empty):,} of {len(entries):,} rows. "
            "Choose another column with --input, or remove those rows."
        )
    if empty:
        notes.append(f"Left out {count(len(empty), 'row')} with an empty input: {places(empty)}.")
    return [entry for entry in entries if entry.input]


def _mask(
    entries: Sequence[Entry],
    existing: Sequence[Case],
    task: Task,
    masker: Masker,
    notes: list[str],
    advance: Callable[[], None],
) -> list[Entry]:
    # An id made from the content must not depend on which other rows came with it.
    named = [entry for entry in entries if entry.id]
    ids = [*(case.id for case in existing), *(entry.id for entry in named)]
    projects = projects_in(ids, (entry.input for entry in named))
    forms = [hash(entry.input) for entry in entries]
    chunks = list(map_chunks(partial(_masked, masker, task, projects), entries, advance))
    entries = [entry for masked, _ in chunks for entry in masked]
    for _, counts in chunks:
        masker.counts.update(counts)
    first_form: dict[str, int] = {}
    merged = [
        entry.place
        for entry, form in zip(entries, forms, strict=True)
        if first_form.setdefault(entry.input, form) != form
    ]
    advice = "If what was masked matters to the answer, import with --no-mask."
    if merged:
        notes.append(
            f"Masking made {count(len(merged), 'input')} equal to another: {places(merged)}. {advice}"
        )
    if blanked := [entry.place for entry in entries if any(map(PLACEHOLDER.fullmatch, entry.answers))]:
        notes.append(f"Masking took the whole of {count(len(blanked), 'truth')}: {places(blanked)}. {advice}")
    return entries


def _masked(
    masker: Masker, task: Task, projects: set[str], entries: Sequence[Entry]
) -> tuple[Sequence[Entry], Counter[str]]:
    with masker.counted_apart() as counts:
        for entry in entries:
            entry.mask_input(masker, projects)
            entry.mask_details(masker)
            entry.mask_outcome(task, masker)
    return entries, counts


def _split_in_time(entries: Sequence[Entry], day: str) -> None:
    for entry in entries:
        if entry.split:
            raise InputError(f"This dataset is split at {day}, so it takes no --split column. Leave one out.")
        if not entry.date:
            raise InputError(
                f"{entry.place}: there is no date, and --split-at needs one for every case. "
                "Name the column with --date, and fill in or remove the rows that lack one."
            )
        entry.split = "dev" if entry.date < day else "holdout"


def to_cases(
    entries: Sequence[Entry], existing: Sequence[Case], seed: int, dev_share: float
) -> tuple[Case, ...]:
    """An imported split wins; then the side that the family is on; then the hash."""
    sides = {entry.family: entry.split for entry in entries if entry.family and entry.split}
    sides |= {case.family: case.split for case in existing if case.family}
    return tuple(
        Case(
            id=entry.id,
            input=entry.input,
            split=entry.split
            or sides.get(entry.family or "")
            or sides.get(entry.exported.family or "")
            or split_of(entry.family or entry.id, seed, dev_share),
            family=entry.family,
            tags=entry.tags,
            date=entry.date,
            commit=entry.commit,
            part=entry.part,
        ).with_fields(entry.fields)
        for entry in entries
    )
