"""CSV and its kin: commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from blindtest.errors import InputError
from blindtest.tables import grids, limits
from blindtest.tables.table import Table
from blindtest.text.plurals import count

_DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\n ])"?[,;\t]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SAMPLE = 1_000_000
_NEVER_FILLED = "Roadmaps"
"""Some of Linear's exports end their header with this name, and have no cell for it in any row."""


def read_delimited(name: str, text: str, expect: Sequence[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    if hint := _EXCEL_HINT.match(text):
        # The line stays, empty, so that line numbers hold.
        delimiter, text = hint[1], text[hint.end() - 1 :]
    else:
        delimiter = _choose_delimiter(name, text[:_SAMPLE], expect)
    try:
        return _read(name, text, expect, delimiter)
    except _BadQuotes:
        for how, options in _other_quoting(text, delimiter):
            with suppress(InputError):
                table = _read(name, text, expect, delimiter, **options)
                return replace(table, notes=(f"{name}: not standard CSV, so {how}.", *table.notes))
        raise


class _BadQuotes(InputError):
    """The file does not follow the usual rules for quotation marks."""


def _other_quoting(text: str, delimiter: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if '\\"' in text:
        yield 'read \\" as a quotation mark', {"escapechar": "\\"}
    # Many programs write tabs between cells and never quote. One that quotes doubles its marks.
    if delimiter == "\t" and '""' not in text:
        yield "read quotation marks as ordinary text", {"quoting": csv.QUOTE_NONE}


def _lines(text: str) -> Iterator[str]:
    """Unlike `splitlines`, this leaves form feeds and Unicode separators inside their cells."""
    return map(re.Match.group, _LINE.finditer(text))


def _choose_delimiter(name: str, sample: str, expect: Sequence[str]) -> str:
    """The one that gives the expected names, then the most even rows, then the most columns."""
    lines = list(_lines(re.sub(r"\n{2,}", "\n", sample)))

    def fit(delimiter: str) -> tuple[int, float, int, bool]:
        rows = grids.head(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        usual = delimiter == ("\t" if name.lower().endswith((".tsv", ".tab")) else ",")
        start = grids.header_among(rows, expect) if rows else 0
        header = rows[start] if rows else []
        widths = Counter(len(cells) for cells in rows[start:] if len(cells) > 1 and len(header) > 1)
        width, times = widths.most_common(1)[0] if widths else (0, 0)
        # One row that happens to hold the mark, far down a single column, makes no table.
        evenness = times / max(len(rows), 1) if times > 1 or start in (0, len(rows) - 1) else 0
        return grids.matches(header, expect), evenness, width if evenness else 0, usual

    return max(_DELIMITERS, key=fit)


def _read(name: str, text: str, expect: Sequence[str], delimiter: str, **options: Any) -> Table:
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True, **options)
    grid: list[list[str]] = []
    first_lines = [1]
    try:
        for cells in islice(reader, limits.ROWS + 1):
            grid.append(cells)
            first_lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise _explain(f"{name}, line {first_lines[-1]}", str(error)) from None
    if len(grid) > limits.ROWS:
        raise limits.too_many_rows(name)
    body = grids.find_body(name, grid, expect)
    if (at := _first_ragged(grid, body)) is not None:
        raise _ragged(f"{name}, line {first_lines[at]}", len(grid[at]), len(grid[body.start]), delimiter)
    return grids.to_table(name, grid, body)


def _first_ragged(grid: grids.Grid, body: range) -> int | None:
    """A row of another width is refused, since there is no telling which of its cells have moved."""
    header = grid[body.start]
    uneven = [at for at in body if len(grid[at]) != len(header) and grids.is_filled(grid[at])]
    if not uneven:
        return None
    # Some programs end the header, or every row but the header, with a delimiter.
    rows, named = [grid[at] for at in body[1:] if grids.is_filled(grid[at])], grids.extent(header)
    named -= header[-1] == _NEVER_FILLED and len(rows[0]) < len(header)
    if all(grids.extent(cells) <= named <= len(cells) == len(rows[0]) for cells in rows):
        return None
    return uneven[0]


def _ragged(place: str, cells: int, columns: int, delimiter: str) -> InputError:
    mark = _DELIMITERS.get(delimiter, f'"{delimiter}"')
    cause = (
        f"A {mark} is missing, or a cell holds a line break and is not in double quotes"
        if cells < columns
        else f"A cell holds a {mark} and is not in double quotes, or the header lacks a name"
    )
    return InputError(
        f"{place}: the row has {count(cells, 'cell')}, but the header has {columns}. {cause}. "
        "Mend the row, or export the file again."
    )


def _explain(place: str, problem: str) -> InputError:
    if "field limit" in problem:
        return limits.cell_too_long(place)
    if "end of data" in problem:
        return _BadQuotes(
            f"{place}: a quotation mark opens a cell and never closes. Close it, or export the file "
            "again if it was cut short."
        )
    return _BadQuotes(
        f'{place}: a quoted cell goes on after its closing mark. Inside a quoted cell, write " as "".'
    )
