"""All that the report is drawn from. It is gathered beforehand, so drawing never touches the ledger."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from blindtest.backtest.results import CaseResult
from blindtest.records.events import Event
from blindtest.records.leaderboard import Group, Standings
from blindtest.records.manifests import RankBy
from blindtest.records.transcripts import Transcript
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.scorecard import Scored
from blindtest.studies.results.ancestry import Ancestor


class Audience(NamedTuple):
    """The readers that a report is meant for."""

    summary: bool
    """They may read no case text."""
    holdout: bool
    """They may read the holdout's too."""

    def may_read(self, result: CaseResult) -> bool:
        return not self.summary and (self.holdout or result.split == "dev")


class Breakdown(NamedTuple):
    """A group's standings for each value of a tag, or for each month."""

    column: str | None
    """None for months."""
    dev_only: bool
    """The tag would tell the holdout's truth."""
    parts: Sequence[Standings]


@dataclass(frozen=True, kw_only=True)
class Contents:
    audience: Audience
    groups: Sequence[Group]
    """In the order of the page."""
    rank_by: RankBy
    evidence: Mapping[str, Evidence]
    """By run."""
    scored: Mapping[str, Scored]
    """By run."""
    events: Mapping[str, Event]
    """Those that count, by id, oldest first."""
    history: Mapping[str, Event]
    """The superseded ones too."""
    erased: Mapping[str, Collection[str]]
    """The erased cases of each dataset."""
    ancestry: Mapping[str, list[Ancestor]]
    """By strategy, without the changes that the audience may not read."""
    breakdowns: Mapping[str, Sequence[Breakdown]]
    """By the first run of each group."""
    transcripts: Mapping[str, Mapping[str, Transcript | str]]
    """By run, then by case. Only dev cases have one. A text says why it is left out."""
