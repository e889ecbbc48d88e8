"""Correcting the record without changing it: overrides and retractions."""

from msgspec.structs import replace

from blindtest.backtest.board import record_event
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError, some, suggest
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.ledger import layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.runs import find_run, retracted_runs, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt
from blindtest.records.events import Override, Retraction
from blindtest.records.runs import GRADES, Grade


def override(store: Store, run: str, case: str, grade: Grade, reason: str, repeat: int = 1) -> str:
    """Give an answer a person's grade, in place of the judge's and of any earlier override."""
    if grade not in GRADES:
        raise InputError(f'"{grade}" is not a grade. {suggest(grade, GRADES)}')
    with store.transaction():
        evidence = EvidenceLoader(store).evidence(find_run(store, run))
        if evidence.run.id in retracted_runs(store):
            store.note(f"{evidence.run.id} is retracted, and stays unranked.")
        if repeat > len(repeats := evidence.by_repeat()):
            raise InputError(f"{evidence.run.id} has no repeat {repeat}, only {len(repeats)}.")
        keys = [one.grades[evidence.position(case)].answer for one in repeats]
        answer = keys[repeat - 1]
        if others := [str(number) for number, key in enumerate(keys, 1) if key != answer]:
            store.note(
                f"This is the answer of repeat {repeat}. For the others, give --repeat {' or '.join(others)}."
            )
        run, supplied = evidence.run.id, evidence.run.supplied
        why = typed_text_masker(store, evidence.dataset.id)(require_reason(reason))
        event = Override(evidence.dataset.id, evidence.run.truth, case, answer, grade, run, supplied, why=why)
        earlier = tuple(id for id, one in store.live(Override).items() if event.may_supersede(one))
        return record_event(store, replace(event, supersedes=earlier))


def retract(store: Store, run: str, reason: str) -> str:
    """Withdraw a run. It stays on the board with the reason, unranked."""
    with store.transaction():
        run = find_run(store, run)
        if run in retracted_runs(store):
            raise InputError(f"{run} is already retracted.")
        event = record_event(store, Retraction(run, why=require_reason(reason)))
        name = RunName.parse(run)
        standing = standing_attempts(store, strategy=name.strategy)
        if name.attempt not in standing and (
            later := [
                id for id in standing if name.attempt in store.read(layout.attempt(id), Attempt).carried
            ]
        ):
            store.note(
                f"Its answers were carried into {some(later)}, which the board now says. "
                "Retract those too, or run or submit the strategy there for new answers to these cases."
            )
        return event


def require_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("--reason is empty. Say why, for whoever reads the ledger later.")
    return reason.strip()
