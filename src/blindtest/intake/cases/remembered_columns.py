"""Reading a later export as the dataset's earlier ones were read."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from blindtest.errors import InputError
from blindtest.intake.cases.columns import Columns
from blindtest.intake.presets.preset import NO_PRESET, load_preset
from blindtest.records.cases import ColumnMapping
from blindtest.tables import Table, read_table

Flags = dict[str, Any]

DETAILS = ("family", "tags", "date", "commit")
_READING = ("sheet", "encoding")
_NO_COLUMNS = ("preset", "date_order", *_READING)


def flags_of(columns: Columns, root: Path) -> Flags:
    """Those that are set, as a ledger at `root` keeps them. Files of comments come anew with each export."""
    flags = {name: value for name, value in asdict(columns).items() if value not in (None, ())}
    flags.pop("comments", None)
    if _is_path(columns.preset):
        flags["preset"] = Path(os.path.relpath(flags["preset"], root)).as_posix()
    return flags


def remembered_flags(
    mapping: ColumnMapping | None, given: Columns, path: Path, root: Path
) -> tuple[Flags, Flags]:
    """The remembered flags that are not `given` anew: those that fit the export, and those that do not.

    `path` is the export's first file.
    """
    named = flags_of(given, root)
    flags: Flags = {
        name: value for name, value in (mapping.flags if mapping else {}).items() if name not in named
    }
    if given.comments:
        flags.pop("truth", None)
    if not flags or not path.is_file():
        return {}, {}
    if _is_path(flags.get("preset")):
        flags["preset"] = str(root / flags["preset"])
    if "encoding" in flags and _is_plainly_utf8(path):
        del flags["encoding"]
    # A workbook's sheet, or an encoding, says nothing of a file of another kind.
    for tried in (flags, {name: value for name, value in flags.items() if name not in _READING}):
        with suppress(InputError):
            table = _read(path, replace(given, **tried))
            used = {name: value for name, value in tried.items() if _fits(table, name, value)}
            return used, {name: value for name, value in tried.items() if name not in used}
    return flags, {}  # Reading the file in earnest says what is wrong.


def spelled(flags: Flags) -> str:
    """As on the command line, but with only the first few of a wide table's columns."""
    words = []
    for name, value in flags.items():
        flag, values = "tag" if name == "tags" else name.replace("_", "-"), _values(value)
        words += [f'--{flag} "{each}"' for each in values[:5]]
        if more := len(values[5:]):
            words.append(f"(and {more:,} more)")
    return " ".join(words)


def _read(path: Path, columns: Columns) -> Table:
    expect = [name for name in (columns.id, *columns.input, columns.truth) if name]
    if columns.preset and columns.preset != NO_PRESET:
        expect += load_preset(columns.preset).headers
    return read_table(path, encoding=columns.encoding, sheet=columns.sheet, expect=expect)


def _fits(table: Table, name: str, value: Any) -> bool:
    if name == "preset" and value != NO_PRESET:
        preset = load_preset(value)
        return not preset.title or bool(table.find(*preset.title))
    return name in _NO_COLUMNS or all(table.find(column) for column in _values(value) if column)


def _values(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _is_path(preset: str | None) -> bool:
    return bool(preset and preset.lower().endswith(".toml"))


def _is_plainly_utf8(path: Path) -> bool:
    """Text in another encoding is hardly ever valid UTF-8, unless it is all ASCII."""
    data = path.read_bytes()
    return not data.isascii() and data.decode(errors="ignore").encode() == data
