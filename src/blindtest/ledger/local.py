"""`blindtest.local.toml`: what this machine's owner has granted, where the exports lie, and what to mask."""

from collections.abc import Iterable
from pathlib import Path

from blindtest.ledger import atomic, layout
from blindtest.ledger.files import Files
from blindtest.records.base import Record

_HEADING = "# This machine's own settings. Never commit this file.\n"


class Local(Record):
    exports: tuple[str, ...] = ()
    """The files that truth was imported from. The sandbox hides them."""
    grants: dict[str, tuple[str, ...]] = {}
    """By folder, such as `strategies/ID` or `datasets/ID`, so that one grant opens nothing to the others."""
    mask_patterns: dict[str, tuple[str, ...]] = {}
    """By dataset, those given by flag. They may spell out what they hide, so they stay out of git."""


def read_local(files: Files) -> Local:
    files.require_own_state()
    return files.read_toml(layout.LOCAL_CONFIG, Local)


def grant(files: Files, subject: str, requests: Iterable[str]) -> None:
    _extend(files, ("grants", subject), requests)


def remember_exports(files: Files, paths: Iterable[Path]) -> None:
    _extend(files, ("exports",), (str(path.resolve()) for path in paths))


def remember_mask_patterns(files: Files, dataset: str, patterns: Iterable[str]) -> None:
    _extend(files, ("mask_patterns", dataset), patterns)


def _extend(files: Files, keys: tuple[str, ...], values: Iterable[str]) -> None:
    """Add to one list, keeping the owner's comments and layout."""
    if not (added := list(values)):
        return
    import tomlkit

    path = files.root / layout.LOCAL_CONFIG
    with files.transaction():
        read_local(files)
        document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else _HEADING)
        table = document.setdefault(keys[0], {}) if len(keys) > 1 else document
        table[keys[-1]] = list(dict.fromkeys([*table.get(keys[-1], []), *added]))
        atomic.write_one(path, tomlkit.dumps(document).encode(errors="replace"))
