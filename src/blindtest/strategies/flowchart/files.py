"""Finding the flowcharts among a strategy's files."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from blindtest.errors import InputError
from blindtest.search.corpus import documents, read_text
from blindtest.strategies.flowchart.chart import Chart, starts
from blindtest.strategies.flowchart.mermaid import parse
from blindtest.text.markdown import fences

MERMAID_SUFFIXES = (".mmd", ".mermaid")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd")

_COLON_FENCE = re.compile(r"^([ \t>]*+):{3,}+( *+mermaid.*?)(:{3,}+[ \t]*+$|\Z)", re.MULTILINE | re.DOTALL)
"""The fence that Azure DevOps wikis have in place of backticks."""
_MERMAID = re.compile(r"[ {.]*+mermaid(?![\w-])", re.IGNORECASE)


class DiagramText(NamedTuple):
    """One diagram of a file, with where it starts and the heading above it."""

    text: str
    first_line: int = 1
    heading: str = ""


def read_charts(folder: Path, place: str) -> list[Chart]:
    """Every flowchart under `folder`, in the order of their paths. `place` names the folder in messages."""
    charts = [chart for path in documents(folder) for chart in _charts_in(folder, path, f"{place}/{path}")]
    if not charts:
        raise InputError(
            f"{place} holds no flowchart with a link to follow. Put a Mermaid flowchart in its "
            "knowledge folder, as a .mmd file or in a ```mermaid fence of a .md file."
        )
    return charts


def _charts_in(folder: Path, path: str, place: str) -> Iterator[Chart]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix not in MERMAID_SUFFIXES + MARKDOWN_SUFFIXES:
        return
    if (text := read_text(folder / path)) is None:
        raise InputError(f"{place} is not a text file. Save it as UTF-8 text.")
    # People also paste a chart into a .mmd file together with its fence.
    sources = list(_fenced(text)) or ([DiagramText(text)] if suffix in MERMAID_SUFFIXES else [])
    found = [
        (source, diagram) for source in sources if (diagram := parse(source.text, place, source.first_line))
    ]
    for number, (source, diagram) in enumerate(found, 1):
        nodes = diagram.nodes()
        for start in starts(nodes):
            yield Chart(path, number, diagram.title or source.heading, start, nodes)


def _fenced(markdown: str) -> Iterator[DiagramText]:
    """The Mermaid blocks, also those in a list or a quotation, each with the heading above it."""
    for fence in fences(_COLON_FENCE.sub(_with_backticks, markdown)):
        if _MERMAID.match(fence.info):
            yield DiagramText(fence.text, fence.start + 1, fence.heading)


def _with_backticks(block: re.Match[str]) -> str:
    return f"{block[1]}```{block[2]}{'```' if block[3] else ''}"
