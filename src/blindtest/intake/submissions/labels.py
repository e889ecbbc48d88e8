"""Grades as people write them, and the file of labelled answers that `calibrate` measures a judge on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from blindtest.errors import InputError, some
from blindtest.records.runs import GRADES, Grade
from blindtest.tables import Column, Row, Table, read_table
from blindtest.tables.cells import read_flag, read_number, texts_in
from blindtest.tables.table import loosely
from blindtest.text.plurals import count

MODEL_MARK = "(model)"
"""After a grader's name, in a review sheet's column "by"."""

_COLUMNS = ("input", "truth", "answer", "grade")
_BY_WORD: dict[str, Grade] = {
    **{grade: grade for grade in GRADES},
    "pass": "correct",
    "passed": "correct",
    "partiallycorrect": "partial",
    "incorrect": "wrong",
    "fail": "wrong",
    "failed": "wrong",
}
_BY_WEIGHT: dict[float, Grade] = {1: "correct", 0.5: "partial", 0: "wrong"}


@dataclass(frozen=True)
class LabelledAnswer:
    input: str
    truth: tuple[str, ...]
    """Any one of these is acceptable."""
    answer: str
    grade: Grade


@dataclass(frozen=True)
class Labels:
    labels: tuple[LabelledAnswer, ...]
    notes: tuple[str, ...]


def read_grade(text: str) -> Grade:
    """One of the four grades, or its weight, or yes or no. Raises `ValueError` for anything else."""
    if grade := _BY_WORD.get(loosely(text).removesuffix(".")):
        return grade
    with suppress(ValueError, KeyError):
        return _BY_WEIGHT[read_number(text)]
    # A cross means "yes" in a column of flags, and "wrong" in a column of grades.
    if text.lower() != "x":
        with suppress(ValueError):
            return "correct" if read_flag(text) else "wrong"
    problem = f"{some([text])} is not a grade" if text else "the grade is empty"
    raise ValueError(
        f"{problem}. Write correct, partial, wrong or unverifiable; or 1, 0.5 or 0; or yes or no"
    )


def read_labels(path: Path, *, encoding: str | None = None, sheet: str | None = None) -> Labels:
    """The rows that have a grade. Those that nobody has graded yet are counted in a note."""
    table = read_table(path, encoding=encoding, sheet=sheet, expect=_COLUMNS)
    inputs, truths, answers, grades = map(table.column, _COLUMNS)
    graded = [row for row in table.rows if grades.text(row)]
    if not graded:
        raise InputError(f'{table.name}: no row has a grade. Fill in "{grades.name}".')
    if not (by_people := [row for row in _people_rows(table) if grades.text(row)]):
        raise InputError(
            f'{table.name}: "by" says that a model gave every grade, and only people\'s can check a judge. '
            "To compare two judges, use --against."
        )
    labels, lists = [], 0
    for row in by_people:
        truth, given = _listed(table, truths, row), _listed(table, answers, row)
        try:
            grade = read_grade(grades.text(row))
        except ValueError as error:
            raise InputError(f"{row.place}: {error}.") from None
        if not truth and grade != "unverifiable":
            raise InputError(f'{row.place}: "{truths.name}" is empty. Fill it in, or remove the row.')
        lists += len(given) > 1
        labels.append(LabelledAnswer(inputs.text(row), tuple(truth), given[0] if given else "", grade))
    notes = list(table.notes)
    if ungraded := len(table.rows) - len(graded):
        notes.append(f"{table.name}: left out {count(ungraded, 'row')} with no grade.")
    if by_models := len(graded) - len(by_people):
        notes.append(
            f"{table.name}: left out {count(by_models, 'label')} that a model gave. Only people's count."
        )
    if lists:
        notes.append(f"{table.name}: took the first item of {count(lists, 'answer')} given as a list.")
    return Labels(tuple(labels), tuple(notes))


def _people_rows(table: Table) -> Iterator[Row]:
    """As in a review sheet, a name under "by" holds for the rows below it too, until the next."""
    by, grader = table.find("by"), ""
    for row in table.rows:
        grader = (by and by.text(row)) or grader
        if not grader.endswith(MODEL_MARK):
            yield row


def _listed(table: Table, column: Column, row: Row) -> list[str]:
    texts = column.texts(row)
    return texts if table.is_json else [item for text in texts for item in texts_in(text)]
