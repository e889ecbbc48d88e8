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
    "off": "on",
    "low": "high",
    "fast": "slow",
    "empty": "full",
    "below": "above",
    "offline": "online",
    "disabled": "enabled",
    "disconnected": "connected",
    "unplugged": "plugged",
    "invalid": "valid",
    "incorrect": "correct",
    "unreachable": "reachable",
    "unavailable": "available",
}
_FILLER = STOP_WORDS - {"up", "down", "off", "out", "above", "below"}
_SWITCHING = frozenset(words("power powered powers switch switched switches turn turned turns"))

_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。！？]")
_CLAUSE_END = re.compile(r"[,;:](?=\s)|\s[-–—]\s|[()\"“”，；]")
_BARE_ANSWER = re.compile(r"[?:=]\s*+((?:yes|no)(?=[ \t]*+(?:[.,;!\n]|\Z))|(?:true|false)\b)", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]++)"|“([^“”]++)”|'([^']++)'(?!\w)|`([^`]++)`)""")
_OR = re.compile(r"\bor\b|\s/\s|(?<=[^\W\d]{2})/(?=[^\W\d]{2})", re.IGNORECASE)
_ASIDE = re.compile(r"\s\([^()]*+\)")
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
        statements = [(sentence, denied) for sentence, denied in _statements(text) if sentence.strip()]
        self.sentences = [sentence for sentence, _ in statements]
        self._places: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        """Where each term stands, and whether it is only ever negated there."""
        for number, (sentence, denied) in enumerate(statements):
            for term, negated in (_denied_terms if denied else _terms)(sentence):
                places = self._places[term]
                places[number] = negated and places.get(number, True)

    @property
    def terms(self) -> Iterable[str]:
        return self._places.keys()

    def best(self, phrases: Iterable[Phrase]) -> Match | None:
        """The best match that agrees, since one alternative is enough, or else the best denial."""
        matches = filter(None, map(self._match, phrases))
        return max(matches, key=lambda match: (match.agrees, match), default=None)

    def _match(self, phrase: Phrase) -> Match | None:
        """More than half of the terms, and every number, must stand within two neighbouring sentences."""
        places = {term: self._places[term] for term in phrase if term in self._places}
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


def _statements(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether a bare answer denies it, as in a form's "Disk full: no"."""
    *answered, rest = _BARE_ANSWER.split(text)
    for piece, answer in zip(answered[::2], answered[1::2], strict=True):
        field = _CLAUSE_END.split(_SENTENCE_END.split(piece)[-1])[-1]
        yield from ((sentence, False) for sentence in _SENTENCE_END.split(piece.removesuffix(field)))
        yield field, answer.lower() in ("no", "false")
    yield from ((sentence, False) for sentence in _SENTENCE_END.split(rest))


def _denied_terms(sentence: str) -> Iterator[tuple[str, bool]]:
    """Two denials cancel out: "Server down: no" says that it is up."""
    found = dict(_terms(sentence))
    negated = not any(found.values())
    return ((term, negated) for term in found)


def _phrases(texts: Iterable[str]) -> list[Phrase]:
    """A text with an aside in brackets is also said when the aside is not."""
    forms = (form for text in texts for form in dict.fromkeys([text, _ASIDE.sub("", text)]))
    return [phrase for form in forms if (phrase := dict(_terms(form)))]


def _terms(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each term, and whether it is negated. "Down" counts as "not up"."""
    for clause in _CLAUSE_END.split(sentence):
        reach = 0
        said = ["", *words(clause), ""]
        for before, word, after in zip(said, said[1:], said[2:], strict=False):
            if word in _NEGATIONS or word.endswith("n't"):
                reach = NEGATION_REACH
            elif word in _NEW_CLAUSE:
                reach = 0
            elif word not in _FILLER or (word == "on" and _is_a_state(before, after)):
                yield stem(_OPPOSITES.get(word, word)), (reach > 0) != (word in _OPPOSITES)
                reach -= 1


def _is_a_state(before: str, after: str) -> bool:
    """Whether an "on" between these words is that of "switched on", and not that of "on Monday"."""
    return before in _SWITCHING or not after or after in _NEW_CLAUSE
