"""The driver for the user's code: a pool of sandboxed workers, each with one batch at a time.

Batches grow while cases are quick, so that trivial ones cost little. A worker replies case by case, so a
crash or a timeout is put down to the one case at the head of its batch, and the rest are handed back.

A worker only moves forward in time (see `day_of`). Its code can read a whole batch, so a batch is of one day.
"""

import math
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, Literal

import msgspec

from blindtest.errors import InputError
from blindtest.records.answers import FailureKind, Usage
from blindtest.runtime.hints import hint
from blindtest.runtime.job import Job
from blindtest.runtime.process import WorkerProcess
from blindtest.runtime.sandbox.probe import Probe
from blindtest.runtime.work import CallFailed, In, Out, Work, day_of

if TYPE_CHECKING:
    from blindtest.runtime.gateway.port import Port
    from blindtest.runtime.gateway.server import Gateway

LARGEST_BATCH, LARGEST_BATCH_BYTES = 1024, 1 << 20
LARGEST_CALL_BYTES = 1 << 26
ALONE_SECONDS = 0.1
"""How long the first worker works alone. Quick work is over before others would have paid for their start."""
SLOW_MICROSECONDS = 10_000
"""A case that takes longer gains nothing from a batch, and is worth another worker."""
TICK_SECONDS = 0.05
STARTING_TIMEOUTS, SHORTEST_START = 5, 10.0
"""Loading the code may take this many timeouts, and at least this many seconds."""


class _Reply(msgspec.Struct, array_like=True, gc=False):
    kind: Literal["probed", "imported", "ready", "done", "fatal", "crash", "invalid_response", "too_long"]
    value: Any
    id: str = ""
    microseconds: int = 0
    last: bool = False


class _Fault(msgspec.Struct):
    text: str
    status: int | None
    printed: str


@dataclass(eq=False)
class Worker(Generic[In]):
    process: WorkerProcess = field(init=False)
    stage: Literal["probing", "loading", "serving"] = "probing"
    since: float = field(default_factory=time.monotonic)
    """When it began what it is doing now."""
    batch: deque[In] = field(default_factory=deque)
    size: int = 1
    """How many items its next batch may have."""
    day: str = ""
    """That of the last batch that it was sent."""
    reserved: In | None = None
    """The item that it was started for, which is kept from the others until it is ready."""
    port: "Port | None" = None
    """Its way to the gateway. Its batches are then of one item, whose calls those are."""


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(_Reply).decode


