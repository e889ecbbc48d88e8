"""The `git add` command that keeps what a command wrote."""

from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from blindtest.ledger import git, layout
from blindtest.ledger.uncommitted import evidence_among, is_under, shortened


def git_add(written: Mapping[Path, Collection[str]]) -> str:
    """`written` has the paths below each root. Earlier evidence goes with them, as they may rest on it."""
    top = min(written, key=lambda folder: len(folder.parts))
    paths = {
        (root / path).relative_to(top).as_posix()
        for root, own in written.items()
        for path in _to_add(root, shortened(own))
    }
    return git.command_line(top, "add", *sorted(paths))


def _to_add(root: Path, own: list[str]) -> list[str]:
    """A whole folder, even the ledger's, stands for its paths where it would stage no other file."""
    if not (root / layout.CONFIG).exists() or not (changed := git.changed(root, ".")):
        return own
    paths = {*own, *evidence_among(root, changed)}
    others = {path.rstrip("/").rpartition("/")[0] for path in changed if not is_under(path, paths)}
    mixed = {above for folder in map(PurePosixPath, others) for above in (folder, *folder.parents)}
    return [
        next((str(above) for above in reversed(PurePosixPath(path).parents) if above not in mixed), path)
        for path in paths
    ]
