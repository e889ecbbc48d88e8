"""Golden sets: queries with the documents that should answer them, each checked against its source."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from blindtest.errors import InputError, some
from blindtest.intake.cases.batch import Batch, to_cases, unrecorded
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry, collapse, places
from blindtest.intake.cases.export_files import ExportFile, missing
from blindtest.intake.cases.later_truth import Revision
from blindtest.intake.cases.recorded_cases import CasesByInput, supplied_details
from blindtest.intake.cases.split import lopsided
from blindtest.intake.golden.expected_documents import Rejected, Sources
from blindtest.intake.golden.questions import Question, bare_topics, open_golden, read_questions
from blindtest.intake.golden.trec_qrels import read_qrels
from blindtest.intake.masking.masker import Masker
from blindtest.records.base import digest
from blindtest.records.cases import Case
from blindtest.records.truth import Target, Truth
from blindtest.text.plurals import count

_SHOWN = 20
_LISTED = 5
"""Up to so many remarks with one reason each get a line."""


class GoldenSet(NamedTuple):
    """Files of questions, or folders of them, and how to read them."""

    paths: Sequence[Path]
    columns: Columns
    corpora: Mapping[str, Path | str]
    """Each source's folder or table, or as text the declared version of a database."""
    masker: Masker
    qrels: Path | None = None
    """With judgments, the files give only the queries, and there need be none."""


class _Checked(NamedTuple):
    question: Question
    targets: tuple[Target, ...]

    def truth(self) -> Truth:
        case = self.question.entry.id
        if any(target.relevance > 0 for target in self.targets):
            return Truth(case, "strong", targets=self.targets)
        # Kept, since trec_eval counts such a topic too.
        return Truth(case, "unavailable", basis="No judged document is relevant.")


class _Remark(NamedTuple):
    """Why a question is dropped, or else why one `document` that it expects is rejected."""

    question: Entry
    reason: str
    document: str | None = None
    is_primary: bool = False

    def __str__(self) -> str:
        entry = self.question
        where = f"{entry.place} ({some([entry.id])})" if entry.id else entry.place
        if self.document is None:
            return f"{where}: dropped, since {self.reason}"
        which = "the primary " if self.is_primary else ""
        return f"{where}: rejected {which}{some([self.document])}, which {self.reason}."


def read_golden(
    golden: GoldenSet, *, existing: Sequence[Case] = (), seed: int = 0, dev_share: float = 0.8
) -> Batch:
    """The new questions. The notes list all that was rejected or dropped."""
    notes: list[str] = []
    files, questions = _read(golden, notes)
    if unreadable := next((file for file in files if not file.layout.input), None):
        raise missing(unreadable, "input")
    questions = _masked(questions, golden.masker, notes)
    if golden.qrels and (bare := [question.entry for question in questions if not question.entry.input]):
        notes.append(
            f"{count(len(bare), 'topic has', 'topics have')} no text, so the id is the query: "
            f"{some(e.id for e in bare)}."
        )
        for entry in bare:
            entry.input = entry.id
    _find_recorded(questions, existing)
    checked = _check(questions, golden, notes)
    _refuse_changes(checked, existing)
    entries = [each.question.entry for each in checked.values()]
    if lacking := supplied_details(entries, existing, dates=False):
        notes.append(f"Warning: a recorded question gets no tags or family later: {some(lacking)}.")
    entries = unrecorded(entries, existing, {}, notes)
    cases = tuple(
        structs.replace(case, source=question.source, scope=question.scope, author=question.author)
        for case in to_cases(entries, existing, seed, dev_share)
        for question in [checked[case.id].question]
    )
    if cases:
        notes += filter(None, [lopsided([*existing, *cases], dev_share)])
    mapping = files[0].mapping("retrieval")
    mapping["truth"] = golden.qrels.name if golden.qrels else mapping.get("truth", "anchors")
    return Batch("retrieval", cases, tuple(checked[case.id].truth() for case in cases), tuple(notes), mapping)


def revise_golden(golden: GoldenSet, *, cases: Sequence[Case], previous: Mapping[str, Truth]) -> Revision:
    """The truth after these files. A question that they omit, or that is dropped, keeps its previous one."""
    notes: list[str] = []
    recorded = {case.id: case for case in cases}
    _, questions = _read(golden, notes)
    # A row with no id is known by its masked query.
    masked = _masked(questions, golden.masker, [])
    _find_recorded(masked, cases)
    filled = [_as_recorded(each, recorded.get(each.entry.id)) for each in masked]
    checked = _check(filled, golden, notes)
    _refuse_changes(checked, cases)
    if unknown := [id for id in checked if id not in recorded]:
        problem = (
            f"The dataset has no question {some(unknown)}. Add new ones with `blindtest import --append`."
        )
        if len(unknown) == len(checked):
            raise InputError(problem)
        notes.append(problem)
    truths = tuple(checked[id].truth() if id in checked else previous[id] for id in recorded)
    changed = sum(truth != previous[truth.case] for truth in truths)
    return Revision(truths, (*notes, f"Changed {changed:,} of {count(len(truths), 'truth')}."), changed)


def _masked(questions: Sequence[Question], masker: Masker, notes: list[str]) -> list[Question]:
    """Unlike other inputs, a query keeps its ticket numbers: they are identifiers to search for."""
    changed = []
    for entry in (question.entry for question in questions):
        if (query := masker.mask(entry.input)) != entry.input:
            changed.append(entry.place)
        entry.input, entry.tags = query, tuple(map(masker.mask, entry.tags))
        entry.family = entry.family and masker.mask(entry.family)
    masked = [replace(each, author=each.author and masker.mask(each.author)) for each in questions]
    notes += masker.notes()
    if changed:
        notes.append(
            f"Masking changed the query of {places(changed)}. No engine can find a masked value: "
            "if it is what the query searches for, import with --no-mask."
        )
    return masked


