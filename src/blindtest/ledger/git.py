"""The questions about a ledger that are put to git. Nothing here commits."""

import os
import shlex
import subprocess
from pathlib import Path

from blindtest.errors import InputError


def git(folder: Path, *words: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run git in a folder. The caller reads the exit code."""
    try:
        return subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *words],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env=os.environ | {"GIT_OPTIONAL_LOCKS": "0"},
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git was not found. Install it: a ledger lives in a git repository.") from None


def ask(folder: Path, *words: str) -> str | None:
    """What git prints, or None when it fails."""
    done = git(folder, *words)
    return os.fsdecode(done.stdout).rstrip("\n") if done.returncode == 0 else None


def command_line(folder: Path, *words: str) -> str:
    """A git command for the user to give, which acts on the folder from where they are."""
    return shlex.join(["git", *([] if folder == Path.cwd() else ["-C", str(folder)]), *words])


def repository(folder: Path) -> tuple[Path, ...]:
    """The work tree that holds a folder, then its git folders. Empty outside a repository."""
    found = ask(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir") or ""
    return tuple(dict.fromkeys((folder / line).resolve() for line in found.splitlines()))


def ignored(folder: Path, paths: list[str]) -> set[str]:
    """Those of the paths that git would not carry."""
    return set(_split(git(folder, "check-ignore", "-z", "--stdin", stdin=_join(paths)).stdout))


def converted(folder: Path, paths: list[str]) -> list[str]:
    """Those of the paths whose line ends git may change on their way to another machine."""
    found = _split(git(folder, "check-attr", "-z", "--stdin", "text", stdin=_join(paths)).stdout)
    return [path for path, text in zip(found[::3], found[2::3], strict=True) if text != "unset"]


def tracked(folder: Path, *paths: str) -> list[str]:
    return _split(git(folder, "ls-files", "-z", "--", *paths).stdout)


def changed(folder: Path, *paths: str) -> list[str]:
    """The files under these paths that are new or differ from the last commit, relative to the folder."""
    inside = ask(folder, "rev-parse", "--show-prefix") or ""
    listed = git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
    return [line[3:].removeprefix(inside) for line in _split(listed.stdout)]


def added(folder: Path, since: str, commit: str) -> dict[str, str]:
    """The files below a folder that a commit has added since an earlier one, each with its blob's id."""
    flags = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--diff-filter=A")
    found = _split(git(folder, "diff", *flags, since, commit, "--").stdout)
    return {path: change.split()[3] for change, path in zip(found[::2], found[1::2], strict=True)}


def author(folder: Path) -> str:
    return ask(folder, "config", "user.name") or os.environ.get("GIT_AUTHOR_NAME") or "unknown"


def _join(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _split(output: bytes) -> list[str]:
    return [os.fsdecode(path) for path in output.split(b"\0") if path]
