"""Gathering what the HTML report shows, counting a look at the holdout, and writing the file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from blindtest.backtest.board import cached_standings
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.score import cached_scores
from blindtest.errors import InputError
from blindtest.ledger import atomic, layout
from blindtest.ledger.destination import prepare
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.events import Event
from blindtest.records.leaderboard import Group
from blindtest.records.transcripts import Transcript
from blindtest.records.truth import version_number
from blindtest.report.html import OPENING, Audience, Contents, breakdowns, render_report
from blindtest.scoring.board import build_board
from blindtest.scoring.evidence import Evidence
from blindtest.studies.holdout.looks import disclose
from blindtest.studies.results.ancestry import ancestry, quoting_holdout
from blindtest.studies.results.details import dev_transcripts

_TRANSCRIPT_CHARACTERS = 2_000_000
"""For each run."""
_TOO_MANY = "This run's transcripts are too many for the report. `blindtest show RUN CASE` has this one."
_MAY_QUOTE = "It is left out, since this strategy's files may quote holdout cases."


def write_report(store: Store, path: Path | None, summary: bool, holdout: bool) -> Path:
    """Write the report and return its path. `summary` leaves out all case text; `holdout` is a look."""
    if summary and holdout:
        raise InputError("--summary leaves out all case text, and --holdout adds more. Choose one.")
    target = prepare(store, path or store.root / layout.REPORT, (".html", ".htm"), OPENING)
    atomic.write_one(target, render_report(_gather(store, Audience(summary, holdout))))
    return target


def _gather(store: Store, audience: Audience) -> Contents:
    loader = EvidenceLoader(store)
    runs = {id: loader.evidence(id) for id in run_ids(store)}
    strategies = {run.attempt.strategy for run in runs.values()}
    if audience.holdout:
        disclose(store, runs.values())
        guarded: set[str] = set()
    else:
        guarded = strategies if audience.summary else quoting_holdout(loader, runs.values())
    scored = cached_scores(store, list(runs))
    board = cached_standings(store, scored)
    events = store.live(Event)
    return Contents(
        audience=audience,
        groups=sorted(board.groups, key=_prominence),
        rank_by=board.rank_by,
        evidence=runs,
        scored=dict(zip(runs, scored, strict=True)),
        events=events,
        history=store.history,
        erased={group.dataset: loader.dataset(group.dataset).erased for group in board.groups},
        ancestry={id: ancestry(store, id, guarded) for id in strategies},
        breakdowns=breakdowns(
            runs, audience, lambda parts: build_board(scored, events, board.rank_by, parts)
        ),
        transcripts=_transcripts(loader, runs, audience),
    )


def _transcripts(
    loader: EvidenceLoader, runs: Mapping[str, Evidence], audience: Audience
) -> dict[str, dict[str, Transcript | str]]:
    if audience.summary:
        return {}
    guarded = set() if audience.holdout else quoting_holdout(loader, runs.values(), any_file=True)

    def shown(run: Evidence) -> Iterator[tuple[str, Transcript | str]]:
        characters = 0
        for case, transcript in dev_transcripts(loader.store, run):
            characters += sum(
                len(one.text) for call in transcript.calls for one in (*call.request, *call.reply)
            )
            if guarded.intersection(run.lineage):
                yield case, _MAY_QUOTE
            else:
                yield case, transcript if characters <= _TRANSCRIPT_CHARACTERS else _TOO_MANY

    return {id: dict(shown(run)) for id, run in runs.items()}


def _prominence(group: Group) -> tuple[object, ...]:
    """The page opens on the first group, so a dataset's newest truth and fullest group lead."""
    ranked = sum(row.rank is not None for row in group.rows)
    return not ranked, group.dataset, -version_number(group.truth), -ranked, -group.n
