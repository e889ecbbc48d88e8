"""Writing attempts and runs into the ledger, pinned to all that they were made from."""

from msgspec.structs import replace

from blindtest.backtest.board import update_board
from blindtest.backtest.engines import freeze
from blindtest.backtest.grade import GradedAttempt
from blindtest.backtest.group import Group
from blindtest.backtest.pins import attempt_pins, run_pins
from blindtest.backtest.predict import Answers
from blindtest.backtest.score import score_runs
from blindtest.backtest.workspaces import later_commits
from blindtest.ledger import layout
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.runs import next_attempt_number
from blindtest.ledger.store import Store, now
from blindtest.records.answers import Attempt, Failure, Predictions, count_carried
from blindtest.records.base import Record
from blindtest.records.runs import Run
from blindtest.version import __version__


def score_and_record(store: Store, group: Group, graded: list[GradedAttempt]) -> list[str]:
    """Write the runs, their scores and the board, together or not at all. Returns the ids of the runs."""
    for one in graded:
        group.contamination(one.answers.strategy)  # The search may be long, so it comes before the lock.
    with store.transaction():
        if graded:
            group.require_nothing_erased()
            freeze(store, group.judge)
        runs = [_add_run(store, group, one) for one in graded]
        scored = score_runs(store, runs, group.panel)
        update_board(store, scored)
    return runs


def attempt_record(store: Store, panel: StoredPanel, answers: Answers) -> Attempt:
    """The record of the next attempt, as yet without its pins."""
    return Attempt(
        strategy=answers.strategy.id,
        panel=panel.id,
        number=next_attempt_number(store, answers.strategy.id, panel.id),
        blinding=answers.blinding,
        recorded=now(),
        tool=__version__,
        pins={},
        sandbox=answers.sandbox,
        errors_as_wrong=any(
            isinstance(one.outcome, Failure) for repeat in answers.by_repeat for one in repeat
        ),
        components=answers.components,
        corpora=answers.corpora,
        depth=answers.depth,
        revision=answers.strategy.engine_type.revision if answers.made_here else None,
        dependencies=answers.dependencies,
        repeats=len(answers.by_repeat),
        carried=count_carried(answers.by_repeat),
        history=answers.history,
        later_commits=later_commits(answers.dependencies, panel.cases),
    )


def run_record(group: Group, attempt: str, graded: GradedAttempt, pins: dict[str, str]) -> Run:
    return Run(
        attempt=attempt,
        judge=group.judge.id,
        truth=group.truth,
        recorded=now(),
        tool=__version__,
        pins=pins,
        supplied=graded.supplied,
        usage=graded.usage,
        contamination=group.contamination(graded.answers.strategy),
    )


def _add_attempt(store: Store, panel: StoredPanel, answers: Answers) -> str:
    freeze(store, answers.strategy)
    attempt = attempt_record(store, panel, answers)
    attempt = replace(attempt, pins=attempt_pins(store, panel, attempt))
    predictions = Predictions(answers.predictions, answers.later_repeats)
    store.add({layout.attempt(attempt.id): attempt, layout.predictions(attempt.id): predictions})
    return attempt.id


def _add_run(store: Store, group: Group, graded: GradedAttempt) -> str:
    attempt = graded.answers.recorded_as or _add_attempt(store, group.panel, graded.answers)
    if not group.has_run(attempt):  # Another command may have been first.
        pins = run_pins(store, group.panel, attempt, group.judge.id, group.truth)
        run = run_record(group, attempt, graded, pins)
        files: dict[str, Record] = {layout.run(run.id): run, layout.grades(run.id): graded.grades}
        if graded.control is not None:
            files[layout.control(run.id)] = graded.control
        store.add(files)
    return group.run_id(attempt)
