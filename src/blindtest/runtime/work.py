"""A queue of calls, and the one failure policy that every engine and judge is held to.

`Work` does no I/O. A driver (a loop, an event loop, a pool of processes) takes items from it and reports
how each went, and `Work` decides what is tried again, when, and how much at once.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from blindtest.records.answers import Failure, FailureKind, Usage, total

TRIES: dict[FailureKind, int] = {
    "auth": 1,
    "quota": 1,
    "invalid_response": 2,
    "crash": 2,
    "timeout": 2,
    "provider_error": 5,
}
FIRST_WAIT = 0.25
LONGEST_WAIT = 120.0


class Identified(Protocol):
    @property
    def id(self) -> str: ...


In = TypeVar("In", bound=Identified)
Out = TypeVar("Out")


class CallFailed(Exception):
    """One call gave no usable reply."""

    def __init__(
        self,
        kind: FailureKind,
        hint: str = "",
        *,
        status: int | None = None,
        wait: float | None = None,
        lasting: bool = False,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(hint or kind)
        self.failure = Failure(kind, status)
        self.hint = hint
        """What the user can do about it. Shown and never stored, and never the body of a reply."""
        self.wait = wait
        """The seconds that the server asked for."""
        self.lasting = lasting
        """Trying again cannot help."""
        self.usage = usage or Usage()


class Work(Generic[In, Out]):
    """Items to get a result for. Use it from one thread at a time."""

    def __init__(
        self,
        items: Iterable[In],
        *,
        jobs: int,
        on_result: Callable[[In, Out, Usage], None],
        on_failure: Callable[[In, CallFailed], None] = lambda item, error: None,
    ) -> None:
        self._waiting = deque(items)
        self._on_result, self._on_failure = on_result, on_failure
        self._tries: Counter[str] = Counter()
        self._wasted: dict[str, Usage] = {}
        self._resume_at = 0.0
        self.jobs = jobs
        """The most calls that may ever run at once."""
        self.limit = jobs
        """The calls that may run at once now: halved by a passing fault, raised by each success."""
        self.taken = 0
        self.failed: dict[str, CallFailed] = {}
        """The items that were given up, by id."""
        self.stopped: str | None = None
        """Why no more items are handed out."""

    def __len__(self) -> int:
        """How many items wait to be taken."""
        return 0 if self.stopped else len(self._waiting)

    @property
    def finished(self) -> bool:
        return not self.taken and not len(self)

    @property
    def pause(self) -> float:
        """The seconds until `take` hands out items again."""
        return max(0.0, self._resume_at - time.monotonic())

    def take(self) -> In | None:
        """The next item, or None for now. The driver must answer with `done`, `fail` or `put_back`."""
        if not len(self) or self.pause:
            return None
        self.taken += 1
        return self._waiting.popleft()

    def put_back(self, item: In) -> None:
        """Return an item that was taken but never tried."""
        self.taken -= 1
        self._waiting.appendleft(item)

    def done(self, item: In, result: Out, usage: Usage) -> None:
        """Report a result. What its failed tries took is added to its usage."""
        self.taken -= 1
        self.limit = min(self.jobs, self.limit + 1)
        wasted = self._wasted.pop(item.id, None)
        self._on_result(item, result, total([wasted, usage]) if wasted else usage)

    def fail(self, item: In, error: CallFailed) -> None:
        """Report a failed try. The item comes round again unless its budget is spent."""
        self.taken -= 1
        self._tries[item.id] += 1
        self._wasted[item.id] = total([self._wasted.get(item.id, Usage()), error.usage])
        self._on_failure(item, error)
        kind, tries = error.failure.kind, self._tries[item.id]
        if kind in ("auth", "quota") or (error.wait or 0) > LONGEST_WAIT:
            self.failed[item.id] = error
            self.stop(error.hint or kind)
        elif error.lasting or tries >= TRIES[kind]:
            self.failed[item.id] = error
        else:
            self._waiting.appendleft(item)
            if kind == "provider_error":
                self._back_off(FIRST_WAIT * 2 ** (tries - 1) if error.wait is None else error.wait)

    def stop(self, reason: str) -> None:
        """Hand out nothing more. Calls that are under way may still be reported."""
        self.stopped = self.stopped or reason

    def _back_off(self, seconds: float) -> None:
        self.limit = max(1, self.limit // 2)
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)


def run_inline(work: Work[In, Out], call: Callable[[In], Out]) -> None:
    """The driver for built-in offline code, which needs neither a process nor a timeout."""
    while not work.finished:
        if (item := work.take()) is None:
            time.sleep(work.pause)
            continue
        started = time.perf_counter()
        try:
            result = call(item)
        except CallFailed as error:
            work.fail(item, error)
        else:
            work.done(item, result, Usage(seconds=round(time.perf_counter() - started, 6)))
