"""Whether a case's input says what a question or a label says, denies it, or is silent about it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from blindtest.text import STOP_WORDS, stem, words

Phrase = dict[str, bool]
"""The terms of one thing that can be said, each with whether it is negated."""

NEGATION_REACH = 2
"""How many terms a "not" covers: "no sign of deadlock" denies the deadlock."""

_NEGATIONS = frozenset(
    words("no not never cannot cant dont doesnt isnt without none nothing neither nor unable")
)
_NEW_CLAUSE = frozenset(words("and but because since so why when while after although though until only"))
_OPPOSITES = {
    "down": "up",
    "low": "high",
    "fast": "slow",
    "empty": "full",
    "below": "above",
    "offline": "online",
    "disabled": "enabled",
    "invalid": "valid",
    "incorrect": "correct",
    "unreachable": "reachable",
    "unavailable": "available",
}
_FILLER = STOP_WORDS - {"up", "down", "off", "out", "above", "below"}

_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。！？]")
_CLAUSE_END = re.compile(r"[,;:](?=\s)|\s[-–—]\s|[()\"“”，；]")
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]++)"|“([^“”]++)”|'([^']++)'(?!\w)|`([^`]++)`)""")
_OR = re.compile(r"\bor\b|\s/\s|(?<=[^\W\d]{2})/(?=[^\W\d]{2})", re.IGNORECASE)
_COMMA = re.compile(r"[,;]\s")
_LEAD_IN = re.compile(
    r"^(?:does|do|did)\b.{0,40}?\b(?:mention|say|contain|include|show|report|see)\b(?=\s+\S)|\bmention(?:s|ed)?\b",
    re.IGNORECASE,
)


class Match(NamedTuple):
    """How well a phrase is found. A greater match is a better one."""

    share: float
    terms: int
    agrees: bool
    """False when the input says the opposite."""


def label_phrases(label: str) -> list[Phrase]:
    """The alternatives in a label such as "slow, stuck or frozen"."""
    return _phrases(part for listed in _COMMA.split(label) for part in _OR.split(listed))


def question_phrases(question: str) -> list[Phrase]:
    """The things that would each make the answer yes. Where the question quotes some, those are all."""
    if quoted := _phrases("".join(groups) for groups in _QUOTED.findall(question)):
        return quoted
    asked = _LEAD_IN.sub("", question)
    return label_phrases(asked) if _OR.search(asked) else _phrases([asked])


def statement_phrases(text: str) -> list[Phrase]:
    """The clauses of a step or an outcome. Among several, one as short as "Raise it" says nothing."""
    clauses = _phrases(part for sentence in _SENTENCE_END.split(text) for part in _CLAUSE_END.split(sentence))
    return clauses if len(clauses) == 1 else [clause for clause in clauses if len(clause) > 1]


def distinctive(rivals: Sequence[list[Phrase]]) -> list[list[Phrase]]:
    """Each rival's phrases without what all say: "login problem" and "disk problem" lose "problem"."""
    said = [{term for phrase in phrases for term in phrase.items()} for phrases in rivals if phrases]
    shared = set.intersection(*said) if len(said) > 1 else set()
    return [[dict(phrase.items() - shared) or phrase for phrase in phrases] for phrases in rivals]


class Input:
    """A case's input, indexed by term."""

    def __init__(self, text: str) -> None:
        self._sentences: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        """Where each term stands, and whether it is only ever negated there."""
        for number, sentence in enumerate(filter(str.strip, _SENTENCE_END.split(text))):
            for term, negated in _terms(sentence):
                places = self._sentences[term]
                places[number] = negated and places.get(number, True)

    @property
    def terms(self) -> Iterable[str]:
        return self._sentences.keys()

    def best(self, phrases: Iterable[Phrase]) -> Match | None:
        """The best match that agrees, since one alternative is enough, or else the best denial."""
        matches = filter(None, map(self._match, phrases))
        return max(matches, key=lambda match: (match.agrees, match), default=None)

    def _match(self, phrase: Phrase) -> Match | None:
        """More than half of the terms, and every number, must stand within two neighbouring sentences."""
        places = {term: self._sentences[term] for term in phrase if term in self._sentences}
        if 2 * len(places) <= len(phrase):
            return None
        numbers = {term for term in phrase if term[0].isdigit()}
        matches = []
        for first in set().union(*places.values()):
            found = {t: at[n] for n in (first + 1, first) for t, at in places.items() if n in at}
            if 2 * len(found) > len(phrase) and numbers <= found.keys():
                agrees = any(found.values()) == any(phrase[term] for term in found)
                matches.append(Match(len(found) / len(phrase), len(found), agrees))
        return max(matches, default=None)


@lru_cache(maxsize=1 << 16)  # The charts of one diagram share its nodes.
def terms(text: str) -> frozenset[str]:
    return frozenset(term for term, _ in _terms(text))


def _phrases(texts: Iterable[str]) -> list[Phrase]:
    return [phrase for text in texts if (phrase := dict(_terms(text)))]


def _terms(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each term, and whether it is negated. "Down" counts as "not up"."""
    for clause in _CLAUSE_END.split(sentence):
        reach = 0
        for word in words(clause):
            if word in _NEGATIONS or word.endswith("n't"):
                reach = NEGATION_REACH
            elif word in _NEW_CLAUSE:
                reach = 0
            elif word not in _FILLER:
                yield stem(_OPPOSITES.get(word, word)), (reach > 0) != (word in _OPPOSITES)
                reach -= 1
