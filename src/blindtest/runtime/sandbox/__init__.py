"""Where the user's code runs: what it can read, its environment, and the back end that holds it there."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from blindtest.errors import InputError, suggest
from blindtest.records.answers import Blinding
from blindtest.runtime import scripts
from blindtest.runtime.engine import Confinement
from blindtest.runtime.sandbox import bubblewrap, landlock, nono
from blindtest.runtime.sandbox.interpreter import find_interpreter
from blindtest.runtime.sandbox.view import HiddenPaths, View, check_mount, real, system_paths, within

_OBSTACLES = {"bubblewrap": bubblewrap.obstacle, "landlock": landlock.obstacle, "nono": nono.obstacle}

_FIXED_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",  # Git gives up at a settings file that is there but closed to it.
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "OPENBLAS_NUM_THREADS": "4",  # Numpy's buffers, one for each core, could alone pass the memory limit.
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
}


def choose_back_end() -> str:
    """The first back end that works here, or the one that BLINDTEST_SANDBOX names."""
    forced = os.environ.get("BLINDTEST_SANDBOX")
    if forced and forced not in _OBSTACLES:
        raise InputError(f'BLINDTEST_SANDBOX names no sandbox: "{forced}". {suggest(forced, _OBSTACLES)}')
    reasons = []
    for name in [forced] if forced else _OBSTACLES:
        if not (reason := _OBSTACLES[name]()):
            return name
        reasons.append(f"{name}: {reason}")
    raise InputError(
        f"no sandbox works on this machine ({'; '.join(reasons)}). To run this code with all of your "
        'own access, pass --no-sandbox. Its attempt is then marked "unenforced".'
    )


@dataclass(frozen=True)
class AllowedPort:
    """The one port on 127.0.0.1 that a worker may connect to, and the variables that tell of it."""

    number: int
    variables: Mapping[str, str]
    channel: int | None
    """A socket that a worker with its own loopback inherits. It listens, and sends the listener there."""


class Sandbox:
    """The confinement of one folder's code. Under `--no-sandbox` only the environment and limits are left."""

    def __init__(
        self,
        folder: Path,
        confinement: Confinement,
        *,
        mounts: Sequence[str],
        env: Sequence[str],
        network: bool,
        python: str | None,
        memory_mb: int,
        closed: Sequence[Path] = (),
    ) -> None:
        """`closed` holds a workspace's repository as it is today, which is not even imported from."""
        self._closed = closed
        self.folder, self.network, self.memory_mb = real(folder), network, memory_mb
        self.interpreter = find_interpreter(python, confinement.base)
        hidden = (*confinement.hidden, *closed, *self.interpreter.demo_folders())
        self.hidden_paths = HiddenPaths.of(replace(confinement, hidden=hidden))
        self.mounts = [check_mount(name, confinement.base, self.hidden_paths) for name in mounts]
        self.back_end = choose_back_end() if confinement.sandbox else None
        self.granted = {name: os.environ[name] for name in env if name in os.environ}

    @property
    def blinding(self) -> Blinding:
        """The level of work that is done here. No work is done unless the probe bears it out."""
        if not self.back_end:
            return "unenforced"
        return "networked" if self.network else "enforced"

    @property
    def on_landlock(self) -> bool:
        return self.back_end in ("landlock", "nono") and sys.platform == "linux"

    @property
    def has_own_loopback(self) -> bool:
        return self.back_end == "bubblewrap" and not self.network

    def check_allowed_port(self) -> None:
        """Raise unless this back end can open one port and keep the rest of the network closed."""
        if self.on_landlock and not self.network and landlock.version() < landlock.PORTS_SINCE:
            raise InputError('under Landlock, "gateway" needs Linux 6.7 or later. Install bubblewrap.')

    def shows(self, path: Path | str) -> bool:
        return not self.back_end or self._view.shows(real(path))

    @cached_property
    def search_path(self) -> str:
        """PATH inside: the interpreter's folder, then the folders of our own PATH that can be seen."""
        folders = [
            str(self.interpreter.executable.parent),
            *os.get_exec_path(),
            *os.defpath.split(os.pathsep),
        ]
        return os.pathsep.join(f for f in dict.fromkeys(folders) if Path(f).is_absolute() and self.shows(f))

    def plan(
        self, words: list[str], scratch: Path, allowed_port: AllowedPort | None = None
    ) -> dict[str, Any]:
        """What the supervisor needs to start a program here. `scratch` is an empty folder of its own."""
        for name in ("home", "tmp"):
            (scratch / name).mkdir()
        restrictions, port = None, allowed_port.number if allowed_port and not self.network else None
        if self.back_end == "bubblewrap":
            words = bubblewrap.command(self._mounts, scratch, self.folder, network=self.network) + words
        elif self.back_end == "landlock":
            restrictions = landlock.restrictions(self._rules, scratch, network=self.network, port=port)
        elif self.back_end == "nono":
            words = nono.command(self._rules, scratch, network=self.network, port=port) + words
            restrictions = landlock.beside_nono(port) if sys.platform == "linux" else None
        return {
            "words": words,
            "folder": str(self.folder),
            "scratch": str(scratch),
            "environment": {
                **self._environment(scratch / "home"),
                **(allowed_port.variables if allowed_port else {}),
            },
            "memory": self.memory_mb << 20,
            "landlock": restrictions,
        }

    def _environment(self, home: Path) -> dict[str, str]:
        homes = ("USERPROFILE", "TEMP", "TMP") if sys.platform == "win32" else ("HOME", "TMPDIR")
        return {
            **_FIXED_ENVIRONMENT,
            **self.interpreter.environment,
            **dict.fromkeys(homes, str(home)),
            "PATH": self.search_path,
            "BLINDTEST_MOUNTS": os.pathsep.join(map(str, self.mounts)),
            **self.granted,
        }

    def _is_closed(self, path: Path) -> bool:
        """An editable install shows today's code. A venv that merely lies in the repository does not."""
        venvs = [prefix for prefix in map(real, self.interpreter.prefixes) if prefix not in self._closed]
        around = [folder for folder in self._closed if within(path, folder)]
        return any(
            not any(within(path, venv) and within(venv, folder) for venv in venvs) for folder in around
        )

    @cached_property
    def _view(self) -> View:
        python = (
            path for path in self.interpreter.paths(self.hidden_paths) if not self._is_closed(real(path))
        )
        needed = [*system_paths(), *python, scripts.WORKER, scripts.RELAY]
        return View.of([*needed, self.folder, *self.mounts], self.hidden_paths)

    @cached_property
    def _mounts(self) -> list[str]:
        return bubblewrap.mounts(self._view)

    @cached_property
    def _rules(self) -> list[landlock.Rule]:
        return landlock.rules(self._view, self.interpreter.imports)
