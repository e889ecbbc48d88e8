"""BM25 over a list of texts, cached by content. Queries are built from terms and are never parsed."""

import shutil
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import Occur, Query

from blindtest.search.cache import place_in
from blindtest.search.tokens import Spelling, Tokeniser

REVISION = 4
"""Raise it when tokenising changes, so that cached indexes are not reused."""

_PLACES = 4
"""Scores are sums of 32-bit floats, whose last digits depend on the order of adding."""
_HEAP_BYTES = 1_000_000_000
_IDENTIFIER_WEIGHT = 0.5
"""Less than a word's, since the words that an identifier is made of are counted as well."""


class Match(NamedTuple):
    number: int
    """The text's place in the list that was indexed."""
    score: float


class Index:
    """Equal scores go to the earlier text, so the same texts give the same results everywhere."""

    def __init__(
        self, texts: Sequence[str], tokeniser: Tokeniser, cache: Path, *, identifiers: bool = False
    ) -> None:
        """With `identifiers`, the texts are also indexed as they are spelled."""
        self._fields: dict[str, Tokeniser] = {"text": tokeniser}
        if identifiers:
            self._fields["spelling"] = Spelling()
        folder = place_in(cache, texts, REVISION, version("tantivy"), self._fields)
        if folder.exists():
            try:
                self._open(folder)
                return
            except ValueError:
                shutil.rmtree(folder, ignore_errors=True)
        _build(texts, self._fields, folder)
        self._open(folder)

    def _open(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader(reload_policy="manual")
        self._schema, self._searcher = index.schema, index.searcher()

    def with_terms(self, query: str, limit: int, identifiers: Iterable[str] = ()) -> list[Match]:
        """The best texts that hold any of the query's terms, or any of the identifiers whole."""
        words = [self._phrase("text", [term]) for term in dict.fromkeys(self._terms("text", query))]
        spelled = (self._phrase("spelling", self._terms("spelling", name)) for name in identifiers)
        return self._best([*words, *(Query.boost_query(one, _IDENTIFIER_WEIGHT) for one in spelled)], limit)

    def _terms(self, field: str, text: str) -> list[str]:
        return self._fields[field].analyzer.analyze(self._fields[field].prepare(text))

    def _phrase(self, field: str, terms: list[str]) -> Query:
        if len(terms) == 1:
            return Query.term_query(self._schema, field, terms[0], index_option="freq")
        return Query.phrase_query(self._schema, field, list(terms))

    def _best(self, phrases: Iterable[Query], limit: int) -> list[Match]:
        clauses = [(Occur.Should, phrase) for phrase in phrases]
        limit = min(limit, self._searcher.num_docs)
        if not clauses or limit < 1:
            return []
        query, depth = Query.boolean_query(clauses), limit + 8
        hits = self._searcher.search(query, depth, count=False).hits
        # Tantivy settles a tie by segment, so look on until the one at the cut-off has ended.
        while len(hits) == depth and round(hits[-1][0], _PLACES) == round(hits[limit - 1][0], _PLACES):
            depth = 2 * depth + 256
            hits = self._searcher.search(query, depth, count=False).hits
        if len(hits) > limit:
            lowest = round(hits[limit - 1][0], _PLACES)
            del hits[bisect_right(hits, -lowest, limit, key=lambda hit: -round(hit[0], _PLACES)) :]
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        ranked = sorted((-round(score, _PLACES), n or 0) for (score, _), n in zip(hits, numbers, strict=True))
        return [Match(int(number), -score) for score, number in ranked[:limit]]


def _build(texts: Sequence[str], fields: Mapping[str, Tokeniser], folder: Path) -> None:
    """The index appears whole or not at all."""
    schema = tantivy.SchemaBuilder().add_unsigned_field("number", fast=True)
    for field in fields:
        schema.add_text_field(field, tokenizer_name=field)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        index = tantivy.Index(schema.build(), path=scratch)
        for field, tokeniser in fields.items():
            index.register_tokenizer(field, tokeniser.analyzer)
        # One thread, or the texts would be dealt out to segments by chance.
        writer = index.writer(heap_size=_HEAP_BYTES, num_threads=1)
        for number, text in enumerate(texts):
            document = tantivy.Document()
            for field, tokeniser in fields.items():
                document.add_text(field, tokeniser.prepare(text))
            document.add_unsigned("number", number)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        with suppress(OSError):  # Another process has just built the same index.
            Path(scratch).rename(folder)
