"""The holdout stays closed unless someone asks to see it, and then the look is counted."""

from collections.abc import Collection, Iterable

from blindtest.backtest.board import record_event
from blindtest.backtest.score import cached_scores
from blindtest.errors import InputError, some
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.decisions import Look
from blindtest.records.events import Event
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.history import History
from blindtest.scoring.looks import Looks, holdout_looks
from blindtest.studies.holdout.disclosure import describe_looks
from blindtest.text.plurals import count

WORN = (
    "The holdout has been used repeatedly, so it is no longer a fresh test and may flatter the strategy. "
    "Confirm the result on new cases."
)


def open_cases(store: Store, evidence: Evidence, cases: Collection[str], *, holdout: bool) -> None:
    """Call this before showing cases' text. Holdout cases need the user's flag, and count as a look."""
    wanted = set(cases)
    if not (closed := [case.id for case in evidence.cases if case.split == "holdout" and case.id in wanted]):
        return
    if not holdout:
        raise InputError(
            f"{some(closed)} is in the holdout, which only tests a strategy while nobody learns from it. "
            "To open it all the same, add --holdout: that is recorded as a look."
        )
    record_look(store, evidence, closed)
    looks = count_looks(store, evidence)
    store.note(f"Recorded a look at the holdout. {describe_looks(looks)}", *([WORN] * looks.repeated))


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


def disclose_truth(
    store: Store,
    dataset: StoredDataset,
    cases_by_strategy: Iterable[tuple[str | None, Collection[str]]],
    where: str = "pack",
) -> None:
    """Announce the holdout truth in a pack or a review, and record a look for each strategy concerned."""
    shown: set[str] = set()
    with store.transaction():
        for strategy, cases in cases_by_strategy:
            if closed := sorted(case for case in cases if dataset.cases[case].split == "holdout"):
                record_look_at_cases(store, dataset, closed, where, strategy=strategy, truth_only=True)
                shown.update(closed)
    if shown:
        store.note(
            f"The {where} tells how {count(len(shown), 'holdout case')} ended, which is recorded as a look "
            "at the holdout. Keep it from whoever writes a strategy."
        )


def disclose_in_review(store: Store, dataset: StoredDataset, cases: Collection[str]) -> None:
    """A queue is opened many times, so only the cases that no review has shown yet make a new look."""
    earlier = (
        look for look in store.live(Look).values() if (look.dataset, look.why) == (dataset.id, "review")
    )
    shown = {case for look in earlier for case in look.cases}
    disclose_truth(store, dataset, [(None, set(cases) - shown)], "review")


def record_look(store: Store, evidence: Evidence, cases: Collection[str] = (), why: str = "") -> None:
    with store.transaction():
        number = count_looks(store, evidence).total + 1
        look = Look(evidence.attempt.strategy, evidence.dataset.id, tuple(cases), number, why=why)
        record_event(store, look)


def record_look_at_cases(
    store: Store,
    dataset: StoredDataset,
    cases: Collection[str],
    why: str,
    *,
    strategy: str | None = None,
    truth_only: bool = False,
) -> None:
    """A look that belongs to no run."""
    with store.transaction():
        number = len(store.live(Look)) + 1
        record_event(store, Look(strategy, dataset.id, tuple(cases), number, truth_only=truth_only, why=why))


def count_looks(store: Store, evidence: Evidence) -> Looks:
    """The looks at this dataset's holdout by the run's strategy and its kin."""
    scored = cached_scores(store, run_ids(store))
    return holdout_looks(evidence.lineage, evidence.dataset.id, scored, store.live(Event))


def read_history(store: Store) -> History:
    return History(cached_scores(store, run_ids(store)), store.live(Event))
