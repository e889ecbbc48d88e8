"""The `python` engine: a function of the user's, called in a sandboxed worker."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from msgspec import Meta

from blindtest.errors import InputError, suggest
from blindtest.records.base import Task
from blindtest.runtime.code import CodeSettings, Word
from blindtest.runtime.job import Target
from blindtest.runtime.sandbox.view import exists
from blindtest.strategies.case_forms import HistorySize
from blindtest.strategies.code import CodeStrategy, first_strategy, options_as_json

_FOR_A_BATCH = """

def predict(cases):
    return [_answer(case) for case in cases]
"""


class PythonSettings(CodeSettings, frozen=True, kw_only=True):
    entry: Word = "strategy.py:predict"
    """A file in the strategy's folder or an installed module, and the function in it."""
    options: dict[str, Any] = {}
    """Values of the user's own: the function's argument `options`, and JSON in BLINDTEST_OPTIONS."""
    batch: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    """The function takes a list of up to so many cases, and returns a list of their answers."""
    history: HistorySize | None = None
    workspace: Word | None = None
    """A git repository. A relative path starts at the ledger."""

    def repository(self) -> str | None:
        return self.workspace

    def scaffold(self, task: Task) -> dict[str, str]:
        file, function = self.split_entry()
        name, source = function.rpartition(".")[2], first_strategy(task)
        if self.batch:
            source = source.replace("def predict", "def _answer") + _FOR_A_BATCH
        return {file: source.replace("def predict", f"def {name}")} if file.endswith(".py") else {}

    def split_entry(self) -> tuple[str, str]:
        file, _, function = self.entry.partition(":")
        path, function = PurePosixPath(file), function or "predict"
        inside = not path.is_absolute() and ".." not in path.parts and "\\" not in file
        if not ((inside if path.suffix == ".py" else _is_dotted_name(file)) and _is_dotted_name(function)):
            raise InputError(
                f'the entry "{self.entry}" must name a file in the strategy\'s folder and a function, '
                'such as "strategy.py:predict", or an installed module and one, as in "router.model:predict".'
            )
        return str(path), function


class PythonEngine(CodeStrategy[PythonSettings]):
    settings_type = PythonSettings

    def target(self) -> Target:
        file, function = self.settings.split_entry()
        folder, settings = self.context.files, self.settings
        if settings.batch and (settings.gateway or settings.repository()):
            raise InputError('with a "gateway" or a "workspace" each case is asked alone. Take "batch" out.')
        known = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py"))
        if not file.endswith(".py"):
            if not self.sandbox.interpreter.locate([package := file.partition(".")[0]]):
                raise InputError(
                    f'"entry" names the package "{package}", which is not installed. Install it, '
                    'set "python" to an interpreter that has it, or name a file, as in "strategy.py:predict".'
                )
        elif not exists(folder / file):
            raise InputError(f'"entry" names the file "{file}", which is not there. {suggest(file, known)}')
        return Target(file, function, user_options=options_as_json(settings.options), batch=settings.batch)


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))
