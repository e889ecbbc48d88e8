"""The dev cases that research may study, and those of them that find no relevant knowledge."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from blindtest.errors import InputError, some
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.panels import load_panel
from blindtest.ledger.store import Store
from blindtest.search.knowledge import Knowledge
from blindtest.search.tokens import Words
from blindtest.studies.research.files import ResearchFiles
from blindtest.studies.research.terms import opening_terms, subject_terms

SECTIONS_READ = 5
RELEVANT_SHARE = 0.25
"""Of the weight of a case's terms, what one sentence must hold."""
WEIGHED_TERMS = 12
"""A longer case needs no more than one of this length, since a sentence cannot repeat all of it."""

_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]|\n(?=[\n|*-])")

Terms = Mapping[str, str]
"""Each stem of a case, with the word that it was written as."""


class DevCaseTerms(NamedTuple):
    inputs: dict[str, str]
    """Of every dev case, by id. So is `terms`."""
    terms: dict[str, Terms]
    gaps: list[str]


def dev_inputs(store: Store, panel: str | None) -> dict[str, str]:
    """All that research ever learns of the cases."""
    if panel:
        cases = list(load_panel(store, panel).cases)
    elif len(ids := dataset_ids(store)) > 1:
        raise InputError(f"There are several datasets ({some(ids)}). Choose the cases with --panel.")
    else:
        cases = [case for id in ids for case in StoredDataset(store, id).cases.values()]
    inputs = {case.id: case.input for case in cases if case.split == "dev" and case.input}
    if panel and not inputs:
        raise InputError(f'Panel "{panel}" has no dev cases, and research sees no others. Choose another.')
    return inputs


def find_gaps(research: ResearchFiles, panel: str | None) -> DevCaseTerms:
    inputs = dev_inputs(research.store, panel)
    terms: dict[str, Terms] = {case: opening_terms(input) for case, input in inputs.items()}
    knowledge = Knowledge(
        research.knowledge, research.store.cache, research.store.note, Words(stem="english")
    )
    holders = Counter(term for found in terms.values() for term in found)
    weights = {term: math.log(1 + len(terms) / n) for term, n in holders.items()}
    sentences = cache(_sentences)

    def covered(case: Terms) -> bool:
        sections = knowledge.best(" ".join(case.values()), SECTIONS_READ)
        return any(_relevant(case, one, weights) for s in sections for one in sentences(s.headings, s.text))

    return DevCaseTerms(inputs, terms, [case for case, found in terms.items() if not covered(found)])


def _sentences(headings: tuple[str, ...], text: str) -> list[set[str]]:
    """Each with its headings' terms. A whole section is too long: it shares words with anything."""
    above = set(subject_terms(" ".join(headings)))
    return [above.union(subject_terms(sentence)) for sentence in _SENTENCE_END.split(text)]


def _relevant(case: Terms, sentence: set[str], weights: Mapping[str, float]) -> bool:
    """One shared word is chance, unless the case has no other. A rare word weighs more."""
    if len(shared := sentence.intersection(case)) < min(2, len(case)):
        return False
    whole = math.fsum(weights[term] for term in case) * min(1, WEIGHED_TERMS / len(case))
    return math.fsum(weights[term] for term in shared) >= RELEVANT_SHARE * whole
