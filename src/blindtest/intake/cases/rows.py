"""Reading the rows of the user's files as entries."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, cast

from blindtest.errors import InputError, some, suggest
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry, places
from blindtest.intake.cases.export_files import ExportFile
from blindtest.intake.cases.layout import Layout, Ticket, cell
from blindtest.intake.cases.split import PART_NAMES, SPLIT_NAMES
from blindtest.records.base import Task
from blindtest.records.cases import REVISION
from blindtest.records.tasks import TASKS
from blindtest.records.truth import QUALITIES, Quality
from blindtest.tables import Column, Row
from blindtest.tables.cells import FORMULA_ERRORS, labels_listed, list_in
from blindtest.tables.dates import Order, read_dates
from blindtest.tables.table import as_text
from blindtest.text.label_sets import set_text
from blindtest.text.plurals import count

T = TypeVar("T")

_SAVED_AS_DECIMAL = re.compile(r"\d+\.0")
_QUALITY_NAMES: dict[str, Quality] = {quality: quality for quality in QUALITIES}


def read_entries(
    sources: Sequence[ExportFile],
    columns: Columns,
    task: Task,
    known_ids: Iterable[str],
    notes: list[str],
    multi_label: bool = False,
) -> list[Entry]:
    """The entries of all the files, in their order. What is left out is said in `notes`."""
    rows = [(source.layout, row) for source in sources for row in source.table.rows]
    entries = [_entry(layout, row, task) for layout, row in rows]
    _add_dates(entries, rows, columns, notes)
    if multi_label:
        _add_sets(entries, rows, notes)
    _drop_formula_errors(entries, notes)
    issues = [entry for entry in entries if not (entry.ticket and entry.ticket.is_pull_request)]
    if not issues:
        raise InputError(
            f"{sources[0].table.name}: every row is a pull request, and the github preset reads issues. "
            "To import pull requests, give --input and --truth and no --preset."
        )
    if len(issues) < len(entries):
        notes.append(f"Left out {count(len(entries) - len(issues), 'pull request')}.")
    if all(_SAVED_AS_DECIMAL.fullmatch(entry.id) for entry in issues):
        notes.append(
            'Every id ends in ".0", as whole numbers do once saved as decimals. Ids are kept as written, so '
            f"{some([issues[0].id])} and {some([issues[0].id[:-2]])} would be two cases. "
            "If other files have them without it, save the column as whole numbers and import again."
        )
    if columns.id is None:
        _qualify_ids(issues, known_ids)
    return issues


def _composed(name: str) -> str:
    """Some systems store "ü" as two characters, and a name is the same name either way."""
    return unicodedata.normalize("NFC", name)


def _entry(layout: Layout, row: Row, task: Task) -> Entry:
    ticket = layout.tracker.read(row) if layout.tracker else None
    text = layout.input_of(row)
    case = layout.id.id(row) if layout.id else ""
    if layout.id and not case and (text or not layout.input):
        raise InputError(
            f'{row.place}: the id in "{layout.id.name}" is empty. Fill it in, choose another column with '
            '--id, or take ids from the content with --id "".'
        )
    thread = ticket.thread if ticket and not layout.truth and TASKS[task].free_text else None
    return Entry(
        place=row.place,
        id=case,
        input=text,
        verbatim=() if case else tuple(str(column.raw(row)) for column in layout.input),
        answers=_listed(layout.truth, row) if layout.truth else _outcome(ticket, task),
        family=_composed(cell(layout.family, row)) or None,
        tags=tuple(dict.fromkeys(tag for column in layout.tags for tag in _tags(column, row))),
        split=choice(layout.split, row, SPLIT_NAMES, "split"),
        quality=choice(layout.quality, row, _QUALITY_NAMES, "truth quality"),
        basis=cell(layout.basis, row),
        ticket=ticket,
        is_from_tracker=bool(ticket) and not layout.truth,
        thread=thread.turns if thread else (),
        commit=_commit(layout.commit, row),
        part=PART_NAMES.get(cell(layout.split, row).lower()),
        fields={} if TASKS[task].ranked else layout.fields_of(row),
    )


def _add_sets(entries: Sequence[Entry], rows: Sequence[tuple[Layout, Row]], notes: list[str]) -> None:
    """Each truth as one set. A blank cell is the empty set, unless the files write that as `[]`."""
    columns = [(entry, at.truth, row) for entry, (at, row) in zip(entries, rows, strict=True) if at.truth]
    if len(columns) < len(entries) and any(entry.answers for entry in entries):
        raise InputError("For sets of labels, name the column that lists them with --truth.")
    is_written_out = any(column.raw(row) in ([], "[]") for _, column, row in columns)
    blank = 0
    for entry, column, row in columns:
        if FORMULA_ERRORS.issuperset(labels := labels_listed(column, row)) and labels:
            continue
        is_blank = not column.texts(row) and column.raw(row) != []
        is_open = bool(entry.ticket and entry.ticket.is_open)
        is_unknown = column.raw(row) is None or (is_blank and is_written_out) or (is_open and not labels)
        blank += is_blank and not is_unknown
        entry.answers = () if is_unknown else (set_text(set(labels) - FORMULA_ERRORS),)
    if blank:
        notes.append(
            f"{count(blank, 'blank truth was', 'blank truths were')} read as the empty set. If a blank means "
            "undecided, write the empty set as [] in the other rows, or leave the blank ones out."
        )


def _drop_formula_errors(entries: Sequence[Entry], notes: list[str]) -> None:
    failed = [entry for entry in entries if not FORMULA_ERRORS.isdisjoint((*entry.answers, entry.family))]
    for entry in failed:
        entry.answers = tuple(answer for answer in entry.answers if answer not in FORMULA_ERRORS)
        entry.family = None if entry.family in FORMULA_ERRORS else entry.family
    if failed:
        where = places([entry.place for entry in failed])
        notes.append(f"Took #N/A or a like error as blank in {count(len(failed), 'row')}: {where}.")


def _commit(column: Column | None, row: Row) -> str | None:
    if (text := cell(column, row)) and not re.match(REVISION, text):
        raise InputError(
            f"{row.place}: {some([text])} does not name one commit. Give its id or a tag, "
            "leave the cell empty, or choose another column with --commit."
        )
    return text or None


def _outcome(ticket: Ticket | None, task: Task) -> tuple[str, ...]:
    """For a thread this is all its text, until `draw_answers` has cleaned it."""
    if not ticket:
        return ()
    if ticket.finding and TASKS[task].free_text:
        return (ticket.finding,)
    thread = ticket.thread if TASKS[task].free_text else None
    text = "\n\n".join(turn.text for turn in thread.turns) if thread else ""
    if not text and (not thread or thread.last_notice is not None):
        text = ticket.resolution
    return (text,) if text else ()


def _listed(column: Column, row: Row) -> tuple[str, ...]:
    """The values of a cell, which may be a list written out as JSON or as pandas writes one."""
    texts = column.texts(row)
    items = list_in(texts[0]) if len(texts) == 1 else None
    if items is not None and not any(isinstance(item, list | dict) for item in items):
        texts = [as_text(item) for item in items if item is not None]
    return tuple(dict.fromkeys(filter(None, texts)))


def _tags(column: Column, row: Row) -> list[str]:
    named = [value["name"] for value in column.values(row) if isinstance(value, dict) and "name" in value]
    return [_composed(f"{column.name}={value}") for value in named or _listed(column, row)]


def choice(column: Column | None, row: Row, choices: Mapping[str, T], what: str) -> T | None:
    """What a cell stands for among the `choices`, or None if it is empty."""
    text = cell(column, row).lower()
    if text and text not in choices:
        raise InputError(f"{row.place}: {some([text])} is not a {what}. {suggest(text[:80], choices)}")
    return choices.get(text)


def _add_dates(
    entries: Sequence[Entry], rows: Sequence[tuple[Layout, Row]], columns: Columns, notes: list[str]
) -> None:
    """Only a column that the user named can stop the import; a preset's or a guessed one is passed over."""
    order = cast(Order | None, columns.date_order)
    if any(layout.date for layout, _ in rows):
        try:
            opened = read_dates([(row.place, cell(layout.date, row)) for layout, row in rows], order=order)
        except InputError as error:
            if columns.date:
                raise
            notes.append(f"The cases have no dates. {error}")
        else:
            for entry, moment in zip(entries, opened, strict=True):
                entry.opened = moment
    if any(layout.closed for layout, _ in rows):
        texts = [next(filter(None, (each.text(row) for each in layout.closed)), "") for layout, row in rows]
        try:
            closed = read_dates(
                [(row.place, text) for (_, row), text in zip(rows, texts, strict=True)], order=order
            )
        except InputError as error:
            if columns.closed:
                raise
            if any(len(text) >= len("1/1/24") for text in texts):  # Else "resolved" is a flag, and no date.
                notes.append(f"Bulk sweeps were not looked for, and no closing date is kept. {error}")
        else:
            for entry, moment in zip(entries, closed, strict=True):
                entry.closed = moment


def _qualify_ids(entries: Sequence[Entry], known_ids: Iterable[str]) -> None:
    """Numbers repeat across repositories, so where there are several, an id is `owner/name#number`."""
    repositories = {entry.ticket.repository for entry in entries if entry.ticket} - {""}
    if len(repositories) > 1 or (repositories and any("#" in case for case in known_ids)):
        for entry in entries:
            if entry.ticket and entry.ticket.repository:
                entry.id = f"{entry.ticket.repository}#{entry.id}"
