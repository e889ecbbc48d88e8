"""Scoring recorded runs, and remembering the scores so that a new run does not read all the old ones."""

from collections.abc import Sequence

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.ledger import layout
from blindtest.ledger.cache import read_cached, write_cached
from blindtest.ledger.folders import lineage
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.store import Store
from blindtest.records.base import digest, sha256
from blindtest.records.events import Erasure, Event, Override
from blindtest.scoring.scorecard import Scored, score
from blindtest.version import release_stamp


def score_runs(store: Store, runs: Sequence[str], *known: StoredPanel) -> list[Scored]:
    """Score runs from their recorded files. `known` panels are not read again."""
    loader, events = EvidenceLoader(store, *known), store.live(Event)
    return [score(loader.evidence(id), events) for id in runs]


def cached_scores(store: Store, runs: Sequence[str], fresh: Sequence[Scored] = ()) -> list[Scored]:
    """The scores of these runs: the `fresh` ones, those in the cache, and the rest computed and cached."""
    corrections = [*store.live(Override), *store.live(Erasure)]
    keys = {id: _key(store, id, corrections) for id in runs}
    new = {scored.card.run: scored for scored in fresh}
    cached = {id: read_cached(store, f"scores/{id}", keys[id], Scored) for id in runs if id not in new}
    missing = [id for id, scored in cached.items() if scored is None]
    new.update(zip(missing, score_runs(store, missing), strict=True))
    for id in new.keys() & keys:
        write_cached(store, f"scores/{id}", keys[id], new[id])
    return [cached.get(id) or new[id] for id in runs]


def _key(store: Store, run: str, corrections: Sequence[str]) -> str:
    """A run's seal pins all that it rests on, so only corrections and ancestors can change its score."""
    seal = store.bytes_of(layout.seal(layout.run(run))) or b""
    return digest(release_stamp(), sha256(seal), corrections, lineage(store, RunName.parse(run).strategy))
