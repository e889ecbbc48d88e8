"""A later version of the truth: better outcomes or corrected qualities for cases that exist."""

import copy
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from blindtest.errors import InputError, some, suggest
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry, collapse, places
from blindtest.intake.cases.export_files import ExportFile, missing, no_outcomes, open_sources
from blindtest.intake.cases.recorded_cases import CasesByInput, has_outcome, kept_notes, supplied_details
from blindtest.intake.cases.rows import read_entries
from blindtest.intake.cases.spellings import unify_families, unify_labels, unify_tag_columns
from blindtest.intake.masking.masker import Masker
from blindtest.intake.masking.ticket_numbers import projects_in
from blindtest.intake.quality.assess import (
    STILL_OPEN,
    SUPPLIED,
    WITHHELD,
    WRITTEN,
    assess,
    draw_answers,
    few_strong,
    thread_notes,
)
from blindtest.records.base import Task
from blindtest.records.cases import Case, Details
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text.plurals import count


@dataclass(frozen=True)
class Revision:
    truths: tuple[Truth, ...]
    """One for every case, in the cases' order."""
    notes: tuple[str, ...]
    changed: int
    details: dict[str, Details] = field(default_factory=dict)
    """By case, the tags, date or family that the files add to it."""


def read_truths(
    paths: Sequence[Path],
    columns: Columns,
    *,
    task: Task,
    cases: Sequence[Case],
    previous: Mapping[str, Truth],
    masker: Masker,
    multi_label: bool = False,
) -> Revision:
    """The truth after these files. A case that they omit or leave blank keeps its previous one."""
    notes: list[str] = []
    has_details = bool(columns.tags or columns.family or columns.date or columns.commit)
    sources = [_complete(source, has_details) for source in open_sources(paths, columns, cases, notes)]
    inputs = {case.id: case.input for case in cases}
    entries = read_entries(sources, columns, task, inputs, notes, multi_label)
    if not any(entry.answers or entry.quality for entry in entries):
        if not has_details:
            raise no_outcomes(sources[0], task)
        notes.append("No outcome was read. If the file has any, name their column with --truth.")
    if TASKS[task].labelled:
        unify_labels(entries, previous.values(), notes, multi_label)
    entries = collapse(entries, notes)
    for entry in entries:
        entry.mask_outcome(task, masker)
        entry.mask_details(masker)
    unify_families(entries, cases, notes)
    unify_tag_columns(entries, cases)

    if not columns.id and not any(entry.id in inputs for entry in entries):
        # A copy, since these inputs are only looked up, and what is masked in them is not news.
        _find_by_input(entries, cases, previous, copy.deepcopy(masker))
    entries = _known(entries, inputs, notes)
    for entry in entries:
        entry.input = inputs[entry.id]
        _keep_stored_text(entry, previous[entry.id])
    details = supplied_details(entries, cases, dates=bool(columns.date))
    notes += kept_notes(entries, cases) if has_details or columns.split else ()
    draw_answers(entries, previous)
    if not columns.truth:
        entries = _without_written(entries, previous, notes)
    entries = [entry for entry in entries if not _is_settled(entry, previous[entry.id])]
    truths = {case.id: previous[case.id] for case in cases}
    truths |= {entry.id: _corrected(entry, truths[entry.id]) for entry in entries if _is_correction(entry)}

    rewritten = [entry for entry in entries if (entry.answers or entry.thread) and not _is_correction(entry)]
    rewritten = [entry for entry in rewritten if _is_news(entry, previous[entry.id])]
    assess(rewritten, task)
    truths |= {entry.id: entry.truth() for entry in rewritten if entry.answers or entry.thread}
    for entry in entries:
        truths[entry.id] = _dated(entry, truths[entry.id], previous[entry.id], is_asked=bool(columns.closed))
    truths |= _no_longer_withheld(entries, truths, previous)

    changes = [(previous[case], truth) for case, truth in truths.items() if truth != previous[case]]
    notes += [*masker.notes(), *masker.lapses(inputs.values()), _summary(changes, len(truths))]
    notes += thread_notes([entry for entry in rewritten if entry.thread != previous[entry.id].thread])
    notes += filter(None, [few_strong(truths.values())])
    if edited := [old.case for old, new in changes if is_reviewed(old) and not new.distilled]:
        notes.append(
            f"This replaces a reviewer's decision on the finding of {some(edited)}. "
            "It stays in the earlier truth versions."
        )
    return Revision(tuple(truths.values()), tuple(notes), len(changes), details)


def is_reviewed(truth: Truth) -> bool:
    return bool(truth.distilled and truth.distilled.revised)


def _no_longer_withheld(
    entries: Sequence[Entry], truths: Mapping[str, Truth], previous: Mapping[str, Truth]
) -> dict[str, Truth]:
    """Where a file brings withheld outcomes, the cases that it leaves blank had none to withhold."""
    withheld = [entry.id for entry in entries if previous[entry.id].basis == WITHHELD]
    if not any(truths[id].has_outcome for id in withheld):
        return {}
    return {id: Truth(id, "unavailable", basis=STILL_OPEN) for id in withheld if truths[id] == previous[id]}


def _complete(source: ExportFile, has_details: bool) -> ExportFile:
    layout = source.layout
    if not layout.id and not layout.input:
        raise missing(source, "id")
    if not (layout.truth or layout.tracker or layout.quality or has_details):
        raise missing(source, "truth")
    return source


