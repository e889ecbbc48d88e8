"""The engine that stands for a strategy or judge while the real ones work on a cluster's workers."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from blindtest.backtest.cluster import remote_worker
from blindtest.backtest.cluster.connection import (
    CONNECT_SECONDS,
    SILENCE_SECONDS,
    TICK_SECONDS,
    Cluster,
    answered,
)
from blindtest.backtest.cluster.remote_worker import EngineRequest, EngineStatus, WorkerUpdate
from blindtest.errors import BlindtestError, Incomplete
from blindtest.ledger.folders import Folder
from blindtest.records.answers import Usage, weakest
from blindtest.records.dependencies import Dependencies, merged
from blindtest.runtime.code import CodeSettings
from blindtest.runtime.engine import Engine, EngineContext, Settings
from blindtest.runtime.models.names import LastAnswered
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.pool import LARGEST_BATCH
from blindtest.runtime.work import CallFailed, In, Out, Work, day_of

T = TypeVar("T")

WORKER_CHECK_SECONDS = 0.5
NO_WORKERS_SECONDS = 15.0
"""How long to wait once the last worker is gone, since Dask may be starting it again."""
MOST_LOSSES = 4
"""A case that was on so many lost workers may be what ends them."""


class ClusterEngine(Engine[Settings, In, Out]):
    """Building it builds the engine on each worker, so that what any would refuse is refused at once."""

    def __init__(
        self,
        settings: Settings,
        context: EngineContext,
        folder: Folder,
        cluster: Cluster,
        jobs: int | None,
    ) -> None:
        super().__init__(settings, context)
        self.cluster, self.most_jobs = cluster, jobs
        self.request = EngineRequest(
            folder, context.task, context.confinement, context.cache, multi_label=context.multi_label
        )
        self._last = None
        model = settings.gateway if isinstance(settings, CodeSettings) else settings
        if isinstance(model, ModelSettings) and model.model:
            self._last = LastAnswered(model, context.cache)
        self._noted: set[str] = set()
        workers = cluster.workers()
        reachable = _gather(self.cluster, {worker: cluster.check_versions(worker) for worker in workers})
        for worker, status in self._examine(reachable, ()).items():
            self.accept(worker, status)
        if isinstance(settings, CodeSettings) and settings.network and not cluster.authenticated:
            context.note(
                f"{context.name} may use the network, and this cluster lets in whoever can reach it. "
                "So the code could leave its sandbox through Dask. A tls:// cluster prevents that."
            )

    def run(self, work: Work[In, Out]) -> None:
        _Dispatcher(self, work).run()

    def pin(self) -> None:
        """Each worker looks at its own machine, as it begins and as it ends."""

    def present(self, names: Collection[str]) -> dict[str, str]:
        request, model = self.request, self._last.dependencies if self._last else {}
        if isinstance(self.settings, ModelSettings) and self._last:
            return model
        return model | observe_on_workers(
            self.cluster, request.folder, list(names), request.confinement.base, request.cache
        )

    def depend_on(self, more: Dependencies) -> None:
        super().depend_on(more)
        if self._last:  # Workers remember nothing.
            self._last.hear(more)

    def estimate(self, items: Sequence[In]) -> Usage:
        [(worker, status)] = self._examine(list(self.cluster.workers())[:1], items).items()
        return self.accept(worker, status).estimate

    def accept(self, worker: str, status: EngineStatus | BlindtestError) -> EngineStatus:
        """Let a worker take part, at the cost of the level that it earns. Raises what it refused."""
        if isinstance(status, BlindtestError):
            raise _naming_worker(worker, status)
        self.blinding, self.back_end = weakest([self.blinding, status.blinding]), status.sandbox
        self.relay(status.notes)
        return status

    def relay(self, notes: Iterable[str]) -> None:
        """Every worker makes the same notes, and the user needs each once."""
        for note in notes:
            if note not in self._noted:
                self._noted.add(note)
                self.context.note(note)

    def _examine(
        self, workers: Iterable[str], items: Sequence[In]
    ) -> dict[str, EngineStatus | BlindtestError]:
        return _gather(
            self.cluster,
            {w: self.cluster.call(w, remote_worker.examine, self.request, items) for w in workers},
        )


def observe_on_workers(
    cluster: Cluster, folder: Folder, names: list[str], base: Path, cache: Path
) -> dict[str, str]:
    """A strategy's dependencies as they are now. One that differs between workers has every value."""
    reachable = _gather(cluster, {worker: cluster.check_versions(worker) for worker in cluster.workers()})
    calls = {w: cluster.call(w, remote_worker.observe, folder, names, base, cache) for w in reachable}
    seen = []
    for worker, reply in _gather(cluster, calls).items():
        if isinstance(reply, BlindtestError):
            raise _naming_worker(worker, reply)
        seen.append(reply)
    return merged(seen)


