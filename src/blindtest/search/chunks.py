"""Cutting documents into sections that are addressed by line."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from blindtest.errors import some
from blindtest.search.corpus import documents, read_text

MAX_CHARACTERS = 2000
_MARKDOWN = (".md", ".markdown", ".mdx")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})[ \t]*")
_MAX_TITLE = 200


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
        return "\n".join((self.path, *self.headings, self.text))


def read_sections(folder: Path, note: Callable[[str], None] = lambda text: None) -> list[Section]:
    """The sections of every document in a folder, in the order of their paths and lines."""
    sections, binary = [], []
    for path in documents(folder):
        if (text := read_text(folder / path)) is None:
            binary.append(path)
        else:
            sections += split(path, text)
    if binary:
        note(f"Not text, and so not searched: {some(binary)}.")
    return sections


def split(path: str, text: str) -> list[Section]:
    """Markdown is cut at its headings, and whatever is still too long at a blank line or a line's end."""
    lines = text.split("\n")
    parts = list(_parts(lines)) if path.lower().endswith(_MARKDOWN) else [(0, ())]
    ends = [start for start, _ in parts[1:]] + [len(lines)]
    return [
        Section(path, (first + 1, last), piece, headings)
        for (start, headings), end in zip(parts, ends, strict=True)
        for first, last in _by_size(lines, start, end)
        for piece in _within_size("\n".join(lines[first:last]))
    ]


def _parts(lines: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where each part starts, and its headings. A heading with no text of its own joins its first child."""
    trail: dict[int, str] = {}
    start, body = 0, _front_matter(lines)
    for place, after, level, title in _headings(lines, body):
        if any(line.strip() for line in lines[body:place]) or level <= max(trail, default=0):
            yield start, tuple(trail.values())
            start = place
        trail = {outer: name for outer, name in trail.items() if outer < level} | {level: title[:_MAX_TITLE]}
        body = after
    yield start, tuple(trail.values())


def _front_matter(lines: Sequence[str]) -> int:
    """How many lines a leading block between two `---` takes."""
    return lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0


def _headings(lines: Sequence[str], start: int) -> Iterator[tuple[int, int, int, str]]:
    """Each heading's first line, the line after it, its level and its title. Code has none."""
    fence, paragraph = "", 0
    for place in range(start, len(lines)):
        line, above, paragraph = lines[place], paragraph, 0
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip(fence[0] + " \t") else fence
        elif (opened := _FENCE.match(line)) and "`" not in line[opened.end() :]:
            fence = opened[1]
        elif marks := _HEADING.match(line):
            title = line[marks.end() :].strip()
            bare = title.rstrip("#")
            yield place, place + 1, len(marks[1]), bare.strip() if bare.endswith(" ") else title
        elif above == 1 and _UNDERLINE.fullmatch(line):
            yield place - 1, place + 1, 1 if "=" in line else 2, lines[place - 1].strip()
        elif line.strip():
            paragraph = above + 1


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
