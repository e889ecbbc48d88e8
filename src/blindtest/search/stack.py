"""The reference search stack: a search by words and identifiers and one by meaning, fused by rank."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache as memoised
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from blindtest.records.answers import Hit
from blindtest.search.chunks import read_sections
from blindtest.search.tokens import Words, identifiers, most_holders

if TYPE_CHECKING:
    from blindtest.search.dense import EmbeddingModel
    from blindtest.search.index import Match

Method = Literal["identifiers", "bm25", "dense"]

RRF_K = 60

T = TypeVar("T")


def fuse(rankings: Iterable[Sequence[T]]) -> list[T]:
    """Reciprocal rank fusion. A tie goes to the result that an earlier ranking has, or has higher."""
    shares: dict[T, list[float]] = {}
    for ranking in rankings:
        for rank, result in enumerate(dict.fromkeys(ranking), start=1):
            shares.setdefault(result, []).append(1 / (RRF_K + rank))
    return sorted(shares, key=lambda result: -math.fsum(shares[result]))


class SourceIndex:
    """One source's documents, cut into chunks and indexed for some methods."""

    def __init__(
        self,
        name: str | None,
        place: Path,
        cache: Path,
        *,
        methods: Sequence[Method],
        words: Words,
        model: "EmbeddingModel | None" = None,
        note: Callable[[str], None] = lambda text: None,
    ) -> None:
        from blindtest.search.index import Index

        chunks = read_sections(place, cache, note)
        texts = [chunk.searched for chunk in chunks]
        self._methods, self._hits = methods, [Hit(chunk.path, name, chunk.lines) for chunk in chunks]
        self._most_holders = most_holders(len({chunk.path for chunk in chunks}))
        self._index = Index(texts, words, cache, identifiers="identifiers" in methods)
        self._is_rare = memoised(self._has_few_holders)
        self._dense = None
        if "dense" in methods and model:
            from blindtest.search.dense import DenseIndex

            self._dense = DenseIndex(texts, model, cache, note)

    def identifiers(self, query: str) -> list[str]:
        """Those of the query that are rare here. A product's name may be spelled like one, and is not."""
        return list(filter(self._is_rare, identifiers(query))) if "identifiers" in self._methods else []

    def by_words(self, query: str, depth: int) -> list[tuple[Hit, float]]:
        words = query if "bm25" in self._methods else ""
        return self._scored(self._index.with_terms(words, depth, self.identifiers(query)))

    def by_meaning(self, query: str, depth: int) -> list[tuple[Hit, float]]:
        return self._scored(self._dense.nearest(query, depth)) if self._dense else []

    def _scored(self, matches: "Iterable[Match]") -> list[tuple[Hit, float]]:
        return [(self._hits[number], score) for number, score in matches]

    def _has_few_holders(self, identifier: str) -> bool:
        """Documents are counted and not chunks, of which one long document may have any number."""
        limit = self._most_holders + 1
        while True:
            matches = self._index.with_terms("", limit, [identifier])
            if len({self._hits[number].path for number, _ in matches}) > self._most_holders:
                return False
            if len(matches) < limit:
                return True
            limit *= 4


def search(sources: Sequence[SourceIndex], query: str, depth: int) -> tuple[Hit, ...]:
    """Ask for `depth` results by words and by meaning, fuse them, and serve the first `depth`.

    So a deep search need not start with the results of a shallow one: a chunk that both rank just below
    the cut gains nothing at first, and two votes later.
    """

    def best(found: Iterable[tuple[Hit, float]]) -> list[Hit]:
        return [hit for hit, _ in sorted(found, key=lambda pair: -pair[1])[:depth]]

    by_words = best(pair for source in sources for pair in source.by_words(query, depth))
    by_meaning = best(pair for source in sources for pair in source.by_meaning(query, depth))
    return tuple(fuse([by_words, by_meaning])[:depth])
