"""Where the parts of a case are in one table, and what a tracker adds to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, json

from blindtest.intake.quality.threads import Thread
from blindtest.records.cases import BETWEEN_COLUMNS
from blindtest.tables import Column, Row, Table


class Ticket(Struct, frozen=True, gc=False):
    """What a tracker knows about how a case ended. None of it reaches an input."""

    resolution: str = ""
    finding: str = ""
    """A resolution written at closing. If there is a thread, this is also its last turn."""
    thread: Thread | None = None
    """None where the export holds no comments at all."""
    is_open: bool = False
    labels: tuple[str, ...] = ()
    is_from_customer: bool = False
    """It is a help desk's, whose reporters seldom find the cause themselves."""
    closed_by_bot: bool = False
    has_merged_fix: bool = False
    is_pull_request: bool = False
    repository: str = ""
    """What the ticket's number is unique within."""


@dataclass(frozen=True)
class Tracker:
    """How to read the outcomes of one export."""

    read: Callable[[Row], Ticket]
    resolution: Column | None
    comments: Column | None
    advice: str
    """How to export again, when there is no outcome to be had."""
    finding: Column | None = None


@dataclass(frozen=True)
class Layout:
    id: Column | None = None
    input: tuple[Column, ...] = ()
    truth: Column | None = None
    """None where the truth comes from the tracker."""
    family: Column | None = None
    tags: tuple[Column, ...] = ()
    date: Column | None = None
    closed: tuple[Column, ...] = ()
    """The first that is filled says when the case ended."""
    commit: Column | None = None
    split: Column | None = None
    quality: Column | None = None
    basis: Column | None = None
    tracker: Tracker | None = None
    unescape: Callable[[str], str] = str
    """Undoes what the export did to an input's text."""

    def input_of(self, row: Row) -> str:
        return BETWEEN_COLUMNS.join(filter(None, (self.unescape(column.text(row)) for column in self.input)))

    def fields_of(self, row: Row) -> dict[str, Any]:
        """The same columns by name, each with the type that it has in the file."""
        return {column.name: self._storable(column.raw(row)) for column in self.input}

    def _storable(self, raw: Any) -> Any:
        """JSON has no infinity, so that becomes null."""
        return self.unescape(raw.strip()) if isinstance(raw, str) else json.decode(json.encode(raw))

    def named(self) -> Iterator[tuple[str, str]]:
        """Each part that is stored, with the names of its columns."""
        for part in (
            "id",
            "input",
            "truth",
            "family",
            "tags",
            "date",
            "closed",
            "commit",
            "split",
            "quality",
            "basis",
        ):
            if chosen := getattr(self, part):
                columns = chosen if isinstance(chosen, tuple) else (chosen,)
                yield part, " + ".join(column.name for column in columns)


def present(table: Table, *names: str) -> tuple[Column, ...]:
    """Those of the columns that the table has."""
    return tuple(filter(None, map(table.find, names)))


def cell(column: Column | None, row: Row) -> str:
    return column.text(row) if column else ""
