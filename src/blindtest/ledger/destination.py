"""Where a report or an export may be written."""

import codecs
import re
from pathlib import Path

from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.store import Store

_FORMAT_SUFFIXES = frozenset(
    ".csv .docx .gz .htm .html .jsonl .md .ndjson .ods .parquet .pdf .png .tsv .xls .xlsx .xml .zip".split()  # noqa: SIM905
)
"""Endings that promise a format. Any other, or none, is the user's own business."""
_OPENING_BYTES = 65_536


def prepare(
    store: Store, path: Path, suffixes: tuple[str, ...], opening: re.Pattern[bytes] | None = None
) -> Path:
    """The real file to write, with its folder made. A slip of the hand must not cost someone's own file.

    An earlier file of ours is known by its `opening`, or where there is none by one of `suffixes`.
    """
    target = path.resolve()
    example = f"Name a file that ends in {suffixes[0]}."
    if path == Path("-") or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is not an ordinary file. {example}")
    for folder in (*layout.RECORDED, *layout.GENERATED):
        if target.is_relative_to(store.root / folder):
            raise InputError(
                f"{path} would lie among the ledger's own files in {folder}/. Write it elsewhere."
            )
    suffix, start = target.suffix.lower(), _start(target)
    if start and not (opening.match(start) if opening else suffix in suffixes):
        raise InputError(
            f"{path} exists and is not what this command writes, so it is not replaced. "
            f"Move it away, or name a new file that ends in {suffixes[0]}."
        )
    if suffix in _FORMAT_SUFFIXES and suffix not in suffixes:
        raise InputError(f"{path}: what is written here would not open as {suffix}. {example}")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _start(target: Path) -> bytes:
    if not target.exists():
        return b""
    with target.open("rb") as stream:
        return stream.read(_OPENING_BYTES).removeprefix(codecs.BOM_UTF8)
