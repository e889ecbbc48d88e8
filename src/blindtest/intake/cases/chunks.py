"""A step over many entries, on several cores where their text is long enough to pay for that."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from blindtest.intake.cases.entries import Entry
from blindtest.runtime.cores import map_on_cores

Result = TypeVar("Result")

CHARACTERS_A_PROCESS = 6_000_000
_HANDING_OVER = 500
"""Sending an entry to another process costs about as much as reading this many characters."""
_CHUNK = 50


def map_chunks(
    step: Callable[[Sequence[Entry]], Result], entries: Sequence[Entry], advance: Callable[[], None]
) -> Iterator[Result]:
    """Its result for each few entries, in order. It may get copies, so it must return all that it finds."""
    work = sum(len(entry.input) + sum(map(len, entry.answers)) - _HANDING_OVER for entry in entries)
    processes = max(1, min(os.cpu_count() or 1, work // CHARACTERS_A_PROCESS))
    chunks = [entries[at : at + _CHUNK] for at in range(0, len(entries), _CHUNK)]
    for result, chunk in zip(map_on_cores(step, chunks, processes), chunks, strict=True):
        for _ in chunk:
            advance()
        yield result
