"""Who answers the prompts: a sandboxed agent command, or a model.

Their settings come from the command line alone, so all that they ask for is what the user typed.
"""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from blindtest.backtest.access import truth_within_reach
from blindtest.errors import InputError, suggest
from blindtest.ledger.store import Store
from blindtest.records.answers import Usage
from blindtest.records.base import to_json
from blindtest.records.research import Reply, Researcher, Source
from blindtest.runtime.command import ProgramSettings, run_command, split_command
from blindtest.runtime.engine import EngineContext, Settings
from blindtest.runtime.models.client import Model
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.work import Work
from blindtest.studies.research.results import site

S = TypeVar("S", bound=Settings)

_NO_TOOLS = "You are a careful researcher. You cannot open sources here, so cite only those you know well."


class Assignment(NamedTuple):
    id: str
    prompt: str


class AgentSettings(ProgramSettings, frozen=True, kw_only=True):
    timeout: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 900
    """Reading sources takes longer than answering a case."""


class AgentResearcher:
    role: Researcher = "agent"

    def __init__(self, store: Store, settings: Mapping[str, object], context: EngineContext) -> None:
        typed = _read(settings, AgentSettings, self.role)
        words = split_command(typed.command)
        command = [_copy_if_file(store, word, context.files, not n) for n, word in enumerate(words)]
        self._settings, self._context = replace(typed, command=tuple(command)), context
        self.secrets = [os.environ.get(name, "") for name in typed.env]
        self.priced = False
        self.run(Work([], jobs=1, on_result=lambda *_: None))  # So that a bad command is refused now.

    def run(self, work: Work[Assignment, str]) -> None:
        run_command(self._settings, self._context, work, lambda assignment: assignment.prompt)

    def can_open(self, source: Source) -> bool:
        online = self._settings.network or not self._context.confinement.sandbox
        return online or site(source.url) is None


class ModelResearcher:
    role: Researcher = "model"

    def __init__(self, settings: Mapping[str, object], context: EngineContext) -> None:
        typed = _read(settings, ModelSettings, self.role)
        self._model = Model(typed, context)
        self.secrets: list[str] = []  # The model's client looks for its own key.
        self.priced = typed.input_price is not None

    def run(self, work: Work[Assignment, str]) -> None:
        from blindtest.runtime.concurrent import run_async

        run_async(work, self._ask, self._model)

    def can_open(self, source: Source) -> bool:
        return False

    async def _ask(self, assignment: Assignment) -> tuple[str, Usage]:
        reply, usage = await self._model.ask(_NO_TOOLS, assignment.prompt, Reply)
        return to_json(reply).decode(), usage


def make_researcher(
    store: Store, settings: Mapping[str, object], context: EngineContext
) -> AgentResearcher | ModelResearcher:
    if ("command" in settings) == ("model" in settings):
        raise InputError("Give either --agent or --model. With neither, and no --set, the prompts are left.")
    if "command" in settings:
        return AgentResearcher(store, settings, context)
    return ModelResearcher(settings, context)


def _read(settings: Mapping[str, object], kind: type[S], role: Researcher) -> S:
    known = [name for name in kind.__struct_encode_fields__ if name not in ("concurrency", "deterministic")]
    for name in settings:
        if name not in known:
            raise InputError(f'--set: a research {role} has no setting "{name}". {suggest(name, known)}')
    try:
        return msgspec.convert(settings, kind).for_draft()
    except ValueError as error:
        raise InputError(f"--set: {str(error).replace('$.', '').rstrip('.')}.") from None


def _copy_if_file(store: Store, word: str, folder: Path, is_program: bool) -> str:
    """A file that the command names is copied to where the agent runs. An installed program is not."""
    if not os.path.isfile(word):  # noqa: PTH113  (`Path.is_file` raises at a long word.)
        return word
    file = Path(word)
    if is_program and (file.name == word or not _is_script(file)):
        return word
    if reached := truth_within_reach(store, file):
        raise InputError(f"--agent names {shlex.quote(word)}, which would show the agent {reached}.")
    if (copy := folder / file.name).exists():
        raise InputError(f'--agent names two files called "{file.name}". Rename one.')
    shutil.copy(file, copy)
    return f"./{file.name}"


def _is_script(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(2) == b"#!"
