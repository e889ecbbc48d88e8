"""Cutting documents into sections that are addressed by line."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec.structs import replace

from blindtest.errors import some
from blindtest.search.cache import place_in
from blindtest.search.corpus import documents, read_document
from blindtest.search.document_table import Document, read_document_table
from blindtest.text import markdown
from blindtest.text.markdown import Heading

MAX_CHARACTERS = 2000
_MARKDOWN = (".md", ".markdown", ".mdx")
_MAX_TITLE = 200
_REVISION = 1
"""Raise it when `split` or `markdown.headings` changes, so that cached sections are not reused."""


class Section(msgspec.Struct, frozen=True, gc=False):
    """A run of a document's lines."""

    path: str
    lines: tuple[int, int]
    """The first and the last, counted from 1."""
    text: str
    headings: tuple[str, ...] = ()
    """Those that it stands under, outermost first."""
    score: float = 0.0
    """How well it matched, when it is the result of a search."""

    @property
    def title(self) -> str:
        return self.headings[-1] if self.headings else self.path

    @property
    def address(self) -> str:
        return f"{self.path}:{self.lines[0]}-{self.lines[1]}"

    @property
    def searched(self) -> str:
        """What is indexed: a section is also about what its file and its headings name."""
        name = "" if self.path.isdecimal() else self.path  # A row's number is about nothing.
        return "\n".join((name, *self.headings, self.text))


def read_sections(place: Path, cache: Path, note: Callable[[str], None] = lambda text: None) -> list[Section]:
    """The sections of every document in a folder or a table, in the order of their paths and lines."""
    if place.is_file():
        rows = sorted(read_document_table(place).documents.items())
        return [section for id, document in rows for section in _split_row(id, document)]
    texts, binary, guessed = {}, [], []
    for path in documents(place):
        if (document := read_document(place / path)) is None:
            binary.append(path)
            continue
        texts[path] = document.text
        if document.guessed:
            guessed.append(path)
    if binary:
        note(f"Not text, and so not searched: {some(binary)}.")
    if guessed:
        note(f"Not UTF-8, so the encoding was guessed: {some(guessed)}. To be sure, save them as UTF-8.")
    return _cached_sections(texts, cache)


def _cached_sections(texts: Mapping[str, str], cache: Path) -> list[Section]:
    """Parsing and cutting take far longer than opening an index, so they are done once."""
    file = place_in(cache, [*texts, *texts.values()], "sections", _REVISION, version("markdown-it-py"))
    with suppress(OSError, msgspec.DecodeError):  # It is yet to be made, or was cut short.
        return msgspec.json.decode(file.read_bytes(), type=list[Section])
    sections = [section for path, text in texts.items() for section in split(path, text)]
    file.write_bytes(msgspec.json.encode(sections))
    return sections


def split(path: str, text: str) -> list[Section]:
    """Markdown is cut at its headings, and whatever is still too long at a blank line or a line's end."""
    outline = markdown.headings(text) if path.lower().endswith(_MARKDOWN) else ()
    lines = text.split("\n")
    parts = list(_parts(text, lines, outline))
    ends = [start for start, _ in parts[1:]] + [len(lines)]
    return [
        Section(path, (first + 1, last), piece, headings)
        for (start, headings), end in zip(parts, ends, strict=True)
        for first, last in _by_size(lines, start, end)
        for piece in _within_size("\n".join(lines[first:last]))
    ]


def _split_row(id: str, document: Document) -> list[Section]:
    """Every section stands under the row's title."""
    title = (document.title[:_MAX_TITLE],) if document.title else ()
    return [replace(one, headings=(*title, *one.headings)) for one in split(id, document.whole)]


def _parts(
    text: str, lines: Sequence[str], outline: Iterable[Heading]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where each part starts, and its headings. A heading with no text of its own joins its first child."""
    trail: dict[int, str] = {}
    start, body = 0, markdown.front_matter_lines(text)
    for title, level, place, after in outline:
        if any(line.strip() for line in lines[body:place]) or level <= max(trail, default=0):
            yield start, tuple(trail.values())
            start = place
        trail = {outer: name for outer, name in trail.items() if outer < level} | {level: title[:_MAX_TITLE]}
        body = after
    yield start, tuple(trail.values())


def _by_size(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Ranges of whole lines that neither start nor end on a blank one."""
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop, size, gap = start + 1, len(lines[start]), 0
        while stop < end and size + 1 + len(lines[stop]) <= MAX_CHARACTERS:
            if size > MAX_CHARACTERS // 2 and not lines[stop].strip():
                gap = stop
            stop, size = stop + 1, size + 1 + len(lines[stop])
        if stop < end and gap:
            stop = gap
        while not lines[stop - 1].strip():
            stop -= 1
        yield start, stop
        start = stop


def _within_size(text: str) -> Iterator[str]:
    """A single line that is too long is cut at spaces, and its pieces share its number."""
    start = 0
    while len(text) - start > MAX_CHARACTERS:
        limit = start + MAX_CHARACTERS
        stop = text.rfind(" ", start + MAX_CHARACTERS // 2, limit) + 1 or limit
        yield text[start:stop]
        start = stop
    yield text[start:]
