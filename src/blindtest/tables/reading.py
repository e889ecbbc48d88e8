"""From a file to a table. The content decides the format, since extensions are often wrong."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from blindtest.errors import InputError
from blindtest.tables import limits
from blindtest.tables.decoding import decode
from blindtest.tables.delimited import read_delimited
from blindtest.tables.objects import read_objects
from blindtest.tables.table import Table
from blindtest.tables.workbooks import is_workbook, read_workbook

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# A CSV file may well start with "[Draft] export" or "{id}", but not like this.
_SURELY_JSON = re.compile(r'\s*+(?:\[\s*+)*+\{\s*+"')
_MAYBE_JSON = re.compile(r"\s*+[\[{]")
_MARKUP = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def read_table(
    path: Path, *, encoding: str | None = None, sheet: str | None = None, expect: Sequence[str] = ()
) -> Table:
    """Read CSV, TSV, JSON, JSON Lines or a workbook.

    `expect` names columns that the caller may ask for. It only helps to find the header, the
    delimiter, the sheet, or the list that a JSON object wraps.
    """
    return parse_table(path.name, read_bytes(path), encoding=encoding, sheet=sheet, expect=expect)


def read_bytes(path: Path) -> bytes:
    """A whole file or pipe, if it is within the limit."""
    try:
        if path.stat().st_size <= limits.FILE_BYTES:
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(limits.FILE_BYTES + 1)
            if len(data) <= limits.FILE_BYTES:
                return data
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    raise InputError(
        f"{path.name}: the file is over the limit of {limits.FILE_BYTES // limits.MIB:,} MiB. "
        "Export fewer columns, or split it."
    )


def parse_table(
    name: str, data: bytes, *, encoding: str | None, sheet: str | None, expect: Sequence[str]
) -> Table:
    if is_workbook(data):
        return read_workbook(name, data, sheet, expect)
    text, notes = decode(name, data, encoding)
    if _MARKUP.match(text):
        raise InputError(f"{name}: this is HTML or XML, not a table. Save it as CSV or xlsx.")
    if is_json(name, text):
        table = read_objects(name, text, sheet, expect)
    elif sheet is None:
        table = read_delimited(name, text, expect)
    else:
        raise InputError(f"{name}: this is a text file, which has no sheets. Leave out --sheet.")
    return replace(table, notes=(*notes, *table.notes))


def is_json(name: str, text: str) -> bool:
    start = _MAYBE_JSON if name.lower().endswith(_JSON_SUFFIXES) else _SURELY_JSON
    return bool(start.match(text))
