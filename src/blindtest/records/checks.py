"""Events that measure a judge, a distiller's findings, or how steady a strategy is."""

from typing import Literal, NamedTuple

from blindtest.records.base import CaseId, Count, Fraction, Id, Record, Sha256, TruthVersion
from blindtest.records.events import Event
from blindtest.records.runs import Grade


class Drawn(Record):
    attempt: str
    case: CaseId


class Sample(Event, tag="sample"):
    """Cases that the tool drew at random, whose answers people are to grade, in the order to be graded.

    `who` is the grader that they were drawn for. It names no judge, so the same labels correct the scores
    of every judge of these answers.
    """

    panel: Id
    truth: TruthVersion
    seed: int
    drawn: tuple[Drawn, ...] = ()
    """Format 1 drew each attempt's answers apart. Such labels correct a score, but not a difference."""
    cases: tuple[CaseId, ...] = ()
    """Every run of the panel is labelled on these, the later runs too."""


class Subject(NamedTuple):
    """What a label is about. Equal answers to a case are one subject, whichever runs gave them."""

    dataset: str
    truth: str
    case: str
    answer: str


class Label(Event, tag="label"):
    """A person's grade, given without sight of the judge's. It measures the judge and changes no run."""

    dataset: Id
    truth: TruthVersion
    case: CaseId
    answer: str
    """The answer's key."""
    grade: Grade | None
    """None takes back the label that this one supersedes."""
    sample: Sha256 | None = None
    """The sample that asked for it. A label corrects a score only where a sample drew its answer."""
    model: bool = False
    """A model gave it, so it does not count as people's."""
    by_sheet: bool = False
    """It was read from a sheet, and not given on the page."""
    restores: Sha256 | None = None
    """The earlier label that an undo brought back in this one."""

    @property
    def subject(self) -> Subject:
        return Subject(self.dataset, self.truth, self.case, self.answer)

    @property
    def topic(self) -> object:
        return self.subject, self.model


FindingDecision = Literal["accepted", "edited", "rejected"]


class FindingCheck(Event, tag="finding"):
    """A reviewer's decision on a finding. An edit's text goes into the truth, where it can be erased."""

    dataset: Id
    case: CaseId
    finding: str
    """The key that the distilled truth has."""
    decision: FindingDecision | None
    """None takes back the check that this one supersedes."""
    model: bool = False
    """A model made it, so it does not count as a person's."""
    restores: Sha256 | None = None
    """The earlier check that an undo brought back in this one."""

    @property
    def topic(self) -> object:
        return self.dataset, self.case, self.finding, self.model


class Probe(Record):
    """How a judge did on one kind of answer whose grade is known."""

    name: str
    n: Count
    passed: Count


class Calibration(Event, tag="calibration"):
    """A judge, held against known answers and against people's labels."""

    judge: Id
    probes: tuple[Probe, ...] = ()
    n: Count = 0
    """How many labels it was compared with."""
    agreement: Fraction | None = None
    kappa: float | None = None
    kappa_interval: tuple[float, float] | None = None
    labelled_on: Id | None = None
    """The dataset that all those labels are about, when they are about one."""
    labels: tuple[Sha256, ...] = ()
    """Those from `review` that it rests on."""


class Consistency(Event, tag="consistency"):
    """A strategy or judge was asked the same things twice."""

    subject: str
    """`strategies/ID` or `judges/ID`."""
    panel: Id
    n: Count
    """The questions that were answered both times."""
    flipped: tuple[CaseId, ...]
    errors: Count = 0
