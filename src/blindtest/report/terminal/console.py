"""What a command says on stderr while it works: notes and progress."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from blindtest.ledger.watcher import Watcher
from blindtest.report.terminal.raw import without_runner_commands

_DELAY_SECONDS = 0.5
"""Before a bar appears. Quick work needs none, and so never pays for importing one."""


class Console(Watcher):
    def __init__(self) -> None:
        self.written: dict[Path, set[str]] = {}
        """The files that the command wrote, below each root."""
        self._noted = False

    def note(self, text: str) -> None:
        super().note(without_runner_commands(text))
        self._noted = True

    def end_notes(self) -> None:
        """In a terminal, set the answer off from the notes, which come first as they warn of the work."""
        if self._noted and sys.stderr.isatty() and sys.stdout.isatty():
            print(file=sys.stderr)
        self._noted = False

    @contextmanager
    def progress(self, title: str, done: int, total: int) -> Iterator[Callable[[], None]]:
        """A live bar in a terminal, and silence in a log."""
        if not sys.stderr.isatty() or os.environ.get("CI"):
            yield lambda: None
            return
        bar = _Bar(title, done, total)
        try:
            yield bar.advance
        finally:
            bar.close()

    def wrote(self, root: Path, paths: Collection[str]) -> None:
        self.written.setdefault(root, set()).update(paths)


class _Bar:
    """Drawn from a timer, so that it appears even while the first slow call is still under way."""

    def __init__(self, title: str, done: int, total: int) -> None:
        self._done, self._finished = done, threading.Event()
        self._painter = threading.Thread(target=self._paint, args=(title, total), daemon=True)
        self._painter.start()

    def advance(self) -> None:
        self._done += 1

    def close(self) -> None:
        self._finished.set()
        self._painter.join()

    def _paint(self, title: str, total: int) -> None:
        if self._finished.wait(_DELAY_SECONDS):
            return
        from rich import console, progress

        columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
        screen = console.Console(stderr=True)
        with progress.Progress(*columns, console=screen, auto_refresh=False, redirect_stdout=False) as bars:
            task = bars.add_task(title, total=total, completed=self._done)
            while not self._finished.wait(0.1):
                bars.update(task, completed=self._done, refresh=True)
            bars.update(task, completed=self._done)
