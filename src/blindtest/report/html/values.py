"""The table of distinct values that the cases' columns point into (static/cases.js).

It holds the ledger's own texts and renders a block at a time, so the page is never whole in memory.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from blindtest.records.transcripts import Message, Transcript
from blindtest.records.truth import Turn
from blindtest.studies.truth.thread_messages import SPEAKERS, as_messages
from blindtest.text import printable
from blindtest.text.markup import to_html

BLOCK = 500
"""The browser parses a block when it first needs one of its values."""

_MAY_BE_MARKUP = re.compile(r"[\n`*_~|\[{]|^(?:h[1-6]|bq)\. ")


@dataclass(frozen=True, slots=True)
class Prose:
    """A text in Markdown or Jira markup. One that was joined from `thread` is shown as its messages."""

    text: str
    thread: tuple[Turn, ...] = ()


@dataclass(frozen=True, slots=True)
class Thread:
    turns: tuple[Turn, ...]
    quotes: tuple[str, ...]


Value = str | float | Prose | Thread | Transcript | tuple["Value", ...] | None


class ValueTable:
    """Gives each distinct value a number. Number 0 is every empty one."""

    def __init__(self) -> None:
        self._numbers: dict[Value, int] = {None: 0}

    def columns(self, **columns: Iterable[Value]) -> dict[str, list[int]]:
        """A column that is empty throughout is left out."""
        numbers = self._numbers
        numbered = {
            name: [0 if value in ("", ()) else numbers.setdefault(value, len(numbers)) for value in values]
            for name, values in columns.items()
        }
        return {name: column for name, column in numbered.items() if any(column)}

    def blocks(self) -> Iterator[list[object]]:
        values = list(self._numbers)
        for start in range(0, len(values), BLOCK):
            yield [_shown(value) for value in values[start : start + BLOCK]]


def prose(text: str, thread: tuple[Turn, ...] = ()) -> Prose | str:
    """Most short texts hold no markup, and need no parser."""
    return Prose(text, thread) if _MAY_BE_MARKUP.search(text) else text


def _shown(value: Value) -> object:
    match value:
        case str():
            return printable(value)
        case tuple():
            return [_shown(each) for each in value]
        case Prose(text, thread):
            turns = as_messages(text, thread) if thread else []
            return _shown(Thread(tuple(turns), ())) if turns else {"html": to_html(text)}
        case Thread(turns, quotes):
            return [{"html": to_html(turn.text, quotes), "by": SPEAKERS[turn.by]} for turn in turns]
        case Transcript(calls):
            return [
                {
                    "messages": [_message(message) for message in (*call.request, *call.reply)],
                    "repeated": call.repeated,
                    "error": printable(call.error or ""),
                }
                for call in calls
            ]
    return value


def _message(message: Message) -> dict[str, str]:
    return {"by": printable(message.heading), "text": printable(message.excerpt)}
