"""What a later export changes about the cases that a dataset has, and whether it is that dataset's at all."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from blindtest.errors import some
from blindtest.intake.cases.batch import Batch
from blindtest.intake.cases.entries import Entry
from blindtest.intake.cases.later_truth import is_reviewed
from blindtest.intake.cases.recorded_cases import change, has_outcome
from blindtest.intake.masking.ticket_numbers import projects_in
from blindtest.intake.quality.assess import STILL_OPEN, SUPPLIED, WITHHELD, WRITTEN
from blindtest.records.cases import Case
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text.plurals import count

_FEWEST_LABELS = 5
"""Fewer new cases than this may well all have a label that is new."""
_FEWEST_CHANGES = 20

_WITHHELD = "The outcomes of {} stay withheld. `blindtest truth` brings them."
_CORRECTED = "Kept the correction of {}, where the export still says what was corrected."
_OLDER = "Kept the thread of {}, of which the export has less."
_EDITED = (
    "The thread of {} has changed since a reviewer edited its finding. The edit is kept. "
    "To have the new thread distilled, give this export to `blindtest truth`."
)
_WRITTEN = "Kept the written resolution of {}, which is worth more than its thread."
_REJECTED = "The thread of {} has changed since a reviewer rejected its finding, so it is read again."


def changed_truths(
    rows: Sequence[Entry],
    newest: Mapping[str, Truth],
    since_export: Callable[[str], Sequence[Truth]],
    notes: list[str],
) -> dict[str, Truth]:
    """By case, the outcomes that have changed in the tracker. What people put right in the ledger stands."""
    changed, remarks = {}, defaultdict(list)
    for row in rows:
        truth, before = row.truth(), newest[row.id]
        if not truth.has_outcome or (has_outcome(row, before) and not _is_reassessed(truth, before)):
            continue
        history = since_export(row.id)
        if has_outcome(row, before):
            if history[0] == before:
                changed[row.id] = truth
        elif any(has_outcome(row, earlier) for earlier in history):
            if not before.distilled:
                remarks[_CORRECTED].append(row.id)
        elif reason := _reason_to_keep(row, before):
            remarks[reason].append(row.id)
        elif truth != before:
            changed[row.id] = truth
            if is_reviewed(before):
                remarks[_REJECTED].append(row.id)
    notes += (text.format(f"{count(len(ids), 'case')} ({some(ids)})") for text, ids in remarks.items())
    return changed


def _is_reassessed(truth: Truth, before: Truth) -> bool:
    """The same text is a new truth once its case has closed, or when the file gives it another quality."""
    was_open, is_open = (one.basis.startswith(STILL_OPEN) for one in (before, truth))
    return (was_open and not is_open) or (truth.basis == SUPPLIED and truth.quality != before.quality)


def _reason_to_keep(row: Entry, before: Truth) -> str | None:
    if before.basis == WITHHELD:
        return _WITHHELD
    if row.is_from_tracker and before.thread and row.thread == before.thread[: len(row.thread)]:
        return _OLDER
    if is_reviewed(before) and before.answers:
        return _EDITED
    return _WRITTEN if row.thread and before.basis == WRITTEN and row.basis != WRITTEN else None


def sign_of_other_column(
    rows: Sequence[Entry], newest: Mapping[str, Truth], changed: Collection[str]
) -> str | None:
    """Threads grow, but most of the labels and written outcomes do not change from one export to the next."""
    decided = [row.id for row in rows if row.answers and not row.thread and newest[row.id].has_outcome]
    differing = sum(case in changed for case in decided)
    if differing < _FEWEST_CHANGES or differing <= len(decided) / 2:
        return None
    return f"it gives {differing:,} of {len(decided):,} decided cases another outcome"


def sign_of_other_dataset(
    batch: Batch, cases: Mapping[str, Case], truths: Collection[Truth], taken: Mapping[str, str]
) -> str | None:
    """Why the rows do not seem to be more of these cases, whose parts were `taken` from those columns."""
    others = [row for row in batch.known if change(row, cases[row.id]) == "input"]
    if len(others) > max(len(batch.known) / 2, 1):
        return (
            f"{len(others):,} of the {len(batch.known):,} rows with a recorded id have another input, "
            f"such as {others[0].place}"
        )
    if len(batch.known) > len(others):
        return None
    for part in ("id", "input"):
        if (now := batch.mapping[part]).casefold() != taken.get(part, now).casefold():
            return f'its {part} would come from "{now}", and the dataset\'s is from "{taken[part]}"'
    ours, theirs = projects_in(cases, ()), projects_in((case.id for case in batch.cases), ())
    if batch.cases and (ours or theirs) and ours.isdisjoint(theirs):
        new, old = batch.cases[0].id, next(iter(cases))
        return f"its ids are like {some([new])}, and the dataset's like {some([old])}"
    labels = [label for truth in batch.truths for label in truth.answers]
    known = {label for truth in truths for label in truth.answers}
    if TASKS[batch.task].labelled and known and len(labels) >= _FEWEST_LABELS and known.isdisjoint(labels):
        return f"the dataset has none of its labels, such as {some(dict.fromkeys(labels), 3)}"
    return None
