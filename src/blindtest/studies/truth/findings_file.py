"""Reading the findings that an external distiller sends back."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from blindtest.distillers.protocol import Finding, ThreadItem, quoted_passages, verified
from blindtest.errors import InputError
from blindtest.records.base import Result
from blindtest.tables.reading import read_table
from blindtest.tables.table import Column, Row
from blindtest.text.plurals import count


class InvalidFinding(Result):
    place: str
    id: str
    problem: str


class FindingsFile(Result):
    """How much of a file of findings was valid."""

    replies: int
    """Those to threads that were waiting for one."""
    valid_replies: int
    quotes: int
    valid_quotes: int
    invalid: tuple[InvalidFinding, ...]
    ignored: tuple[str, ...]
    """The ids in the file that name no waiting thread."""

    def describe(self) -> str:
        return (
            f"Valid: {self.valid_replies:,} of {count(self.replies, 'reply', 'replies')}, "
            f"and {self.valid_quotes:,} of {count(self.quotes, 'quote')}."
        )


def read_findings(path: Path, waiting: Mapping[str, ThreadItem]) -> tuple[dict[str, Finding], FindingsFile]:
    """The valid findings, by item id. A row names its thread as the pack does, or by the case's own id."""
    table = read_table(path, expect=("id", "finding", "quotes"))
    ids, finding = table.find("case") or table.column("id"), table.column("finding")
    quotes = table.find("quotes", "quote")
    items = {**waiting, **{item.id: item for item in waiting.values()}}
    rows: dict[str, Row] = {}
    for row in table.rows:
        if (first := rows.setdefault(ids.id(row), row)) is not row:
            raise InputError(f'{row.place}: id "{ids.id(row)}" repeats {first.place}. Keep one of the two.')
    valid, invalid, quoted = {}, [], []
    for id, row in rows.items():
        if item := items.get(id):
            given = _quotes(quotes, row) if quotes else ()
            quoted += [bool(quoted_passages(quote, item.thread)) for quote in given]
            try:
                valid[item.id] = verified(Finding(_finding(finding, row), given), item.thread)
            except ValueError as problem:
                invalid.append(InvalidFinding(row.place, id, str(problem)))
    ignored = tuple(id for id in rows if id not in items)
    replies = len(rows) - len(ignored)
    return valid, FindingsFile(
        replies, replies - len(invalid), len(quoted), sum(quoted), (*invalid,), ignored
    )


def _finding(column: Column, row: Row) -> str | None:
    if isinstance(row.cells, dict) and column.name not in row.cells:
        raise ValueError('it has no "finding". Where the thread states none, give null')
    if not isinstance(text := column.raw(row), str | None):
        raise ValueError('its "finding" is neither text nor null')
    return text


def _quotes(column: Column, row: Row) -> tuple[str, ...]:
    """A cell of a spreadsheet holds one quote, or a JSON list of them."""
    if isinstance(cell := column.raw(row), str):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=tuple[str, ...])
    return tuple(column.texts(row))
