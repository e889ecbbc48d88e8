"""The grades that count: the judge's, unless a person overrode them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

from blindtest.records.events import Event, Override
from blindtest.records.runs import WEIGHTS, Graded, Ruling
from blindtest.scoring.evidence import Evidence

E = TypeVar("E", bound=Event)

Overrides = Mapping[int, Sequence[Override]]
"""The live overrides of each answer, by its place on the panel. The last one counts."""


def weight(ruling: Ruling) -> float:
    """What a ruling adds to the score."""
    if ruling.weight is None or ruling.grade == "unverifiable":
        return WEIGHTS[ruling.grade]
    return ruling.weight


def in_order(events: Mapping[str, Event], kind: type[E]) -> list[E]:
    """The events of one kind, oldest first. Ids settle a tie, so the order is the same in every clone."""
    found = {id: event for id, event in events.items() if isinstance(event, kind)}
    return [found[id] for id in sorted(found, key=lambda id: (found[id].when, id))]


def final_rulings(evidence: Evidence, events: Mapping[str, Event]) -> list[Ruling]:
    """The ruling that counts on each case, in the panel's order."""
    return overrule(evidence.grades, find_overrides(evidence, evidence.grades, events))


def find_overrides(evidence: Evidence, grades: Sequence[Graded], events: Mapping[str, Event]) -> Overrides:
    """The overrides that bear on `grades`, which are the run's own or its parrot's."""
    run = evidence.run.id if grades is evidence.grades else None
    filed: dict[tuple[str, str], list[Override]] = defaultdict(list)
    for event in in_order(events, Override):
        same_truth = (event.dataset, event.truth) == (evidence.dataset.id, evidence.run.truth)
        if same_truth and (event.run == run or not event.this_run_only):
            filed[event.case, event.answer].append(event)
    keys = ((graded.case, graded.answer) for graded in grades) if filed else ()
    return {index: filed[key] for index, key in enumerate(keys) if key in filed}


def overrule(grades: Sequence[Graded], overrides: Overrides) -> list[Ruling]:
    rulings = [graded.ruling for graded in grades]
    for index, (*_, latest) in overrides.items():
        judged = rulings[index]
        undecided = judged.undecided if latest.grade == "unverifiable" else None
        # A person who confirms a retrieval hit has not said that its ranking was perfect.
        kept = judged.weight if latest.grade == judged.grade else None
        rulings[index] = Ruling(latest.grade, latest.why, undecided, kept, judged.metrics)
    return rulings
