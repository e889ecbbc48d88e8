"""How a command keeps its user informed while it works."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from blindtest.text import printable


class Watcher:
    """Prints notes to stderr. Subclass it to take them elsewhere or to show progress."""

    def note(self, text: str) -> None:
        print(printable(text), file=sys.stderr)

    @contextmanager
    def progress(self, title: str, done: int, total: int) -> Iterator[Callable[[], None]]:
        """Spans some work, and yields the function to call for each step of it."""
        yield lambda: None

    def wrote(self, root: Path, paths: Collection[str]) -> None:
        """Hears which files of the ledger at `root` were written."""
