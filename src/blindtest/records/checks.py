"""Events that measure a judge, or how steady a strategy is."""

from blindtest.records.base import CaseId, Count, Fraction, Id, Record, Sha256, TruthVersion
from blindtest.records.events import Event
from blindtest.records.runs import Grade


class Drawn(Record):
    run: str
    case: CaseId


class Sample(Event):
    """Answers that the tool drew at random for people to grade, in the order to be graded."""

    panel: Id
    judge: Id
    truth: TruthVersion
    seed: int
    drawn: tuple[Drawn, ...]


class Label(Event):
    """A person's grade, given without sight of the judge's. It measures the judge and changes no run."""

    dataset: Id
    truth: TruthVersion
    case: CaseId
    answer: str
    """The answer's key."""
    grade: Grade | None
    """None takes back the label that this one supersedes."""
    sample: Sha256 | None = None
    """The sample that the answer was drawn in. Only such labels correct a score."""


class Probe(Record):
    """How a judge did on one kind of answer whose grade is known."""

    name: str
    n: Count
    passed: Count


class Calibration(Event):
    """A judge, held against known answers and against people's labels."""

    judge: Id
    probes: tuple[Probe, ...] = ()
    n: Count = 0
    """How many labels it was compared with."""
    agreement: Fraction | None = None
    kappa: float | None = None
    kappa_interval: tuple[float, float] | None = None


class Consistency(Event):
    """A strategy or judge was asked the same things twice."""

    subject: str
    """`strategies/ID` or `judges/ID`."""
    panel: Id
    n: Count
    """The questions that were answered both times."""
    flipped: tuple[CaseId, ...]
    errors: Count = 0
