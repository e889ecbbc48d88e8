"""What a grader is shown of an answer, on the page or in a sheet."""

from collections.abc import Collection
from dataclasses import dataclass

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import case_results
from blindtest.records.truth import Quality, Turn
from blindtest.studies.judging.sampling import Asked


@dataclass(frozen=True)
class Card:
    """An answer as a grader sees it. Nothing here says whose it is, or what the judge made of it."""

    input: str
    truth: tuple[str, ...]
    quality: Quality
    answer: str
    holdout: bool
    thread: tuple[Turn, ...]
    """Where the truth was made of its messages."""


def read_cards(loader: EvidenceLoader, queue: Collection[Asked]) -> dict[str, Card]:
    """The texts of these answers, by id."""
    cards = {}
    for run in {asked.run for asked in queue}:
        rows = case_results(evidence := loader.evidence(run), {})
        for asked in (asked for asked in queue if asked.run == run):
            row, truth = rows[asked.at], evidence.truths[asked.at]
            thread = () if truth.distilled else truth.thread
            cards[asked.id] = Card(
                row.input, row.truth, row.quality, row.answer, row.split == "holdout", thread
            )
    return cards
