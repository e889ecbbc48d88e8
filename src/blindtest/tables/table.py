"""A table, whatever format it came from: named columns over rows that know their place."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import msgspec

from blindtest.errors import InputError, some

_SPACING = re.compile(r"[\s_\-\u200b\ufeff]+")

_Route = tuple[str | int, ...]
"""The way from a row to a value: a cell's position, or keys and list positions in JSON."""


def loosely(name: str) -> str:
    """A name without its case and spacing: "Issue key", "issue_key" and "issueKey" are one."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", name).casefold())


def as_text(value: object) -> str:
    """Text without the space around it, and any other value as JSON writes it."""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Row(msgspec.Struct, frozen=True, gc=False):
    """One record. Read it through a `Column`."""

    counted_in: str
    """What the number counts, such as "tickets.csv, row"."""
    number: int
    cells: list[str] | dict[str, Any]

    @property
    def place(self) -> str:
        return f"{self.counted_in} {self.number}"


@dataclass(frozen=True)
class Column:
    """The values under one name. There are several where a header repeats or JSON holds a list."""

    name: str
    routes: tuple[_Route, ...]

    def raw(self, row: Row) -> Any:
        """The value as the file holds it: None if it is absent, a list if the header repeats."""
        if len(self.routes) == 1:
            return _follow(row.cells, self.routes[0])
        return [_follow(row.cells, route) for route in self.routes]

    def values(self, row: Row) -> list[Any]:
        """Every value that is not empty, with lists flattened."""
        raw = self.raw(row)
        if raw is None or isinstance(raw, str):
            return [raw] if raw and raw.strip() else []
        return [value for value in _flatten(raw) if not _is_empty(value)]

    def texts(self, row: Row) -> list[str]:
        return [as_text(value) for value in self.values(row)]

    def text(self, row: Row) -> str:
        """All the texts, with an empty line between them."""
        raw = self.raw(row)
        if isinstance(raw, str):
            return raw.strip()
        return "" if raw is None else "\n\n".join(self.texts(row))

    def id(self, row: Row) -> str:
        """The text of an id. pandas writes the whole numbers of a JSON column with gaps as 7.0."""
        raw = self.raw(row)
        return str(int(raw)) if isinstance(raw, float) and raw.is_integer() else self.text(row)


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    """The header as written, repeats included; for JSON, the outermost keys."""
    rows: Sequence[Row]
    notes: tuple[str, ...] = ()
    """What was guessed or passed over, for the user to check."""
    total: int | None = None
    """How many rows all the pages have, where an API's reply says so."""
    has_more: bool = False
    """The reply says that another page follows."""

    def find(self, *names: str) -> Column | None:
        """The first of these columns that exists. A dotted name leads into nested JSON."""
        return next(filter(None, map(self._find, names)), None)

    def column(self, name: str, flag: str | None = None) -> Column:
        """The column, or an error that says which `flag` chooses another."""
        if column := self.find(name):
            return column
        known = self._beside(name)
        near = get_close_matches(name.lower(), map(str.lower, known), n=1, cutoff=0.7)
        fix = f"Name the column with {flag}." if flag else f'Give the column the name "{name}".'
        choices = [each for each in known if each.lower() in near]
        hint = f"Did you mean {some(choices, 1)}?" if choices else f"It has {some(known, 30)}."
        raise InputError(f'{self.name}: there is no column "{name}". {hint} {fix}')

    @property
    def is_json(self) -> bool:
        """Whether values have types of their own. Otherwise every cell is text."""
        return bool(self.rows) and isinstance(self.rows[0].cells, dict)

    def _find(self, name: str) -> Column | None:
        key = _match(name, self.columns)
        if not self.is_json:
            routes = tuple((at,) for at, column in enumerate(self.columns) if column == key)
            return None if key is None else Column(key, routes)
        if key is not None:
            return Column(key, ((key,),))
        route = _route(name, [row.cells for row in self.rows], self.columns) if "." in name else None
        return Column(".".join(map(str, route)), (route,)) if route else None

    def _beside(self, name: str) -> list[str]:
        """The names that may have been meant: those at the depth where `name` went astray."""
        parent = self.find(name.rpartition(".")[0]) if self.is_json and "." in name else None
        if parent and (keys := _keys(parent.raw(row) for row in self.rows)):
            return [f"{parent.name}.{key}" for key in keys]
        return list(dict.fromkeys(self.columns))


def _match(name: str, known: Sequence[str]) -> str | None:
    if name in known:
        return name
    wanted = loosely(name)
    return next((key for key in known if loosely(key) == wanted), None)


def _keys(values: Iterable[Any]) -> list[str]:
    objects = (value for value in _flatten(list(values)) if isinstance(value, dict))
    return list(dict.fromkeys(key for value in objects for key in value))


def _route(name: str, values: list[Any], keys: Sequence[str]) -> _Route | None:
    """Resolve a dotted name against the keys that the values have. A key may itself hold dots."""
    parts = name.split(".")
    for cut in range(len(parts), 0, -1):
        head, rest = ".".join(parts[:cut]), ".".join(parts[cut:])
        step: str | int | None = _match(head, keys)
        if (
            step is None
            and head.removeprefix("-").isdecimal()
            and any(isinstance(value, list) for value in values)
        ):
            step = int(head)
        if step is None:
            continue
        if not rest:
            return (step,)
        inner = [_follow(value, (step,)) for value in values]
        if below := _route(rest, inner, _keys(inner)):
            return (step, *below)
    return None


def _follow(value: Any, route: _Route) -> Any:
    if len(route) == 1 and isinstance(value, dict):  # The usual case, sooner.
        return value.get(route[0])
    for depth, step in enumerate(route):
        if isinstance(value, dict):
            value = value.get(step)
        elif not isinstance(value, list):
            return None
        elif isinstance(step, int):
            value = value[step] if -len(value) <= step < len(value) else None
        else:
            return [_follow(item, route[depth:]) for item in value]
    return value


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item)
    else:
        yield value


def _is_empty(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value == {}
