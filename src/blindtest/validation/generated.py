"""The generated files follow from the recorded ones.

A file that this release wrote must be exactly what it would write again. One that another release wrote may
differ in layout, ranks and sentences, and must have the same figures.
"""

import re

from msgspec.structs import replace

from blindtest.backtest.board import generated_files, standings
from blindtest.ledger import kinds, layout
from blindtest.ledger.files import Damaged
from blindtest.ledger.store import Store, parse
from blindtest.ledger.upgrades import FORMAT_1_RELEASE
from blindtest.records.base import same_json
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.scores import Scorecard
from blindtest.records.thresholds import CurrentThresholds
from blindtest.scoring.scorecard import Scored
from blindtest.validation.figures import json_difference, markdown_difference
from blindtest.validation.problems import ValidationLog
from blindtest.version import release_stamp

_REGENERATE = "Run `blindtest board`, which writes it anew from the recorded files."
_STALE = "is stale or was edited: the recorded files give something else"


def check_generated(store: Store, scored: list[Scored], log: ValidationLog, *, whole: bool) -> None:
    """Where a run is damaged the board cannot be recomputed, but the other scorecards can."""
    expected: dict[str, bytes] = {}
    with log.about(layout.CONFIG):
        expected = generated_files(store, scored, standings(store, scored))
    board = _from_another_release(store, layout.BOARD_JSON)
    for path, fresh in expected.items():
        if path.startswith("schemas/") and board is not None:
            continue  # They go with the board's release, which may know other kinds of file.
        if path.startswith(layout.THRESHOLDS) and board is not None:
            if store.exists(path) and not _same_rules(store.bytes_of(path) or b"", fresh):
                log.add(Damaged(path, f"{_STALE} for its rules.", _REGENERATE))
        elif not store.exists(path):
            log.add(Damaged(path, "is missing.", _REGENERATE))
        elif whole or not path.startswith("scoreboard/"):
            other = _from_another_release(store, path) if layout.unit(path).startswith("runs/") else board
            if other is not None:
                log.from_other_releases[path] = other.written_by
            if problem := _problem(path, store.bytes_of(path) or b"", fresh, other):
                log.add(Damaged(path, problem, _REGENERATE))
    _check_strays(store, expected, log)


def _check_strays(store: Store, expected: dict[str, bytes], log: ValidationLog) -> None:
    for path in store.walk(layout.THRESHOLDS) if expected else ():
        if path not in expected and kinds.type_of(path):
            log.add(Damaged(path, "follows from no recorded decision.", "Remove the file."))
    for path in store.walk("runs"):
        if layout.is_generated(path) and not store.exists(f"{layout.unit(path)}/run.json"):
            log.add(Damaged(path, "belongs to no run.", "Restore the run from git, or remove the file."))


def _from_another_release(store: Store, path: str) -> Scorecard | Leaderboard | None:
    """What a file holds, if it is well formed and names another release that could have written it."""
    try:
        stored: Scorecard | Leaderboard = parse(path, store.bytes_of(path) or b"", kinds.type_of(path))
    except Damaged:
        return None
    left_behind = stored.written_by == FORMAT_1_RELEASE and store.read_format() > 1
    return None if left_behind or stored.written_by == release_stamp() else stored


def _problem(path: str, stored: bytes, fresh: bytes, other: Scorecard | Leaderboard | None) -> str | None:
    """`other` is what another release wrote there, or for the Markdown board, into its JSON twin."""
    if other is None:
        return None if same_json(_gist(path, stored), _gist(path, fresh)) else f"{_STALE}."
    if path == layout.BOARD_MARKDOWN and isinstance(other, Leaderboard):
        difference = markdown_difference(stored, other)
    else:
        difference = json_difference(stored, fresh)
    return difference and f"{_STALE} for {difference}."


def _same_rules(stored: bytes, fresh: bytes) -> bool:
    """Another release may word its reasons otherwise, and must let the same answers through."""
    try:
        both = [parse("", data, CurrentThresholds) for data in (stored, fresh)]
    except Damaged:
        return False
    theirs, ours = ([replace(rule, reason="") for rule in one.rules] for one in both)
    return theirs == ours


def _gist(path: str, data: bytes) -> bytes:
    """What must match. A schema's descriptions are no part of the format."""
    return re.sub(rb'(?m)^ *"description": ".*\n', b"", data) if path.startswith("schemas/") else data
