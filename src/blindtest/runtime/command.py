"""Running a command of the user's, as a strategy, a judge, a distiller or a research agent."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from blindtest.errors import InputError
from blindtest.records.answers import Blinding, Usage
from blindtest.runtime import scripts
from blindtest.runtime.code import CodeEngine, CodeSettings
from blindtest.runtime.engine import EngineContext
from blindtest.runtime.job import Target
from blindtest.runtime.sandbox import Sandbox
from blindtest.runtime.sandbox.interpreter import find_interpreter
from blindtest.runtime.sandbox.view import exists, locate, real, within
from blindtest.runtime.work import In, Work

PLACEHOLDERS = ("{query}", "{source}", "{k}")
_SHELL_WORDS = ("|", "||", "&&", ";", "<", ">", ">>", "2>&1")
_PYTHON = re.compile(r"python[\d.]*")
_INTERPRETERS = re.compile(rf"(ba|da|z|k|fi)?sh|{_PYTHON.pattern}|node|perl|ruby")


class ProgramSettings(CodeSettings, frozen=True, kw_only=True):
    command: tuple[str, ...] | str = ()
    """The program and its arguments. One string is split as a shell would, but no shell is run."""
    persistent: bool = False
    """Keep one process for many cases, and speak JSON Lines with it."""
    exit_codes: tuple[int, ...] = (0,)
    """The statuses that mean success. `grep` exits with 1 when it finds nothing."""

    def timeout_advice(self) -> str:
        framing = "A persistent command must answer each line with a line of JSON, and flush it."
        return f"{framing} {super().timeout_advice()}" if self.persistent else super().timeout_advice()


def command_target(
    engine: CodeEngine[Any, Any, Any],
    *,
    default: Sequence[str] = (),
    prompt: str | None = None,
    output: Literal["auto", "json", "text"],
    pattern: str | None = None,
    reply_keys: Sequence[str] = (),
    lists: bool = False,
    labels: bool = False,
) -> Target:
    """The relay, set up for this command.

    With a `prompt`, even an empty one, stdin is that and the input as text. `reply_keys`, `lists` and
    `labels` say which JSON objects, and whether JSON lists and strings, are replies among stray lines.
    """
    settings: ProgramSettings = engine.settings
    words = split_command(settings.command) or list(default)
    if default and not settings.command and not (engine.sandbox.folder / default[-1]).is_file():
        raise InputError(f'set "command" to a program and its arguments, or write {default[-1]}.')
    _check_words(words, persistent=settings.persistent)
    _check_own_files(words, engine.context)
    if settings.persistent and (prompt is not None or output == "text" or pattern):
        raise InputError('a persistent command speaks JSON Lines. For plain text, take "persistent" out.')
    options = {
        "words": [_program(words[0], engine.sandbox, engine.context), *words[1:]],
        "persistent": settings.persistent,
        "prompt": prompt,
        "output": output,
        "pattern": pattern,
        "exit_codes": settings.exit_codes,
        "reply_keys": reply_keys,
        "lists": lists,
        "labels": labels,
        "limit": settings.output_kb << 10,
    }
    return Target(str(scripts.RELAY), "relay", options)


def run_command(
    settings: ProgramSettings, context: EngineContext, work: Work[In, str], text: Callable[[In], str]
) -> Blinding:
    """Run a sandboxed command once for each item: `text(item)` on stdin, and its stdout as the result."""

    class TextCommand(CodeEngine[ProgramSettings, Any, str]):
        def target(self) -> Target:
            return command_target(self, prompt="", output="text")

        def request(self, item: In) -> object:
            return {"id": item.id, "input": text(item)}

        def read(self, reply: Any) -> tuple[str, Usage]:
            return str(reply), Usage()

    engine = TextCommand(settings, context)
    engine.run(work)
    return engine.blinding


def split_command(command: Sequence[str] | str) -> list[str]:
    if not isinstance(command, str):
        return list(command)
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f'"command" cannot be split into words ({error}). Give it as a list.') from None
    if found := [word for word in words if word in _SHELL_WORDS]:
        raise InputError(
            f'"command" is not run by a shell, so "{found[0]}" would do nothing. Put it in a script.'
        )
    return words


def installed_program(settings: ProgramSettings, base: Path) -> Path | None:
    """The file that the command starts, unless that is one of the folder's own or only an interpreter."""
    word = next(iter(split_command(settings.command)), "python")
    if _INTERPRETERS.fullmatch(Path(word).name):
        return None
    if Path(word).name != word:
        return locate(word, base) if word.startswith(("/", "~")) else None
    beside = find_interpreter(settings.python, base).executable.parent
    return Path(shutil.which(word, path=beside) or shutil.which(word) or beside / word)


