"""A long computation of our own, shared among processes. Run as a module, this is one of them.

`multiprocessing` would either fork a process that has threads, or run the caller's script again.
"""

import gc
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import IO, Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_NOT_DONE: Any = object()


def map_on_cores(function: Callable[[Job], Result], jobs: Sequence[Job], processes: int) -> Iterator[Result]:
    """As `map`, with the jobs dealt out among `processes`, of which this is the first.

    It also does what another leaves undone, as one may for lack of memory.
    """
    with ExitStack() as stack:
        others = [_start(stack) for _ in range(1, processes)]
        for first, (inbox, _) in enumerate(others, 1):
            with suppress(BrokenPipeError), inbox:  # One that ended early is noticed by its missing results.
                pickle.dump((function, jobs[first::processes]), inbox)
        shares = [iter(()), *(_results(outbox) for _, outbox in others)]
        for job, share in zip(jobs, cycle(shares)):
            result = next(share, _NOT_DONE)
            yield function(job) if result is _NOT_DONE else result


def _start(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    command = [sys.executable, "-P", "-m", __name__]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    assert process.stdin and process.stdout
    return process.stdin, process.stdout


def _results(outbox: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(outbox)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the first process ends the others.
    gc.set_threshold(100_000)  # As the program itself does.
    with suppress(EOFError, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as outbox:
        function, jobs = pickle.load(sys.stdin.buffer)
        for job in jobs:
            pickle.dump(function(job), outbox)
            outbox.flush()


if __name__ == "__main__":
    _serve()
