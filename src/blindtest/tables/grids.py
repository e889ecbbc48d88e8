"""Finding the table in a grid of cells: its header, under any title, and its rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from blindtest.errors import InputError
from blindtest.tables.table import Row, Table, loosely

Grid = Sequence[list[str]]

HEAD = 50
"""How many filled rows are looked at to find the header."""


def is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def head(rows: Iterable[list[str]]) -> list[list[str]]:
    return list(islice(filter(is_filled, rows), HEAD))


def matches(names: Iterable[str], expect: Sequence[str]) -> int:
    """How many of the expected names are among these."""
    return len({loosely(name) for name in names if len(name) < 200} & set(map(loosely, expect)))


def extent(cells: list[str]) -> int:
    """The width without empty cells at the end."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def header_among(rows: Grid, expect: Sequence[str]) -> int:
    """Which of these filled rows is the header."""
    by_shape = _first_under_titles(rows)
    found = [matches(cells, expect) for cells in rows]
    by_name = found.index(max(found))
    # One word can also be a value further down, or the title, so it needs the shape on its side.
    if found[by_name] > found[by_shape] and (found[by_name] > 1 or _fills_most(rows, by_name)):
        return by_name
    return by_shape


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _fills_most(rows: Grid, at: int) -> bool:
    return all(_filled(cells) < _filled(rows[at]) for cells in rows[:at])


def _first_under_titles(rows: Grid) -> int:
    """A title is a phrase, or a label and a value, that is narrower than the table under it."""
    widths = Counter(extent(cells) for cells in rows if _filled(cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    for at, cells in enumerate(rows):
        is_comment = cells[0].startswith("# ") and at + 1 < len(rows) and len(cells) != len(rows[-1])
        if not is_comment and (_filled(cells) > 2 or extent(cells) >= width):
            return at
    return 0


def find_header(name: str, grid: Grid, expect: Sequence[str]) -> int:
    """The position of the header in the whole grid."""
    rows = head(grid)
    if not rows:
        raise InputError(f"{name}: every cell is empty. Export it again.")
    header = rows[header_among(rows, expect)]
    return next(at for at, cells in enumerate(grid) if cells is header)


def to_table(name: str, grid: Grid, start: int) -> Table:
    """The table whose header is at `start`. Rows are numbered as a spreadsheet shows them."""
    header, counted_in, notes = grid[start], f"{name}, row", []
    if any(map(is_filled, grid[:start])):
        notes.append(f"{name}: took row {start + 1} as the header, and what is above it as a title.")
    rows = [
        Row(counted_in, number, cells)
        for number, cells in enumerate(grid[start + 1 :], start + 2)
        if is_filled(cells)
    ]
    if _filled(header) > 1 and (again := [row for row in rows if _repeats(row, header)]):
        notes.append(f"{again[0].place}: left out {len(again):,} row(s) that repeat the header.")
        rows = [row for row in rows if not _repeats(row, header)]
    width = len(header)
    while not header[width - 1].strip() and not any(_has_cell(row, width - 1) for row in rows):
        width -= 1
    columns = (" ".join(cell.split()) or f"column {at}" for at, cell in enumerate(header[:width], 1))
    return Table(name, tuple(columns), rows, tuple(notes))


def _repeats(row: Row, header: list[str]) -> bool:
    """Files joined end to end each bring their header, and perhaps a byte-order mark."""
    cells = row.cells
    assert isinstance(cells, list)
    return cells[1:] == header[1:] and cells[0].lstrip("\ufeff").strip('"') == header[0]


def _has_cell(row: Row, at: int) -> bool:
    return isinstance(row.cells, list) and at < len(row.cells) and bool(row.cells[at].strip())
