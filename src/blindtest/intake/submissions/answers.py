"""Answers and grades that were made elsewhere, read for `submit`."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blindtest.errors import InputError
from blindtest.intake.cases.layout import present
from blindtest.intake.submissions.joining import ExpectedIds, join
from blindtest.intake.submissions.labels import read_grade
from blindtest.intake.submissions.peer_logs import PeerLog, read_peer_log
from blindtest.intake.submissions.trec_runs import rank_run, run_scores
from blindtest.records.answers import Answer, Hit, Prediction, Usage
from blindtest.records.base import Task
from blindtest.records.cases import Case
from blindtest.records.replies import ANSWER_FIELDS, is_by_label, read_answer
from blindtest.records.runs import Ruling
from blindtest.records.tasks import TASKS
from blindtest.tables import Column, Row, Table, read_table
from blindtest.tables.cells import (
    is_missing,
    labels_listed,
    list_in,
    object_in,
    read_flag,
    read_number,
    texts_in,
)
from blindtest.tables.reading import InputFile, open_input
from blindtest.tables.scores import Scores
from blindtest.tables.table import as_text
from blindtest.text.plurals import count

_ID_COLUMNS = ("case", "id")
_SEPARATOR = re.compile(r"[\n;|,]")

_EMPTY = "{} will be graded wrong for being empty. To give none, set abstain."
_FIRST_OF_LIST = "took the first item of {} given as a list."
_SPLIT = "split {} into results at commas, semicolons, bars or line ends."


@dataclass(frozen=True)
class Submission:
    predictions: tuple[Prediction, ...]
    """One for each case, in the order of the cases."""
    notes: tuple[str, ...]


def read_answers(
    path: Path,
    task: Task,
    cases: Sequence[Case],
    aliases: Mapping[str, str],
    *,
    id_column: str | None = None,
    answer_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    others: Collection[str] = (),
    erased: Collection[str] = (),
    optional: Collection[str] = (),
    answers_optional: bool = False,
    select: str | None = None,
    multi_label: bool = False,
) -> Submission:
    """Exactly one answer for each case, from a table, a TREC run or a peer's log.

    `aliases` maps opaque names to case ids, and `others` are the dataset's ids that are not among
    `cases`. The file may leave out the `optional` cases. With `answers_optional`, a file without an answer
    column gives empty answers. `select` picks an epoch, prompt or provider from a log that holds several.
    """
    roster = ExpectedIds([case.id for case in cases], aliases, others, erased, optional)
    source = open_input(path, encoding)
    if TASKS[task].ranked and (scores := run_scores(source.name, source.text, answer_column or "answer")):
        return _from_run(source, scores, roster)
    table: Table | None = read_peer_log(source, id_column, select, TASKS[task].labelled)
    if table:
        id_column = answer_column = None
    elif select is None:
        expect = (*([id_column] if id_column else _ID_COLUMNS), answer_column or "answer")
        table = source.table(sheet, expect)
    else:
        raise InputError(f"{source.name}: --select is only for the logs of Inspect and promptfoo.")
    ids = _id_column(table, id_column)
    has_chances = TASKS[task].labelled and bool(table.find("probabilities"))
    if (
        not answer_column
        and not table.find("answer")
        and (answers_optional or has_chances or _all_decline(table))
    ):
        answers = None
    else:
        answers = table.column(answer_column or "answer", "--answer")
    reader = _AnswerReader(table, task, ids, answers, multi_label)
    found = join(table, ids, roster, reader.read, "answer")
    notes = (f"{table.name}: {note.format(count(n, 'answer'))}" for note, n in reader.noted.items())
    return Submission(tuple(Prediction(id, *each) for id, each in found.items()), (*table.notes, *notes))


def read_grades(
    path: Path,
    cases: Sequence[Case],
    aliases: Mapping[str, str],
    masked: Callable[[str], str],
    *,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    others: Collection[str] = (),
    erased: Collection[str] = (),
    optional: Collection[str] = (),
) -> dict[str, Ruling]:
    """Exactly one grade for each case. `id_column` is the answers' own, which this file need not share."""
    roster = ExpectedIds([case.id for case in cases], aliases, others, erased, optional)
    return read_rulings(path, roster, masked, id_column=id_column, encoding=encoding, sheet=sheet)


