"""Excel and OpenDocument workbooks. Every cell becomes the text that a CSV export would hold."""

import io
import sys
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from blindtest.errors import InputError, some, suggest
from blindtest.tables import grids, limits
from blindtest.tables.table import Table, loosely

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_LARGE = (b"MemoryError", b"Cell limit exceeded", b"memory allocation")
_SAVE_AGAIN = "Save the sheet again, as xlsx or CSV."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def read_workbook(name: str, data: bytes, sheet: str | None, expect: Sequence[str]) -> Table:
    if data.startswith(_ZIP):
        _check_archive(name, data)
    sheets = _sheets(name, data, sheet)
    title = _choose(name, sheets, sheet, expect)
    place = name if sheet is None and len(sheets) == 1 else f'{name}, sheet "{title}"'
    grid = sheets[title]
    for number, cells in enumerate(grid, 1):
        if max(map(len, cells), default=0) > limits.CELL_CHARACTERS:
            raise limits.cell_too_long(f"{place}, row {number}")
    table = grids.to_table(place, grid, grids.find_body(place, grid, expect))
    notes = table.notes
    if sheet is None and len(sheets) > 1:
        rest = some(other for other in sheets if other != title)
        notes = (f'{name}: read the sheet "{title}", and not {rest}. Choose another with --sheet.', *notes)
    return replace(table, name=name, notes=notes)


def _check_archive(name: str, data: bytes) -> None:
    import zipfile

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(f"{name}: the workbook is damaged or cut short. {_SAVE_AGAIN}") from None
    if not any(each.filename == "content.xml" or each.filename.startswith("xl/") for each in members):
        raise InputError(f"{name}: this is a zip archive, not a workbook. Unpack it, or export it as CSV.")
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise InputError(
            f"{name}: the workbook unpacks to more than the limit of "
            f"{limits.UNPACKED_BYTES // limits.MIB:,} MiB. Save the one sheet as CSV."
        )


def _sheets(name: str, data: bytes, sheet: str | None) -> dict[str, list[list[str]]]:
    """The filled sheets, read in another process.

    The parser is native code that sizes its memory by what the file claims. Where one stray cell or a
    damaged byte claims too much, it can exhaust or abort its process, and that must not be this one.
    """
    import subprocess

    command = [sys.executable, "-P", "-m", "blindtest.tables.sheet_worker", "all" if sheet else "visible"]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if done.returncode == 0:
        return msgspec.json.decode(done.stdout, type=dict[str, list[list[str]]])
    if b"PasswordError" in done.stderr:
        raise InputError(f"{name}: the workbook has a password. Save a copy without one.")
    if any(sign in done.stderr for sign in _TOO_LARGE):
        raise InputError(
            f"{name}: a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells, or is damaged. "
            "Delete stray cells far from the table, or save the one sheet as CSV."
        )
    raise InputError(f"{name}: the workbook is damaged, or of a kind that cannot be read. {_SAVE_AGAIN}")


def _choose(name: str, sheets: dict[str, list[list[str]]], chosen: str | None, expect: Sequence[str]) -> str:
    if not sheets:
        raise InputError(f"{name}: every sheet is empty. Export it again.")
    if chosen is None:
        return max(sheets, key=lambda title: _fit(grids.head(sheets[title]), expect))
    titles = {str(number): title for number, title in enumerate(sheets, 1)}
    titles |= {loosely(title): title for title in sheets}
    if title := chosen if chosen in sheets else titles.get(loosely(chosen)):
        return title
    raise InputError(f'{name}: there is no filled sheet "{chosen}" for --sheet. {suggest(chosen, sheets)}')


def _fit(rows: grids.Grid, expect: Sequence[str]) -> tuple[int, bool]:
    """The first sheet wins, unless another has more of the expected columns, or it is only a cover."""
    start = grids.header_among(rows, expect)
    return grids.matches(rows[start], expect), grids.extent(rows[start]) > 1 and start + 1 < len(rows)
