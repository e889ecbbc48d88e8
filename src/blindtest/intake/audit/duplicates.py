"""Cases with the same or nearly the same input, which count twice and can cross the split."""

import string
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from operator import add

from blindtest.records.base import Result
from blindtest.records.cases import Case
from blindtest.records.truth import Truth
from blindtest.text import words

NEAR = 0.8
"""The share of their pairs of neighbouring words that two inputs must have in common (Jaccard)."""

# Eight bands of eight would miss one in four pairs at the threshold; these miss one in a hundred.
_BANDS, _ROWS = 16, 6
_MOST_CANDIDATES = 8
_NO_PUNCTUATION = str.maketrans(string.punctuation + "’", " " * (len(string.punctuation) + 1))


class Duplicate(Result):
    cases: tuple[str, ...]
    exact: bool
    """Every input is the same, apart from letter case and spacing."""
    both_sides: bool
    """There are cases in dev and in holdout."""
    truths_differ: bool


def find_duplicates(cases: Sequence[Case], truths: Mapping[str, Truth]) -> tuple[Duplicate, ...]:
    """The groups, with those that cross the split first and then the exact ones."""
    by_text: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_text[" ".join(case.input.casefold().split())].append(case)
    groups = []
    for texts in _clusters(list(by_text)):
        members = [case for text in texts for case in by_text[text]]
        if len(members) > 1:
            groups.append(
                Duplicate(
                    cases=tuple(case.id for case in members),
                    exact=len(texts) == 1,
                    both_sides=len({case.split for case in members}) > 1,
                    truths_differ=len({truths[case.id].answers for case in members} - {()}) > 1,
                )
            )
    return tuple(sorted(groups, key=lambda group: (not group.both_sides, not group.exact, -len(group.cases))))


def _clusters(texts: Sequence[str]) -> list[list[str]]:
    """Each text joins the first earlier cluster whose first text is near it.

    Only first texts are indexed, so that a flood of one alert is not compared with itself pair by pair.
    """
    from rensa import RMinHash, RMinHashLSH

    index = RMinHashLSH(NEAR, _BANDS * _ROWS, _BANDS)
    clusters: list[list[str]] = []
    sketches: list[RMinHash] = []

    @cache
    def first_of(cluster: int) -> Sequence[int]:
        """Its shingles are compared again and again. As hashes, they take about as much room as the text."""
        return array("q", set(map(hash, _shingles(clusters[cluster][0]))))

    for text in texts:
        shingles = _shingles(text)
        sketch = RMinHash(_BANDS * _ROWS, 0)
        sketch.update(shingles)
        candidates = sorted(index.query(sketch))[-_MOST_CANDIDATES:]
        likely = [at for at in candidates if sketch.jaccard(sketches[at]) >= NEAR - 0.1]
        hashes = set(map(hash, shingles)) if likely else set()
        near = next((at for at in likely if _jaccard(hashes, first_of(at)) >= NEAR), None)
        if near is None:
            index.insert(len(clusters), sketch)
            clusters.append([text])
            sketches.append(sketch)
        else:
            clusters[near].append(text)
    return clusters


def _shingles(text: str) -> list[str]:
    bare = text.translate(_NO_PUNCTUATION)
    if bare.isascii() and not bare.islower():  # Rows of numbers share most of their pairs by chance.
        return [text]
    found = bare.split() if bare.isascii() else words(bare)
    return list(map(add, found, found[1:])) or found or [text]


def _jaccard(first: set[int], second: Sequence[int]) -> float:
    """Neither holds a value twice."""
    shared = len(first.intersection(second))
    return shared / (len(first) + len(second) - shared)
