"""Finding the table in a grid of cells: its header, under any title, and its rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from blindtest.errors import InputError
from blindtest.tables.table import Row, Table, loosely
from blindtest.text.plurals import count

Grid = Sequence[list[str]]

HEAD = 50
"""How many filled rows are looked at to find the header."""

_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)
_REMARK = re.compile(r"(?:report )?(?:generated|exported|printed) (?:at|on|by|from) |source:", re.IGNORECASE)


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


def find_body(name: str, grid: Grid, expect: Sequence[str]) -> range:
    """The positions from the header to the last row, without titles above and a footer below."""
    rows = head(grid)
    if not rows:
        raise InputError(f"{name}: every cell is empty. Export it again.")
    header = rows[header_among(rows, expect)]
    start = next(at for at, cells in enumerate(grid) if cells is header)
    last = next(at for at in reversed(range(len(grid))) if is_filled(grid[at]))
    return range(start, last if _is_footer(grid, start, last) else last + 1)


def _is_footer(grid: Grid, start: int, last: int) -> bool:
    """A row of totals, or a remark such as "Generated on …" that stands apart from the table."""
    if last < start + 2 or _filled(grid[start]) < 2:
        return False
    first, *rest = (cell.strip() for cell in grid[last])
    if _TOTAL.fullmatch(first):
        return not any(letter.isalpha() for cell in rest for letter in cell)
    return bool(_REMARK.match(first)) and not any(rest) and not is_filled(grid[last - 1])


def to_table(name: str, grid: Grid, body: range) -> Table:
    """Rows are numbered as a spreadsheet shows them."""
    header, counted_in, notes = grid[body.start], f"{name}, row", []
    if any(map(is_filled, grid[: body.start])):
        notes.append(f"{name}: took row {body.start + 1} as the header, and what is above it as a title.")
    if any(map(is_filled, grid[body.stop :])):
        notes.append(f"{counted_in} {body.stop + 1}: left out as a total or a closing remark.")
    kept = [at for at in body[1:] if is_filled(grid[at])]
    if _filled(header) > 1 and (again := {at for at in kept if _repeats(grid[at], header)}):
        notes.append(f"{counted_in} {min(again) + 1}: left out {count(len(again), 'repeat')} of the header.")
        kept = [at for at in kept if at not in again]
    width = extent(header)
    if width < len(header):
        width = max([width, *(extent(grid[at]) for at in kept)])
    columns = (" ".join(cell.split()) or f"column {at}" for at, cell in enumerate(header[:width], 1))
    return Table(name, tuple(columns), [Row(counted_in, at + 1, grid[at]) for at in kept], tuple(notes))


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Files joined end to end each bring their header, and perhaps a byte-order mark."""
    return cells[1:] == header[1:] and cells[0].lstrip("\ufeff").strip('"') == header[0]
