"""The evidence that git does not hold yet."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from blindtest.ledger import git, layout

_SETTINGS = (layout.CONFIG, ".gitattributes", ".gitignore", ".github/workflows/blindtest.yml")
_EVIDENCE = (*_SETTINGS, *layout.RECORDED, *layout.GENERATED, layout.TRANSCRIPTS)


def uncommitted(root: Path) -> list[str]:
    """What to give `git add` so that a clone is whole."""
    return evidence_among(root, git.changed(root, *_EVIDENCE))


def paths_to_add(root: Path, own: list[str]) -> list[str]:
    """A whole folder, even the ledger's, stands for its paths where it would stage no other file."""
    if not (root / layout.CONFIG).exists() or not (changed := git.changed(root, ".")):
        return own
    paths = {*own, *evidence_among(root, changed)}
    others = {path.rstrip("/").rpartition("/")[0] for path in changed if not is_under(path, paths)}
    mixed = {above for folder in map(PurePosixPath, others) for above in (folder, *folder.parents)}
    return sorted(
        {
            next((str(above) for above in reversed(PurePosixPath(path).parents) if above not in mixed), path)
            for path in paths
        }
    )


def evidence_among(root: Path, changed: Iterable[str]) -> list[str]:
    """The ledger's own among these files, shortened. A draft is left out, since it may be half written."""
    return shortened(path for path in changed if is_under(path, _EVIDENCE) and not _is_draft(root, path))


def is_under(path: str, places: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{place}/") for place in places)


def shortened(paths: Iterable[str]) -> list[str]:
    """The ledger's top folders, but each strategy, judge and workflow by itself."""
    depth = dict.fromkeys(layout.FOLDER_OF.values(), 2) | {".github": 3}
    split = (path.split("/") for path in paths)
    return sorted({"/".join(parts[: depth.get(parts[0], 1)]) for parts in split})


def _is_draft(root: Path, path: str) -> bool:
    return path.split("/")[0] in layout.FOLDER_OF.values() and not (root / layout.seal(path)).exists()
