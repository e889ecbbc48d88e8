"""What the terminal prints, as HTML for a notebook's cell."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from blindtest.records.comparisons import Comparison
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.scores import Scorecard
from blindtest.report.terminal.boards import board_blocks, comparison_blocks
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, Verbatim
from blindtest.report.terminal.runs import scorecard_blocks
from blindtest.report.terminal.shadow import shadow_blocks
from blindtest.report.terminal.tuning import tuning_blocks
from blindtest.studies.verdicts.shadow import Shadow
from blindtest.studies.verdicts.tune import Tuning
from blindtest.text import printable


def result_html(result: Leaderboard | Comparison | Scorecard | Tuning | Shadow) -> str:
    """The classes keep a notebook from typesetting what stands between two dollar signs."""
    if isinstance(result, Leaderboard):
        blocks = board_blocks(result.groups, details=True)
    elif isinstance(result, Comparison):
        blocks = comparison_blocks(result, details=True)
    elif isinstance(result, Tuning):
        blocks = tuning_blocks(result, Path(), details=False)
    elif isinstance(result, Shadow):
        blocks = shadow_blocks(result)
    else:
        blocks = scorecard_blocks(result)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html, blocks))}</div>'


def _html(block: Block) -> str:
    match block:
        case Heading(text):
            return _each("h4", [text])
        case Bullets(items):
            return f"<ul>{_each('li', items)}</ul>" if items else ""
        case Table(header, rows):
            body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
            head = f"<thead><tr>{_each('th', header)}</tr></thead>"
            return f"<table>{head}<tbody>{body}</tbody></table>" if rows else ""
        case Verbatim(label, text):
            return _each("p", [label]) + _each("pre", [text]) if text else ""
        case _:
            return _each("p", [block]) if block else ""


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in texts)
