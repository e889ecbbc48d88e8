"""What all engines that run the user's code share: their settings, their sandbox and their driver."""

import os
from abc import abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from msgspec import UNSET, Meta, UnsetType, ValidationError, convert
from msgspec.structs import force_setattr

from blindtest.errors import InputError
from blindtest.records.answers import Usage, weakest
from blindtest.runtime.endpoints import Variable, bare_secrets
from blindtest.runtime.engine import Engine, EngineContext, Settings
from blindtest.runtime.gateway.settings import GatewaySettings
from blindtest.runtime.job import Job, Target
from blindtest.runtime.models.credentials import Credentials, read_credentials
from blindtest.runtime.models.names import LastAnswered
from blindtest.runtime.sandbox import Sandbox
from blindtest.runtime.work import In, Out, Work
from blindtest.runtime.workspace.repository import Repository

if TYPE_CHECKING:
    from blindtest.runtime.gateway.server import Gateway

MOST_DEFAULT_JOBS = 8

Word = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]


class CodeSettings(Settings, frozen=True, kw_only=True):
    timeout: Annotated[float, Meta(gt=0, le=1e6)] = 60
    """Seconds for one case."""
    memory_mb: Annotated[int, Meta(ge=32, le=1 << 30)] = 4096
    """For each process."""
    output_kb: Annotated[int, Meta(ge=1, le=1 << 18)] = 1024
    """For one reply."""
    mounts: tuple[Word, ...] = ()
    """Files and folders to read. Relative ones start at the ledger."""
    env: tuple[Variable, ...] = ()
    """The names of environment variables to pass on."""
    network: bool = False
    gateway: GatewaySettings | None = None
    """The one model that the code may call."""
    python: Word | None = None
    """Another interpreter than the one that runs blindtest."""
    concurrency: Annotated[int, Meta(ge=1, le=256)] | None = None
    """How many workers run at once. By default, one for each processor."""
    if not TYPE_CHECKING:  # Once it is built, it is the plain bool that all settings have.
        deterministic: bool | UnsetType = UNSET

    def __post_init__(self) -> None:
        if isinstance(self.deterministic, UnsetType):
            force_setattr(self, "deterministic", not (self.network or self.gateway))

    def requests(self) -> tuple[str, ...]:
        return (
            *(f"mount:{path}" for path in self.mounts),
            *([f"workspace:{self.repository()}"] if self.repository() else []),
            *([f"python:{self.python}"] if self.python else []),
            *(f"env:{name}" for name in self.env),
            *(["network"] if self.network else []),
            *(self.gateway.requests() if self.gateway else ()),
        )

    def model_name(self) -> str | None:
        return self.gateway.model if self.gateway else None

    def priced(self) -> bool:
        return bool(self.gateway and self.gateway.priced())

    def timeout_advice(self) -> str:
        return 'If it needs longer, raise "timeout" in the settings.'


C = TypeVar("C", bound=CodeSettings)


class CodeEngine(Engine[C, In, Out]):
    """A subclass says what the worker loads, what it is sent, and how its reply is read."""

    def __init__(self, settings: C, context: EngineContext) -> None:
        super().__init__(settings, context)
        with _naming_engine(context.name):
            name = settings.repository()
            repository = Repository.open(name, context.confinement.base) if name else None
            self.sandbox = Sandbox(
                context.files,
                context.confinement,
                mounts=settings.mounts,
                env=settings.env,
                network=settings.network,
                python=settings.python,
                memory_mb=settings.memory_mb,
                closed=repository.places() if repository else (),
            )
            target = self.target()
            if settings.gateway:
                self.sandbox.check_allowed_port()
        self._credentials = self._read_credentials()
        for name in settings.env:
            if name not in self.sandbox.granted:
                context.note(f"{context.name} asks for the variable {name}, which is not set.")
        self.blinding, self.back_end = self.sandbox.blinding, self.sandbox.back_end
        if settings.gateway:  # What the far end knows, or looks up, cannot be checked from here.
            self.blinding = weakest([self.blinding, "networked"])
        # A model that takes batches is costly to load, and mostly uses every processor by itself.
        self.jobs = settings.concurrency or (
            1 if target.batch else min(os.cpu_count() or 1, MOST_DEFAULT_JOBS)
        )
        self._job = Job(
            context.name,
            self.sandbox,
            target,
            self.request,
            self.read,
            settings.timeout,
            settings.timeout_advice(),
            settings.output_kb,
            self.imported,
            repository,
        )

    def run(self, work: Work[In, Out]) -> None:
        if not self.settings.gateway:
            _run_pool(self._job, work)
            return
        from blindtest.runtime.gateway.server import Gateway

        with Gateway(self.settings.gateway, self._credentials, self.context, work, self.depend_on) as gateway:
            _run_pool(self._job, work, gateway)

    @classmethod
    def observe(cls, settings: C, names: Collection[str], base: Path, cache: Path) -> dict[str, str]:
        present = super().observe(settings, names, base, cache)
        return present | (LastAnswered(settings.gateway, cache).dependencies if settings.gateway else {})

    def _read_credentials(self) -> Credentials:
        name, gateway = self.context.name, self.settings.gateway
        if self.context.dry_run or not gateway:
            return Credentials()
        credentials = read_credentials(gateway, name)
        for variable, value in self.sandbox.granted.items():
            if any(key in value for key in bare_secrets(credentials.secrets)):
                raise InputError(
                    f'{name}: {variable} holds the key, which the code must not see. Take it out of "env".'
                )
        return credentials

    def imported(self, modules: list[str]) -> None:
        """Hears of the top-level modules that a worker has loaded."""

    @abstractmethod
    def target(self) -> Target:
        """What the worker loads. Raises `InputError` at what is plainly wrong with it."""

    @abstractmethod
    def request(self, item: In) -> object:
        """All that the code is told: a JSON object with the item's `id` and `input`."""

    @abstractmethod
    def read(self, reply: Any) -> tuple[Out, Usage]:
        """The result, and the cost that it reports. Raises `ValueError` if the reply is malformed."""


def read_as(reply: Any, kind: type[Out], example: str) -> Out:
    """A reply as a record, though it may repeat its item's id. Raises `ValueError`, ending in `example`."""
    if isinstance(reply, dict):
        reply.pop("id", None)
    try:
        return convert(reply, kind)
    except ValidationError as error:
        raise ValueError(f"{error}. {example}") from None


@contextmanager
def _naming_engine(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _run_pool(job: Job[In, Out], work: Work[In, Out], gateway: "Gateway[In, Out] | None" = None) -> None:
    """Drive `work` until it is finished. No process is left behind, however this ends."""
    from blindtest.runtime.pool import Pool
    from blindtest.runtime.sandbox.probe import open_probe

    with open_probe(job.sandbox) as probe:
        if job.repository:
            from blindtest.runtime.worker_per_case import WorkerPerCase
            from blindtest.runtime.workspace.checkouts import open_checkouts

            with open_checkouts(job.repository) as checkouts:
                WorkerPerCase(job, work, probe, gateway, checkouts).run()
        else:
            Pool(job, work, probe, gateway).run()
