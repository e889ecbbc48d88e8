"""`--comments`: files of comments, joined to the rows of an export."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from blindtest.errors import InputError, some
from blindtest.intake.cases.comment_lists import NAMES, Message, items_in, listed, read_messages
from blindtest.intake.cases.layout import present
from blindtest.intake.cases.plain_values import plain
from blindtest.intake.presets.preset import Comments
from blindtest.tables import Column, Row, Table, read_table
from blindtest.tables.table import loosely
from blindtest.text.plurals import count

_KEYS = (
    *("case_id", "ticket_id", "issue_key", "issue_id", "parent_id"),
    *("case", "ticket", "issue", "key", "number"),
)


class CommentFile:
    """One row a comment, or one row a ticket with a list of them. It may serve several exports."""

    def __init__(self, path: Path, format: Comments, encoding: str | None) -> None:
        expect = [*format.join, *_KEYS, *format.text, *format.author, *format.date]
        table = read_table(path, encoding=encoding, expect=expect)
        if not table.rows:
            raise InputError(f"{table.name}: there are no comments to read. Export it again.")
        rows = list(_one_to_a_row(table, format))
        names = tuple(dict.fromkeys(key for row in rows for key in row.cells))
        self.table = plain(Table(table.name, names, rows, table.notes, table.total, table.has_more))
        if not self.table.find(*format.text):
            raise InputError(
                f"{table.name}: no column is plainly the comment's text. Name it {some(format.text[:1])}, or "
                f"write a preset that names it. The columns are {some(names, 12)}."
            )
        self._format = format
        self._messages = read_messages(rows, format)
        self._unjoined = {at for at, message in enumerate(self._messages) if message.text}
        self._joined_on = ""

    def join(self, export: Table, id_column: Column | None) -> Iterator[tuple[Row, Message]]:
        if not (keys := self._keys(export, id_column)):
            return
        ours, theirs = keys
        tickets = defaultdict(list)
        for row in export.rows:
            if key := self._key(theirs, row):
                tickets[key].append(row)
        found = [tickets.get(self._key(ours, row), []) for row in self.table.rows]
        if not any(found):
            return
        self._joined_on = f'its "{ours.name}" to "{theirs.name}"'
        for at, (rows, message) in enumerate(zip(found, self._messages, strict=True)):
            if other := next((row for row in rows if row.cells != rows[0].cells), None):
                raise InputError(
                    f"{message.place}: this comment could belong to {rows[0].place} or {other.place}, which "
                    f'have the same "{theirs.name}". Import one project at a time, or remove one row.'
                )
            if rows and message.text:
                self._unjoined.discard(at)
                yield from ((row, message) for row in rows)

    def notes(self) -> Iterator[str]:
        """What became of the file, once every export has been joined. One that fits none is refused."""
        name = self.table.name
        if not self._joined_on:
            raise InputError(
                f"{name}: no comment belongs to a case of the export. It needs a column such as "
                f"{some([*self._format.join, *_KEYS], 3)} that holds the cases' ids, and the export needs "
                f"those ids too. Its columns are {some(self.table.columns, 12)}."
            )
        yield from self.table.notes
        joined = sum(bool(message.text) for message in self._messages) - len(self._unjoined)
        yield f"{name}: joined {count(joined, 'comment')}, by {self._joined_on}."
        if self._unjoined:
            first = self._messages[min(self._unjoined)].place
            yield f"Left out {count(len(self._unjoined), 'comment')} of other cases. The first is {first}."

    def _keys(self, export: Table, id_column: Column | None) -> tuple[Column, Column] | None:
        """The columns that name a ticket, here and in the export."""
        for name, theirs in self._format.join.items():
            names = [theirs] if isinstance(theirs, str) else theirs
            if (ours := self.table.find(name)) and (column := export.find(*names)):
                return ours, column
        if not id_column:
            return None
        # An "id" beside another name for the ticket is the comment's own.
        same = [id_column.name]
        ours = self.table.find(*([*_KEYS, *same] if loosely(id_column.name) == "id" else [*same, *_KEYS]))
        return (ours, id_column) if ours else None

    def _key(self, column: Column, row: Row) -> str:
        key = column.id(row)
        return key.lstrip("0") or key if key.isdecimal() else key[: self._format.join_length]


def _one_to_a_row(table: Table, format: Comments) -> Iterator[Row]:
    """A comment in a list also has the plain values of the row that holds it."""
    lists = [
        column
        for column in dict.fromkeys(present(table, *format.columns, *NAMES))
        if any(isinstance(item, dict) for row in table.rows for item in listed(column, row) or ())
        or (table.is_json and any(isinstance(column.raw(row), list) for row in table.rows))
    ]
    for row in table.rows:
        cells = (
            row.cells if isinstance(row.cells, dict) else dict(zip(table.columns, row.cells, strict=False))
        )
        if not lists:
            yield Row(row.counted_in, row.number, cells)
        shared = {name: value for name, value in cells.items() if name not in {c.name for c in lists}}
        for item in items_in(lists, row, format):
            yield Row(row.counted_in, row.number, shared | item)


def joined_threads(
    files: Sequence[CommentFile], export: Table, id_column: Column | None
) -> dict[int, list[Message]]:
    threads: dict[int, list[Message]] = {}
    for file in files:
        for row, message in file.join(export, id_column):
            threads.setdefault(id(row), []).append(message)
    return threads
