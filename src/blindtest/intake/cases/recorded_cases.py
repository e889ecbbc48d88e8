"""Finding a dataset's cases again in a later export, although masking or cleaning may have changed since."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import normalize

from blindtest.errors import InputError, some
from blindtest.intake.cases.entries import Entry
from blindtest.intake.masking.stored_texts import StoredTexts, is_stored_as
from blindtest.intake.quality.boilerplate import Boilerplate
from blindtest.intake.quality.thread_text import clean_thread
from blindtest.records.base import Task, digest
from blindtest.records.cases import Case, Details
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text.plurals import count


class CasesByInput:
    """The recorded cases that no row has been paired with yet."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._inputs = StoredTexts(case.input for case in cases)
        self._free: defaultdict[str, dict[str, Case]] = defaultdict(dict)
        for case in cases:
            self._free[case.input][case.id] = case

    def inputs_of(self, entry: Entry) -> tuple[str, ...]:
        """The recorded inputs that a row's input stands for, the surest first."""
        return tuple(self._inputs.forms_of(entry.exported.input, entry.input))

    def free(self, inputs: Iterable[str]) -> Iterator[Case]:
        return (case for text in inputs for case in self._free[text].values())

    def pair(self, entry: Entry, case: Case | None) -> None:
        if case:
            entry.id = self._free[case.input].pop(case.id).id


def has_outcome(entry: Entry, truth: Truth) -> bool:
    """Whether a row says what a recorded truth says, however each was masked."""
    if entry.thread and truth.thread:
        return _has_thread(entry, truth)
    exported = entry.exported.answers
    if entry.thread:  # Format 1 kept only the cleaned text.
        exported = (clean_thread("", entry.exported.thread, Boilerplate()).text,)
    return entry.answers == truth.answers or _are_stored_as(exported, truth.answers)


def _has_thread(entry: Entry, truth: Truth) -> bool:
    """Whether a row has the thread that a truth was made from, however each was masked."""
    exported, stored = ([turn.text for turn in thread] for thread in (entry.exported.thread, truth.thread))
    return entry.thread == truth.thread or _are_stored_as(exported, stored)


def name_by_content(
    entries: Sequence[Entry],
    existing: Sequence[Case],
    previous: Mapping[str, Truth],
    task: Task,
    *,
    may_correct: bool = False,
) -> None:
    """Give each entry with no id the id that it has already, or its input's hash, then HASH-2 and so on.

    With `may_correct`, in a file that mostly repeats the cases whose inputs it has, the others are corrected.
    """
    unnamed = [entry for entry in entries if not entry.id]
    if unnamed and existing:
        _pair_with_recorded(unnamed, existing, previous, task, may_correct)
    taken = {case.id for case in existing}
    twins: defaultdict[str, int] = defaultdict(int)
    for case in existing:
        twins[case.input] += 1
    for entry in unnamed:
        while not entry.id:
            twins[entry.input] += 1
            id = digest(entry.input) + (f"-{twins[entry.input]}" if twins[entry.input] > 1 else "")
            entry.id = "" if id in taken else id


def _pair_with_recorded(
    entries: Sequence[Entry],
    existing: Sequence[Case],
    previous: Mapping[str, Truth],
    task: Task,
    may_correct: bool,
) -> None:
    """One input with another outcome is another case, unless the outcome is our own reading of a thread."""
    cases = CasesByInput(existing)
    rows = [(entry, cases.inputs_of(entry)) for entry in entries]
    for entry, inputs in rows:
        same = (c for c in cases.free(inputs) if c.id not in previous or has_outcome(entry, previous[c.id]))
        cases.pair(entry, next(same, None))
    for entry, inputs in rows:
        if not entry.id:
            cases.pair(entry, next((c for c in cases.free(inputs) if not previous[c.id].has_outcome), None))
    for entry, inputs in rows:
        if not entry.id and entry.is_from_tracker and TASKS[task].free_text:
            cases.pair(entry, next((case for case in cases.free(inputs) if not change(entry, case)), None))
    unpaired = [(entry, inputs) for entry, inputs in rows if inputs and not entry.id]
    if may_correct and len(unpaired) <= sum(bool(entry.id) for entry in entries):
        for entry, inputs in unpaired:
            cases.pair(entry, next(cases.free(inputs), None))


