"""The pool for a strategy with a workspace. A worker ends with its case, so nothing passes between cases."""

from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from blindtest.runtime.job import Job
from blindtest.runtime.pool import Pool, Worker
from blindtest.runtime.sandbox.probe import Probe
from blindtest.runtime.work import In, Out, Work, commit_of
from blindtest.runtime.workspace.checkouts import Checkouts

if TYPE_CHECKING:
    from blindtest.runtime.gateway.server import Gateway


class WorkerPerCase(Pool[In, Out]):
    """Each try of a case has its own checkout and worker. The checkout is made first, off the clock."""

    def __init__(
        self,
        job: Job[In, Out],
        work: Work[In, Out],
        probe: Probe,
        gateway: "Gateway[In, Out] | None",
        checkouts: Checkouts,
    ) -> None:
        super().__init__(job, work, probe, gateway)
        self.checkouts = checkouts
        self.ordered: dict[Future[Path], In] = {}

    def start_workers(self) -> None:
        for checkout in [one for one in self.ordered if one.done()]:
            self.start(Worker(reserved=self.ordered.pop(checkout)), checkout.result())
        while (
            len(self.workers) + len(self.ordered) < self.work.jobs and (item := self.work.take()) is not None
        ):
            checkout = self.checkouts.order(commit_of(item))
            checkout.add_done_callback(lambda _: self.work.wake())
            self.ordered[checkout] = item

    def hand_out(self) -> None:
        for worker in [one for one in self.workers if one.stage == "serving" and not one.batch]:
            if worker.reserved is None or self.work.stopped:
                self.hand_back(worker)
                worker.process.end()
                self.remove(worker)
            elif not self.work.pause:
                item, worker.reserved = worker.reserved, None
                self.send_batch(worker, item)

    def request(self, worker: Worker[In], item: In) -> object:
        return {**msgspec.to_builtins(self.job.request(item)), "workspace": worker.process.workspace}

    def receive(self, worker: Worker[In], lines: list[bytes] | None) -> None:
        """Paths into the workspace become relative, since its place is this machine's and never the same."""
        place = msgspec.json.encode(worker.process.workspace)[1:-1]
        super().receive(
            worker, lines and [line.replace(place + b"/", b"").replace(place, b".") for line in lines]
        )
