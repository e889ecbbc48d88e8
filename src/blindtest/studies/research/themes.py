"""The themes of some cases: a leading word, and the words that occur with it."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from blindtest.records.base import digest
from blindtest.studies.research.gaps import DevCaseTerms

SAMPLE = 3000
"""Themes are sought in so many cases at most. One that is missing from them is too rare to matter yet."""
CANDIDATES = 150
COMPANIONS = 4
LONGEST_WORD = 30


class Theme(NamedTuple):
    words: tuple[str, ...]
    cases: list[str]


def find_themes(survey: DevCaseTerms, cases: Sequence[str], spent: Collection[str]) -> Iterator[Theme]:
    """The strongest theme of these cases, then that of the rest, and so on. No `spent` term leads one."""
    holders, spelling = _vocabulary(survey)
    shares = {term: n / len(survey.terms) for term, n in holders.items()}
    sample = sorted(cases, key=lambda case: digest(survey.inputs[case]))[:SAMPLE]
    left = {case: shares.keys() & survey.terms[case].keys() for case in sample}
    while True:
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for case, terms in left.items():
            for term in terms:
                groups[term].append(case)
        leads = sorted((t for t in groups if t not in spent), key=lambda t: (-len(groups[t]), t))[:CANDIDATES]
        if not leads:
            return
        related = {
            lead: _related_terms(lead, [left[case] for case in groups[lead]], shares) for lead in leads
        }
        lead = max(leads, key=lambda term: round(math.fsum(related[term].values()), 6))
        yield Theme(tuple(spelling[term] for term in related[lead]), groups[lead])
        for case in groups[lead]:
            del left[case]


def _vocabulary(survey: DevCaseTerms) -> tuple[dict[str, int], dict[str, str]]:
    """The terms that two different inputs share, so that no one case's own word is ever written down."""
    distinct = {survey.inputs[case]: terms for case, terms in survey.terms.items()}
    written = Counter(chain.from_iterable(terms.items() for terms in distinct.values()))
    holders: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for (term, word), n in sorted(written.items(), key=lambda item: (-item[1], item[0])):
        if len(word) <= LONGEST_WORD:
            holders[term] += n
            spelling.setdefault(term, word)
    return {term: n for term, n in holders.items() if n > 1}, spelling


def _related_terms(lead: str, cases: Sequence[set[str]], shares: Mapping[str, float]) -> dict[str, float]:
    """The lead and its closest companions, each with how much more these cases use it than others do."""
    together = Counter(chain.from_iterable(cases))
    pull = {
        term: n * math.log(n / len(cases) / shares[term])
        for term, n in together.items()
        if n >= min(2, len(cases))
    }
    close = sorted((t for t in pull if t != lead and pull[t] > 0), key=lambda t: (-round(pull[t], 6), t))
    return {term: pull[term] for term in (lead, *close[:COMPANIONS])}
