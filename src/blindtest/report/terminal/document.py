"""A report as plain blocks, which print in a terminal or as Markdown with the users' text kept as text."""

import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from blindtest.scoring import markdown
from blindtest.scoring.wording import listed
from blindtest.text import printable
from blindtest.text.escaping import escape_markdown


class Heading(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Verbatim(NamedTuple):
    """Text whose lines and spacing matter, under a label."""

    label: str
    text: str


Block = str | Heading | Bullets | Table | Verbatim
"""A plain string is a paragraph. Empty blocks are left out."""

_FIGURE = re.compile(r"(?:[-+–<\d,.%/() ]|of|to)*+")


def to_terminal(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_terminal, blocks)))


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown, blocks)))


def shorten(text: str, width: int = 60) -> str:
    """Text as one line for a table's cell."""
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width and len(text) <= 4 * width else f"{line[: width - 1]}…"


def with_details(*left_out: str) -> str:
    """The line that ends a short answer, and names what it left out. Empty names are skipped."""
    names = list(filter(None, left_out))
    return f"--details adds {listed(names, len(names))}." if names else ""


def _terminal(block: Block) -> str:
    match block:
        case Heading(text):
            return f"{_line(text)}\n{'─' * min(_width(_line(text)), _columns())}"
        case Bullets(items):
            return "\n".join(_wrap(item, "• ") for item in items)
        case Table(header, rows):
            return _aligned([header, *rows]) if rows else ""
        case Verbatim(label, text):
            return f"{_line(label)}\n{textwrap.indent(printable(text), '    ')}" if text else ""
        case _:
            return _wrap(block)


def _markdown(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escape_markdown(text)}"
        case Bullets(items):
            return "\n".join(f"- {escape_markdown(item)}" for item in items)
        case Table(header, rows):
            return markdown.table(header, rows) if rows else ""
        case Verbatim(label, text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"**{escape_markdown(label)}**\n\n{fence}\n{printable(text)}\n{fence}" if text else ""
        case _:
            return escape_markdown(block)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Figures go to the right. Nothing is cut or wrapped, so that ids can be copied and output searched."""
    columns = []
    for column in zip(*rows, strict=True):
        cells = [_line(cell) for cell in column]
        widest, right = max(map(_width, cells)), all(map(_FIGURE.fullmatch, cells[1:])) and any(cells[1:])
        padded = [(cell, " " * (widest - _width(cell))) for cell in cells]
        columns.append([space + cell if right else cell + space for cell, space in padded])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        _line(text),
        _columns(),
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _columns() -> int:
    """Outside a terminal a sentence stays on one line, where a search can find it."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def _line(text: str) -> str:
    return " ".join(printable(text).split())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)
