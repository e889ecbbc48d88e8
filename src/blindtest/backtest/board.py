"""The generated files: scorecards, the leaderboard and the schemas, from the recorded ones."""

from collections.abc import Sequence

from msgspec import msgpack

from blindtest.backtest.score import cached_scores, score_runs
from blindtest.ledger import layout
from blindtest.ledger.cache import read_cached, write_cached
from blindtest.ledger.runs import run_ids
from blindtest.ledger.schemas import schema_files
from blindtest.ledger.store import Store
from blindtest.records.base import encode, sha256
from blindtest.records.events import Event
from blindtest.records.leaderboard import Leaderboard
from blindtest.scoring.board import build_board
from blindtest.scoring.markdown import board_markdown
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.thresholds import in_force, newest_decisions
from blindtest.version import release_stamp


def standings(store: Store, scored: Sequence[Scored]) -> Leaderboard:
    return build_board(scored, store.live(Event), store.config.rank_by)


def cached_standings(store: Store, scored: Sequence[Scored]) -> Leaderboard:
    """The board that was last written, if it is still the one. Testing each pair of many runs is slow."""
    return read_cached(store, "board", _key(store, scored), Leaderboard) or standings(store, scored)


def generated_files(store: Store, scored: Sequence[Scored], board: Leaderboard) -> dict[str, bytes]:
    files = {layout.scorecard(one.card.run): encode(one.card) for one in scored}
    boards = {layout.BOARD_JSON: encode(board), layout.BOARD_MARKDOWN: board_markdown(board).encode()}
    events = store.live(Event)
    for strategy, (id, decision) in newest_decisions(events).items():
        files[layout.thresholds(strategy)] = encode(in_force(id, decision, events))
    return files | boards | schema_files()


def regenerate(store: Store) -> None:
    """Score every run anew, and write the files."""
    with store.transaction():
        scored = score_runs(store, run_ids(store))
        write_generated(store, scored, standings(store, scored))


def update_board(store: Store, fresh: Sequence[Scored] = ()) -> None:
    """Bring the files up to date from some `fresh` scores, and the cached ones of all other runs."""
    with store.transaction():
        scored = cached_scores(store, run_ids(store), fresh)
        write_generated(store, scored, standings(store, scored))


def record_event(store: Store, event: Event) -> str:
    """Add an event, and show its effect on the board in the same step. Returns its id."""
    with store.transaction():
        id = store.add_event(event)
        update_board(store)
    return id


def write_generated(store: Store, scored: Sequence[Scored], board: Leaderboard) -> None:
    for path, data in generated_files(store, scored, board).items():
        store.write(path, data)
    write_cached(store, "board", _key(store, scored), board)


def _key(store: Store, scored: Sequence[Scored]) -> str:
    return sha256(msgpack.encode((release_stamp(), scored, store.live(Event), store.config.rank_by)))
