"""What the user's code may see of the file system: an allow-list, with holes for what is hidden."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from blindtest.errors import InputError
from blindtest.runtime.engine import Confinement

_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include")
_ETC = (
    *("ld.so.cache", "alternatives", "localtime", "os-release", "passwd", "group", "mime.types", "fonts"),
    *("nsswitch.conf", "hosts", "resolv.conf", "gai.conf", "services", "protocols"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "pki/ca-trust"),
    *("java*", "python3*", "perl", "R"),
)
_MACOS = (
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple"),
    *("/Library/Developer/CommandLineTools", "/Applications/Xcode.app", "/Library/Frameworks"),
    *("/Library/Java", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"),
    *(
        f"{homebrew}/{name}"
        for homebrew in ("/opt/homebrew", "/usr/local")
        for name in (*_SOFTWARE, "opt", "Cellar", "Frameworks", "etc/openssl@3", "etc/ca-certificates")
    ),
)
"""Not all of /System: the users' folders are under /System/Volumes/Data."""


def system_paths() -> list[Path]:
    """Installed software, and the few settings that it needs. Not all of /usr: projects live in /usr/src."""
    software = [Path(root, name) for root in ("/", "/usr", "/usr/local") for name in _SOFTWARE]
    settings = [
        path for name in _ETC for path in (Path("/etc").glob(name) if "*" in name else [Path("/etc", name)])
    ]
    own = _MACOS if sys.platform == "darwin" else ["/sys/devices/system/cpu"]
    return [*software, *settings, Path("/nix/store"), *map(Path, own)]


def real(path: Path | str) -> Path:
    """With every link followed. Unlike `Path.resolve`, it does not raise on a loop."""
    return Path(os.path.realpath(path))


def exists(path: Path | str) -> bool:
    """Unlike `Path.exists`, it does not raise at a folder that is closed to us or a name that is too long."""
    return os.access(path, os.F_OK)


def locate(name: str, base: Path) -> Path:
    """A path from a manifest, made absolute. Its links are kept, since a venv's python is known by one."""
    return Path(os.path.abspath(base / os.path.expanduser(name)))  # noqa: PTH100, PTH111


def within(path: Path, folder: Path) -> bool:
    """As `Path.is_relative_to`, which is ten times slower."""
    return path.parts[: len(folder.parts)] == folder.parts


@dataclass(frozen=True)
class HiddenPaths:
    """The hidden paths, by how strictly they are kept."""

    sealed: tuple[Path, ...]
    """No part of these can be mounted: the ledger, the git folder, exports."""
    repositories: tuple[Path, ...]
    """Work trees around the ledger. Their ordinary folders can be mounted."""
    canary: Path | None

    @classmethod
    def of(cls, confinement: Confinement) -> "HiddenPaths":
        hidden = [path for path in dict.fromkeys(map(real, confinement.hidden)) if exists(path)]
        base = real(confinement.base)
        trees = [path for path in hidden if exists(path / ".git") and path != base and not _is_ledger(path)]
        sealed = [path for path in hidden if path not in trees] + [tree / ".git" for tree in trees]
        canary = confinement.canary and real(confinement.canary)
        return cls(tuple(dict.fromkeys(sealed)), tuple(trees), canary)

    @property
    def all(self) -> tuple[Path, ...]:
        return self.sealed + self.repositories

    def reached_by(self, path: Path) -> Path | None:
        """The hidden path that this one is, holds or lies inside."""
        held = (hidden for hidden in self.all if within(hidden, path))
        around = (sealed for sealed in self.sealed if within(path, sealed))
        return next(around, None) or next(held, None)

    def surrounded_by(self, folder: Path) -> bool:
        """The folder is, or holds, the ledger or its repository. Exports are likely to lie about in it."""
        landmarks = [*self.repositories, *filter(_is_ledger, self.sealed), *filter(None, [self.canary])]
        return folder in self.sealed or any(within(landmark, folder) for landmark in landmarks)


@dataclass(frozen=True)
class View:
    """Of the readable and hidden paths around a file, the nearest decides. Hidden wins a tie."""

    readable: frozenset[Path]
    hidden: frozenset[Path]
    names: tuple[Path, ...]
    """The readable paths as they were named, which may lead through links."""

    @classmethod
    def of(cls, paths: Iterable[Path], hidden_paths: HiddenPaths) -> "View":
        names = tuple(path for path in dict.fromkeys(paths) if exists(path))
        hidden = frozenset(hidden_paths.all)
        return cls(frozenset(map(real, names)) - hidden, hidden, names)

    def shows(self, path: Path) -> bool:
        """Whether a path, whose links have been followed, can be read."""
        for place in (path, *path.parents):
            if place in self.hidden or place in self.readable:
                return place in self.readable
        return False

    def edges(self) -> list[tuple[Path, bool]]:
        """Where the view changes, outermost first, and whether it becomes readable there."""
        places = sorted(self.readable | self.hidden, key=lambda path: path.parts)
        return [
            (path, path in self.readable)
            for path in places
            if (path in self.readable) != self.shows(path.parent)
        ]


def check_mount(name: str, base: Path, hidden_paths: HiddenPaths) -> Path:
    """The path that a manifest asks for, unless it reaches the truth."""
    path = locate(name, base)
    if not exists(path):
        raise InputError(f'the mount "{name}" does not exist: there is no {path}. Correct it in "mounts".')
    target = real(path)
    if reason := next(_leaks(target, hidden_paths), None):
        raise InputError(
            f'the mount "{name}" could give the truth away: {reason}. '
            "Mount a narrower folder, or move what is needed to a folder of its own outside the ledger."
        )
    return path


def _leaks(mount: Path, hidden_paths: HiddenPaths) -> Iterator[str]:
    if hidden := hidden_paths.reached_by(mount):
        yield f"it reaches {hidden}, which is hidden"
    if within(mount, Path("/proc")) or within(real(tempfile.gettempdir()), mount):
        yield "it reaches the files of other processes"
    folders = [mount]
    while folders:
        for entry in entries(folders.pop()):
            if entry.is_symlink():
                if hidden := hidden_paths.reached_by(real(entry.path)):
                    yield f"{entry.path} links to {hidden}, which is hidden"
            elif entry.is_dir():
                folders.append(Path(entry.path))
            elif entry.name == "blindtest.toml":
                yield f"{Path(entry.path).parent} is a ledger"


def entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds. Nothing, if it is a file or cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _is_ledger(folder: Path) -> bool:
    return exists(folder / "blindtest.toml")
