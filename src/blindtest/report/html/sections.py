"""What the page shows of each group, for the readers that it is meant for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from blindtest.backtest.evidence import Archive
from blindtest.ledger.datasets import version_number
from blindtest.records.base import digest
from blindtest.records.scores import Group, Leaderboard, Row
from blindtest.report.html.charts import Duels, TradeOff, duels, trade_offs
from blindtest.report.html.lineage import Ancestor, ancestry
from blindtest.report.html.trust import Check, checks, other_warnings
from blindtest.scoring.controls import CONSTANT
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.scorecard import Scored

_UNNAMED_CONSTANT = "always the commonest label"


class Audience(NamedTuple):
    summary: bool
    """They may read no case text."""
    holdout: bool
    """They may read the holdout's too."""


@dataclass(frozen=True)
class Section:
    key: str
    """The group's name in links. It does not change as the ledger grows."""
    group: Group
    ranked: list[Row]
    runs: list[tuple[Row, Evidence]]
    """The ranked runs, then the retracted ones."""
    holdout_cases: int
    checks: list[Check]
    warnings: list[str]
    duels: Duels | None
    trade_offs: list[TradeOff]
    lineages: dict[str, list[Ancestor]]


def sections(
    archive: Archive,
    board: Leaderboard,
    evidence: Mapping[str, Evidence],
    scored: Sequence[Scored],
    audience: Audience,
) -> list[Section]:
    """The page opens on the first, so a dataset's newest truth and fullest group lead."""
    scores = {run.card.run: run for run in scored}
    lineages = {
        strategy: ancestry(archive, strategy, summary=audience.summary, holdout=audience.holdout)
        for strategy in {run.card.strategy for run in scored}
    }
    found = []
    for group in sorted(board.groups, key=_prominence):
        group = _without_case_text(group) if audience.summary else group
        runs = [(row, evidence[row.run]) for row in group.rows if row.run]
        ranked = [row for row in group.rows if row.rank]
        corpora = [digest(group.corpora)] if group.corpora else []
        found.append(
            Section(
                key="__".join([group.panel, group.judge, group.truth, *corpora]),
                group=group,
                ranked=ranked,
                runs=runs,
                holdout_cases=sum(case.split == "holdout" for case in runs[0][1].cases),
                checks=checks(group, ranked),
                warnings=other_warnings(group, ranked),
                duels=duels([(row, scores[run.run.id]) for row, run in runs if row.rank]),
                trade_offs=trade_offs(group, ranked),
                lineages={row.strategy: lineages[row.strategy] for row, _ in runs},
            )
        )
    return found


def _prominence(group: Group) -> tuple[object, ...]:
    ranked = sum(row.rank is not None for row in group.rows)
    return not ranked, group.dataset, -version_number(group.truth), -ranked, -group.n


def _without_case_text(group: Group) -> Group:
    """A board quotes in two places: the constant control is named by a truth, and a retraction has a note."""
    rows, warnings = [], group.warnings
    for row in group.rows:
        if row.strategy == CONSTANT:
            warnings = tuple(warning.replace(row.name, _UNNAMED_CONSTANT) for warning in warnings)
            row = replace(row, name=_UNNAMED_CONSTANT)
        if row.retracted:
            marks = tuple("retracted" if mark.startswith("retracted") else mark for mark in row.marks)
            row = replace(row, retracted="", marks=marks)
        rows.append(row)
    return replace(group, rows=tuple(rows), warnings=warnings)