def _gather(cluster: Cluster, calls: dict[str, Future[T]]) -> dict[str, T]:
    """The replies of the workers that live to give one."""
    while waiting := [w for w in cluster.workers() if w in calls and not calls[w].done()]:
        wait([calls[worker] for worker in waiting], WORKER_CHECK_SECONDS)
    replies = {worker: call.result() for worker, call in calls.items() if answered(call)}
    if not replies:
        raise Incomplete(f"The workers of the cluster at {cluster.address} were lost.")
    return replies


@dataclass(eq=False)
class _WorkerLink(Generic[In]):
    """One worker, as the coordinator sees it. Exactly one call to it is under way."""

    address: str
    threads: int
    call: Future[Any]
    on_reply: Callable[["_WorkerLink[In]", Any], None]
    """Takes the call's reply."""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    deadline: float | None = None
    """For the reply. Shipping files and building an engine may take any time."""
    jobs: int = 0
    """How many calls it would run at once. 0 until its engine is ready."""
    held: dict[str, In] = field(default_factory=dict)
    ahead: int = 0
    """How many more items it is given than it can start, since they have been quick and free."""


class _Dispatcher(Generic[In, Out]):
    """The driver. An item is with one worker at a time, and a worker that was given up is not heard again."""

    def __init__(self, engine: ClusterEngine[In, Out], work: Work[In, Out]) -> None:
        self.engine, self.cluster, self.work = engine, engine.cluster, work
        self.links: dict[str, _WorkerLink[In]] = {}
        self.losses: Counter[str] = Counter()
        self.next_update = 0.0
        self.last_had_worker = time.monotonic()

    def run(self) -> None:
        try:
            while not self.work.finished:
                self.update_workers()
                self.handle_replies()
        except Incomplete as error:
            self.work.stop(str(error))
        finally:
            self.end_engines()

    def update_workers(self) -> None:
        """Take on the workers that have joined, and give up those that have left or fallen silent."""
        if (now := time.monotonic()) < self.next_update:
            return
        self.next_update = now + WORKER_CHECK_SECONDS
        present = self.cluster.workers()
        for link in list(self.links.values()):
            if not link.call.done() and (link.address not in present or now > (link.deadline or now)):
                self.drop_worker(link)
        for address in sorted(present.keys() - self.links.keys()):
            checking = self.cluster.check_versions(address)
            self.links[address] = _WorkerLink(address, present[address], checking, self.begin)
        if any(link.on_reply != self.begin for link in self.links.values()):  # Some worker has been reached.
            self.last_had_worker = now
        elif now - self.last_had_worker > NO_WORKERS_SECONDS:
            raise Incomplete(f"The cluster at {self.cluster.address} has no workers left.")

    def handle_replies(self) -> None:
        if not self.links:
            time.sleep(TICK_SECONDS)
        wait([link.call for link in self.links.values()], TICK_SECONDS, FIRST_COMPLETED)
        for link in [link for link in self.links.values() if link.call.done()]:
            if answered(link.call):
                link.on_reply(link, link.call.result())
            else:
                self.cluster.workers()  # Raises if it is the scheduler that was lost.
                self.drop_worker(link)

    def begin(self, link: _WorkerLink[In], _: None) -> None:
        link.call = self.cluster.call(link.address, remote_worker.begin, link.key, self.engine.request)
        link.on_reply = self.ready

    def ready(self, link: _WorkerLink[In], reply: EngineStatus | BlindtestError) -> None:
        jobs, settings = self.engine.accept(link.address, reply).jobs, self.engine.settings
        # Several workers may share a machine, so code goes by a worker's threads and not by the processors.
        link.jobs = (settings.concurrency or link.threads) if isinstance(settings, CodeSettings) else jobs
        self.update_job_limit()
        self.hand_out(link)

    def hand_out(self, link: _WorkerLink[In]) -> None:
        work, jobs = self.work, self.share(link)
        room = jobs + link.ahead - len(link.held) if jobs else 0
        if work.limit < work.jobs:  # A server is busy.
            room = min(room, work.limit - work.taken)
        items: list[In] = []
        while len(items) < room and (item := work.take()) is not None:
            items.append(item)
            link.held[item.id] = item
        link.call = self.cluster.call(
            link.address, remote_worker.exchange, link.key, items, max(jobs, 1), work.budget_left
        )
        link.on_reply, link.deadline = self.record_update, time.monotonic() + SILENCE_SECONDS

    def record_update(self, link: _WorkerLink[In], update: WorkerUpdate | None) -> None:
        if update is None:
            self.drop_worker(link)
            return
        self.engine.depend_on(update.dependencies)
        # Items that are handed back reach others late, and code has to start anew to go back in time.
        in_order = isinstance(self.engine.settings, CodeSettings) and any(map(day_of, link.held.values()))
        free = 0
        for id, outcome, calls in update.ended:
            self.work.transcribe(link.held[id], calls)
            if isinstance(outcome, CallFailed):
                self.work.fail(link.held.pop(id), outcome)
            else:
                self.work.done(link.held.pop(id), *outcome)
                free += not outcome[1].cost
        for id in update.handed_back:
            self.work.put_back(link.held.pop(id))
        keeping_up = free if free > link.jobs else 0
        link.ahead = 0 if in_order else min(4 * free if update.quick else keeping_up, LARGEST_BATCH)
        self.engine.relay(update.notes)
        if update.error:
            raise _naming_worker(link.address, update.error)
        if update.stopped:
            self.work.stop(f"On the worker {link.address}, {update.stopped}")
        self.hand_out(link)

    def share(self, link: _WorkerLink[In]) -> int:
        """How many calls a worker runs at once: its own number, or its part of `--jobs`."""
        if not (most := self.engine.most_jobs):
            return link.jobs
        links = list(self.links.values())
        return len(range(links.index(link), most, len(links)))

    def update_job_limit(self) -> None:
        if not self.engine.most_jobs:
            self.work.jobs = self.work.limit = sum(link.jobs for link in self.links.values()) or 1

    def drop_worker(self, link: _WorkerLink[In]) -> None:
        """Its items go to the others, and are charged no try."""
        link.call.cancel()
        del self.links[link.address]
        self.update_job_limit()
        self.engine.relay([f"The worker {link.address} was lost. Its cases are handed out again."])
        self.losses.update(link.held.keys())
        for item in link.held.values():
            self.work.put_back(item)
        if any(self.losses[id] >= MOST_LOSSES for id in link.held):
            self.work.stop(
                f"{MOST_LOSSES} workers were lost on the same case. Look at their memory and logs."
            )

    def end_engines(self) -> None:
        """End the engine on each worker. One that cannot be told ends it when its lease runs out."""
        calls = [self.cluster.call(link.address, remote_worker.end, link.key) for link in self.links.values()]
        wait(calls, CONNECT_SECONDS)
        for call in calls:
            if answered(call):
                notes, dependencies = call.result()
                self.engine.relay(notes)
                self.engine.depend_on(dependencies)
        for call in (*calls, *(link.call for link in self.links.values())):
            call.cancel()


def _naming_worker(worker: str, error: BlindtestError) -> BlindtestError:
    return type(error)(f"On the worker {worker}, {error}")