def _find_recorded(questions: Sequence[Question], cases: Sequence[Case]) -> None:
    """A row with no id takes that of its recorded query, which may have been masked otherwise."""
    recorded = CasesByInput([case for case in cases if case.id == digest(case.input, case.source)])
    for question in questions:
        if not (entry := question.entry).id:
            twins = recorded.free(recorded.inputs_of(entry))
            entry.id = next((case.id for case in twins if question.source in (None, case.source)), "")


def _as_recorded(question: Question, case: Case | None) -> Question:
    """A row that corrects a truth need not repeat the query or its source."""
    if case is None:
        return question
    question.entry.input = case.input
    return replace(question, source=question.source or case.source)


def _read(golden: GoldenSet, notes: list[str]) -> tuple[list[ExportFile], list[Question]]:
    paths, columns, qrels = golden.paths, golden.columns, golden.qrels
    if not paths and not qrels:
        raise InputError("Name at least one file of questions, or give --qrels.")
    judgments = read_qrels(qrels, columns.encoding) if qrels else {}
    files = open_golden([path for path in paths if path != qrels], columns, judgments, notes)
    questions = read_questions(files, columns, judgments, notes)
    named = dict.fromkeys(question.entry.id for question in questions)
    if qrels and (unnamed := [topic for topic in judgments if topic not in named]):
        if questions and len(unnamed) == len(judgments):
            raise InputError(
                f"{qrels.name}: none of its topics ({some(unnamed)}) is the id of a query ({some(named)}). "
                "Name the column of topic ids with --id."
            )
        if unjudged := [id for id in named if id not in judgments]:
            notes.append(
                f"Warning: {qrels.name} may number the queries in another way, such as by position. "
                f"Its topics {some(unnamed, 3)} have no query, and the queries {some(unjudged, 3)} have no "
                "judgments. If so, others are joined to the wrong documents: renumber the queries first."
            )
        files.append(bare_topics(qrels, unnamed))
        questions += read_questions(files[-1:], columns, judgments, notes)
    return files, questions


def _check(questions: Sequence[Question], golden: GoldenSet, notes: list[str]) -> dict[str, _Checked]:
    """The questions that have a target, once each, by id."""
    sources = Sources(golden.corpora, has_ids=bool(golden.qrels))
    remarks: list[_Remark] = []
    checked = list(_with_targets(questions, sources, remarks))
    lines = [*sources.notes(), *_summarised(remarks)]
    if not checked:
        raise InputError(
            "\n  ".join(["No question is left. Check --corpus, and mend these:", *lines[:_SHOWN]])
        )
    notes += lines
    if dropped := len(questions) - len(checked):
        notes.append(f"Dropped {dropped:,} of {len(questions):,} questions.")
    for question, targets in checked:
        entry = question.entry
        entry.id = entry.id or digest(entry.input, question.source)
        # What `collapse` compares, to tell a repeated row from two questions with one id.
        entry.answers = (digest(question.source, question.scope, question.author, targets),)
    collapse([each.question.entry for each in checked], notes)
    return {each.question.entry.id: each for each in checked}


def _summarised(remarks: Sequence[_Remark]) -> Iterator[str]:
    """Each remark, in order. Many with one reason are one line."""
    alike: dict[tuple[bool, str], list[_Remark]] = defaultdict(list)
    for remark in remarks:
        alike[remark.document is None, remark.reason].append(remark)
    for remark in remarks:
        if len(group := alike[remark.document is None, remark.reason]) <= _LISTED:
            yield str(remark)
        elif remark is group[0] and remark.document is None:
            names = some(each.question.id or each.question.place for each in group)
            yield f"{len(group):,} questions are dropped, each since {remark.reason.rstrip('.')}: {names}."
        elif remark is group[0]:
            names = some(each.document or "" for each in group[1:])
            yield f"{remark} The same goes for {len(group) - 1:,} more: {names}."


def _with_targets(
    questions: Sequence[Question], sources: Sources, remarks: list[_Remark]
) -> Iterator[_Checked]:
    for question in questions:
        entry = question.entry
        try:
            if not entry.input:
                raise Rejected("its query is empty.")
            scoped = replace(question, source=sources.scope(question.source))
            yield _Checked(scoped, _targets(scoped, sources, remarks))
        except Rejected as reason:
            remarks.append(_Remark(entry, str(reason)))


def _targets(question: Question, sources: Sources, remarks: list[_Remark]) -> tuple[Target, ...]:
    if not question.expected:
        raise Rejected("no document is expected for it.")
    targets: dict[object, Target] = {}
    for place, expected in enumerate(question.expected):
        try:
            target = sources.resolve(expected, question.source)
        except Rejected as reason:
            is_primary = place == 0 and len(question.expected) > 1
            remarks.append(_Remark(question.entry, str(reason), expected.path, is_primary))
        else:
            targets.setdefault((target.source, target.path, target.line), target)
    was_answerable = any(expected.relevance > 0 for expected in question.expected)
    if was_answerable and not any(target.relevance > 0 for target in targets.values()):
        raise Rejected("nothing that it expects is left.")
    return tuple(targets.values())


def _refuse_changes(checked: Mapping[str, _Checked], existing: Sequence[Case]) -> None:
    for case in existing:
        if case.id in checked and (question := checked[case.id].question).source != case.source:
            raise InputError(
                f"{question.entry.place}: question {some([case.id])} is in the dataset already, with a "
                "different source. Recorded questions never change: give this one a new id."
            )
