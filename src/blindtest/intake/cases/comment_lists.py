"""The comments that a table holds in its cells: lists of them, or texts with a header above each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

import msgspec

from blindtest.errors import InputError
from blindtest.intake.cases.layout import present
from blindtest.intake.cases.plain_values import plain
from blindtest.intake.presets.preset import Comments, holds
from blindtest.tables import Column, Row, Table
from blindtest.tables.cells import list_in
from blindtest.tables.dates import Order, read_dates
from blindtest.tables.table import as_text, loosely
from blindtest.text.plurals import count

NAMES = ("comments", "comment", "thread", "replies", "messages", "conversation", "conversations")

_ACCOUNTS = ("login", "accountId", "id", "username", "name", "email", "displayName", "value")


class Message(msgspec.Struct, frozen=True, gc=False):
    """A comment as it was exported."""

    place: str
    text: str
    accounts: tuple[str, ...]
    """Each name that its author has."""
    date: str
    is_from_reporter: bool
    is_automatic: bool

    @property
    def author(self) -> str:
        return self.accounts[0] if self.accounts else "reporter" if self.is_from_reporter else ""


Threads = Mapping[int, Sequence[Message]]
"""By the `id()` of the ticket's row."""


@dataclass(frozen=True)
class ThreadColumn(Column):
    """Each row's comments, in order. Its routes are those of the export's columns that hold any."""

    threads: Threads = field(compare=False)

    def messages(self, row: Row) -> Sequence[Message]:
        return self.threads.get(id(row), ())

    def raw(self, row: Row) -> list[str]:
        return [message.text for message in self.messages(row)]


def comment_columns(table: Table, format: Comments) -> list[Column]:
    """Those of the format's columns that hold comments, and not a count of them."""

    def holds_comments(column: Column) -> bool:
        cells = (column.raw(row) for row in table.rows)
        return any(isinstance(c, list) or (isinstance(c, str) and c and not c.isdecimal()) for c in cells)

    return [column for column in present(table, *format.columns) if format.header or holds_comments(column)]


def listed_column(table: Table, column: Column) -> Column | None:
    """A column as a thread, if it is named as one and holds lists, or holds messages."""
    usual = Comments()
    parent, _, key = column.name.rpartition(".")
    if table.is_json and key in usual.text and loosely(parent.rpartition(".")[2]) in NAMES:
        column = table.find(parent) or column  # The speakers are beside the texts.
    first = next((items[0] for row in table.rows if (items := listed(column, row))), None)
    is_message = _field(first, usual.text) and _field(first, usual.author)
    return column if first is not None and (_is_named(column) or is_message) else None


def items_in(columns: Sequence[Column], row: Row, format: Comments) -> Iterator[dict[str, Any]]:
    """Each comment in the row's cells, as an object."""
    for column in columns:
        items = listed(column, row)
        for value in column.values(row) if items is None else items:
            if isinstance(value, dict):
                yield value
            elif isinstance(value, str):
                parts = _split(value.strip(), format)
                yield from reversed(parts) if format.newest_first else parts


def read_messages(items: Sequence[Row], format: Comments) -> list[Message]:
    """One message for each of these rows, whose cells are objects."""
    table = plain(Table("", tuple(dict.fromkeys(key for item in items for key in item.cells)), items))
    texts, authors, dates = (present(table, *names) for names in (format.text, format.author, format.date))
    is_from_reporter, is_automatic = holds(format.from_reporter, table), holds(format.automatic, table)
    return [
        Message(
            item.place,
            next(filter(None, (column.text(item) for column in texts)), ""),
            tuple(name for column in authors for name in accounts_in(column, item)),
            next(filter(None, (column.text(item) for column in dates)), ""),
            is_from_reporter(item),
            is_automatic(item),
        )
        for item in items
    ]


def own_threads(table: Table, columns: Sequence[Column], format: Comments) -> dict[int, list[Message]]:
    pairs = [(row, item) for row in table.rows for item in items_in(columns, row, format)]
    messages = read_messages([Row(row.counted_in, row.number, item) for row, item in pairs], format)
    threads: dict[int, list[Message]] = {}
    for (row, _), message in zip(pairs, messages, strict=True):
        if message.text:
            threads.setdefault(id(row), []).append(message)
    return threads


def in_order(threads: Threads, order: str | None, notes: list[str]) -> Threads:
    """Each thread that has dates, oldest first, and without what two columns or pages both hold."""
    places = {message.date: message.place for thread in threads.values() for message in thread}
    try:
        read = read_dates([(place, date) for date, place in places.items()], order=cast(Order | None, order))
    except InputError as error:
        notes.append(f"The comments stay in the order of the file, whatever their dates. {error}")
        read = [None] * len(places)
    moments = {date: moment for date, moment in zip(places, read, strict=True) if moment}
    return {row: _sorted(thread, moments) for row, thread in threads.items()}


def missing_comments(table: Table, threads: Threads, format: Comments) -> Iterator[str]:
    """A warning where the export counts more comments than it has. The last often hold the cause."""
    if stated := table.find(*format.count):
        counts = ((row, stated.raw(row)) for row in table.rows)
        short = [row for row, n in counts if isinstance(n, int) and n > len(threads.get(id(row), ()))]
        if short:
            cases = count(len(short), "case has", "cases have")
            yield f"{cases} more comments than are here. The first is {short[0].place}."


def accounts_in(column: Column | None, row: Row) -> Iterable[str]:
    people = column.values(row) if column else ()
    accounts = (_field(person, _ACCOUNTS) if isinstance(person, dict) else person for person in people)
    return [as_text(account).removesuffix(".0") for account in accounts if account]


def listed(column: Column, row: Row) -> list[Any] | None:
    if isinstance(raw := column.raw(row), list):
        return column.values(row)
    items = list_in(raw) if isinstance(raw, str) else None
    if items is None and isinstance(raw, str) and _is_named(column) and raw.lstrip()[:3] in ('[{"', "[{'"):
        raise InputError(  # As plain text it would be stored with its authors' names.
            f'{row.place}: the list in "{column.name}" is cut short or is not valid JSON. Mend that cell, or '
            "export as JSON, since a spreadsheet cuts long cells."
        )
    return items


def _sorted(thread: Sequence[Message], moments: Mapping[str, datetime]) -> Sequence[Message]:
    if not all(message.date for message in thread):
        return thread
    once = list({(m.date, m.author, m.text): m for m in thread}.values())
    return sorted(once, key=lambda m: moments[m.date]) if all(m.date in moments for m in once) else once


def _split(text: str, format: Comments) -> list[dict[str, Any]]:
    """The comments in one text, under the names that the format looks for."""
    headers = list(re.finditer(format.header, text)) if format.header else []
    ends = [*(header.start() for header in headers), len(text)]
    name = format.text[0]
    groups = {"author": format.author, "date": format.date}
    parts: list[dict[str, Any]] = [{name: text[: ends[0]]}] if ends[0] else []
    for header, end in zip(headers, ends[1:], strict=True):
        said = text[header.end() : end]
        named = {
            key: value for group, value in header.groupdict().items() for key in groups.get(group, ())[:1]
        }
        parts.append(named | {name: re.sub(format.remove, "", said) if format.remove else said})
    return parts


def _is_named(column: Column) -> bool:
    return loosely(column.name.rpartition(".")[2]) in NAMES


def _field(value: Any, keys: tuple[str, ...]) -> Any:
    return next(filter(None, map(value.get, keys)), None) if isinstance(value, dict) else None
