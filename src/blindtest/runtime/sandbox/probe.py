"""The check on the sandbox. Each worker makes it before it loads any of the user's code."""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from blindtest.errors import InputError
from blindtest.runtime.sandbox import Sandbox


@dataclass(frozen=True)
class Probe:
    """A file and a listener that are really there, and that a worker should fail to reach."""

    sandbox: Sandbox
    canary: Path | None = None
    listener: socket.socket | None = None

    def arguments(self) -> dict[str, object]:
        """The arguments of the worker's `probe`."""
        return {
            "canary": self.canary and str(self.canary),
            "port": self.listener and self.listener.getsockname()[1],
        }

    def check(self, reached: list[str]) -> None:
        """Raise unless the worker was kept from all that it was not granted."""
        if self.listener:
            with suppress(OSError):
                self.listener.accept()[0].close()  # Or the backlog would fill.
        if "canary" in reached:
            self._refuse(f"read {self.canary}, which lies beside the truth")
        if "listener" in reached and not self.sandbox.network:
            self._refuse("reach a listener on 127.0.0.1")

    def _refuse(self, deed: str) -> None:
        raise InputError(
            f"The {self.sandbox.back_end} sandbox does not hold here: a probe inside it could {deed}. "
            "Nothing was run. Choose another back end with BLINDTEST_SANDBOX, or pass --no-sandbox."
        )


@contextmanager
def open_probe(sandbox: Sandbox) -> Iterator[Probe]:
    if not sandbox.back_end:
        yield Probe(sandbox)
        return
    with ExitStack() as stack:
        canary = sandbox.hidden_paths.canary or Path(stack.enter_context(tempfile.NamedTemporaryFile()).name)
        try:
            canary.open("rb").close()  # A probe that could not have succeeded would show nothing.
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        except OSError as error:
            raise InputError(f"The sandbox cannot be probed, so nothing was run: {error}.") from None
        listener.setblocking(False)
        yield Probe(sandbox, canary, listener)
