"""The grades that count: the judge's, unless a person overrode them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

from blindtest.ledger.layout import RunName
from blindtest.ledger.upgrades import FORMAT_1_RELEASE
from blindtest.records.events import Event, Override
from blindtest.records.runs import WEIGHTS, Graded, Ruling
from blindtest.records.truth import version_number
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
    filed: dict[tuple[str, str], list[Override]] = defaultdict(list)
    for event in sorted(in_order(events, Override), key=lambda one: (one.when, version_number(one.truth))):
        if event.dataset == evidence.dataset.id and not event.undone:
            filed[event.case, event.answer].append(event)
    own, keys = grades is not evidence.control, ((g.case, g.answer) for g in grades) if filed else ()
    found = {
        at: [
            event
            for event in filed[key]
            if _same_truth(evidence, event)
            and (not event.this_run_only or (own and _same_supplied_grade(evidence, at, event)))
        ]
        for at, key in enumerate(keys)
        if key in filed
    }
    return {at: bearing for at, bearing in found.items() if bearing}


def _same_truth(evidence: Evidence, event: Override) -> bool:
    """Format 1 kept an override to its own truth version, and the figures of its runs do not move."""
    run, first = evidence.run, evidence.first_version
    if event.truth == run.truth or run.tool == FORMAT_1_RELEASE:
        return event.truth == run.truth
    return first(event.truth, event.case) == first(run.truth, event.case)


def _same_supplied_grade(evidence: Evidence, at: int, event: Override) -> bool:
    """Whether the run has the very answer that the person saw, with a grade from the same supplier."""
    run = evidence.run
    if event.run == run.id or not event.run.startswith(f"{evidence.attempt.strategy}__"):
        return event.run == run.id
    seen = RunName.parse(event.run)
    same_answer = seen.attempt == run.attempt or evidence.predictions[at].carried_from is not None
    return same_answer and run.supplied and seen.judge == run.judge


def overrule(grades: Sequence[Graded], overrides: Overrides) -> list[Ruling]:
    rulings = [graded.ruling for graded in grades]
    for index, (*_, latest) in overrides.items():
        judged = rulings[index]
        undecided = judged.undecided if latest.grade == "unverifiable" else None
        # A person who confirms a retrieval hit has not said that its ranking was perfect.
        kept = judged.weight if latest.grade == judged.grade else None
        rulings[index] = Ruling(latest.grade, latest.why, undecided, kept, judged.metrics)
    return rulings
