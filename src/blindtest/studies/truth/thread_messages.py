"""A truth that was joined from a thread, taken apart again for a reader."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from blindtest.records.truth import Turn

SPEAKERS = {"reporter": "Reporter", "other": "Someone else"}
_OPENING = 30
"""The characters by which a paragraph is found in its thread."""


def as_messages(truth: str, thread: Sequence[Turn]) -> list[Turn]:
    """The truth as the judge has it, cut where a message starts. It may lack some, or parts of them."""
    starts = list(accumulate((len(turn.text) + 1 for turn in thread), initial=0))
    said, place = "\0".join(turn.text for turn in thread), 0
    paragraphs: dict[int, list[str]] = {}
    for paragraph in truth.split("\n\n"):
        if (found := said.find(opening := paragraph.strip()[:_OPENING], place)) >= 0 and opening:
            place = found + len(opening)
        elif not paragraphs:
            return []
        paragraphs.setdefault(bisect_left(starts, place) - 1, []).append(paragraph)
    return [Turn(thread[number].by, "\n\n".join(parts)) for number, parts in paragraphs.items()]
