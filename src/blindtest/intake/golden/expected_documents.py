"""Checking what a golden set expects against the documents of its sources."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from blindtest.errors import some, suggest
from blindtest.records.truth import Target
from blindtest.search.corpus import documents, read_text
from blindtest.search.document_table import read_document_table
from blindtest.search.paths import bare_name, by_key, path_key
from blindtest.tables.table import loosely

_LEAVES_THE_ROOT = re.compile(r"^/|^[a-z]:/|(?:^|/)\.\.(?:/|$)")


class Rejected(Exception):
    """Why something expected cannot be a target. The message continues a sentence that names it."""


@dataclass(frozen=True)
class Expected:
    """A document as a golden set names it, before it is checked."""

    path: str
    expect: str | None = None
    """For an anchor: text that stands on exactly one line."""
    relevance: int = 1


class Sources:
    """A dataset's corpora: each a folder, a table, or the declared version of a database."""

    def __init__(self, corpora: Mapping[str, Path | str], *, has_ids: bool) -> None:
        """`has_ids` says that documents go by ids, which in a folder are the names of files."""
        self._names, self._has_ids = list(corpora), has_ids
        self._listings = {
            name: _Table(path) if path.is_file() else _Folder(path, has_ids)
            for name, path in corpora.items()
            if isinstance(path, Path)
        }

    def notes(self) -> list[str]:
        if not self._names and not self._has_ids:
            return ["No corpus was given, so the expected paths are not checked. Add --corpus NAME=DIR."]
        return [f'Source "{name}": {note}' for name, each in self._listings.items() for note in each.notes]

    def scope(self, source: str | None) -> str | None:
        """The source that a query is asked of: the one that it names, or the only one that there is."""
        if not source:
            return self._names[0] if len(self._names) == 1 else None
        if not self._names or source in self._names:
            return source
        alike = [name for name in self._names if loosely(name) == loosely(source)]
        if len(alike) != 1:
            raise Rejected(f"there is no source {some([source])}. {suggest(source[:80], self._names)}")
        return alike[0]

    def resolve(self, expected: Expected, source: str | None) -> Target:
        """The target in that source, or else in the only source that has it."""
        if source or not self._names:
            return self._resolve_in(expected, source)
        holders = [
            name
            for name in self._names
            if name not in self._listings or expected.path in self._listings[name]
        ]
        if len(holders) != 1:
            raise Rejected(
                f'may be in {some(holders)}; give the row a "source"' if holders else "is in no source"
            )
        return self._resolve_in(expected, holders[0])

    def _resolve_in(self, expected: Expected, source: str | None) -> Target:
        listing = self._listings.get(source or "")
        if listing is None:
            if expected.expect is not None:
                raise Rejected("is an anchor, which needs a folder of documents to be looked up in")
            is_id = bool(self._names) or self._has_ids
            return Target(expected.path, source, expected.relevance, opaque=is_id)
        path = listing.find(expected.path, source)
        line = None if expected.expect is None else _line_of(listing.text(path), expected.expect)
        alias = None if path_key(path) == path_key(expected.path) else expected.path
        return Target(path, source, expected.relevance, line, opaque=isinstance(listing, _Table), alias=alias)


class _Table:
    """Its documents go by ids, which are compared exactly."""

    def __init__(self, file: Path) -> None:
        self._documents, self.notes = read_document_table(file)

    def __contains__(self, id: str) -> bool:
        return id in self._documents

    def find(self, id: str, source: str | None) -> str:
        if id not in self:
            raise Rejected(f'is not an id in source "{source}"')
        return id

    def text(self, id: str) -> str:
        return self._documents[id].whole


class _Folder:
    """Only what the folder's listing holds is ever opened, whatever a golden set names."""

    def __init__(self, root: Path, has_ids: bool) -> None:
        listing = documents(root)
        paths = by_key(listing)
        self.notes = tuple(
            f"{some(alike)} collapse to one key, so a result for one counts for all."
            for alike in paths.values()
            if len(alike) > 1
        )
        self._named = (by_key(listing, bare_name) if has_ids else {}) | paths
        self.text = lru_cache(maxsize=64)(lambda path: read_text(root / path))

    def __contains__(self, path: str) -> bool:
        return path_key(path) in self._named

    def find(self, written: str, source: str | None) -> str:
        key = path_key(written)
        if _LEAVES_THE_ROOT.search(key):
            raise Rejected(f'may lead out of source "{source}"; write it from the root, without ".."')
        paths = self._named.get(key)
        if not paths:
            folder, _, rest = written.replace("\\", "/").removeprefix("./").partition("/")
            hint = f"; write it from the root, without {some([f'{folder}/'])}" if rest in self else ""
            raise Rejected(f'is not a file of source "{source}"{hint}')
        exact = [path for path in paths if path == written.replace("\\", "/").removeprefix("./")]
        if len(paths) > 1 and not exact:
            raise Rejected(f"could be any of {some(paths)}; write one exactly")
        return (exact or paths)[0]


def _line_of(text: str | None, expect: str) -> int:
    if not expect.strip():
        raise Rejected('is an anchor with no "expect"')
    if text is None:
        raise Rejected("is not text, so it has no lines")
    # Copying from a page can turn a space into a no-break one, or decompose an accent.
    wanted, lines = normalize("NFKC", expect), normalize("NFKC", text).split("\n")
    found = [str(number) for number, line in enumerate(lines, start=1) if wanted in line]
    if not found:
        raise Rejected(f"has no line with {some([expect])}")
    if len(found) > 1:
        raise Rejected(
            f"has {some([expect])} on {len(found):,} lines, first {found[0]} and {found[1]}; quote more"
        )
    return int(found[0])