def read_rulings(
    path: Path,
    roster: ExpectedIds,
    masked: Callable[[str], str],
    *,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> dict[str, Ruling]:
    """Exactly one grade for each id of any kind, such as those of a queue that was graded outside."""
    names = (id_column, *_ID_COLUMNS) if id_column else _ID_COLUMNS
    table = read_table(path, encoding=encoding, sheet=sheet, expect=(*names, "grade", "reason"))
    ids = table.find(*names) or _id_column(table, id_column)
    grades, reasons = table.column("grade"), table.find("reason")

    def read(row: Row) -> Ruling:
        return Ruling(read_grade(grades.text(row)), masked(reasons.text(row)) if reasons else "")

    return join(table, ids, roster, read, "grade")


def _id_column(table: Table, name: str | None) -> Column:
    return table.column(name, "--id") if name else table.find(*_ID_COLUMNS) or table.column("case", "--id")


def _all_decline(table: Table) -> bool:
    """Whether every row abstains or escalates, and so needs no answer."""
    if not (flags := present(table, "abstain", "escalate")):
        return False
    try:
        return all(any(read_flag(text) for flag in flags for text in flag.texts(row)) for row in table.rows)
    except ValueError:
        return False


def _from_run(source: InputFile, scores: Scores, roster: ExpectedIds) -> Submission:
    ranked, notes = rank_run(source.name, scores, roster)
    predictions = (Prediction(id, Answer(tuple(map(Hit, documents)))) for id, documents in ranked.items())
    return Submission(tuple(predictions), (*source.notes, *notes))


def _optional(read: Callable[[object], object]) -> Callable[[object], object]:
    return lambda value: None if is_missing(value) else read(value)


def _texts(value: object) -> object:
    return texts_in(value) if isinstance(value, str) else value


def _text(value: object) -> str | None:
    return as_text(value) or None


_CONVERTERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(("confidence", "cost"), _optional(read_number)),
    **dict.fromkeys(("abstain", "escalate", "borderline"), _optional(read_flag)),
    **dict.fromkeys(("cited", "chain"), _texts),
    **dict.fromkeys(("classification", "justification"), _text),
    "probabilities": _optional(lambda value: object_in(value) or value if isinstance(value, str) else value),
}


class _AnswerReader:
    """Turns a row into the reply that a strategy would have given, and counts what is worth a note."""

    def __init__(
        self, table: Table, task: Task, ids: Column, answers: Column | None, multi_label: bool
    ) -> None:
        self.table, self.task, self.answers, self.multi_label = table, task, answers, multi_label
        columns = {
            name: table.find(name) for name in _CONVERTERS if name != "probabilities" or TASKS[task].labelled
        }
        self.fields = {name: each for name, each in columns.items() if each and each not in (ids, answers)}
        self.noted: Counter[str] = Counter()

    def read(self, row: Row) -> tuple[Answer, Usage]:
        measured = self.table.usage(row) if isinstance(self.table, PeerLog) else None
        reply = {name: _field(name, column, row) for name, column in self.fields.items()}
        given = self._given(self.answers, row) if self.answers else ""
        if (
            isinstance(given, dict)
            and given.keys() & ANSWER_FIELDS
            and not is_by_label(given, self.multi_label)
        ):
            reply |= given
            given = given.get("answer")
        if given == "" and reply.get("probabilities"):
            given = None
        elif not self.multi_label:
            given = self._results(given) if TASKS[self.task].ranked else self._one_text(given)
        # Grades that came without answers are not for the empty set.
        is_set = self.multi_label and (self.answers is not None or given is None)
        answer, usage = read_answer(reply | {"answer": given}, self.task, is_set)
        if self.answers and not answer.answer and not answer.declined:
            self.noted[_EMPTY] += 1
        return answer, measured or usage

    def _given(self, answers: Column, row: Row) -> Any:
        if self.table.is_json:
            return answers.raw(row)
        if len(answers.routes) > 1:
            return answers.texts(row)
        text = answers.text(row)
        if (
            TASKS[self.task].labelled
            and (chances := object_in(text))
            and is_by_label(chances, self.multi_label)
        ):
            return chances
        if self.multi_label:
            return labels_listed(answers, row)
        if not TASKS[self.task].ranked and (texts := texts_in(text)) != [text]:
            return texts
        return text

    def _one_text(self, given: Any) -> Any:
        if isinstance(given, list):
            self.noted.update([_FIRST_OF_LIST] if given else [])
            given = given[0] if given else ""
        return given.strip() if isinstance(given, str) else given

    def _results(self, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if (items := list_in(given)) is not None:
            return items
        if given.lstrip().startswith("["):
            raise ValueError('the list of results is not valid JSON. Write it as ["a.md", "b.md"]')
        items = [item.strip() for item in _SEPARATOR.split(given) if item.strip()]
        self.noted.update([_SPLIT] if len(items) > 1 else [])
        return items


def _field(name: str, column: Column, row: Row) -> object:
    value = column.raw(row)
    try:
        return None if value is None else _CONVERTERS[name](value)
    except ValueError as error:
        raise ValueError(f'under "{column.name}", {error}') from None
