"""The holdout stays closed unless someone asks to see it, and then the look is counted."""

from collections.abc import Collection

from blindtest.backtest.board import record_event
from blindtest.errors import InputError, some
from blindtest.ledger.store import Store
from blindtest.records.decisions import Look
from blindtest.scoring.evidence import Evidence


def open_cases(store: Store, evidence: Evidence, cases: Collection[str], *, holdout: bool) -> None:
    """Call this before showing cases' text. Holdout cases need the user's flag, and count as a look."""
    if not (closed := [case.id for case in evidence.cases if case.split == "holdout" and case.id in cases]):
        return
    if not holdout:
        raise InputError(
            f"{some(closed)} is in the holdout, which only tests a strategy while nobody learns from it. "
            "To open it all the same, add --holdout: that is recorded as a look."
        )
    record_event(store, Look(evidence.attempt.strategy, evidence.dataset.id, tuple(closed)))
    store.note("Recorded a look at the holdout.")
