"""What `compare` finds between two runs."""

from blindtest.records.base import Result
from blindtest.records.runs import Grade
from blindtest.records.scores import CorrectedDifference, Doubt, Interval


class Contrast(Result):
    """A against B on some cases."""

    n: int
    better: int
    """The cases where A beats B."""
    worse: int
    tied: int
    difference: float
    """A's raw accuracy less B's."""
    interval: Interval
    p: float
    significant: bool
    test: str


class Flipped(Result):
    """A case on which two runs earned different weights."""

    case: str
    a: Grade
    b: Grade
    difference: float


class Comparison(Contrast):
    """Two runs, paired by case."""

    a: str
    b: str
    rule: str | None
    a_accuracy: float
    b_accuracy: float
    sentence: str
    cases_needed: int | None
    """About how many cases in all would settle it. Null when it is settled, or there is no gap to measure."""
    warnings: tuple[str, ...]
    unfit: tuple[str, ...]
    """The warnings that fail a gate, even where A does not score worse."""
    by_case: Contrast | None
    """Given when the families are too few to say much."""
    by_tag: dict[str, Contrast]
    """Their p-values are Holm-corrected over the tags."""
    flipped: tuple[Flipped, ...]
    corrected: CorrectedDifference | None
    doubts: tuple[Doubt, ...]
    """What stands against the sentence, which also says it."""
    provisional: bool
    no_worse: bool
    """A passes as a replacement for B. `--fail-if-worse` exits 1 unless this holds."""
    metric: str | None = None
    """As on a scorecard."""
