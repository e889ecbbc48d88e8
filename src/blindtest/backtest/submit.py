"""Recording answers, or grades, that were made somewhere else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from blindtest.backtest.attempts import lock_attempts
from blindtest.backtest.carry import carried_over, carried_to_submit
from blindtest.backtest.corpora import locate_corpora
from blindtest.backtest.engines import load_or_external
from blindtest.backtest.failed_items import grade_failed
from blindtest.backtest.grade import AnswerPool, GradedAttempt, open_judge
from blindtest.backtest.group import Group, load_group
from blindtest.backtest.options import Options
from blindtest.backtest.predict import ERASED, Answers
from blindtest.backtest.queue import ERASED_RULING, earlier_grades
from blindtest.backtest.record import score_and_record
from blindtest.backtest.reuse import ungraded
from blindtest.backtest.warnings import warn_if_answers_are_truth
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.intake.submissions.answers import read_answers, read_grades, read_rulings
from blindtest.intake.submissions.joining import ExpectedIds
from blindtest.ledger import layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.runs import retracted_runs, run_ids, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Attempt, Prediction, Predictions, count_carried
from blindtest.records.cases import Case
from blindtest.records.runs import Graded, Grades, Ruling, Run

SUPPLIED_JUDGE = "external-v1"


@dataclass(frozen=True, kw_only=True)
class AnswerFile:
    """A file of answers, and how to read it."""

    path: Path
    id_column: str | None = None
    answer_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    select: str | None = None
    grades: Path | None = None


def submission_group(store: Store, panel: str, judge: str | None, truth: str | None, supplied: bool) -> Group:
    """Supplied grades stand under an external judge, which is made when its id is new."""
    if not supplied:
        return load_group(store, panel, judge, truth)
    stored = load_panel(store, panel)
    return Group(
        stored,
        load_or_external(store, "judge", judge or SUPPLIED_JUDGE, stored.dataset.task),
        stored.dataset.version(truth),
    )


def submit(
    store: Store, id: str, file: AnswerFile, group: Group, options: Options, *, again: bool = False
) -> str:
    """Record a file of answers as an attested attempt, and return its run."""
    strategy = load_or_external(store, "strategy", id)
    known = carried_to_submit(store, id, group.panel, options).by_repeat[0]
    predictions = _read_answers(store, file, group, known)
    rulings = _read_grades(store, file, group, id, predictions)
    if carried := count_carried([predictions]):
        store.note(f"{carried_over(sum(carried.values()), len(predictions), carried)}.")
    corpora = locate_corpora(store, group.panel.dataset.record, options).versions
    answers = Answers(strategy, predictions, "attested", corpora=corpora)
    supplied = None if rulings is None else _as_grades(predictions, rulings)
    with lock_attempts(store, id, group):
        if not again and (same := _same_attempt(store, answers, group, supplied)):
            store.note(f"These answers are already recorded as {same}. Add --again for a new attempt.")
            if group.has_run(same):
                return group.run_id(same)
            answers = replace(answers, recorded_as=same)
        if supplied is not None:
            if not store.exists(layout.manifest("judge", group.judge.id)):
                store.note(f'The grades stand under a new external judge, "{group.judge.id}".')
            return score_and_record(store, group, [GradedAttempt(answers, supplied, supplied=True)])[0]
        warn_if_answers_are_truth(
            store, predictions, group.panel.truths(group.truth), group.panel.dataset.task
        )
        with open_judge(store, group, options) as judge:
            return score_and_record(store, group, judge.grade([answers]))[0]


def take_grades(store: Store, group: Group, path: Path) -> list[str]:
    """Record the grades that outside graders gave to a packed queue."""
    if not group.judge.external:
        grade_failed(store, group, path)
        return []
    if not (waiting := ungraded(store, group)):
        return []
    pool = AnswerPool(store, group, waiting)
    ids = ExpectedIds([item.id for item in pool.queue.items()])
    pool.queue.settle(read_rulings(path, ids, typed_text_masker(store, group.panel.dataset.id)))
    return score_and_record(store, group, pool.graded({}))


def _read_answers(
    store: Store, file: AnswerFile, group: Group, known: Mapping[str, Prediction]
) -> tuple[Prediction, ...]:
    """The answers in the panel's order. The file need not have those that are `known`, or an erased case."""
    panel = group.panel
    cases, aliases, others = _names(panel)
    submission = read_answers(
        file.path,
        panel.dataset.task,
        cases,
        aliases,
        id_column=file.id_column,
        answer_column=file.answer_column,
        encoding=file.encoding,
        sheet=file.sheet,
        others=others,
        erased=panel.dataset.erased,
        optional=known,
        answers_optional=file.grades is not None,
        select=file.select,
        multi_label=panel.dataset.record.multi_label,
    )
    store.note(*submission.notes)
    given = dict(known)
    for one in submission.predictions:
        # Two answers that were never written down need not be the same.
        if one.case not in known or one.outcome == Answer() or not _same_answer(one, known[one.case]):
            given[one.case] = one
    return tuple(given.get(id) or Prediction(id, ERASED) for id in panel.record.cases)