class Pool(Generic[In, Out]):
    def __init__(
        self, job: Job[In, Out], work: Work[In, Out], probe: Probe, gateway: "Gateway[In, Out] | None"
    ) -> None:
        self.job, self.work, self.probe, self.gateway = job, work, probe, gateway
        self.workers: list[Worker[In]] = []
        self.alone_until = math.inf
        self.largest_call: dict[str, int] = {}
        """For a function that takes lists: by id, for the items of a call that took its worker down."""
        self.inbox: SimpleQueue[tuple[Worker[In], float, list[bytes] | None] | None] = SimpleQueue()
        work.wake = lambda: self.inbox.put(None)
        # A failure's own text must fit, however small the limit on answers is.
        self.longest_line = max(job.output_kb << 10, 1 << 16)

    def run(self) -> None:
        try:
            while not self.work.finished:
                self.hand_out()
                self.start_workers()
                self.collect()
            for worker in self.workers:
                if worker.stage == "serving":
                    worker.process.ask_to_exit()
        finally:
            for worker in self.workers:
                worker.process.end()

    def start_workers(self) -> None:
        """Start workers for the items that none is about to take, unless one finishes whole batches."""
        now = time.monotonic()
        keeping_up = any(worker.size > 1 and now - worker.since < ALONE_SECONDS for worker in self.workers)
        most = 1 if keeping_up or now < self.alone_until else self.work.jobs
        free = sum(not worker.batch and worker.reserved is None for worker in self.workers)
        for _ in range(min(most - len(self.workers), len(self.work) - free)):
            self.start(Worker())

    def start(self, worker: Worker[In], workspace: Path | None = None) -> None:
        try:
            worker.port = self.gateway.open_port(self.job.sandbox) if self.gateway else None
            worker.process = WorkerProcess(
                self.job.sandbox,
                self.longest_line,
                lambda lines: self.inbox.put((worker, time.monotonic(), lines)),
                worker.port.allowed_port if worker.port else None,
                workspace,
            )
        except OSError as error:
            self.work.stop(f"{self.job.name}: a worker cannot start: {error}. Try fewer --jobs.")
            self.hand_back(worker)
            return
        self.workers.append(worker)
        worker.process.send(_encode(self.probe.arguments()))

    def hand_out(self) -> None:
        for worker in [one for one in self.workers if one.stage == "serving" and not one.batch]:
            self.hand_back(worker)
            if (item := self.work.take()) is None:
                continue
            if day_of(item) >= worker.day:
                self.send_batch(worker, item)
            else:  # A retry, most likely. What the worker has been shown since may give it away.
                worker.process.end()
                self.remove(worker)
                self.start(Worker(reserved=item))

    def send_batch(self, worker: Worker[In], first: In) -> None:
        most = min(worker.size, (len(self.work) + 1) // self.work.jobs + 1)
        if self.job.target.batch:
            most = self.largest_call.get(first.id, self.job.target.batch)
        worker.day = day_of(first)
        if worker.port:
            worker.port.begin_case()
        worker.batch.append(first)
        requests = [_encode(self.request(worker, first))]
        room = (LARGEST_CALL_BYTES if self.job.target.batch else LARGEST_BATCH_BYTES) - len(requests[0])
        while len(requests) < most and room > 0 and (item := self.work.take()) is not None:
            if day_of(item) != worker.day or self.largest_call.get(item.id, most) < most:
                self.work.put_back(item)
                break
            worker.batch.append(item)
            requests.append(_encode(self.request(worker, item)))
            room -= len(requests[-1])
        worker.since = time.monotonic()
        worker.process.send(b"[" + b",".join(requests) + b"]")

    def request(self, worker: Worker[In], item: In) -> object:
        return self.job.request(item)

    def collect(self) -> None:
        """Take in what has arrived before looking at the clock, so that our delays time nobody out."""
        try:
            arrived = [self.inbox.get(timeout=TICK_SECONDS)]
        except Empty:
            arrived = []
        now = time.monotonic()
        arrived += [self.inbox.get() for _ in range(self.inbox.qsize())]
        for worker, when, lines in filter(None, arrived):
            if worker in self.workers:
                self.receive(worker, lines)
                worker.since = when
        for worker in list(self.workers):
            self.check_clock(worker, now - worker.since)

    def check_clock(self, worker: Worker[In], waited: float) -> None:
        limit = self.job.timeout
        if worker.stage != "serving":
            limit = max(limit * STARTING_TIMEOUTS, SHORTEST_START)
        if waited > limit and (worker.batch or worker.stage != "serving"):
            self.drop_worker(worker, "timeout", f"no reply in {limit:g} s")

    def receive(self, worker: Worker[In], lines: list[bytes] | None) -> None:
        if lines is None:
            self.drop_worker(worker, "crash")
            return
        for line in lines:
            try:
                reply = _decode(line)
            except (ValueError, msgspec.DecodeError, RecursionError):
                reply = None
            if reply and reply.kind == "imported" and isinstance(reply.value, list):
                self.job.imported([name for name in reply.value if isinstance(name, str)])
            elif reply and worker.batch and reply.id == worker.batch[0].id:
                self.record_reply(worker, reply)
            elif not (reply and self.advance(worker, reply)):
                self.drop_worker(worker, "invalid_response", "the worker's replies were garbled")
                return

    def advance(self, worker: Worker[In], reply: _Reply) -> bool:
        """Take a worker through its start. False if the reply has no place in that."""
        if (worker.stage, reply.kind) == ("probing", "probed"):
            self.probe.check(reply.value)
            worker.stage = "loading"
            self.alone_until = min(self.alone_until, time.monotonic() + ALONE_SECONDS)
            worker.process.send(
                _encode({"target": self.job.target, "output_limit": self.job.output_kb << 10})
            )
        elif (worker.stage, reply.kind) == ("loading", "ready"):
            worker.stage = "serving"
        elif (worker.stage, reply.kind) == ("loading", "fatal"):
            self.work.stop(f"{self.job.name} crashed as it loaded: {self.failure(reply, Usage()).hint}")
        else:
            return False
        return True

    def record_reply(self, worker: Worker[In], reply: _Reply) -> None:
        item = worker.batch.popleft()
        if reply.last:
            slow = worker.batch or worker.port or reply.microseconds > SLOW_MICROSECONDS
            worker.size = 1 if slow else min(worker.size * 4, LARGEST_BATCH)
            self.hand_back(worker)
        usage = Usage(min(max(reply.microseconds, 0), 10**15) / 1e6)
        if reply.kind != "done":
            error = self.failure(reply, usage)
            self.report(worker, item, error)
            if reply.kind == "fatal":
                self.work.stop(f"{self.job.name}: {error.hint}")
            return
        try:
            result, reported = self.job.read(reply.value)
        except ValueError as error:
            said = hint(self.job.sandbox, str(error))
            self.report(worker, item, CallFailed("invalid_response", said, usage=usage))
        else:
            usage = usage if reported.cost is None else Usage(usage.seconds, cost=reported.cost)
            self.report(worker, item, (result, usage))

    def report(self, worker: Worker[In], item: In, outcome: tuple[Out, Usage] | CallFailed) -> None:
        if self.gateway and worker.port:
            outcome = self.gateway.settle(worker.port, item, outcome)
        if isinstance(outcome, CallFailed):
            self.work.fail(item, outcome)
        else:
            self.work.done(item, *outcome)

    def failure(self, reply: _Reply, usage: Usage) -> CallFailed:
        if reply.kind == "too_long":
            text = f'the reply is over {self.job.output_kb} KB: raise "output_kb" in the settings.'
            return CallFailed("invalid_response", text, usage=usage)
        try:
            fault = msgspec.convert(reply.value, _Fault)
        except msgspec.ValidationError:
            fault = _Fault("the worker's replies were garbled", None, "")
        kind: FailureKind = "invalid_response" if reply.kind == "invalid_response" else "crash"
        return CallFailed(
            kind, hint(self.job.sandbox, fault.text, fault.printed), status=fault.status, usage=usage
        )

    def drop_worker(self, worker: Worker[In], kind: FailureKind, text: str | None = None) -> None:
        """End a worker, at the cost of the one case that it was on. Without a text, it ended by itself."""
        usage = Usage(round(time.monotonic() - worker.since, 6))
        status = worker.process.end()
        said = hint(
            self.job.sandbox, text or f"the process ended with status {status}", worker.process.printed
        )
        if kind == "timeout":
            said += f" {self.job.timeout_advice}"
        if worker.stage == "probing":
            raise InputError(f"{self.job.name}: its worker did not start: {said}")
        if worker.stage == "loading":
            self.work.stop(f"{self.job.name}: while its code was loading, {said}")
            self.hand_back(worker)
        elif self.job.target.batch and len(worker.batch) > 1:  # Any of them may be at fault.
            self.largest_call |= {item.id: len(worker.batch) // 2 for item in worker.batch}
            self.hand_back(worker)
        elif worker.batch:
            item = worker.batch.popleft()
            self.hand_back(worker)
            self.report(worker, item, CallFailed(kind, said, status=None if text else status, usage=usage))
        self.remove(worker)

    def remove(self, worker: Worker[In]) -> None:
        self.workers.remove(worker)
        if self.gateway and worker.port:
            self.gateway.close_port(worker.port)

    def hand_back(self, worker: Worker[In]) -> None:
        while worker.batch:
            self.work.put_back(worker.batch.pop())
        if worker.reserved is not None:
            self.work.put_back(worker.reserved)
            worker.reserved = None
