"""One worker process, seen from outside: lines in, lines out, and an end that takes its whole tree."""

import marshal
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from blindtest.runtime import scripts
from blindtest.runtime.sandbox import AllowedPort, Sandbox
from blindtest.runtime.sandbox.view import real

SCRATCH_PREFIX = "blindtest-scratch-"
KEPT_BYTES = 8192
LEAVING_SECONDS = 0.2
GATHER_SECONDS = 0.002
"""The wait between reads. Waking for every reply of a fast worker would cost more than the replies do."""


class WorkerProcess:
    """Threads tend its pipes, so that no caller ever blocks on it, on any system.

    `on_lines` is called from one of them, with None when no more can come.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        longest_line: int,
        on_lines: Callable[[list[bytes] | None], None],
        allowed_port: AllowedPort | None = None,
        workspace: Path | None = None,
    ) -> None:
        self._scratch = real(tempfile.mkdtemp(prefix=SCRATCH_PREFIX))
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._printed = b""
        self._control_pipe: IO[bytes] | None = None
        words, inherited = [str(sandbox.interpreter.executable), str(scripts.WORKER)], []
        if allowed_port and allowed_port.channel is not None:
            words += [str(allowed_port.number), str(allowed_port.channel)]
            inherited.append(allowed_port.channel)
        plan = sandbox.plan(words, self._scratch, allowed_port)
        self.workspace = workspace and str(workspace.rename(self._scratch / "home/workspace"))
        """Where the folder that it was given now is. It is deleted with the worker."""
        if self.workspace:
            plan["environment"]["BLINDTEST_WORKSPACE"] = self.workspace
        self._child = self._start(plan, inherited)
        self._threads = [
            threading.Thread(target=self._write, args=(self._child.stdin,), daemon=True),
            threading.Thread(
                target=self._read, args=(self._child.stdout, longest_line, on_lines), daemon=True
            ),
            threading.Thread(target=self._listen, args=(self._child.stderr,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def printed(self) -> str:
        """The end of what the user's code has printed."""
        return self._printed.decode(errors="replace")

    def send(self, message: bytes) -> None:
        self._outbox.put(message + b"\n")

    def ask_to_exit(self) -> None:
        """Let an idle worker leave by itself. In a PID namespace, a killed one's CPU time goes uncounted."""
        self._outbox.put(b"")
        self._threads[-1].join(LEAVING_SECONDS)

    def end(self) -> int:
        """End it with all that it started, and return its exit status."""
        if self._control_pipe:
            with suppress(OSError), self._control_pipe:
                self._control_pipe.write(b"\n")  # Closing alone would not do if we have been forked.
            self._control_pipe = None
        elif sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self._child.pid)], capture_output=True)
        status = self._child.wait()
        self._outbox.put(b"")
        for thread in self._threads:
            thread.join(1)
        shutil.rmtree(self._scratch, ignore_errors=True)
        return status

    def _start(self, plan: dict[str, Any], inherited: list[int]) -> "subprocess.Popen[bytes]":
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        if sys.platform == "win32":
            return subprocess.Popen(plan["words"], cwd=plan["folder"], env=plan["environment"], **pipes)
        theirs, ours = os.pipe()
        self._control_pipe = os.fdopen(ours, "wb")
        words = [sys.executable, "-I", "-S", "-B", str(scripts.SUPERVISOR), str(theirs)]
        try:
            # In a session of its own, the supervisor outlives a Ctrl-C or a kill of our group, and cleans up.
            supervisor = subprocess.Popen(
                words, pass_fds=[theirs, *inherited], start_new_session=True, **pipes
            )
        finally:
            os.close(theirs)
        with suppress(BrokenPipeError):
            self._control_pipe.write(marshal.dumps(plan))
            self._control_pipe.flush()
        return supervisor

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()

    def _read(self, pipe: IO[bytes], longest: int, on_lines: Callable[[list[bytes] | None], None]) -> None:
        unfinished = bytearray()
        with pipe:
            while len(unfinished) <= longest and (data := os.read(pipe.fileno(), 1 << 16)):
                whole, newline, rest = data.rpartition(b"\n")
                if newline:
                    on_lines(bytes(unfinished + whole).split(b"\n"))
                    unfinished.clear()
                    time.sleep(GATHER_SECONDS)
                unfinished += rest
        on_lines(None)

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                self._printed = (self._printed + data)[-KEPT_BYTES:]
