"""The one protocol behind strategies, judges and distillers: settings, a folder of files, and work to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

from blindtest.records.answers import Blinding, Prediction, Usage
from blindtest.records.base import Record, Task
from blindtest.records.dependencies import MODEL, Dependencies, merged
from blindtest.runtime.work import In, Out, Work


class Settings(Record, kw_only=True):
    """An engine's settings, as they stand in a manifest. Each engine adds its own."""

    deterministic: bool = True
    """The same files and input give the same reply, so `validate --replay` may check it."""

    def requests(self) -> tuple[str, ...]:
        """What this machine's owner must grant first.

        `mount:PATH`, `workspace:PATH`, `python:PATH`, `env:NAME`, `network`, `host:ORIGIN` or
        `key:NAME@ORIGIN`.
        """
        return ()

    def components(self) -> tuple[str, ...]:
        """The attempts or strategies whose predictions the engine is built on."""
        return ()

    def model_name(self) -> str | None:
        """The language model that it calls."""
        return None

    def repository(self) -> str | None:
        """The git repository that each case gets a copy of."""
        return None

    def for_draft(self) -> Self:
        """These settings for a manifest that is not frozen yet, with the defaults of today.

        Raises `ValueError` for what only a frozen manifest may still hold.
        """
        return self

    def priced(self) -> bool:
        """Whether it knows what its model's tokens cost."""
        return False

    def scaffold(self, task: Task) -> dict[str, str]:
        """The files that `new` writes, by path, so that the folder runs as it is."""
        return {}


@dataclass(frozen=True)
class Confinement:
    """What the user's code is kept away from."""

    sandbox: bool
    """False only under `--no-sandbox`."""
    hidden: tuple[Path, ...] = ()
    """What must stay out of reach even inside an allowed folder: the ledger, `.git`, exports."""
    canary: Path | None = None
    """A file beside the truth, for the probe to try."""
    base: Path = Path()
    """The folder that relative mounts start from."""


@dataclass(frozen=True)
class EngineContext:
    """All that an engine is handed. What its settings request has been granted."""

    name: str
    """Its folder, such as `strategies/ID`, for messages."""
    files: Path
    """A private copy of exactly the frozen files."""
    task: Task
    cache: Path
    """A folder for indexes and replies, which may be deleted at any time."""
    confinement: Confinement
    repeat: int | None = 1
    """Part of the key of a cached reply. None bypasses the cache."""
    corpora: Mapping[str, Path] = field(default_factory=dict)
    components: Mapping[str, "Component"] = field(default_factory=dict)
    """By the names in `Settings.components`."""
    dry_run: bool = False
    """No call will be made, so no key is needed."""
    note: Callable[[str], None] = lambda text: None
    """Tells the user something."""
    hashes: Path | None = None
    """Where the hashes of files are cached, if not in `cache`."""
    multi_label: bool = False
    """An answer is a set of labels."""


@dataclass(frozen=True)
class Component:
    """A recorded attempt, as an engine may see it."""

    attempt: str
    blinding: Blinding
    predictions: Mapping[str, Prediction]
    """By question id, which also stands in each prediction's `case`."""
    dependencies: Dependencies = field(default_factory=dict)


S = TypeVar("S", bound=Settings)


class Engine(ABC, Generic[S, In, Out]):
    """Turns questions into answers, items into rulings, or threads into findings.

    Building one checks all that can be checked before the first call, and raises `InputError`.
    """

    settings_type: ClassVar[type[Settings]]
    tasks: ClassVar[tuple[Task, ...]] = ("diagnosis", "verdict", "retrieval")
    revision: ClassVar[int] = 1
    """Raise it whenever a built-in strategy engine may answer otherwise than before. Attempts record it."""

    blinding: Blinding = "enforced"
    """The level that the work earned, read once it is done."""
    back_end: str | None = None
    """That of the sandbox which confined the user's code."""
    jobs: int = 1
    """How many calls run at once, unless the user says."""
    dependencies: dict[str, str] = {}
    """What its work has rested on so far. It is replaced and never edited, so any thread may read it."""

    def __init__(self, settings: S, context: EngineContext) -> None:
        self.settings = settings
        self.context = context

    @abstractmethod
    def run(self, work: Work[In, Out]) -> None:
        """Drive `work` until it is finished. Must also work inside a running event loop."""

    def estimate(self, items: Sequence[In]) -> Usage:
        """About what these items would take, found without a call."""
        return Usage()

    @classmethod
    def observe(cls, settings: S, names: Collection[str], base: Path, cache: Path) -> dict[str, str]:
        """The present value of its mounts and of the dependencies named, as far as it is known with no call.

        None of the user's code runs. `base` is the folder that relative mounts start from.
        """
        from blindtest.runtime.content import mount_hashes

        return mount_hashes(settings.requests(), base, cache)

    def present(self, names: Collection[str]) -> dict[str, str]:
        """As `observe`, wherever this engine does its work."""
        context = self.context
        return self.observe(self.settings, names, context.confinement.base, context.hashes or context.cache)

    def pin(self) -> None:
        """Look at what it rests on. Call it before and after the work, so that a change between shows."""
        present = self.present(self.dependencies.keys())
        # Only a reply says which model gave it.
        self.depend_on({name: value for name, value in present.items() if name != MODEL})

    def depend_on(self, more: Dependencies) -> None:
        if not more.items() <= self.dependencies.items():
            self.dependencies = merged([self.dependencies, more])
