"""A queue of calls, and the one failure policy that every engine and judge is held to.

`Work` does no I/O. A driver (a loop, an event loop, a pool of processes) takes items from it and reports
how each went, and `Work` decides what is tried again, when, and how much at once.

A fault may lie with the item or with the server, and one failure cannot tell which. So an item waits for
its next try alone while the others go on, and only two things hold them all: a server that says it is
busy, and many items failing with no success between them.
"""

import heapq
import itertools
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from blindtest.records.answers import Failure, FailureKind, Question, Usage, total
from blindtest.records.transcripts import ModelCall

TRIES: dict[FailureKind, int] = {
    "auth": 1,
    "quota": 1,
    "invalid_response": 2,
    "crash": 2,
    "timeout": 2,
    "provider_error": 5,
}
"""For one item. Each kind is counted apart."""
FIRST_WAIT = 0.1
"""In seconds, as are the next two."""
LONGEST_WAIT = 120.0
BUSY_PATIENCE = 10.0
BUSY_ROUNDS = 4
"""A server that is still busy after this many waits, and after `BUSY_PATIENCE`, stops the work."""
RATE_LIMIT_PATIENCE = 75.0
"""In place of `BUSY_PATIENCE`, for a limit that may be counted by the minute."""
LONGEST_GUESSED_WAIT = 10.0
"""For a busy server that names no wait."""
OUTAGE = 16
"""So many items failing in a row mean that the server is at fault."""


class Identified(Protocol):
    @property
    def id(self) -> str: ...


In = TypeVar("In", bound=Identified)
Out = TypeVar("Out")


def day_of(item: Identified) -> str:
    """The day that an item is asked as of. One that has none sorts before all that have.

    What goes with a case may tell how an earlier case ended. So code, which may remember, is never given an
    item of an earlier day than one that it has had.
    """
    return (item.day or "") if isinstance(item, Question) else ""


def commit_of(item: Identified) -> str:
    """The commit that an item's workspace is at."""
    assert isinstance(item, Question) and item.commit
    return item.commit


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

    def __reduce__(self) -> tuple[object, ...]:
        """An exception is otherwise rebuilt from its message alone when it travels between machines."""
        return CallFailed, (self.failure.kind, self.hint), self.__dict__

    @property
    def busy(self) -> bool:
        """The server wants fewer calls, which is no fault of this one."""
        return self.wait is not None or self.failure.status in (429, 529)

    @property
    def patience(self) -> float:
        """How long to bear with a busy server. One that asks for under a second is not counting minutes."""
        by_the_minute = self.failure.status == 429 and (self.wait is None or self.wait >= 1)
        return RATE_LIMIT_PATIENCE if by_the_minute else BUSY_PATIENCE


def unusable(flaw: Exception | str, usage: Usage | None = None) -> CallFailed:
    """The failure of a call whose reply came, and has this flaw."""
    return CallFailed("invalid_response", f"The reply was not usable: {flaw}.", usage=usage)


