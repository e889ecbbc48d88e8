"""Baselines that take no skill. A strategy that does not beat its control has shown nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from blindtest.records.base import Result
from blindtest.records.events import Event
from blindtest.records.runs import Ruling
from blindtest.records.scores import Figures
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.figures import figures
from blindtest.scoring.rulings import find_overrides, overrule, weight
from blindtest.stats.families import Families
from blindtest.text import normalise

PARROT, CONSTANT = "(parrot)", "(constant)"
"""They stand where a strategy's id would, and no strategy can have them."""

_LONGEST_LABEL = 40


class Control(Result):
    id: str
    name: str
    figures: Figures
    weights: tuple[float, ...]


def control(evidence: Evidence, events: Mapping[str, Event], families: Families) -> Control | None:
    """The control that this run can give to its group."""
    if evidence.control is not None:
        rulings = overrule(evidence.control, find_overrides(evidence, evidence.control, events))
        return _control(PARROT, "repeat the input", rulings, families)
    # Supplied grades need not follow from the truth's labels, so a constant cannot be graded like them.
    if evidence.dataset.task == "verdict" and not evidence.run.supplied:
        return _best_constant(evidence, families)
    return None


def _control(id: str, name: str, rulings: Sequence[Ruling], families: Families) -> Control:
    return Control(id, name, figures(rulings, families), tuple(map(weight, rulings)))


def _best_constant(evidence: Evidence, families: Families) -> Control | None:
    # An echo truth decides a case only where the judge found that it could.
    answers = [
        () if truth.quality == "echo" and graded.ruling.grade == "unverifiable" else truth.answers
        for truth, graded in zip(evidence.truths, evidence.grades, strict=True)
    ]
    labels = {written: normalise(written) for written in set(chain.from_iterable(answers)) if written}
    accepted = {each: {labels[written] for written in each if written} for each in set(answers)}
    votes = Counter(chain.from_iterable(accepted[each] for each in answers))
    if not votes:
        return None
    best = min(votes, key=lambda label: (-votes[label], label))
    correct, wrong, undecided = Ruling("correct"), Ruling("wrong"), Ruling("unverifiable")
    rulings = {each: correct if best in ok else wrong if ok else undecided for each, ok in accepted.items()}
    shown = min(written for written, label in labels.items() if label == best)
    if len(shown) > _LONGEST_LABEL:
        shown = shown[: _LONGEST_LABEL - 1] + "…"
    return _control(CONSTANT, f'always "{shown}"', [rulings[each] for each in answers], families)
