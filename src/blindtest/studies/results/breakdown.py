"""The board for one panel, or divided by area or over time."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from blindtest.backtest.board import cached_standings, standings, write_generated
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.score import cached_scores, score_runs
from blindtest.errors import InputError, suggest
from blindtest.ledger.panels import require_panel
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.cases import Case
from blindtest.records.events import Event
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.manifests import RankBy
from blindtest.scoring.board import build_board
from blindtest.scoring.scorecard import Scored

MONTH = "month"
UNKNOWN = "(none)"
MAX_PARTS = 200


def board_of(store: Store, rank_by: RankBy | None, panel: str | None, by: str | None) -> Leaderboard:
    """`by` is a tag's column, or "month" for the month in which each case was opened."""
    scored = cached_scores(store, run_ids(store))
    if rank_by or panel or by:
        return _only(panel, _divided(store, scored, rank_by, panel, by))
    return cached_standings(store, scored)


def rebuild_board(store: Store, rank_by: RankBy | None, panel: str | None, by: str | None) -> Leaderboard:
    """`board_of`, from new scores. It writes the generated files, which have every panel and no parts."""
    with store.transaction():
        scored = score_runs(store, run_ids(store))
        board = _divided(store, scored, rank_by, panel, by)
        if board.rank_by == store.config.rank_by:
            plain = replace(board, groups=tuple(replace(group, by=()) for group in board.groups))
        else:
            plain = standings(store, scored)
        write_generated(store, scored, plain)
    return _only(panel, board)


def _only(panel: str | None, board: Leaderboard) -> Leaderboard:
    return replace(board, groups=tuple(group for group in board.groups if panel in (None, group.panel)))


def _divided(
    store: Store, scored: Sequence[Scored], rank_by: RankBy | None, panel: str | None, by: str | None
) -> Leaderboard:
    """Every group, with parts for those of `panel`."""
    if panel is not None:
        require_panel(store, panel)
    loader, columns = EvidenceLoader(store), set[str]()

    def parts(id: str) -> dict[str, list[int]]:
        if by is None or panel not in (None, id):
            return {}
        cases = loader.panel(id).cases
        columns.update(tag.partition("=")[0] for case in cases for tag in case.tags)
        return _limited(divide(cases, by), by)

    board = build_board(scored, store.live(Event), rank_by or store.config.rank_by, parts)
    groups = _only(panel, board).groups
    if by is not None and groups and not any(group.by for group in groups):
        raise InputError(
            "No case here has a date. Give the cases dates with --date COLUMN."
            if by == MONTH
            else f'No case here has a tag from the column "{by}". {suggest(by, [*sorted(columns), MONTH])}'
        )
    return board


def _limited(parts: dict[str, list[int]], by: str) -> dict[str, list[int]]:
    if len(parts) > MAX_PARTS:
        raise InputError(f'"{by}" has {len(parts):,} values, and --by takes {MAX_PARTS}. Choose another tag.')
    return parts


def divide(cases: Sequence[Case], by: str) -> dict[str, list[int]]:
    """A case with several values counts in each."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for at, case in enumerate(cases):
        for value in _values(case, by) or [UNKNOWN]:
            places[value].append(at)
    if places.keys() == {UNKNOWN}:
        return {}
    return dict(sorted(places.items(), key=lambda part: (part[0] == UNKNOWN, part[0])))


def _values(case: Case, by: str) -> list[str]:
    if by == MONTH:
        return [case.date[:7]] if case.date else []
    tags = (tag.partition("=") for tag in case.tags)
    return [value for column, _, value in tags if column.casefold() == by.casefold()]
