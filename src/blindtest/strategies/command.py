"""The `command` engine: any program, from a search tool to a command-line agent."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from blindtest.errors import InputError, some
from blindtest.records.answers import Answer, Question, Usage
from blindtest.records.base import Task
from blindtest.records.tasks import TASKS
from blindtest.runtime.code import Word
from blindtest.runtime.command import ProgramSettings, command_target, installed_program, split_command
from blindtest.runtime.content import content_hash
from blindtest.runtime.job import Target
from blindtest.runtime.models.prompts import delimit
from blindtest.runtime.packages import imported_by, imports_in, is_python
from blindtest.runtime.sandbox.view import real, within
from blindtest.strategies.case_forms import HISTORY_NOTICE, HistorySize, history_blocks, named_text
from blindtest.strategies.code import CodeStrategy, first_strategy, options_as_json
from blindtest.text.decoding import text_of

DEFAULT_COMMAND = ("python", "strategy.py")
PATTERN_GROUPS = ("path", "source", "line", "end")

_JSON_MAIN = """

for line in sys.stdin:
    print(json.dumps(predict(json.loads(line))), flush=True)
"""
_TEXT_MAIN = """

print(json.dumps(predict({"input": sys.stdin.read(), "k": 10})))
"""
_FIRST_PROMPT = "Answer the case below. Reply with the answer alone.\n"


class CommandSettings(ProgramSettings, frozen=True, kw_only=True):
    input: Literal["json", "text"] = "json"
    """What stdin gets: the case as JSON, or its input alone."""
    prompt: Word | None = None
    """A file of the strategy's. Stdin is then plain text: this file, a blank line and the input."""
    output: Literal["auto", "json", "text"] = "auto"
    """`auto` reads JSON where there is some, and otherwise plain text."""
    pattern: Word | None = None
    """Retrieval: a regular expression that each line of output must match in full."""
    options: dict[str, Any] = {}
    """Values of the user's own, for the program: JSON in the variable BLINDTEST_OPTIONS."""
    history: HistorySize | None = None
    workspace: Word | None = None
    """A git repository. A relative path starts at the ledger."""

    def repository(self) -> str | None:
        return self.workspace

    def scaffold(self, task: Task) -> dict[str, str]:
        files = {self.prompt: _FIRST_PROMPT} if self.prompt else {}
        if not self.command:
            main = _TEXT_MAIN if self.prompt or self.input == "text" else _JSON_MAIN
            files["strategy.py"] = first_strategy(task, "import json", "import sys") + main
        return files


class CommandEngine(CodeStrategy[CommandSettings]):
    settings_type = CommandSettings
    _warned = _scanned = False

    def target(self) -> Target:
        settings, retrieval = self.settings, TASKS[self.context.task].ranked
        if settings.pattern:
            _check_pattern(settings.pattern, retrieval=retrieval)
        elif retrieval and settings.output == "text":
            raise InputError('to read results from plain text, set "pattern", such as "(?P<path>.+)".')
        target = command_target(
            self,
            default=DEFAULT_COMMAND,
            prompt=self._prompt(),
            output=settings.output,
            pattern=settings.pattern,
            reply_keys=("answer", "abstain", "escalate"),
            lists=retrieval,
            labels=self._labels,
        )
        return replace(target, user_options=options_as_json(settings.options))

    @classmethod
    def observe(
        cls, settings: CommandSettings, names: Collection[str], base: Path, cache: Path
    ) -> dict[str, str]:
        present = super().observe(settings, names, base, cache)
        if program := installed_program(settings, base):
            present[f"program:{program.name}"] = content_hash(program, cache)
        return present

    def pin(self) -> None:
        if not self._scanned:
            self._scanned = True
            self.imported(list(self.packages.needed_by(self._named_modules())))
        super().pin()

    def _named_modules(self) -> set[str]:
        """A command is a process of its own, so what it imports is read from its source and not seen."""
        tops = [path for path in self.sandbox.folder.iterdir() if path.name not in ("knowledge", "corpus")]
        own = [file for top in tops for file in (top, *top.rglob("*")) if is_python(file)]
        program = installed_program(self.settings, self.context.confinement.base)
        modules = imported_by([*own, *([program] if program and is_python(program) else [])])
        words = split_command(self.settings.command)
        for flag, value in pairwise(words) if words and "python" in Path(words[0]).name else ():
            if flag in ("-m", "-c"):
                modules.update(imports_in(f"import {value}" if flag == "-m" else value))
        return modules - {top.stem for top in tops if top.suffix == ".py" or (top / "__init__.py").exists()}

    def request(self, item: Question) -> object:
        if not (self.settings.prompt or self.settings.input == "text"):
            return super().request(item)
        text = named_text(item) if self.settings.prompt else item.input
        if item.history:
            text = f"{HISTORY_NOTICE}\n\n{delimit(*history_blocks(item), ('input', text))}"
        return {"id": item.id, "input": item.input, "source": item.source, "k": item.k, "text": text}

    def read(self, reply: Any) -> tuple[Answer, Usage]:
        if self._labels and isinstance(reply, str) and "\n" in reply:
            reply = reply.rpartition("\n")[2].strip()
            if not self._warned:
                self._warned = True
                self.context.note(
                    f"{self.context.name} printed several lines of plain text, and the last is taken "
                    'as its label. Send the others to stderr, or set "output" to "text" to keep them all.'
                )
        return super().read(reply)

    @property
    def _labels(self) -> bool:
        return TASKS[self.context.task].labelled and self.settings.output == "auto"

    def _prompt(self) -> str | None:
        if not (name := self.settings.prompt):
            return "" if self.settings.input == "text" else None
        path = real(self.sandbox.folder / name)
        with suppress(OSError):
            if within(path, self.sandbox.folder) and (text := text_of(path.read_bytes())) is not None:
                return text.rstrip() + "\n\n"
        raise InputError(f'"prompt" must name a text file in the strategy\'s folder, and "{name}" does not.')


def _check_pattern(pattern: str, *, retrieval: bool) -> None:
    if not retrieval:
        raise InputError('"pattern" reads a list of results, so it is for retrieval only. Take it out.')
    try:
        groups = re.compile(pattern).groupindex
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f'"pattern" is not a regular expression: {error}.') from None
    if "path" not in groups or not set(groups) <= set(PATTERN_GROUPS):
        raise InputError(
            f'"pattern" needs the group (?P<path>…). Its only others can be {some(PATTERN_GROUPS[1:])}.'
        )
