"""A vote among the texts that are nearest to a query, and how far it can be trusted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from blindtest.search.tokens import Words
from blindtest.text import STOP_WORDS
from blindtest.text.labels import label_key


class Neighbour(NamedTuple):
    place: str
    text: str
    answer: str
    score: float


class VoteResult(NamedTuple):
    winners: list[Neighbour]
    """The neighbours that gave the winning answer, nearest first."""
    confidence: float


def related(query: str, neighbours: Sequence[Neighbour], words: Words) -> list[Neighbour]:
    """The neighbours that share more with the query than words such as "the"."""
    wanted = _content_words(query, words)
    return [neighbour for neighbour in neighbours if not wanted.isdisjoint(words(neighbour.text))]


def vote(query: str, neighbours: Sequence[Neighbour], words: Words) -> VoteResult:
    """The answer with the most weight among some `related` neighbours. A tie goes to the nearest.

    The confidence is the winners' share of the weight, after one more vote against them that is as
    heavy as the share of the query's words that they lack. So a lone, faint match is not a sure one.
    """
    sides: dict[str, list[Neighbour]] = {}
    for neighbour in neighbours:
        sides.setdefault(label_key(neighbour.answer), []).append(neighbour)
    nearest = neighbours[0].score

    def weight(side: Sequence[Neighbour]) -> float:
        # Squared, so that one close neighbour outweighs a few distant ones.
        return math.fsum(ratio * ratio for ratio in (n.score / nearest if nearest else 1 for n in side))

    winners = max(sides.values(), key=weight)
    wanted = _content_words(query, words)
    lacking = len(wanted.difference(*(words(winner.text) for winner in winners))) / len(wanted)
    return VoteResult(winners, round(weight(winners) / (weight(neighbours) + lacking), 4))


def _content_words(query: str, words: Words) -> set[str]:
    terms = set(words(query))
    return terms - STOP_WORDS or terms