def _read_grades(
    store: Store, file: AnswerFile, group: Group, strategy: str, predictions: tuple[Prediction, ...]
) -> dict[str, Ruling] | None:
    """Each case's supplied grade. The file need not have those that were supplied before and still apply."""
    if file.grades is None:
        return None
    cases, aliases, others = _names(group.panel)
    erased, known = group.panel.dataset.erased, _supplied_before(store, group, strategy, predictions)
    rulings = read_grades(
        file.grades,
        cases,
        aliases,
        typed_text_masker(store, group.panel.dataset.id),
        id_column=file.id_column,
        encoding=file.encoding,
        others=others,
        erased=erased,
        optional=known,
    )
    return known | rulings | dict.fromkeys(erased, ERASED_RULING)


def _supplied_before(
    store: Store, group: Group, strategy: str, predictions: tuple[Prediction, ...]
) -> dict[str, Ruling]:
    """The grades that came with these same answers, for another panel or another version of the truth."""
    retracted = retracted_runs(store)
    names = {id: RunName.parse(id) for id in run_ids(store) if id not in retracted}
    runs = [
        run
        for id, name in names.items()
        if (name.strategy, name.judge) == (strategy, group.judge.id)
        and (name.panel, name.truth) != (group.panel.id, group.truth)
        and (run := store.read(layout.run(id), Run)).supplied
    ]
    keys = {one.case: one.outcome.key for one in predictions if one.case not in group.panel.dataset.erased}
    known: dict[str, Ruling] = {}
    for grades in earlier_grades(store, runs, group.panel, group.truth, lambda: keys.keys() - known.keys()):
        known.update((one.case, one.ruling) for one in grades if one.answer == keys[one.case])
    return known


def _names(panel: StoredPanel) -> tuple[list[Case], dict[str, str], set[str]]:
    """The cases that a file may speak of, their ids by opaque name, and the dataset's other ids."""
    cases = [case for case in panel.cases if case.id not in panel.dataset.erased]
    return cases, panel.case_of, panel.dataset.cases.keys() - set(panel.record.cases)


def _as_grades(predictions: tuple[Prediction, ...], rulings: Mapping[str, Ruling]) -> Grades:
    grades = []
    for prediction in predictions:
        ruling, outcome = rulings[prediction.case], prediction.outcome
        if ruling.grade == "unverifiable" and isinstance(outcome, Answer) and outcome.declined:
            ruling = msgspec.structs.replace(
                ruling, undecided="escalated" if outcome.escalate else "abstained"
            )
        grades.append(Graded(prediction.case, outcome.key, ruling))
    return Grades(tuple(grades))


def _same_answer(one: Prediction, other: Prediction) -> bool:
    return one.outcome == other.outcome and one.usage == other.usage


def _same_attempt(store: Store, answers: Answers, group: Group, supplied: Grades | None) -> str | None:
    """The strategy's newest attempt, when this submission merely repeats it."""
    if not (earlier := standing_attempts(store, strategy=answers.strategy.id, panel=group.panel.id)):
        return None
    id, grades = earlier[-1], layout.grades(group.run_id(earlier[-1]))
    attempt, recorded = (
        store.read(layout.attempt(id), Attempt),
        store.read(layout.predictions(id), Predictions),
    )
    same = (
        attempt.blinding == "attested"
        and set(standing_attempts(store, strategy=attempt.strategy)).issuperset(attempt.carried)
        and all(map(_same_answer, recorded.predictions, answers.predictions))
        and (supplied is None or not store.exists(grades) or store.read(grades, Grades) == supplied)
    )
    return id if same else None
