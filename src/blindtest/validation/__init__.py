"""Checking a ledger: in itself, against its history, and by running it again."""

from blindtest.backtest.options import Options
from blindtest.ledger.conflicts import CONFLICT, how_to_settle
from blindtest.ledger.lfs import NOT_FETCHED
from blindtest.ledger.runs import attempt_ids, run_ids
from blindtest.ledger.store import Store
from blindtest.validation.history import check_history
from blindtest.validation.integrity import check_integrity
from blindtest.validation.problems import Validation, ValidationLog


def validate(
    store: Store,
    options: Options,
    *,
    base: str | None = None,
    replay: bool = False,
    require_replay: bool = False,
) -> Validation:
    """Report every problem. Nothing is written, and only a replay executes anything from the ledger."""
    store.read_format()
    log = ValidationLog()
    attempts, runs = attempt_ids(store), run_ids(store)
    check_integrity(store, log)
    if pointer := log.first(NOT_FETCHED):  # Nothing can be said of files that are not here.
        return Validation(False, len(runs), (pointer,), (), (), ())
    # All else that is wrong may follow from two branches that recorded the same thing.
    if (conflict := log.first(CONFLICT)) and how_to_settle(store.root):
        return Validation(False, len(runs), (conflict,), (), (), ())
    new_attempts, new_runs = check_history(store, base, log) if base is not None else (attempts, runs)
    if replay or require_replay:
        from blindtest.validation.replay import check_replay

        check_replay(
            store, new_attempts, new_runs, options, log, required=require_replay, new=base is not None
        )
    return log.result(runs=len(runs))
