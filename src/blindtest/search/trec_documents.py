"""TREC's documents: `<DOC>` elements, one after another. They need not be well-formed XML."""

import html
import re

from blindtest.errors import InputError
from blindtest.tables import Row, Table, limits
from blindtest.tables.reading import InputFile

_START = re.compile(r"\s*+(?:<(?!doc[\s>])[^<>]*+>\s*+)*+<doc[\s>]", re.IGNORECASE)
_DOC = re.compile(r"<doc(?:\s[^<>]*+)?>", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z]\w*+)(?:\s[^<>]*+|/)?>", re.IGNORECASE)
_COLUMN_OF = {"docno": "docno", "title": "title", "headline": "title", "head": "title", "text": "text"}


def read_trec_documents(file: InputFile) -> Table | None:
    """A table with the columns `docno`, `title` and `text`. None if the file is something else."""
    if not _START.match(file.text):
        return None
    if len(elements := _DOC.split(file.text, limits.ROWS + 1)[1:]) > limits.ROWS:
        raise limits.too_many_rows(file.name)
    rows = []
    for place, element in enumerate(elements, start=1):
        if not (cells := _cells(element))[0]:
            raise InputError(f"{file.name}, document {place}: it needs a <DOCNO>. Add one.")
        rows.append(Row(f"{file.name}, document", place, cells))
    return Table(file.name, ("docno", "title", "text"), rows, notes=file.notes)


def _cells(element: str) -> list[str]:
    """Without a `<TEXT>`, the text is all that stands outside the id and the title."""
    parts: dict[str, list[str]] = {"docno": [], "title": [], "text": [], "": []}
    first, *rest = _TAG.split(element)
    parts[""].append(first)
    opened = ""
    for closes, tag, text in zip(rest[::3], map(str.lower, rest[1::3]), rest[2::3], strict=True):
        if closes and tag == opened:
            opened = ""
        elif not closes and tag in _COLUMN_OF and opened != "text":
            opened = tag
        parts[_COLUMN_OF.get(opened, "")].append(text)
    cells = (parts["docno"], parts["title"], parts["text"] or parts[""])
    return [html.unescape("\n".join(filter(None, map(str.strip, cell)))) for cell in cells]
