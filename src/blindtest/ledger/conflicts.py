"""Two branches that recorded different things under one name, and how to finish their merge."""

import re
from collections import Counter
from pathlib import Path

from blindtest.ledger import git, layout, lfs
from blindtest.text.plurals import count

CONFLICT = "has a merge conflict."

_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)
_BY_PEOPLE = ("events/override/", "events/label/", "events/triage/", "events/retraction/")
_SHARED_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def has_markers(data: bytes) -> bool:
    return bool(_MARKER.search(data))


def how_to_settle(root: Path) -> str | None:
    """What to do when the merge that is under way has two recorded files of one name, or else None.

    Recorded files are sealed, so they cannot be merged by hand. One side stays, and the other is done again.
    """
    if not (base := git.ask(root, "merge-base", "HEAD", "MERGE_HEAD")):
        return None
    kept, dropped = ("HEAD", "MERGE_HEAD") if _merging_into_shared(root) else ("MERGE_HEAD", "HEAD")
    staying, leaving = _recorded_since(root, base, kept), _recorded_since(root, base, dropped)
    if not (clashes := [path for path in leaving if staying.get(path, leaving[path]) != leaving[path]]):
        return None
    # An erasure is never dropped: the older files that it rewrote would no longer match their seals.
    own = [p for p in leaving if staying.get(p) != leaving[p] and not p.startswith("events/erasure/")]
    units = _resting_on(root, dropped, own, {_unit(path) for path in clashes})
    units |= _repeated_arrivals(
        root, dropped, own, {path for path in staying if path.startswith("datasets/")}
    )
    paths = sorted({*units, *(layout.seal(unit) for unit in units if not unit.startswith("events/"))})
    if git.git(root, "diff", "--quiet", kept, "--", *_without_generated(paths)).returncode == 0:
        return None  # The advice has been followed.
    restore = git.command_line(root, "restore", f"--source={kept}", "--staged", "--worktree", "--", *paths)
    by_people = Counter(unit.split("/")[1] for unit in sorted(units) if unit.startswith(_BY_PEOPLE))
    decisions = ", ".join(count(n, kind) for kind, n in by_people.items())
    return (
        f"Both branches recorded {_unit(clashes[0])}, and recorded files cannot be merged. Keep the shared "
        f"branch's, and drop the other's with all that rests on it:\n    {restore}\n"
        "Then run `blindtest board`, commit, and give the commands that recorded those files again. "
        + (f"Among them are people's decisions: {decisions}. " if decisions else "")
        + f"What is dropped stays in commit {git.ask(root, 'rev-parse', '--short', dropped)}."
    )


def _without_generated(paths: list[str]) -> list[str]:
    """A run's folder also holds its scorecard, which `board` may have written anew."""
    return [path for path in paths if not path.startswith("runs/")]


def _merging_into_shared(root: Path) -> bool:
    """Whether this side is on the team's branch and the incoming one is not."""
    shared = next((name for name in _SHARED_BRANCHES if git.ask(root, "rev-parse", "--verify", name)), "HEAD")
    here, incoming = (
        git.git(root, "merge-base", "--is-ancestor", side, shared).returncode == 0
        for side in ("HEAD", "MERGE_HEAD")
    )
    return here and not incoming


def _recorded_since(root: Path, base: str, side: str) -> dict[str, str]:
    return {
        path: blob
        for path, blob in git.added(root, base, side).items()
        if path.split("/")[0] in layout.RECORDED and not layout.is_generated(path)
    }


def _unit(path: str) -> str:
    return layout.sealed_unit(path) if path.startswith("seals/") else layout.unit(path)


def _resting_on(root: Path, side: str, own: list[str], clashes: set[str]) -> set[str]:
    """The clashing units, with every other unit of this side that names one of them, and so on in turn."""
    naming = [path for path in own if re.search(r"^(events|panels)/|/(attempt|run)\.json$", path)]
    texts = {_unit(path): _text(root, side, path) for path in naming}
    # A dataset's later batches and truths are numbered after the clash, and its panels may draw on them.
    datasets = {unit.split("/")[1] for unit in clashes if unit.startswith("datasets/")}
    found = clashes | {path for path in own if path.startswith(tuple(f"datasets/{id}/" for id in datasets))}
    if any(unit.endswith("/cases.json") for unit in found):
        found |= {
            unit
            for unit, text in texts.items()
            if unit.startswith("panels/") and any(f'"dataset": "{id}"' in text for id in datasets)
        }
    # A retirement names its batch by a number, which would now mean the other side's.
    found |= {
        unit
        for _, dataset, batch, _ in (one.split("/") for one in found if one.endswith("/cases.json"))
        for unit, text in texts.items()
        if f'"dataset": "{dataset}"' in text and f'"batch": "{batch}"' in text
    }
    while more := {unit for unit in texts.keys() - found if _names_any(texts[unit], found)}:
        found |= more
    return found


def _repeated_arrivals(root: Path, side: str, own: list[str], shared: set[str]) -> set[str]:
    """Both sides took in the same export, and its outcomes can be new to the ledger only once."""
    arrivals = (path for path in own if path.startswith("events/arrival/"))
    return {path for path in arrivals if _names_any(_text(root, side, path), shared)}


def _text(root: Path, side: str, path: str) -> str:
    return (lfs.committed_bytes(root, f"{side}:./{path}") or b"").decode(errors="replace")


def _names_any(text: str, units: set[str]) -> bool:
    """Pins name a file by its path or its seal's, and events name a run, a panel or an event by its id."""
    ids = (Path(unit).name.removesuffix(".json") for unit in units if not unit.startswith("datasets/"))
    names = (*units, *map(layout.seal, units), *ids)
    return any(f'"{name}"' in text or f'"{name}/' in text for name in names)
