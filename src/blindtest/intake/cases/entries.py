"""An entry is one row of the user's files, which the steps of an import mask, assess and name."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import msgspec

from blindtest.errors import InputError, some
from blindtest.intake.cases.layout import Ticket
from blindtest.intake.masking.fields import mask_by_column, mask_fields
from blindtest.intake.masking.masker import Masker
from blindtest.intake.quality.thread_text import ThreadText
from blindtest.records.base import Task
from blindtest.records.cases import Part, Split
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Quality, Truth, Turn
from blindtest.text.plurals import count, first_few


class Exported(msgspec.Struct, frozen=True, gc=False):
    """A row's text as it was read, by which its stored case is found. It is never masked or cleaned."""

    input: str = ""
    answers: tuple[str, ...] = ()
    family: str | None = None
    tags: tuple[str, ...] = ()
    thread: tuple[Turn, ...] = ()


class Entry(msgspec.Struct, gc=False):
    """One row, in the words of a case."""

    place: str
    id: str
    """Empty where there is no id column."""
    input: str
    verbatim: tuple[object, ...]
    """The input with the space around it. Rows that differ only there are still two rows of a dataset."""
    answers: tuple[str, ...]
    family: str | None
    tags: tuple[str, ...]
    split: Split | None
    quality: Quality | None
    basis: str
    ticket: Ticket | None
    is_from_tracker: bool
    """The answers are the tracker's own outcome, and not a column that the user chose."""
    thread: tuple[Turn, ...] = ()
    """Set where the answers are drawn from it."""
    cleaned: ThreadText | None = None
    """What the thread says, once `draw_answers` has read it. None where the export has no comments."""
    is_stock: bool = False
    """Its written resolution is one that many cases have, and it says nothing of this one."""
    opened: datetime | None = None
    closed: datetime | None = None
    commit: str | None = None
    exported: Exported = Exported()
    part: Part | None = None
    fields: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if not self.exported.input:  # Else this is a copy.
            self.exported = Exported(self.input, self.answers, self.family, self.tags, self.thread)

    @property
    def date(self) -> str | None:
        return self.opened.date().isoformat() if self.opened else None

    @property
    def closing_day(self) -> str | None:
        """A ticket that was opened again may still show when it was first closed."""
        is_open = self.ticket and self.ticket.is_open
        return self.closed.date().isoformat() if self.closed and not is_open else None

    def mask_outcome(self, task: Task, masker: Masker) -> None:
        """A label is never masked: strategies must be able to say it. A thread's answers are drawn later."""
        if self.thread:
            self.thread = tuple(
                Turn(turn.by, self.without_mentions(masker.mask(turn.text), masker)) for turn in self.thread
            )
        elif not TASKS[task].labelled:
            self.answers = tuple(dict.fromkeys(map(masker.mask, self.answers)))
        self.basis = self.basis and masker.mask(self.basis)

    def mask_input(self, masker: Masker, projects: Collection[str]) -> None:
        def masked(text: str) -> str:
            return self.without_mentions(masker.mask_input(text, projects), masker)

        unmasked, self.fields = mask_by_column(self.input, self.fields, masker)
        self.input = masked(unmasked)
        if list(self.fields.values()) == [unmasked]:
            self.fields = dict.fromkeys(self.fields, self.input)
        elif self.input != unmasked:
            with masker.counted_apart():  # This is a second copy of the same text.
                self.fields = mask_fields(self.fields, masked, self.input)

    def mask_details(self, masker: Masker) -> None:
        self.family = self.family and masker.mask(self.family)
        self.tags = self.tags and tuple(map(masker.mask, self.tags))

    def without_mentions(self, text: str, masker: Masker) -> str:
        thread = self.ticket and self.ticket.thread
        return masker.mask_mentions(text, thread.speakers) if thread else text

    def truth(self) -> Truth:
        """The record, once the entry has been assessed."""
        return Truth(
            self.id,
            self.quality or "unavailable",
            self.answers,
            basis=self.basis,
            thread=self.thread,
            closed=self.closing_day,
        )


def collapse(entries: Sequence[Entry], notes: list[str]) -> list[Entry]:
    """Keep one of the rows that are equal in every mapped field, and refuse one id on two cases."""
    kept: dict[object, Entry] = {}
    repeats = []
    for entry in entries:
        first = kept.setdefault(entry.id or (entry.verbatim, *_fields(entry).values()), entry)
        if first is entry:
            continue
        if differing := [name for name, value in _fields(first).items() if value != _fields(entry)[name]]:
            raise InputError(
                f"{entry.place}: id {some([entry.id])} repeats {first.place} with a different "
                f"{' and '.join(differing)}. Remove one row, or choose another column with --id."
            )
        repeats.append(entry.place)
    if repeats:
        notes.append(f"Collapsed {count(len(repeats), 'row')} equal to an earlier one: {places(repeats)}.")
    return list(kept.values())


def places(listed: Sequence[str]) -> str:
    return first_few(listed, "; ")


def _fields(entry: Entry) -> dict[str, object]:
    return {
        "input": entry.input,
        "truth": entry.answers,
        "family": entry.family,
        "tag": entry.tags,
        "date": entry.date,
        "commit": entry.commit,
        "split": entry.split,
        "quality": (entry.quality, entry.basis),
    }
