"""What runs on a Dask worker: an engine that is built as in a local run, and kept running between batches.

Items and results are only ever in memory here. The functions return their errors, since Dask would write
the arguments of one that raises to the worker's log, and a judge's items hold the truth.
"""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from blindtest.backtest.access import DEMO_ANSWERS
from blindtest.backtest.catalogue import AnyEngine, engine_type, read_settings
from blindtest.errors import BlindtestError, Incomplete, InputError
from blindtest.ledger.folders import Folder
from blindtest.records.answers import Blinding, Usage
from blindtest.records.base import Task
from blindtest.runtime.engine import Confinement, EngineContext
from blindtest.runtime.streamed_work import StreamedWork, TryResult
from blindtest.runtime.temporary_folders import private_folder

GATHER_SECONDS = 0.05
"""How long finished answers may wait for the rest of a batch."""
POLL_SECONDS = 0.5
"""How long an exchange waits when nothing ends."""
LEASE_SECONDS = 20.0
"""An engine that hears nothing for so long has lost its coordinator, and ends."""


@dataclass(frozen=True)
class EngineRequest:
    """All that a worker is sent besides the items. It names variables and paths, and holds no key."""

    folder: Folder
    task: Task
    confinement: Confinement
    cache: Path
    """The ledger's. A worker on the same machine shares the hashes in it."""
    multi_label: bool = False


@dataclass(frozen=True)
class EngineStatus:
    """What came of building the engine on a worker."""

    blinding: Blinding
    sandbox: str | None
    jobs: int
    estimate: Usage
    notes: list[str]


@dataclass(frozen=True)
class WorkerUpdate:
    ended: list[TryResult[Any]]
    handed_back: list[str]
    quick: bool
    """It got through its items before `GATHER_SECONDS` were over."""
    notes: list[str]
    stopped: str | None
    error: BlindtestError | None
    dependencies: dict[str, str]


_engines: dict[str, "_RemoteEngine"] = {}


async def examine(request: EngineRequest, items: Sequence[Any]) -> EngineStatus | BlindtestError:
    """Build the engine and put it away again. None of the user's code runs."""

    def build() -> EngineStatus | BlindtestError:
        notes: list[str] = []
        try:
            with _engine(request, notes.append) as engine:
                return _status(engine, items, notes)
        except Exception as error:
            return _explained(error)

    return await asyncio.to_thread(build)


async def observe(
    folder: Folder, names: list[str], base: Path, cache: Path
) -> dict[str, str] | BlindtestError:
    """A strategy's dependencies, as they are on this machine."""

    def look() -> dict[str, str] | BlindtestError:
        try:
            settings = read_settings(folder.role, folder.manifest, folder.path)
            engine = engine_type(folder.role, folder.manifest.engine, folder.path)
            with private_folder() as scratch:
                return engine.observe(settings, names, base, _if_here(cache) or scratch)
        except Exception as error:
            return _explained(error)

    return await asyncio.to_thread(look)


async def begin(key: str, request: EngineRequest) -> EngineStatus | BlindtestError:
    remote = _engines[key] = _RemoteEngine(request)
    status = await asyncio.to_thread(remote.ready.get)
    remote.last_contact = time.monotonic()
    _watch(key)
    return status


async def exchange(
    key: str, items: Sequence[Any], jobs: int, budget_left: float | None = None
) -> WorkerUpdate | None:
    """Hand over more items, and hear of those that have ended. None if the engine has ended."""
    remote = _engines.get(key)
    return await asyncio.to_thread(remote.exchange, items, jobs, budget_left) if remote else None


async def end(key: str) -> tuple[list[str], dict[str, str]]:
    """Returns, with the engine's last notes and its dependencies, once its processes and files are gone."""
    remote = _engines.pop(key, None)
    return await asyncio.to_thread(remote.end) if remote else ([], {})


def _watch(key: str) -> None:
    if key not in _engines:
        return
    if (left := _engines[key].last_contact + LEASE_SECONDS - time.monotonic()) > 0:
        asyncio.get_running_loop().call_later(left, _watch, key)
    else:
        _engines.pop(key).work.close()


class _RemoteEngine:
    """One engine at work for one coordinator, on a thread of its own."""

    def __init__(self, request: EngineRequest) -> None:
        self.work: StreamedWork[Any, Any] = StreamedWork()
        self.ready: SimpleQueue[EngineStatus | BlindtestError] = SimpleQueue()
        self.last_contact = time.monotonic()
        self._notes: SimpleQueue[str] = SimpleQueue()
        self._error: BlindtestError | None = None
        self._engine: AnyEngine | None = None
        self._thread = threading.Thread(target=self._run, args=(request,), daemon=True)
        self._thread.start()

    def exchange(self, items: Sequence[Any], jobs: int, budget_left: float | None) -> WorkerUpdate:
        self.last_contact = time.monotonic()
        self.work.budget_left = budget_left
        self.work.add(items, jobs)
        ended, handed_back = self.work.collect(GATHER_SECONDS, POLL_SECONDS)
        quick = time.monotonic() - self.last_contact < GATHER_SECONDS
        return WorkerUpdate(
            ended, handed_back, quick, self._new_notes(), self.work.stopped, self._error, self._dependencies
        )

    def end(self) -> tuple[list[str], dict[str, str]]:
        self.work.close()
        self._thread.join(LEASE_SECONDS)
        return self._new_notes(), self._dependencies

    @property
    def _dependencies(self) -> dict[str, str]:
        return self._engine.dependencies if self._engine else {}

    def _run(self, request: EngineRequest) -> None:
        try:
            with _engine(request, self._notes.put) as engine:
                self._engine = engine
                pin = engine.pin if request.folder.role == "strategy" else lambda: None
                pin()
                self.ready.put(_status(engine, (), self._new_notes()))
                engine.run(self.work)
                pin()
        except Exception as error:
            self._error = _explained(error)
            self.ready.put(self._error)

    def _new_notes(self) -> list[str]:
        return [self._notes.get() for _ in range(self._notes.qsize())]


@contextmanager
def _engine(request: EngineRequest, note: Callable[[str], None]) -> Iterator[AnyEngine]:
    folder = request.folder
    with private_folder() as files, private_folder() as cache:
        folder.copy_to(files)
        # No reply is cached, so a judge's reasons never reach this machine's disk.
        context = EngineContext(
            folder.path,
            files,
            request.task,
            cache,
            _local_confinement(request.confinement),
            repeat=None,
            note=note,
            hashes=_if_here(request.cache),
            multi_label=request.multi_label,
        )
        settings = read_settings(folder.role, folder.manifest, folder.path)
        yield engine_type(folder.role, folder.manifest.engine, folder.path)(settings, context)


def _if_here(folder: Path) -> Path | None:
    return folder if os.access(folder, os.W_OK) else None


def _local_confinement(confinement: Confinement) -> Confinement:
    """The ledger's paths are hidden wherever they exist. Without its canary, the probe plants its own."""
    canary = confinement.canary if confinement.canary and os.access(confinement.canary, os.R_OK) else None
    return replace(confinement, hidden=(*confinement.hidden, DEMO_ANSWERS), canary=canary)


def _status(engine: AnyEngine, items: Sequence[Any], notes: list[str]) -> EngineStatus:
    estimate = engine.estimate(items) if items else Usage()
    return EngineStatus(engine.blinding, engine.back_end, engine.jobs, estimate, notes)


def _explained(error: Exception) -> BlindtestError:
    if isinstance(error, BlindtestError):
        return error
    kind = InputError if isinstance(error, ImportError) else Incomplete
    return kind(f"{type(error).__name__}: {error}")