def unrecorded(
    entries: Sequence[Entry], existing: Sequence[Case], previous: Mapping[str, Truth], notes: list[str]
) -> list[Entry]:
    """The entries that the dataset lacks. One that it has, with a difference, is refused."""
    recorded = {case.id: case for case in existing}
    old = [entry for entry in entries if entry.id in recorded]
    for entry in old:
        if part := change(entry, recorded[entry.id]):
            raise InputError(
                f"{entry.place}: case {some([entry.id])} is recorded already, with a different {part}. "
                "Recorded cases never change: remove the row, give it a new id, or start a new dataset."
            )
    if old:
        notes.append(f"Skipped {count(len(old), 'row')} that the dataset has already.")
    if revised := [
        entry.id for entry in old if entry.id in previous and not has_outcome(entry, previous[entry.id])
    ]:
        notes.append(f"The outcome differs now for {some(revised)}. Record that with `blindtest truth`.")
    threaded = [previous[entry.id] for entry in old if entry.thread and entry.id in previous]
    if threaded and not any(truth.thread for truth in threaded):
        notes.append(
            "The stored cases lack their threads. To add them, give this export to `blindtest truth`."
        )
    return [entry for entry in entries if entry.id not in recorded]


def supplied_details(entries: Iterable[Entry], cases: Iterable[Case], *, dates: bool) -> dict[str, Details]:
    """By case, what its row has and it lacks. It lacks the tags of each column in which it has none."""
    recorded, supplied = {case.id: case for case in cases}, {}
    for entry in entries:
        if case := recorded.get(entry.id):
            columns = set(map(_column, case.tags))
            supplied[case.id] = Details(
                family=None if case.family else entry.family,
                tags=tuple(tag for tag in entry.tags if _column(tag) not in columns),
                date=entry.date if dates and not case.date else None,
                commit=None if case.commit else entry.commit,
            )
    return {id: details for id, details in supplied.items() if details != Details()}


def kept_notes(entries: Iterable[Entry], cases: Iterable[Case]) -> Iterator[str]:
    """What rows say otherwise than their recorded cases, where that is no reason to refuse the file."""
    recorded = {case.id: case for case in cases}
    differing = defaultdict(list)
    for entry in entries:
        if entry.id in recorded and (part := change(entry, recorded[entry.id])):
            differing[part].append(entry.id)
    for part, ids in differing.items():
        yield f"Kept the recorded {part} of {some(ids)}, though the file has another: a case never changes."


def change(entry: Entry, case: Case) -> str | None:
    """The first part that this row gives and the recorded case has otherwise."""
    exported = entry.exported
    is_same = entry.input == case.input or normalize("NFC", entry.input) == normalize("NFC", case.input)
    if not is_same and not is_stored_as(exported.input, case.input):
        return "input"
    if (
        case.family
        and entry.family not in (None, case.family)
        and not is_stored_as(exported.family or "", case.family)
    ):
        return "family"
    if entry.tags not in ((), case.tags) and not _has_tags(exported.tags, case.tags):
        return "tags"
    if entry.date and case.date and entry.date != case.date:  # An earlier release may not have read the date.
        return "date"
    if case.commit and entry.commit not in (None, case.commit):
        return "commit"
    return "split" if entry.split not in (None, case.split) else None


def _column(tag: str) -> str:
    return tag.partition("=")[0]


def _has_tags(exported: Sequence[str], stored: Sequence[str]) -> bool:
    """Whether they agree in each column that both have."""
    return all(
        _are_stored_as(*([tag for tag in tags if _column(tag) == column] for tags in (exported, stored)))
        for column in set(map(_column, exported)) & set(map(_column, stored))
    )


def _are_stored_as(exported: Sequence[str], stored: Sequence[str]) -> bool:
    return len(exported) == len(stored) and all(map(is_stored_as, exported, stored))