class Work(Generic[In, Out]):
    """Items to get a result for. Use it from one thread at a time.

    With `try_all`, every item is tried however many fail in a row, as `--errors-as-wrong` needs.
    """

    def __init__(
        self,
        items: Iterable[In],
        *,
        jobs: int,
        on_result: Callable[[In, Out, Usage], None],
        on_failure: Callable[[In, CallFailed], None] = lambda item, error: None,
        try_all: bool = False,
    ) -> None:
        self._on_result, self._on_failure, self._try_all = on_result, on_failure, try_all
        self._waiting = deque(items)
        self._retries: list[tuple[float, int, In]] = []  # A heap, by when each is due.
        self._order = itertools.count()
        self._tries: Counter[tuple[str, str]] = Counter()
        self._wasted: dict[str, Usage] = {}
        self._resume_at = 0.0
        # Since the last success: the first fault of each item, and when each wait for a busy server began.
        self._faults: list[CallFailed] = []
        self._busy_rounds: list[float] = []
        self.jobs = jobs
        """The most calls that may ever run at once."""
        self.limit = jobs
        """The calls that may run at once now: halved by a busy server, raised by each success."""
        self.taken = 0
        self.failed: dict[str, CallFailed] = {}
        """The items that were given up, by id."""
        self.stopped: str | None = None
        """Why no more items are handed out."""
        self.wake: Callable[[], object] = lambda: None
        """Set by the driver, so that work that another thread adds can end the driver's wait."""
        self.check: Callable[[In, Out], Out] = lambda item, result: result
        """Set by an engine whose replies must fit their item. A `ValueError` makes the reply invalid."""
        self.transcribe: Callable[[In, Sequence[ModelCall]], None] = lambda item, calls: None
        """Hears of the calls to a model that one try made, before the try is reported."""
        self.budget_left: float | None = None
        """What may still be spent, for a driver whose tries make many calls."""

    def __len__(self) -> int:
        """How many items can be taken, now or after `pause`. A report may raise it again from 0."""
        if self.stopped:
            return 0
        return len(self._retries) + (0 if self._outage else len(self._waiting))

    @property
    def finished(self) -> bool:
        return not self.taken and not len(self)

    @property
    def pause(self) -> float:
        """The seconds until `take` hands out items again."""
        if not (self._retries or self._resume_at):
            return 0.0
        only_retries = self._retries and len(self) == len(self._retries)
        until = max(self._resume_at, self._retries[0][0]) if only_retries else self._resume_at
        return max(0.0, until - time.monotonic())

    def take(self) -> In | None:
        """The next item, or None for now. The driver must answer with `done`, `fail` or `put_back`."""
        is_calm = self._waiting and not (self.stopped or self._faults or self._resume_at)
        if not is_calm and (not len(self) or self.pause):
            return None
        self.taken += 1
        if self._retries and self._retries[0][0] <= time.monotonic():
            return heapq.heappop(self._retries)[2]
        # Bad items gather at the front of resumed work, so the far end is asked before the server is blamed.
        return self._waiting.pop() if len(self._faults) >= OUTAGE // 2 else self._waiting.popleft()

    def put_back(self, item: In) -> None:
        """Return an item that was taken but never tried."""
        self.taken -= 1
        self._waiting.appendleft(item)
        self._stop_if_down()

    def done(self, item: In, result: Out, usage: Usage) -> None:
        """Report a result. What its failed tries took is added to its usage."""
        try:
            result = self.check(item, result)
        except ValueError as flaw:
            self.fail(item, unusable(flaw, usage))
            return
        self.taken -= 1
        self.limit = min(self.jobs, self.limit + 1)
        self._faults.clear()
        self._busy_rounds.clear()
        wasted = self._wasted.pop(item.id, None)
        self._on_result(item, result, total([wasted, usage]) if wasted else usage)

    def fail(self, item: In, error: CallFailed) -> None:
        """Report a failed try. The item comes round again unless its budget is spent."""
        self.taken -= 1
        self._wasted[item.id] = total([self._wasted.get(item.id, Usage()), error.usage])
        self._on_failure(item, error)
        if error.failure.kind in ("auth", "quota") or (error.busy and not self._worth_waiting(error)):
            self.failed[item.id] = error
            self.stop(str(error))
        elif error.busy:
            self._slow_down(item, error)
        else:
            self._charge(item, error)
        self._stop_if_down()

    def stop(self, reason: str) -> None:
        """Hand out nothing more. Calls that are under way may still be reported."""
        self.stopped = self.stopped or reason

    def _charge(self, item: In, error: CallFailed) -> None:
        kind = error.failure.kind
        tries = self._count(item, kind)
        if tries == 1 and kind in ("provider_error", "timeout"):
            self._faults.append(error)
        if error.lasting or tries >= TRIES[kind]:
            self.failed[item.id] = error
        else:
            wait = FIRST_WAIT * 3 ** (tries - 1) if kind == "provider_error" else 0.0
            heapq.heappush(self._retries, (time.monotonic() + wait, next(self._order), item))

    def _slow_down(self, item: In, error: CallFailed) -> None:
        now = time.monotonic()
        if now >= self._resume_at:  # Calls that were turned away together count as one round.
            self._busy_rounds.append(now)
            self.limit = max(1, self.limit // 2)
        guess = min(LONGEST_GUESSED_WAIT, FIRST_WAIT * 2 ** min(20, max(0, len(self._busy_rounds) - 1)))
        wait = guess if error.wait is None else error.wait
        self._resume_at = max(self._resume_at, now + max(wait, FIRST_WAIT / 2))
        # Now and then it gives way, in case this item alone is too large for a rate limit.
        (self._waiting.appendleft if self._count(item, "busy") % 3 else self._waiting.append)(item)

    def _worth_waiting(self, error: CallFailed) -> bool:
        if (error.wait or 0) > LONGEST_WAIT:
            return False
        rounds, now = self._busy_rounds, time.monotonic()
        return len(rounds) < BUSY_ROUNDS or now < max(self._resume_at, rounds[0] + error.patience)

    def _count(self, item: In, what: str) -> int:
        self._tries[item.id, what] += 1
        return self._tries[item.id, what]

    @property
    def _outage(self) -> bool:
        """While it lasts no new item is started, and those that failed use their tries to test the server."""
        return len(self._faults) >= OUTAGE and not self._try_all

    def _stop_if_down(self) -> None:
        if self._waiting and self.finished and self._outage:
            self.stop(f"{len(self._faults)} cases in a row failed. {self._faults[-1]}")


def run_inline(work: Work[In, Out], call: Callable[[In], Out]) -> None:
    """The driver for built-in offline code, which needs neither a process nor a timeout."""
    woken = threading.Event()
    work.wake = woken.set
    while not work.finished:
        if (item := work.take()) is None:
            woken.wait(work.pause)
            woken.clear()
            continue
        started = time.perf_counter()
        try:
            result = call(item)
        except CallFailed as error:
            work.fail(item, error)
        else:
            work.done(item, result, Usage(seconds=round(time.perf_counter() - started, 6)))
