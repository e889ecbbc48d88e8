"""Whether a run on the holdout is a fair test: what it leaves out, and what it shares with dev."""

from collections.abc import Collection, Sequence

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import CaseResult
from blindtest.backtest.score import cached_scores
from blindtest.ledger.datasets import StoredDataset
from blindtest.scoring.doubts.promotion import FairTest
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.history import History
from blindtest.text.plurals import count


def fair_test_claim(
    loader: EvidenceLoader, evidence: Evidence, rows: Sequence[CaseResult], history: History
) -> tuple[FairTest, list[str]]:
    """The claim that the run is a fair test, and what a reader should know even if it is.

    `rows` are the run's holdout cases. They are held against all of dev, whichever part was tuned on.
    """
    dataset, cases = loader.dataset(evidence.dataset.id), frozenset(row.case for row in rows)
    dev = [case for case in dataset.cases.values() if case.split == "dev"]
    texts = {_plain(case.input) for case in dev if case.input}
    omitted, appended = _left_out(dataset, evidence.run.truth, cases)
    shared = {case.family for case in dev if case.family}.intersection(row.family for row in rows)
    # A split in time tests what production will meet, and that includes the families it has met before.
    in_time = dataset.record.split_at is not None
    claim = FairTest(
        run=cached_scores(loader.store, [evidence.run.id])[0],
        cases=cases,
        omitted=omitted,
        repeated={row.case for row in rows if _plain(row.input) in texts},
        shared_families=() if in_time else shared,
    )
    notes = (
        (len(claim.repeated), "Dev has the text of {}."),
        (len(claim.held(history)), "The strategy's files hold the text of {}."),
        (len(history.trained_on(claim.run) & cases), "The strategy was trained on {}."),
        (in_time * sum(row.family in shared for row in rows), "Dev has earlier cases of the family of {}."),
        (appended, "Other imports brought {} that this run has not answered."),
    )
    return claim, [sentence.format(count(n, "holdout case")) for n, sentence in notes if n]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _left_out(dataset: StoredDataset, truth: str, taken: Collection[str]) -> tuple[int, int]:
    """The gradable holdout cases that were left out: of the batches drawn on, and of the others."""
    truths, omitted, appended = dataset.truths(truth), 0, 0
    for batch in dataset.batches.values():
        holdout = {case.id for case in batch if case.split == "holdout"}
        left = sum(truths[id].quality != "unavailable" for id in holdout.difference(taken, dataset.erased))
        if holdout.isdisjoint(taken):
            appended += left
        else:
            omitted += left
    return omitted, appended
