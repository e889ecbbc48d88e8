"""What a strategy is asked, what it answers, and the attempt that keeps its answers."""

import math
from collections import Counter
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import astuple

from blindtest.records.base import (
    Amount,
    CaseId,
    Count,
    Day,
    Fraction,
    Id,
    Pins,
    Positive,
    Record,
    TruthVersion,
    digest,
)

Blinding = Literal["enforced", "networked", "unenforced", "attested"]
BLINDING_LEVELS: tuple[Blinding, ...] = ("enforced", "networked", "unenforced", "attested")
"""From the strongest to the weakest."""

CommitId = Annotated[str, Meta(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]

FailureKind = Literal["timeout", "auth", "quota", "invalid_response", "provider_error", "crash"]

_answer_key = lru_cache(1024)(digest)  # A verdict run gives the same few labels over and over.


class PastCase(Record, gc=False):
    """A dev case that was closed before the one that is asked was opened."""

    input: str
    truth: str
    """Its first acceptable answer."""


class Question(Record, gc=False):
    """All that a strategy is told about a case."""

    id: str
    """Opaque: it derives from the input alone."""
    input: str
    source: str | None = None
    k: int | None = None
    """Retrieval: how many results to serve."""
    history: tuple[PastCase, ...] | None = None
    """The most similar first. None unless the strategy has the setting."""
    day: Day | None = None
    """When it was opened, if what goes with it depends on that. It is for the drivers: see `day_of`."""
    fields: dict[str, Any] | None = None
    """The input's columns by name. None where the dataset did not keep them."""
    commit: str | None = None
    """What its workspace is at. This too is for the drivers."""


class Hit(Record):
    """One result of a search."""

    path: str
    source: str | None = None
    lines: tuple[int, int] | None = None
    """The first and last line of a chunk, counted from 1. None for a whole document."""


class Navigation(Record):
    """The way through a set of flowcharts."""

    charts_opened: Count
    nodes_visited: Count
    decisions_made: Count


class Answer(Record, tag="answer", gc=False):
    """A strategy's reply to one question: text, a label, a set of labels, or a ranked list."""

    answer: str | tuple[Hit, ...] = ""
    confidence: Fraction | None = None
    abstain: bool = False
    escalate: bool = False
    """The strategy hands the case to a person."""
    borderline: bool = False
    classification: str | None = None
    cited: tuple[str, ...] = ()
    justification: str | None = None
    chain: tuple[str, ...] = ()
    """The steps that a person would follow to reach this answer."""
    path: tuple[str, ...] = ()
    """The flowchart nodes walked, each as `CHART:NODE`."""
    navigation: Navigation | None = None
    component: str | None = None
    """The attempt that a cascade took this answer from."""
    probabilities: dict[str, Fraction] = {}
    """By label. The answer is the likeliest one or, for a set, all from 0.5 up, unless the strategy chose."""

    @property
    def declined(self) -> bool:
        return self.abstain or self.escalate

    @property
    def key(self) -> str:
        """Equal for equal answers. Grades and overrides are filed under it."""
        return _answer_key(self.answer, self.abstain, self.escalate)


class Failure(Record, tag="failure"):
    """Why there is no answer. Only the kind and status are kept, since a reply may hold secrets."""

    kind: FailureKind
    status: int | None = None
    """The HTTP status or the exit code."""

    @property
    def key(self) -> str:
        return digest(None)


class Usage(Record, gc=False):
    """What some work took. What was not measured is None, never 0."""

    seconds: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Amount | None = None


class Prediction(Record, gc=False):
    """How one case came out. A failure is only ever recorded under `--errors-as-wrong`."""

    case: CaseId
    outcome: Answer | Failure
    usage: Usage = Usage()
    carried_from: str | None = None
    """The attempt that first gave this answer, where the strategy was not asked again."""
    history: tuple[CaseId, ...] = ()
    """The past cases that went with the case, the most similar first. A cascade has its components'."""
    commit: CommitId | None = None
    """What its workspace was at."""

    def drew_on(self, cases: Set[str]) -> bool:
        """Whether it was shown any of these cases, and so may repeat their text."""
        return bool(self.history) and not cases.isdisjoint(self.history)


class Predictions(Record):
    """One prediction for each case of the panel, in the panel's order."""

    predictions: tuple[Prediction, ...]
    later_repeats: tuple[tuple[Prediction, ...], ...] = ()
    """The same for the second repeat, and so on."""

    @property
    def by_repeat(self) -> tuple[tuple[Prediction, ...], ...]:
        return self.predictions, *self.later_repeats


class HistorySource(Record):
    """What an attempt's past cases were drawn from. The attempt pins these files."""

    truth: TruthVersion
    batches: tuple[str, ...]
    revision: Positive
    """Of the way in which they were chosen."""
    annotations: tuple[str, ...] = ()
    """The events that had by then given cases a date or a family."""


class LaterCommits(Record):
    """A mount whose git history runs past the opening of some of the panel's cases."""

    mount: str
    until: Day
    """The day of its newest commit."""
    cases: Positive


class Attempt(Record):
    """One strategy's pass over one panel."""

    strategy: Id
    panel: Id
    number: Annotated[int, Meta(ge=1)]
    blinding: Blinding
    recorded: str
    """When, in UTC."""
    tool: str
    """The release of blindtest that recorded it."""
    pins: Pins
    sandbox: str | None = None
    """The back end that confined the user's code."""
    errors_as_wrong: bool = False
    components: tuple[str, ...] = ()
    """The attempts that a cascade was composed of."""
    corpora: dict[str, str] = {}
    """Retrieval: the version that each corpus had."""
    depth: int | None = None
    """Retrieval: how many results each query asked for."""
    revision: Positive | None = None
    """The revision of the engine that answered. None for answers that were made elsewhere."""
    dependencies: dict[str, str] = {}
    """What it rested on outside the ledger: a hash or version by name, such as `mount:PATH` or `model`."""
    repeats: Positive = 1
    """How many answers it has to each case."""
    carried: dict[str, Positive] = {}
    """The earlier attempts that it took answers from, and how many from each."""
    history: HistorySource | None = None
    later_commits: LaterCommits | None = None

    @property
    def id(self) -> str:
        return f"{self.strategy}__{self.panel}__{self.number}"

    @property
    def submitted(self) -> bool:
        """Its answers were made elsewhere. A cascade of such attempts is attested too, but was run here."""
        return self.blinding == "attested" and not self.components


def count_carried(by_repeat: Iterable[Iterable[Prediction]]) -> dict[str, int]:
    """How many of the predictions each earlier attempt gave."""
    return dict(Counter([one.carried_from for repeat in by_repeat for one in repeat if one.carried_from]))


def weakest(levels: Iterable[Blinding]) -> Blinding:
    return max(levels, key=BLINDING_LEVELS.index)


def total(usages: Iterable[Usage]) -> Usage:
    """Add up exactly. A figure that no part measured stays None."""
    parts = list(usages)
    seconds = [part.seconds for part in parts if part.seconds is not None]
    sent = [part.input_tokens for part in parts if part.input_tokens is not None]
    received = [part.output_tokens for part in parts if part.output_tokens is not None]
    cost = [part.cost for part in parts if part.cost is not None]
    return Usage(
        seconds=round(math.fsum(seconds), 6) if seconds else None,
        input_tokens=sum(sent) if sent else None,
        output_tokens=sum(received) if received else None,
        cost=round(math.fsum(cost), 10) if cost else None,
    )


def total_navigation(walks: Iterable[Navigation | None]) -> Navigation | None:
    taken = [astuple(walk) for walk in walks if walk]
    return Navigation(*map(sum, zip(*taken, strict=True))) if taken else None
