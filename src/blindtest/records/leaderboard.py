"""The leaderboard: groups of runs, each with its rows and what is known of its judge.

Sentences are kept here so that every way of showing a board uses the same words. They are plain text, to be
escaped.
"""

from typing import Literal

from blindtest.records.answers import Blinding
from blindtest.records.base import Result, Task
from blindtest.records.manifests import RankBy
from blindtest.records.scores import (
    Corrected,
    CorrectedDifference,
    Doubt,
    Efficiency,
    Figures,
    Interval,
    Repeats,
)
from blindtest.records.truth import Quality

CostBasis = Literal["cost", "tokens", "compute_seconds", "human_follow_seconds"]


class Flips(Result):
    """How often the same question got another answer."""

    n: int
    rate: float
    interval: Interval


class Forward(Result):
    """A run on the cases whose outcome entered the ledger after its strategy was frozen."""

    n: int
    raw_accuracy: float
    raw_interval: Interval
    unfitted_from: Literal["ledger", "tracker"]
    """Its author cannot have fitted this from the ledger. With `tracker`, not from there either."""
    closed_after_freeze: int
    """It is `tracker` when these are all of the cases."""
    reaches_outside: bool
    """The strategy uses files or a service that could have been changed since the freeze."""


class Row(Figures, kw_only=True):
    """One run on the board, or one of the tool's own controls."""

    rank: int | None = None
    """In the board's order. It and the next three are null for a control and for an unranked run."""
    raw_rank: int | None = None
    gradable_rank: int | None = None
    rank_range: tuple[int, int] | None = None
    """The ranks that its true raw accuracy could hold."""
    strategy: str
    name: str
    """What to call the row: the strategy, with the attempt's number where the group has several."""
    title: str = ""
    kind: str = ""
    run: str | None = None
    control: bool = False
    blinding: Blinding | None = None
    retracted: str | None = None
    """The reason."""
    supplied: bool = False
    overridden: int = 0
    failures: int = 0
    contaminated: int = 0
    """A cascade also answers for its components, here and in the next two."""
    in_sample: int = 0
    """Cases that prompted an amendment to this strategy or to one that it was forked from."""
    holdout_looks: int = 0
    beats_control: bool | None = None
    best_trade_off: bool = False
    """No other row beats it on both raw accuracy and the group's `cost_basis`."""
    flips: Flips | None = None
    corrected: Corrected | None = None
    efficiency: Efficiency | None = None
    marks: tuple[str, ...] = ()
    """What a reader should know of this row, in a few words each."""
    corrected_gap: CorrectedDifference | None = None
    """How far the group's first row is ahead of this one, by people's labels."""
    forward: Forward | None = None
    carried: int = 0
    repeats: Repeats | None = None


class Standing(Result):
    run: str
    strategy: str
    name: str
    raw_accuracy: float
    raw_interval: Interval
    rank_range: tuple[int, int]


class Standings(Result):
    """A group's ranked runs, seen another way. The best comes first."""

    title: str
    n: int
    leader: str | None
    sentence: str
    rows: tuple[Standing, ...]


class Change(Result):
    """One attempt's raw accuracy under two gradings."""

    attempt: str
    strategy: str
    name: str
    before: float
    after: float
    difference: float
    significant: bool


class Changes(Result):
    """How the same answers fared here, against an earlier judge or truth."""

    title: str
    judge: str
    truth: str
    """With `judge`, the earlier group."""
    sentence: str
    rows: tuple[Change, ...]


class GraderAgreement(Result):
    """How well people agree with each other. No judge can be expected to agree with them better."""

    answers: int
    """Those that two or more people labelled."""
    agreement: float
    kappa: float | None


class JudgeCheck(Result):
    """What is known of a judge's own quality."""

    checked: bool
    labels: int
    kappa: float | None
    flips: Flips | None
    sentence: str
    graders: GraderAgreement | None = None
    by_rule: bool = False
    """It compares labels or rankings by a fixed rule, and needs no check."""


class FindingsCheck(Result):
    """What is known of the panel's distilled truths."""

    findings: int
    checked: int
    """By a person."""
    stood: int
    """Those that were accepted as they were."""
    sentence: str


class Group(Result):
    """The runs that can be ranked together."""

    panel: str
    judge: str
    truth: str
    corpora: dict[str, str]
    dataset: str
    task: Task
    title: str
    n: int
    truth_quality: dict[Quality, int]
    families: int | None
    leader: str | None
    """The strategy that beats every other, if one does and no doubt blocks that."""
    sentence: str
    warnings: tuple[str, ...]
    judge_check: JudgeCheck
    cost_basis: CostBasis | None
    """The figure of `efficiency` that trade-offs were judged on."""
    rows: tuple[Row, ...]
    """The ranked runs, then the unranked ones, then the control."""
    strong_only: Standings | None
    """Given when only some truths are strong."""
    by_case: Standings | None
    """Given when the families are too few to say much."""
    changes: Changes | None
    doubts: tuple[Doubt, ...] = ()
    """What stands against the sentence, which also says it."""
    provisional: bool = False
    findings: FindingsCheck | None = None
    newest: bool = False
    """Of its dataset's groups, this has the newest truth and was started last."""
    by: tuple[Standings, ...] = ()
    """The standings for each value of a tag, or each month, when `board --by` asks for them."""
    metric: str | None = None
    """As on a scorecard."""


class Leaderboard(Result):
    """Every run, ranked with its like."""

    rank_by: RankBy
    groups: tuple[Group, ...]
    written_by: str
    """The release that computed it."""
