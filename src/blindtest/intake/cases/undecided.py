"""Batches that are recorded without their outcomes, which `truth` brings later."""

from collections.abc import Collection
from dataclasses import replace

from blindtest.intake.cases.batch import Batch
from blindtest.intake.quality.assess import STILL_OPEN, WITHHELD
from blindtest.records.truth import Truth
from blindtest.text.plurals import count

_LATER = "`blindtest truth` brings them, and they are then forward cases for every strategy frozen before."


def as_open(batch: Batch) -> Batch:
    """What is said of an open case so far is no outcome, and storing it would keep it from being forward."""
    dropped = sum(truth.has_outcome for truth in batch.truths)
    notes = (
        [f"Left out the outcomes or comments of {count(dropped, 'case')}, because of --open."]
        if dropped
        else []
    )
    return _without_outcomes(batch, {case.id for case in batch.cases}, STILL_OPEN, notes)


def withheld(batch: Batch) -> Batch:
    holdout = {case.id for case in batch.cases if case.split == "holdout"}
    notes = [f"Withheld the outcomes of {count(len(holdout), 'holdout case')}. {_LATER}"] if holdout else []
    return _without_outcomes(batch, holdout, WITHHELD, notes)


def _without_outcomes(batch: Batch, cases: Collection[str], basis: str, notes: list[str]) -> Batch:
    truths = (Truth(t.case, "unavailable", basis=basis) if t.case in cases else t for t in batch.truths)
    return replace(batch, truths=tuple(truths), notes=(*batch.notes, *notes))
