"""The Python that runs the user's code, and the folders that it needs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from blindtest.errors import InputError
from blindtest.runtime.sandbox.view import HiddenPaths, entries, exists, locate, real, within

_DESCRIBE = """
import os, site, sys
assert sys.version_info >= (3, 9)
finders = [module for name, module in list(sys.modules.items()) if name.startswith("__editable__")]
mapped = [path for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
prefixes = [sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix]
imports = [path for path in sys.path if path] + mapped + [path + ".py" for path in mapped]
groups = [[""], [sys.executable, site.getuserbase()], prefixes, imports]
sys.stdout.flush()
os.write(1, os.fsencode("\\0\\0".join("\\0".join(group) for group in groups)))
os._exit(0)
"""
_LOCATE = """
import os, sys
sys.path[:] = [path for path in sys.path if path]
from importlib.util import find_spec
standard = os.path.dirname(os.__file__)
found = [""]
for name in sys.argv[1:]:
    try:
        spec = find_spec(name)
        places = list(spec.submodule_search_locations or [spec.origin][: spec.has_location])
    except Exception:
        continue
    if places and os.path.dirname(places[0]) not in (standard, os.path.join(standard, "lib-dynload")):
        found.append("\\0".join([name, *places]))
sys.stdout.flush()
os.write(1, os.fsencode("\\0\\0".join(found)))
os._exit(0)
"""
_STARTING_VARIABLES = ("PYTHONHOME", "PYTHONNOUSERSITE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
_IMPORTABLE = (".py", ".so", ".libs", ".dist-info")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    prefixes: tuple[Path, ...]
    imports: tuple[Path, ...]
    """Its own `sys.path` and editable installs, not what this process has added to its own."""
    environment: dict[str, str]
    """The variables that it needs to find itself and its packages."""

    def demo_folders(self) -> Iterator[Path]:
        """The demo of each copy of blindtest that it could read. Any copy holds the same answers as ours."""
        prefixes = dict.fromkeys((*self.prefixes, Path("/usr"), Path("/usr/local")))
        installed = [folder for prefix in prefixes for folder in prefix.glob("lib/python3*/*-packages")]
        for folder in (*self.imports, *installed):
            if exists(demo := folder / "blindtest/demo"):
                yield demo

    def locate(self, modules: Iterable[str]) -> dict[str, list[Path]]:
        """The file or folders of each top-level module that it finds outside the standard library."""
        if not (names := sorted({name for name in modules if name.isidentifier()} - sys.stdlib_module_names)):
            return {}
        found = _ask(str(self.executable), self.environment, _LOCATE, *names)
        return {name: list(map(Path, places)) for name, *places in found}

    def paths(self, hidden_paths: HiddenPaths) -> Iterator[Path]:
        """What it must be able to read. A folder that it shares with the ledger is not opened whole."""
        yield self.executable
        for prefix in self.prefixes:
            dedicated = (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists()
            if dedicated and not hidden_paths.surrounded_by(real(prefix)):
                yield prefix
            else:
                yield from (prefix / part for part in ("bin", "lib", "lib64", "pyvenv.cfg"))
        for folder in self.imports:
            target = real(folder)
            installed = target.name in ("site-packages", "dist-packages")
            in_sealed = any(within(target, sealed) for sealed in hidden_paths.sealed)
            if hidden_paths.surrounded_by(target) or (in_sealed and not installed):
                yield from _modules(folder)
            else:
                yield folder


def find_interpreter(name: str | None, base: Path) -> Interpreter:
    """The interpreter that a manifest names, by its path or its name on PATH, or else our own."""
    environment = {name: os.environ[name] for name in _STARTING_VARIABLES if name in os.environ}
    if name is None:
        folders = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        if joined := os.pathsep.join(str(real(folder)) for folder in folders):
            environment["PYTHONPATH"] = joined
        return _describe(sys.executable, tuple(environment.items()))
    if not (program := shutil.which(name if Path(name).name == name else locate(name, base))):
        raise InputError(
            f'there is no interpreter "{name}". Set "python" to one, such as ".venv/bin/python".'
        )
    environment.pop("PYTHONHOME", None)
    return _describe(str(program), tuple(environment.items()))


@cache
def _describe(program: str, variables: tuple[tuple[str, str], ...]) -> Interpreter:
    try:
        (executable, user_base), prefixes, imports = _ask(program, dict(variables), _DESCRIBE)
    except ValueError:
        raise _not_a_python(program) from None
    return Interpreter(
        Path(executable),
        tuple(map(Path, dict.fromkeys(prefixes))),
        tuple(path for path in map(Path, imports) if exists(path)),
        dict(variables) | {"PYTHONUSERBASE": user_base},
    )


def _ask(program: str, variables: dict[str, str], script: str, *arguments: str) -> list[list[str]]:
    """A script's groups of words. It runs in the root folder, so that it imports nothing from the ledger."""
    homes = {
        name: os.environ[name] for name in ("HOME", "PATH", "APPDATA", "PYTHONUSERBASE") if name in os.environ
    }
    try:
        told = subprocess.run(
            [program, "-B", "-c", script, *arguments],
            env=homes | variables,
            cwd=Path(program).absolute().anchor,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        raise _not_a_python(program) from None
    return [group.split("\0") for group in os.fsdecode(told.stdout).split("\0\0")[1:]]


def _not_a_python(program: str) -> InputError:
    return InputError(f'{program} does not run as a Python of version 3.9 or later. Correct "python".')


def _modules(folder: Path) -> Iterator[Path]:
    """Only what can be imported from a folder. A link could lead anywhere, so none is followed."""
    if folder.suffix == ".py":
        yield folder
    for entry in entries(folder):
        package = exists(Path(entry.path, "__init__.py"))
        if (package or entry.name.endswith(_IMPORTABLE)) and not entry.is_symlink():
            yield Path(entry.path)
