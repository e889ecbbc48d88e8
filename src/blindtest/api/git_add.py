"""The `git add` command that keeps what a command wrote."""

from collections.abc import Collection, Mapping
from pathlib import Path

from blindtest.ledger import git
from blindtest.ledger.uncommitted import paths_to_add, shortened


def git_add(written: Mapping[Path, Collection[str]]) -> str:
    """`written` has the paths below each root. Earlier evidence goes with them, as they may rest on it."""
    top = min(written, key=lambda folder: len(folder.parts))
    paths = {
        (root / path).relative_to(top).as_posix()
        for root, own in written.items()
        for path in paths_to_add(root, shortened(own))
    }
    return git.command_line(top, "add", *sorted(paths))
