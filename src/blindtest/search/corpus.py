"""A folder of documents: which files it holds, their text, and the version that pins it."""

import hashlib
import os
import subprocess
from pathlib import Path

from blindtest.errors import InputError
from blindtest.text.decoding import Decoded, decode

_NOT_DOCUMENTS = frozenset({".git", ".blindtest", "__pycache__", ".DS_Store", "Thumbs.db"})
_SNIFF = 8192


def documents(folder: Path) -> list[str]:
    """The sorted paths of a folder's files, without git's own or links that lead out of it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of documents. Check the path.")
    root = folder.resolve()
    return sorted(_walk(root))


def _walk(root: Path) -> list[str]:
    found, waiting = [], [""]
    while waiting:
        prefix = waiting.pop()
        for entry in _entries(root / prefix):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False) or _links_within(Path(entry), root):
                found.append(prefix + entry.name)
    return found


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if entry.name not in _NOT_DOCUMENTS]
    except OSError as error:
        raise _unreadable(folder, error) from None
    for entry in entries:
        if (shown := os.fsencode(entry.name).decode(errors="replace")) != entry.name:
            raise InputError(f'{folder}: the name "{shown}" is not UTF-8. Rename it.')
    return entries


def _links_within(link: Path, root: Path) -> bool:
    target = Path(os.path.realpath(link))
    return (
        target.is_relative_to(root)
        and _NOT_DOCUMENTS.isdisjoint(target.relative_to(root).parts)
        and link.is_file()
    )


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read ({error.strerror}). Fix that, or move it out of the folder.")


def read_document(path: Path) -> Decoded | None:
    """A file's text and its encoding, or None when it is binary."""
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise _unreadable(path, error) from None
    # A PDF or an archive may be all ASCII, and is still nothing to search.
    if not decoded or decoded.text.startswith("%PDF-") or "\0" in decoded.text[:_SNIFF]:
        return None
    return decoded


def read_text(path: Path) -> str | None:
    """A file's text with LF line ends, or None when it is binary."""
    return decoded.text if (decoded := read_document(path)) else None


def version_of(place: Path) -> str:
    """`git:COMMIT` for a clean repository of its own, else `sha256:HASH` over paths and contents.

    A folder inside a larger repository is hashed, or it would drift with every commit around it.
    """
    if place.is_file():
        return f"sha256:{_content_hash(place).hex()}"
    paths = documents(place)
    if commit := _clean_commit(place):
        return f"git:{commit}"
    whole = hashlib.sha256()
    for path in paths:
        whole.update(path.encode() + b"\0" + _content_hash(place / path))
    return f"sha256:{whole.hexdigest()}"


def _content_hash(file: Path) -> bytes:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise _unreadable(file, error) from None
    # A checkout with `core.autocrlf` holds the same documents.
    return hashlib.sha256(content if b"\0" in content[:_SNIFF] else content.replace(b"\r\n", b"\n")).digest()


def _clean_commit(folder: Path) -> str | None:
    """Ignored files are searched like any other, so they count as changes."""
    if not (folder / ".git").exists():
        return None
    changes = _git(folder, "status", "--porcelain", "-z", "--ignored", "--untracked-files=all")
    if changes is None or any(
        _NOT_DOCUMENTS.isdisjoint(row[3:].split("/")) for row in changes.split("\0") if row
    ):
        return None
    commit = _git(folder, "rev-parse", "--verify", "HEAD")
    return commit and commit.strip()


def _git(folder: Path, *words: str) -> str | None:
    # Inside a git hook, these variables point at the hook's repository and not at this one.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "--git-dir=.git", *words]
    try:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout)
