"""Finished calls, kept one line each until the work that they belong to is recorded."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from blindtest.ledger.files import Files
from blindtest.records.answers import Blinding, Usage, total
from blindtest.records.dependencies import merged

Out = TypeVar("Out")


class Stamp(msgspec.Struct, frozen=True, tag="Stamp", array_like=True):
    """The conditions under which the lines that follow were made."""

    blinding: Blinding
    sandbox: str | None
    dependencies: dict[str, str] = {}


class Done(msgspec.Struct, Generic[Out], tag="Done", array_like=True, gc=False):
    id: str
    result: Out
    usage: Usage


class Wasted(msgspec.Struct, tag="Wasted", array_like=True):
    """What a failed try took."""

    id: str
    usage: Usage


class Journal(Generic[Out]):
    """Without a file it only remembers, which is all that unrecorded work needs."""

    def __init__(self, stream: FileIO | None = None) -> None:
        self._stream = stream
        self._encode = msgspec.json.Encoder().encode
        self.done: dict[str, Done[Out]] = {}
        self.wasted: dict[str, Usage] = {}
        """By the id of each call that is not done yet."""
        self.stamps: list[Stamp] = []

    def add(self, line: Stamp | Done[Out] | Wasted) -> None:
        if self._stream is not None:
            data = self._encode(line) + b"\n"
            while data:
                data = data[self._stream.write(data) :]
        self.remember(line)

    def remember(self, line: Stamp | Done[Out] | Wasted) -> None:
        if isinstance(line, Done):
            self.done[line.id] = line
            self.wasted.pop(line.id, None)
        elif isinstance(line, Wasted):
            self.wasted[line.id] = total([self.wasted.get(line.id, Usage()), line.usage])
        else:
            self.stamps.append(line)

    def spent(self) -> Usage:
        return total([*(line.usage for line in self.done.values()), *self.wasted.values()])

    def dependencies(self) -> dict[str, str]:
        return merged(stamp.dependencies for stamp in self.stamps)

    def forget(self, ids: Collection[str], stamps: list[Stamp]) -> None:
        """Drop these results. `stamps` are those that the others were made under."""
        kept = [line for id, line in self.done.items() if id not in ids]
        self.discard()
        self.done, self.wasted, self.stamps = {}, {}, []
        lines: list[Stamp | Done[Out]] = [*stamps, *kept]
        for line in lines:
            self.add(line)

    def discard(self) -> None:
        """The work is recorded, so the journal has served its purpose."""
        if self._stream is not None:
            self._stream.truncate(0)


@contextmanager
def open_journal(files: Files, name: str, kind: type[Out]) -> Iterator[Journal[Out]]:
    """Take up the work of this name where it was left. Hold `Files.exclusive` for it."""
    path = files.state / "journals" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileIO(path, "a") as stream:
            journal: Journal[Out] = Journal(stream)
            stream.truncate(_replay(path, journal, kind))
            yield journal
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()


def panel_journals(files: Files) -> Iterator[tuple[str, str, Path]]:
    """The strategy or judge, the panel and the file of each journal that is named `ID__PANEL__HASH`."""
    for path in sorted((files.state / "journals").glob("*__*__*.jsonl")):
        worker, panel, _ = path.name.split("__")
        yield worker, panel, path


def _replay(path: Path, journal: Journal[Out], kind: type[Out]) -> int:
    """Read up to a line that a crash cut short, and return how many bytes are sound."""
    decode = msgspec.json.Decoder(Stamp | Done[kind] | Wasted).decode  # type: ignore[valid-type]
    sound = 0
    with path.open("rb") as lines:
        for line in lines:
            if not line.endswith(b"\n"):
                break
            try:
                journal.remember(decode(line))
            except (msgspec.DecodeError, UnicodeDecodeError):
                break
            sound += len(line)
    return sound