def _find_by_input(
    entries: Sequence[Entry], cases: Sequence[Case], previous: Mapping[str, Truth], masker: Masker
) -> None:
    projects = projects_in((case.id for case in cases), ())
    recorded = CasesByInput(cases)
    rows: defaultdict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        entry.input = masker.mask_input(entry.input, projects)
        if inputs := recorded.inputs_of(entry):
            rows[inputs].append(entry)
    for inputs in sorted(rows, key=len):
        group, twins = rows[inputs], [case.id for case in recorded.free(inputs)]
        if len(group) not in (len(twins), len(list(recorded.free(inputs[:1])))):
            raise InputError(
                f"{group[0].place}: {count(len(group), 'row has', 'rows have')} the input of "
                f"{count(len(twins), 'case')}: {some(twins)}. "
                "Give one row for each, or add a column of ids and name it with --id."
            )
        # Among cases with one input, a row that repeats a case's truth is that case. The rest go in order.
        for entry in group:
            entry.id = ""
            same = (case for case in recorded.free(inputs) if has_outcome(entry, previous[case.id]))
            recorded.pair(entry, next(same, None))
        for entry in group:
            if not entry.id:
                recorded.pair(entry, next(recorded.free(inputs)))


def _known(entries: Sequence[Entry], inputs: Mapping[str, str], notes: list[str]) -> list[Entry]:
    """A row with an input of its own may be a newer case. A bare id that is unknown is a mistake."""
    known = [entry for entry in entries if entry.id in inputs]
    unknown = [entry for entry in entries if entry.id not in inputs]
    ids = [entry.id for entry in unknown if entry.id]
    if ids and not (known and all(entry.input for entry in unknown)):
        raise InputError(
            f"{unknown[0].place}: the dataset has no case {some(ids)}. {suggest(ids[0][:200], inputs)} "
            "Correct the file, or name the right column with --id."
        )
    if not known:
        raise InputError(
            f"{unknown[0].place}: no row has the input of a case. "
            "Give the same --input columns as at import, or name a column of ids with --id."
        )
    if unknown:
        which = some(ids) if ids else places([entry.place for entry in unknown])
        notes.append(
            f"Left out {count(len(unknown), 'row that matches', 'rows that match')} no case: {which}. "
            "New cases are added with `blindtest import --append`."
        )
    return known


def _keep_stored_text(entry: Entry, before: Truth) -> None:
    """A change in the built-in masking is no new truth. The user's own patterns are meant to make one."""
    texts = [turn.text for turn in entry.thread] or entry.answers
    if any("[masked-" in text for text in texts) or not has_outcome(entry, before):
        return
    if not entry.thread:
        entry.answers = before.answers
    elif before.thread:
        entry.thread = before.thread
    elif before.basis == SUPPLIED and not entry.quality:  # The thread is new, and a person's verdict stands.
        entry.quality = before.quality


def _without_written(
    entries: Sequence[Entry], previous: Mapping[str, Truth], notes: list[str]
) -> list[Entry]:
    """What a person wrote as the resolution is worth more than the comments, which each export has again."""
    written = {entry.id for entry in entries if entry.thread and previous[entry.id].basis == WRITTEN}
    if written:
        notes.append(
            f"Kept the written resolution of {some(sorted(written))}. To take the thread instead, "
            "name the column of comments with --truth."
        )
    return [entry for entry in entries if entry.id not in written]


def _is_settled(entry: Entry, before: Truth) -> bool:
    """Whether a distiller or a person has decided on this very thread."""
    is_decided = before.distilled or (before.basis == SUPPLIED and not (entry.quality or entry.basis))
    return bool(is_decided and entry.thread) and entry.thread == before.thread


def _is_correction(entry: Entry) -> bool:
    return entry.quality == "unavailable" or (not entry.answers and bool(entry.quality or entry.basis))


def _is_news(entry: Entry, before: Truth) -> bool:
    """The same text with no new evidence keeps its quality, which a person may have corrected."""
    if entry.thread and entry.thread != before.thread:
        return True
    has_evidence = bool(entry.ticket or entry.closed) and before.basis != SUPPLIED
    return entry.answers != before.answers or bool(entry.quality or entry.basis) or has_evidence


def _corrected(entry: Entry, before: Truth) -> Truth:
    quality, basis = entry.quality or before.quality, entry.basis or SUPPLIED
    if quality == before.quality and not entry.basis:
        return before
    if quality == "unavailable":
        rejected = before.distilled and replace(before.distilled, quotes=(), revised=True)
        return Truth(before.case, quality, basis=basis, thread=before.thread, distilled=rejected)
    if before.quality == "unavailable":
        raise InputError(
            f"{entry.place}: case {some([entry.id])} has no outcome that could be {quality}. "
            "Give the outcome too, in the column that --truth names."
        )
    return replace(before, quality=quality, basis=basis)


def _dated(entry: Entry, truth: Truth, before: Truth, *, is_asked: bool) -> Truth:
    """A closing date comes along with a change. Alone it is one only when `--closed` asks for it."""
    truth = replace(truth, closed=before.closed)
    return replace(truth, closed=entry.closing_day or before.closed) if is_asked or truth != before else truth


def _summary(changes: Sequence[tuple[Truth, Truth]], total: int) -> str:
    if not changes:
        return "No truth changed."
    moves = Counter(
        f"{old.quality} → {new.quality}" if old.quality != new.quality else f"still {new.quality}"
        for old, new in changes
    )
    improved = sum(old.quality != "strong" and new.quality == "strong" for old, new in changes)
    detail = ", ".join(f"{n:,} {move}" for move, n in moves.most_common())
    return (
        f"Changed {len(changes):,} of {count(total, 'truth')}, and {improved:,} improved to strong: {detail}."
    )
