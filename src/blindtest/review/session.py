"""What every queue behind the page has: cards, a choice on each, and a ledger that others change too."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

import msgspec

from blindtest.errors import InputError
from blindtest.ledger.datasets import dataset_ids
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.base import Result, digest
from blindtest.records.truth import Quality, Turn
from blindtest.studies.judging.labelling import Grader
from blindtest.studies.truth.thread_messages import SPEAKERS
from blindtest.text.markup import to_html
from blindtest.text.plurals import agreeing, count

Queue = Literal["sample", "borderline", "triage", "findings"]

_Note = Annotated[str, msgspec.Meta(max_length=2000)]


class Refused(InputError):
    """A choice that cannot be recorded. Unlike other errors, it is safe to show on the page."""


class Choice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a person made of a card: a grade, a bucket, or a decision on a finding."""

    value: str
    note: _Note = ""
    override: bool = False
    amendment: _Note = ""
    live_gap: bool = False
    finding: str = ""
    """The reviewer's own wording."""


class Passage(Result):
    """An acceptable answer, or one message of a thread."""

    html: str
    speaker: str = ""


class CardView(Result):
    """All that the page is told about a card. `input` and `answer` are HTML from `to_html`."""

    input: str
    truth: tuple[Passage, ...]
    quality: Quality
    answer: str
    about: str = ""
    """Triage: the case, and the tool's proposal. Findings: the text for an edit to start from."""
    quotes: tuple[str, ...] = ()


class ReviewSession(ABC):
    """Use it inside `current()`, which holds the ledger's lock and notices what others have recorded."""

    queue: Queue
    title: str
    """For the page, so in a blind queue it names no run."""

    def __init__(self, store: Store, grader: Grader) -> None:
        self.store, self.grader = store, grader
        self._loaded: int | None = None

    @contextmanager
    def current(self) -> Iterator[None]:
        with self.store.transaction():
            loaded, self._loaded = self._loaded, None  # After an error, what is in memory may be ahead.
            if loaded != _ledger_state(self.store):
                self.store.purge_after_erasures()
                self.load()
            yield
            loaded = _ledger_state(self.store)
        self._loaded = loaded

    def version(self, id: str) -> str:
        """Names the card's choice, so that a tab which has not seen it cannot replace it. Empty for none."""
        return digest(choice) if (choice := self.choice(id)) else ""

    def waiting(self) -> list[str]:
        return [id for id in self.cards() if self.choice(id) is None]

    @abstractmethod
    def load(self) -> None:
        """Read the queue from the ledger."""

    @abstractmethod
    def cards(self) -> Sequence[str]:
        """The ids, in the order to be shown."""

    @abstractmethod
    def knows(self, id: str) -> bool:
        """Whether it can take a choice. One that a colleague has just done can, and an erased one cannot."""

    @abstractmethod
    def view(self, id: str) -> CardView: ...

    @abstractmethod
    def choice(self, id: str) -> Choice | None:
        """The grader's own."""

    @abstractmethod
    def choose(self, id: str, choice: Choice) -> None: ...

    @abstractmethod
    def undo(self, id: str) -> None:
        """Go back to the choice before the last, or to none."""

    def finish(self) -> None:  # noqa: B027
        """Record what had to wait for the end."""


def messages(thread: Sequence[Turn], quotes: Sequence[str] = ()) -> tuple[Passage, ...]:
    return tuple(Passage(to_html(turn.text, quotes), SPEAKERS[turn.by]) for turn in thread)


def more_in_holdout(closed: int) -> str:
    more, them = count(closed, "more is", "more are"), agreeing(closed, "it", "them")
    return f"{more} in the holdout. --holdout opens {them}, and counts as a look."


def _ledger_state(store: Store) -> int:
    """Recorded files are only ever added, so their names show any change."""
    batches = [f"datasets/{id}/{name}" for id in dataset_ids(store) for name in store.names(f"datasets/{id}")]
    files = [f"{batch}/{name}" for batch in batches for name in store.names(batch)]
    return hash((*store.event_paths(), *run_ids(store), *files))
