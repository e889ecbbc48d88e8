"""The holdout in a file of many runs: its grades are always there, and its text only as a counted look."""

from collections.abc import Iterable

from msgspec.structs import replace

from blindtest.backtest.results import CaseResult
from blindtest.ledger.store import Store
from blindtest.records.base import opaque_id
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.words import count
from blindtest.studies.looks import record_look


def disclose(store: Store, runs: Iterable[Evidence]) -> None:
    """Record one look for each strategy whose holdout cases are about to be shown, however many its runs."""
    opened: dict[tuple[str, str], tuple[Evidence, set[str]]] = {}
    for run in runs:
        if closed := [case.id for case in run.cases if case.split == "holdout"]:
            opened.setdefault((run.attempt.strategy, run.dataset.id), (run, set()))[1].update(closed)
    if not opened:
        return
    with store.transaction():
        for run, cases in opened.values():
            record_look(store, run, sorted(cases))
    store.note(f"Recorded a look at the holdout for {count(len(opened), 'strategy', 'strategies')}.")


def withheld(row: CaseResult) -> CaseResult:
    """A holdout row without its text, or a dev row as it is. An id that is the input's text goes too."""
    if row.split != "holdout":
        return row
    # One word, such as a ticket's number, may well stand in the input without giving any of it away.
    is_text = row.case == row.input or (" " in row.case and row.case in row.input)
    case = opaque_id(row.case) if is_text else row.case
    return replace(row, case=case, input="", truth=(), answer="", justification=None, chain=(), reason="")
