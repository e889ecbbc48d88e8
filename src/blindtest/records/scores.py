"""A run's scorecard, and the figures that the leaderboard and comparisons share with it.

Rates are fractions rounded to 6 places, and an interval is a 95% `[low, high]`.
"""

from blindtest.records.answers import Blinding, Navigation
from blindtest.records.base import Result, Task
from blindtest.records.runs import Undecided
from blindtest.records.truth import Quality

Interval = tuple[float, float]


class Doubt(Result):
    """Something that stands against a claim."""

    kind: str
    text: str
    command: str
    """What would settle it."""
    blocks: bool
    """The claim cannot be made. Otherwise it is provisional."""


class Efficiency(Result):
    """What the answers took. What was not measured is null, never 0."""

    compute_seconds: float | None
    """The total over the panel, as are `tokens`, `cost` and `navigation`."""
    tokens: int | None
    cost: float | None
    navigation: Navigation | None
    size_bytes: int | None
    """The strategy's frozen files. Null when it ran elsewhere."""
    human_follow_seconds: float | None
    """Per case: the mean time to read a decision chain, over the answers that have one."""
    partly_measured: dict[str, int] = {}
    """The totals that are null because only some cases reported them, each with the number that did."""


class Figures(Result):
    """The counts and rates of one set of grades. A rate on no gradable cases is null."""

    n: int
    gradable: int
    correct: int
    partial: int
    wrong: int
    unverifiable: int
    unverifiable_by_reason: dict[Undecided, int]
    raw_accuracy: float
    raw_interval: Interval
    accuracy_on_gradable: float | None
    gradable_interval: Interval | None
    defensibility: float | None
    defensibility_interval: Interval | None
    abstention_rate: float
    abstention_interval: Interval
    escalation_rate: float
    escalation_interval: Interval
    metrics: dict[str, float]
    """Retrieval: the mean of each metric over the panel."""


class Repeats(Result):
    """How a run's repeats came out, each taken alone."""

    n: int
    raw_accuracies: tuple[float, ...]
    spread: float
    """Their standard deviation."""
    varied: int
    """The cases on which the repeats did not all earn the same."""
    cost: float | None
    """Of them all. `efficiency` is that of the mean repeat."""


class Scorecard(Figures):
    """How one run came out, with people's overrides applied."""

    run: str
    attempt: str
    strategy: str
    title: str
    kind: str
    dataset: str
    task: Task
    panel: str
    judge: str
    truth: str
    blinding: Blinding
    truth_quality: dict[Quality, int]
    families: int | None
    """How many independent units the intervals rest on. Null when every case stands alone."""
    raw_interval_by_case: Interval | None
    """Given when the families are too few to say much."""
    supplied: bool
    overridden: int
    failures: int
    """Errors that were counted as wrong."""
    contaminated: int
    """Cases whose text was found in the strategy's files."""
    efficiency: Efficiency
    caveats: tuple[str, ...]
    written_by: str
    """The release that computed it."""
    carried: int = 0
    """Answers that were taken from the strategy's earlier attempts."""
    repeats: Repeats | None = None
    """With repeats, each case weighs their mean, and the counts are the mean repeat's, rounded."""
    metric: str | None = None
    """Retrieval: the metric whose mean `raw_accuracy` is, such as `ndcg@10`."""


class Corrected(Result):
    """Raw accuracy as people would have graded it, estimated from their labels on a random sample."""

    labels: int
    raw_accuracy: float
    raw_interval: Interval


class CorrectedDifference(Result):
    """One run's raw accuracy less another's as people would grade them, from labels on the same cases."""

    difference: float
    interval: Interval
    significant: bool
    labels: int
    """How many cases it rests on."""
    more_labels: int | None
    """About how many more cases would settle it.

    0 when all that could are labelled. Otherwise null when it is settled, or the panel has too few left.
    """
