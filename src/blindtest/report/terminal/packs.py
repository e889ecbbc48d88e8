"""What `pack` has written."""

from collections.abc import Iterator
from pathlib import Path

from blindtest.report.terminal.document import Block, Verbatim
from blindtest.text.plurals import count


def packed_blocks(folder: Path, n: int, noun: str, command: str) -> Iterator[Block]:
    yield f"Packed {count(n, noun)} in {folder}. Its README.md says what to do."
    yield Verbatim("To take the result back:", command)