def _check_words(words: list[str], *, persistent: bool) -> None:
    if not words or not words[0] or any("\0" in word for word in words):
        raise InputError('"command" must be a program and its arguments, such as ["python", "agent.py"].')
    interpreter = _INTERPRETERS.fullmatch(Path(words[0]).name)
    for position, word in enumerate(words):
        inline_code = interpreter and re.fullmatch(r"-[a-z]*[ce]", words[position - 1])
        if word not in PLACEHOLDERS:
            if inline_code and words[0].startswith("python"):
                continue  # Braces are its own, as in an f-string.
            if found := re.search(r"(?<!\$)\{(query|source)\}", word):
                raise InputError(f'{found[0]} must be a whole word of "command", not a part of "{word}".')
        elif persistent:
            raise InputError(f"a persistent command starts once, so it has no {word}. Read it from stdin.")
        elif position == 0 or inline_code or (interpreter and position == 1):
            raise InputError(f'"command" would run {word} as code. Pass it as an argument to a script.')


def _check_own_files(words: list[str], context: EngineContext) -> None:
    """The command runs in a copy of its folder, so a path through the ledger leads nowhere."""
    base = context.confinement.base
    own = real(base / context.name)
    for word in words:
        if exists(base / word) and within(path := real(base / word), own):
            raise InputError(
                f'the command runs in a copy of its own folder. In "command", write '
                f'"./{path.relative_to(own).as_posix()}" for "{word}".'
            )


def _program(word: str, sandbox: Sandbox, context: EngineContext) -> str:
    """The program as the worker should start it, once it is known to be there for the worker."""
    if word == "python":
        return str(sandbox.interpreter.executable)
    if Path(word).name != word:
        found: str | None = str(locate(word, sandbox.folder))
    else:
        found = shutil.which(word, path=sandbox.search_path) or shutil.which(word)
    python = _PYTHON.fullmatch(Path(word).name)
    ask_for_python = f'Set "python" to "{word}" in the settings, and start "command" with "python".'
    if not found or not exists(found):
        fix = ask_for_python if python and found else 'Install it, or correct "command".'
        if exists(sandbox.folder / word):
            fix = f'For the file in this folder, write "./{word}".'
        raise InputError(f'there is no program "{word}". {fix}')
    if not os.access(found, os.X_OK):
        raise InputError(
            f'"{word}" is not executable. Use chmod +x, or put its interpreter first in "command".'
        )
    if not sandbox.shows(found):
        fix = ask_for_python if python else f'Add "{real(found).parent}" to "mounts" in the settings.'
        raise InputError(f'the sandbox hides "{word}". {fix}')
    _check_first_line(word, Path(found))
    if sandbox.shows(Path(found).parent):
        return found
    if python and exists(Path(found).parent.parent / "pyvenv.cfg"):
        context.note(f"{context.name} runs without the packages of its venv. {ask_for_python}")
    return str(real(found))


def _check_first_line(word: str, program: Path) -> None:
    """The system's own errors for these two slips are "Exec format error" and "No such file"."""
    with suppress(OSError), program.open("rb") as file:
        start = file.read(256)
        if start.startswith(b"#!") and start.partition(b"\n")[0].endswith(b"\r"):
            raise InputError(f'"{word}" has Windows line ends, so it cannot start. Save it with LF.')
        if os.name == "posix" and not start.startswith(b"#!") and b"\0" not in start:
            raise InputError(f'"{word}" does not name its interpreter. Begin it with a line like #!/bin/sh.')
