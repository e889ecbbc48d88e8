"""Excel and OpenDocument workbooks. Every cell becomes the text that a CSV export would hold."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time

from blindtest.errors import InputError, some, suggest
from blindtest.tables import grids, limits
from blindtest.tables.decoding import tidy
from blindtest.tables.table import Table, loosely

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def read_workbook(name: str, data: bytes, sheet: str | None, expect: Sequence[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        title = sheet or book.sheet_names[0]
        grid = [[_text(c) for c in r] for r in book.get_sheet_by_name(title).to_python(skip_empty_area=False)]
    except CalamineError as error:
        raise InputError(f"{name}: not a readable workbook ({error}). Save it as CSV.") from None
    return grids.to_table(name, grid, grids.find_header(name, grid, expect))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return tidy(str(cell))
