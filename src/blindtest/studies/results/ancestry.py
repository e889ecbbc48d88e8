"""Where a strategy came from, and what each fork changed."""

import difflib
from collections.abc import Collection, Iterable
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.ledger import layout
from blindtest.ledger.folders import lineage, read_manifest
from blindtest.ledger.store import Store
from blindtest.records.decisions import Amendment
from blindtest.records.manifests import StrategyManifest
from blindtest.scoring.evidence import Evidence

_COMPARED = ("prompt.md", "strategy.json")
"""Other files are only named: knowledge is long, and may hold the text of any case."""
_LONGEST_COMPARED = 2000
"""In lines. Comparing takes quadratic time at worst."""

_Kind = Literal["added", "removed", "kept", "gap"]
_KINDS: dict[str, _Kind] = {"+": "added", "-": "removed", " ": "kept", "@": "gap"}


class DiffLine(NamedTuple):
    kind: _Kind
    text: str


class Ancestor(NamedTuple):
    """One strategy of a lineage, held against the one that it was forked from."""

    id: str
    manifest: StrategyManifest | None
    """None when it was never frozen, so that nothing vouches for its files."""
    changed: list[str] = []
    diffs: dict[str, list[DiffLine]] = {}
    withheld: bool = False


def ancestry(store: Store, strategy: str, guarded: Collection[str]) -> list[Ancestor]:
    """The strategy, then the one it was forked from, and so on. Of a `guarded` line, no change is shown."""
    ids = lineage(store, strategy)
    withheld = any(id in guarded for id in ids)
    return [_ancestor(store, id, parent, withheld) for id, parent in zip_longest(ids, ids[1:])]


def quoting_holdout(loader: EvidenceLoader, runs: Iterable[Evidence], *, any_file: bool = False) -> set[str]:
    """The strategies whose prompt was amended for a holdout case, or was found to hold one's text."""
    sources = [(e.strategy, e.dataset, e.cases) for e in loader.store.live(Amendment).values()]
    sources += [
        (run.attempt.strategy, run.dataset.id, finding.cases)
        for run in runs
        for finding in run.run.contamination
        if any_file or PurePosixPath(finding.file).name in _COMPARED
    ]
    return {
        strategy
        for strategy, dataset, cases in sources
        if any(loader.dataset(dataset).case(case).split == "holdout" for case in cases)
    }


def _ancestor(store: Store, id: str, parent: str | None, withheld: bool) -> Ancestor:
    if not (after := _hashes(store, id)):
        return Ancestor(id, None)
    manifest = read_manifest(store, "strategy", id, StrategyManifest)
    if not parent or not (before := _hashes(store, parent)):
        return Ancestor(id, manifest)
    if withheld:
        return Ancestor(id, manifest, withheld=True)
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    diffs = {
        name: diff
        for name in _COMPARED
        if name in changed and (diff := _diff(_lines(store, parent, name), _lines(store, id, name)))
    }
    return Ancestor(id, manifest, [name for name in changed if name not in diffs], diffs)


def _hashes(store: Store, strategy: str) -> dict[str, str]:
    folder = layout.folder("strategy", strategy)
    sealed = store.sealed(folder) if store.is_frozen(folder) else {}
    return {path.removeprefix(f"{folder}/"): file.sha256 for path, file in sealed.items()}


def _lines(store: Store, strategy: str, name: str) -> list[str]:
    path = f"{layout.folder('strategy', strategy)}/{name}"
    return (
        store.frozen_bytes(path).decode(errors="replace").splitlines() if path in store.sealed(path) else []
    )


def _diff(before: list[str], after: list[str]) -> list[DiffLine]:
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return []
    # The first three lines name the files and the first hunk.
    lines = islice(difflib.unified_diff(before, after, n=2, lineterm=""), 3, None)
    return [DiffLine(_KINDS[line[0]], "" if line[0] == "@" else line[1:]) for line in lines]
