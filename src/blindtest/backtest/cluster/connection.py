"""All that is asked of Dask: which workers there are, and a call to a function on one of them.

Dask is an extra, so it is imported only once `connect` has found it.
"""

import asyncio
import logging
import re
import time
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from blindtest.backtest.cluster import INSTALL
from blindtest.errors import Incomplete, InputError
from blindtest.runtime.concurrent import wait_for
from blindtest.version import __version__

if TYPE_CHECKING:
    from distributed import Security

T = TypeVar("T")

CONNECT_SECONDS = 3.0
"""For the scheduler to answer, and then again for a first worker to appear."""
LOCAL_START_SECONDS = 60.0
SILENCE_SECONDS = 30.0
"""A scheduler or worker that says nothing for so long is lost."""
TICK_SECONDS = 0.1

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


class Cluster:
    def __init__(self, address: str, client: Any) -> None:
        self.address, self._client = address, client

    @property
    def authenticated(self) -> bool:
        return bool(self._client.scheduler.address.startswith("tls://"))

    def workers(self) -> dict[str, int]:
        """The threads of each worker, by its address. Raises `Incomplete` once the scheduler is lost."""
        asked = self._start(lambda: self._client.scheduler.ncores())
        deadline = time.monotonic() + SILENCE_SECONDS
        while not asked.done() and self._client.status == "running" and time.monotonic() < deadline:
            wait([asked], TICK_SECONDS)
        if answered(asked):
            return dict(asked.result())
        asked.cancel()
        raise Incomplete(f"The scheduler at {self.address} was lost.")

    def call(self, worker: str, function: Callable[..., Awaitable[T]], *arguments: object) -> Future[T]:
        """Call a function on one worker, once. The future raises `OSError` if the worker is lost."""
        return self._start(lambda: self._run(worker, function, *arguments))

    def check_versions(self, worker: str) -> Future[None]:
        """The future raises `InputError` unless the worker has our releases, which the attempt will name."""

        async def check() -> None:
            for package, module, ours in (
                ("distributed", "distributed", version("distributed")),
                ("blindtest", "blindtest.version", __version__),
            ):
                try:
                    theirs = await self._run(worker, resolve_name, f"{module}:__version__")
                except ImportError:
                    raise InputError(f"The worker {worker} does not have {package}. {INSTALL}") from None
                _require_same(f"The worker {worker}", package, theirs, ours)

        return self._start(lambda: asyncio.wait_for(check(), SILENCE_SECONDS))

    def wait_for_workers(self, count: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while len(self.workers()) < count and time.monotonic() < deadline:
            time.sleep(TICK_SECONDS)
        if not self.workers():
            raise InputError(
                f"The cluster at {self.address} has no workers. "
                "Start some with `dask worker ADDRESS`, or leave out --cluster."
            )

    async def _run(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        return (await self._client.run(function, *arguments, workers=[worker]))[worker]

    def _start(self, call: Callable[[], Awaitable[T]]) -> Future[T]:
        """On the client's own event loop, so that ours is free and a notebook's is untouched."""

        async def guarded() -> T:
            try:
                return await call()
            except RuntimeError as error:  # What Dask raises while either end is closing.
                raise ConnectionError(self.address) from error

        if self._client.status != "running":
            lost: Future[T] = Future()
            lost.set_exception(ConnectionError(self.address))
            return lost
        return asyncio.run_coroutine_threadsafe(guarded(), self._client.loop.asyncio_loop)


def answered(call: Future[Any]) -> bool:
    """It has come back, and not with the news that its far end is lost."""
    return call.done() and not call.cancelled() and not isinstance(call.exception(), OSError)


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    from blindtest.backtest.cluster import local

    security: Security | None
    with ExitStack() as stack:
        stack.enter_context(_silence_dask())
        if address == "local":
            scheduler, security = stack.enter_context(local.start_local())
            workers, timeout = local.WORKERS, LOCAL_START_SECONDS
        else:
            wait_for(_check_scheduler(address))
            scheduler, security, workers, timeout = address, None, 1, CONNECT_SECONDS
        with local.uninterrupted():
            cluster = Cluster(address, stack.enter_context(_client(scheduler, security, timeout)))
        cluster.wait_for_workers(workers, timeout)
        yield cluster


async def _check_scheduler(address: str) -> None:
    """Before a client is made, since one that fails half way hangs and prints as it is collected."""
    from distributed import Security, rpc

    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise InputError(
            f'--cluster takes "local" or a scheduler\'s address, as in tcp://HOST:8786, not "{address}".'
        )
    try:
        credentials = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
        server: Any = rpc(address, connection_args=credentials, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        async with asyncio.timeout(CONNECT_SECONDS), server:
            kind, versions = (await server.identity())["type"], await server.versions()
    except Exception:  # Whatever listens there may say anything.
        kind = None
    if kind != "Scheduler":
        raise InputError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` prints. "
            "One that starts with tls:// also needs the client's certificate in Dask's configuration."
        )
    theirs = versions["packages"]["distributed"]
    _require_same(f"The scheduler at {address}", "distributed", theirs, version("distributed"))


@contextmanager
def _client(address: str, security: "Security | None", timeout: float) -> Iterator[Any]:
    from distributed import Client

    try:
        client: Any = Client(  # type: ignore[no-untyped-call]
            address, security=security, timeout=timeout, set_as_default=False
        )
    except OSError:
        raise Incomplete(f"The scheduler at {address} was lost.") from None
    try:
        yield client
    finally:
        client.close(CONNECT_SECONDS)


@contextmanager
def _silence_dask() -> Iterator[None]:
    """Dask logs a traceback for each thing that we report in a sentence."""
    from distributed.versions import VersionMismatchWarning

    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            yield
    finally:
        logger.setLevel(level)


def _require_same(who: str, package: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(
            f"{who} has {package} {theirs}, and this machine has {ours}. Install the same release on both."
        )
