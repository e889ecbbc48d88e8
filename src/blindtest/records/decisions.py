"""Events on the way from a backtest to a stage that acts alone."""

from typing import Literal

from blindtest.records.base import CaseId, Count, Fraction, Id, Record
from blindtest.records.events import Event

Bucket = Literal["era", "weak-truth", "miss"]


class Triage(Event):
    """A person's confirmed reason for one error."""

    run: str
    case: CaseId
    bucket: Bucket
    amendment: str = ""
    """What the prompt should say to avoid it."""
    live_gap: bool = False
    """An era artifact that would also be an error today."""


class Amendment(Event):
    """A strategy was forked to learn from these cases, so later runs on them are in-sample."""

    run: str
    strategy: Id
    """The fork."""
    dataset: Id
    cases: tuple[CaseId, ...]


class Look(Event):
    """Holdout cases were opened while working on a strategy."""

    strategy: Id
    dataset: Id
    cases: tuple[CaseId, ...]


class RuleDecision(Record):
    rule: str
    threshold: Fraction | None
    status: Literal["act", "review-only"]
    reason: str = ""
    accepted: Count = 0
    right: Count = 0


class Thresholds(Event):
    """The confidence at which each rule may act alone, with the evidence from the holdout."""

    strategy: Id
    dataset: Id
    dev_run: str
    holdout_run: str
    floor: Fraction
    rules: tuple[RuleDecision, ...]
