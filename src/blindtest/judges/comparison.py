"""What one answer shares with one truth, beyond what the input gave it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from blindtest.judges.offline import answer_text
from blindtest.judges.reading import Clause, additions, clauses, terms
from blindtest.judges.vocabulary import COMMON, FILLER, term
from blindtest.records.runs import Item
from blindtest.text import words


@dataclass(frozen=True)
class Comparison:
    asked: str
    given: frozenset[str]
    """The input's terms."""
    truth: list[Clause]
    answer: list[Clause]
    known: frozenset[str]
    """The terms of the input and of every acceptable truth."""
    wanted: frozenset[str]
    """The truth's terms that decide."""
    offered: frozenset[str]
    """The terms that the answer puts forward."""

    @classmethod
    def of(cls, item: Item, truth: str) -> "Comparison | None":
        """None where the truth cannot decide."""
        given, theirs = terms(item.input), clauses(truth)
        wanted = _wanted(item, truth, theirs, given)
        if wanted is None:
            return None
        ours = clauses(answer_text(item))
        offered = _asserted(ours) - ((given | FILLER) - wanted)
        known = given.union(*map(terms, item.truth))
        return cls(item.input, given, theirs, ours, known, wanted, offered)

    @property
    def found(self) -> frozenset[str]:
        return self.wanted & self.offered

    @property
    def recall(self) -> float:
        return weight(self.found) / weight(self.wanted)

    @property
    def precision(self) -> float:
        return weight(self.found) / weight(self.offered)

    @property
    def evidence(self) -> float:
        """The weight of the terms found, and more for each that has the same neighbour in both texts."""
        found = self.found
        shared = _neighbours(self.truth) & _neighbours(self.answer)
        return weight(found) + weight({one for pair in shared for one in pair & found})

    def spelled(self, wanted: frozenset[str]) -> Iterable[str]:
        """These terms as the answer spells them, in its order."""
        spellings = {term(word): word for clause in self.answer for word in clause.words}
        return (word for one, word in spellings.items() if one in wanted)


def weight(some: Iterable[str]) -> float:
    return sum(0.25 if one in COMMON else 1 for one in some)


def _wanted(item: Item, truth: str, theirs: list[Clause], given: frozenset[str]) -> frozenset[str] | None:
    asserted = _asserted(theirs) or terms(truth)
    if item.quality != "strong":
        added = additions(truth, item.input)
        return (added & asserted) or added or None
    return (asserted - given - FILLER) or (asserted - given) or asserted


def _asserted(text: list[Clause]) -> frozenset[str]:
    return frozenset(one for clause in text if not clause.dismissed for one in clause.terms)


def _neighbours(text: list[Clause]) -> set[frozenset[str]]:
    return {frozenset(pair) for clause in text if not clause.dismissed for pair in pairwise(clause.terms)}
