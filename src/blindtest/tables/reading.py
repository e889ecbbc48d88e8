"""From a file to a table. The content decides the format, since extensions are often wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from blindtest.errors import InputError
from blindtest.tables import limits
from blindtest.tables.decoding import checked_text, tidy
from blindtest.tables.delimited import read_delimited
from blindtest.tables.objects import read_objects
from blindtest.tables.parquet import is_parquet, parquet_as_json
from blindtest.tables.table import Table
from blindtest.tables.workbooks import is_workbook, read_workbook

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_COMMENTS = r"(?:\s*+(?:#|//)[^\n]*+)*+\s*+"
_MAYBE_JSON = re.compile(_COMMENTS + r"[\[{]")
# A CSV file may well start with "[Draft] export" or "{id}", but not like this.
_SURELY_JSON = re.compile(_COMMENTS + r'(?:\[[\s\]]*+)*+\{\s*+"')
_FENCE = re.compile(r"\s*+```\w*+ *+(?=\n)")
_MARKUP = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    """A file that has been read once, so that a caller can look at its text before it takes it as a table."""

    name: str
    text: str = ""
    workbook: bytes = b""
    notes: tuple[str, ...] = ()

    @property
    def is_json(self) -> bool:
        start = _MAYBE_JSON if self.name.lower().endswith(_JSON_SUFFIXES) else _SURELY_JSON
        return bool(start.match(self.text))

    def table(self, sheet: str | None, expect: Sequence[str]) -> Table:
        if self.workbook:
            return read_workbook(self.name, self.workbook, sheet, expect)
        if _MARKUP.match(self.text):
            raise InputError(f"{self.name}: this is HTML or XML, not a table. Save it as CSV or xlsx.")
        if self.is_json:
            table = read_objects(self.name, self.text, sheet, expect)
        else:
            table = read_delimited(self.name, self.text, expect)
        return replace(table, notes=(*self.notes, *table.notes))


def read_table(
    path: Path, *, encoding: str | None = None, sheet: str | None = None, expect: Sequence[str] = ()
) -> Table:
    """Read CSV, TSV, JSON, JSON Lines, Parquet or a workbook.

    `expect` names columns that the caller may ask for. It only helps to find the header, the
    delimiter, the sheet, or the list that a JSON object wraps.
    """
    return open_input(path, encoding).table(sheet, expect)


def open_input(path: Path, encoding: str | None = None, name: str | None = None) -> InputFile:
    """Read a file and decode it. Messages call it `name`, or else by its own."""
    # The name ends up in messages and records, which must be valid text even where the name is not.
    name, data = tidy(name or path.name), _read_bytes(path)
    if is_workbook(data):
        return InputFile(name, workbook=data)
    if is_parquet(data):
        return InputFile(name, parquet_as_json(name, data))
    text, notes = checked_text(name, data, encoding)
    return InputFile(name, _unfenced(text), notes=tuple(notes))


def _unfenced(text: str) -> str:
    """Without the code fence that comes along when a table is copied from a chat. Line numbers hold."""
    if (fence := _FENCE.match(text)) and text.rstrip().endswith("\n```"):
        return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
    return text


def _read_bytes(path: Path) -> bytes:
    """A whole file or pipe, if it is within the limit."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: cannot be read, since it is a folder. Name a file in it.")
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
