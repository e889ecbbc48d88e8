"""How the built-in judges read a text: as clauses that affirm, negate or dismiss their terms."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, filterfalse, pairwise
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from blindtest.judges.vocabulary import CLOSING, FAULTS, FILLER, FUNCTION_WORDS, NEGATIONS, term
from blindtest.text.patterns import lazy_pattern
from blindtest.text.tokens import distinct_words, words

LONGEST_CLAUSE = 60
"""Words. A longer run is cut up, which keeps every comparison of two clauses cheap."""

_OR, _UNSPACED_OR = r"(?:or|oder|ou|или)\b", "还是|或者|または"
_SENTENCE = lazy_pattern(r"(?:[^.!?;\n。！？；]++|[.!?;](?=\S))++[?？]?")
_CLAUSE_END = lazy_pattern(
    rf",(?!\d)|:(?=\s)|[()，、：|•—]|\s[-/+]\s|而是|(?={_UNSPACED_OR})"
    rf"|\b(?=\w)(?:(?:but|sondern|mais|sino)\b|(?={_OR}"
    r"|(?:because|so|since|although|though|however|whereas|which|rather than|and not)\b))"
)
ALTERNATIVE = lazy_pattern(rf"\b{_OR}|{_UNSPACED_OR}")
_CAUSE = "(?:root |real |actual )?(?:cause|problem|issue|reason|culprit|answer)"
_DISMISSAL = lazy_pattern(
    rf"(?:\bnot|\bnever|n't) (?:(?:the |an? )?{_CAUSE}|caused|due|related|involved|responsible|at fault"
    r"|to blame|true|the case|what happened)\b"
    rf"|\b{_CAUSE} (?:is|was)(?: \w+ly)?(?: not|n't)\b"
    r"|\b(?:nothing to do with|nothing wrong|no (?:signs?|evidence|problems?|issues?) (?:of|with|in)"
    r"|unrelated|ruled? out|red herring|played no|rather than"
    r"|(?:is|was|are|were|looks?|looked) (?:fine|healthy))\b"
    r"|^\W{0,3}(?:it|this|that)(?: is| was|'s)(?: \w+ly)?(?: not|n't)\b(?! (?:\w+(?:ed|ble)|set|only|just)\b)"
    r"|^\W{0,3}(?:and |\w+ly )?not\b(?! only| enough| all| sure)"
    r"|^\W{0,3}(?:that|this|the (?:above|following))(?: is|'s) (?:false|wrong|incorrect|untrue)\W*+$"
    r"|不是|并非|並非|无关|ではな|ではあり"
)
# A denial covers the rest of its sentence, commas and all: "It is not true that …", "Not the cause: …".
_DENIAL = lazy_pattern(
    r"(?:\bnot|n't) (?:true that|the case that|because)\b|\b(?:false|untrue) that\b"
    rf"|\b{_CAUSE} (?:is|was)(?: not|n't)(?: that\b|:)"
    r"|^\W{0,3}(?:(?:it|this|that|the following)(?: is| was|'s)(?: not|n't)(?: [\w ]{1,20})?"
    r"|not|wrong|false):"
)
_MAY_DENY = lazy_pattern(
    r"no|never|n't|unrelated|untrue|rule|red h|rather|fine|false|healthy|wrong|incorrect|不|并|並|无|で"
)
"""Every dismissal and denial has one of these, which are several times quicker to look for."""
_SPELLINGS = (
    # A list starts at 1, so "3. That is the default" starts with its answer.
    (lazy_pattern(r"^(?!\A(?:[02-9]|\d\d))[ \t]*+(?:[-*•]|\d{1,2}[.)])[ \t]++(?=\S)", re.MULTILINE), "- "),
    (lazy_pattern(r"(\d)(?=(?:[kmgt]i?b|ms|min|[shkmgx])\b)"), r"\1 "),  # 512mb
    (lazy_pattern(r"v(?<!\wv)(?=\d)"), ""),  # v3.11
    *((lazy_pattern(rf"{sign}(?<![^\s(=].)(?=\d)"), "minus") for sign in "-−"),  # -1 is not 1
    (lazy_pattern(r"no-(?<!\wno-)"), "no"),  # no-cache negates nothing
)
_GERMAN = lazy_pattern(r"\b(?:[Dd]ie [A-ZÄÖÜ]\w++ [a-zäöü]|(?:Der|Das|und|ist|nicht|wurde|weil) )")
_GERMAN_HINTS = ("ie ", "Der ", "Das ", "und ", "ist ", "nicht ", "wurde ", "weil ")
_FALSE_FRIENDS = lazy_pattern(r"\b(?:die|den|war|waren)\b", re.IGNORECASE)
"""Function words in German, and key terms in English."""
_SLASHED = lazy_pattern(r"(?<![\w/.~-])[a-z]++(?:/[a-z]++)++(?![\w/-]|\.\w)")
_LETTERS = lazy_pattern(r"([a-z]++)")
_ONLY_LETTERS = bytes(code if "a" <= chr(code) <= "z" else ord(" ") for code in range(256))
_CLOSING_NOTICE = frozenset(
    map(
        term,
        words("close resolved solved inactivity stale reopen response reply thanks regards hear contact"),
    )
)


class Clause(Struct, frozen=True, gc=False):
    words: tuple[str, ...]
    terms: tuple[str, ...]
    """Its key terms, in order."""
    negated: frozenset[int]
    """The places in `terms` that directly follow a negation."""
    dismissed: bool
    """The text says that this is not the cause."""
    alternative: bool
    """It begins with "or"."""
    bullet: bool
    """It begins an item of a list, or is a few bare words on a line of their own."""
    sentence: int = 0
    """The number of the sentence that it stands in."""


def terms(text: str) -> frozenset[str]:
    """Every key term of a text, whatever the text says about it."""
    return frozenset(map(term, distinct_words(_prepare(text)) - FUNCTION_WORDS))


def sentences(text: str) -> list[str]:
    """In lower case. A question keeps its mark."""
    return [sentence for found in _SENTENCE.findall(_prepare(text)) if (sentence := found.strip())]


def clauses(text: Iterable[str]) -> list[Clause]:
    """The clauses of these sentences that have key terms."""
    found: list[Clause] = []
    disowned: set[int] = set()
    for number, sentence in enumerate(text):
        for clause in _read_sentence(sentence):
            if clause:
                found.append(replace(clause, sentence=number))
            else:
                disowned.add(max(0, len(found) - 1))
    for at in disowned if found else ():
        found[at] = replace(found[at], dismissed=True)
    return found


def additions(truth: str, asked: str) -> frozenset[str]:
    """The key terms that a truth adds to the input. Closing notices add none."""
    return terms_beyond(clauses(sentences(truth)), terms(asked))


def terms_beyond(truth: Iterable[Clause], given: frozenset[str]) -> frozenset[str]:
    """As `additions`, for texts that are already taken apart."""
    added: set[str] = set()
    for clause in truth:
        new = set(clause.terms) - given - FILLER
        own = new - CLOSING
        if not _CLOSING_NOTICE.isdisjoint(clause.terms):
            own = {one for one in own if not one.isdigit()}
            if 3 * len(own) <= len(new - own):
                continue
        if own:
            added |= new
    return frozenset(added)


class Spelling:
    """Where some texts part their words."""

    def __init__(self, *texts: str) -> None:
        # The single texts are in the cache. Only where one is German must they be prepared as a whole.
        prepared = [_prepare("\n".join(texts))] if any(map(_is_german, texts)) else map(_prepare, texts)
        model = " ".join(prepared).encode(errors="surrogatepass")
        self._words = theirs = model.translate(_ONLY_LETTERS).decode().split()
        self._whole = set(theirs)
        twos = list(map(add, theirs, theirs[1:]))
        self._twos = dict(zip(twos, count()))
        """Each two neighbouring words run together, and where they last stand."""
        self._threes = dict(zip(map(add, twos, theirs[2:]), count()))

    def respell(self, answer: str) -> str:
        """Join or part a lower-case answer's words as the model does: "auto-vacuum", "maxpoolsize"."""
        whole, pieces = self._whole, _LETTERS.split(answer)
        for at in range(1, len(pieces), 2):
            word = pieces[at]
            if len(word) > 5 and word not in whole and (parts := self._parts(word)):
                pieces[at] = " ".join(parts)
            if at > 1 and pieces[at - 1] in (" ", "-", "_"):
                joined = pieces[at - 2] + word
                if len(joined) > 5 and joined in whole and not self._parts(joined):
                    pieces[at - 1] = ""
        return "".join(pieces)

    def _parts(self, word: str) -> list[str]:
        if (at := self._threes.get(word)) is not None:
            return self._words[at : at + 3]
        return [] if (at := self._twos.get(word)) is None else self._words[at : at + 2]


def is_number(one: str) -> bool:
    return one.removeprefix("minus")[:1].isdigit()


def _as_list(slashed: re.Match[str]) -> str:
    """In "disk full/network/dns" the slashes part causes. Without a fault among them, it is a path."""
    items = slashed[0].split("/")
    return slashed[0] if FAULTS.isdisjoint(map(term, items)) else ", ".join(items)


@lru_cache(maxsize=16)
def _is_german(text: str) -> bool:
    return any(map(text.__contains__, _GERMAN_HINTS)) and bool(_GERMAN.search(text))


@lru_cache(maxsize=16)
def _prepare(text: str) -> str:
    if _is_german(text):
        text = _FALSE_FRIENDS.sub("der", text)
    text = text.lower().replace("’", "'")
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return "\n".join([_SLASHED.sub(_as_list, line) if "/" in line else line for line in text.split("\n")])


@lru_cache(maxsize=4096)  # Answers from a runbook or a template repeat their sentences.
def _read_sentence(sentence: str) -> tuple[Clause | None, ...]:
    """None stands for a dismissal of the words before it: "… but that was not the cause"."""
    found: list[Clause | None] = []
    may_deny = _MAY_DENY.search(sentence)
    for part, denied in _parts(sentence, may_deny and _DENIAL.search(sentence)):
        dismissal = may_deny and _MAY_DENY.search(part) and _DISMISSAL.search(part)
        if dismissal and terms(_DISMISSAL.sub(" ", part)) <= FILLER:
            found.append(None)
        else:
            found += _cut(part, dismissed=denied or bool(dismissal), alone=part == sentence)
    return tuple(found)


def _parts(sentence: str, denial: re.Match[str] | None) -> list[tuple[str, bool]]:
    """The text of each clause, and whether a denial covers it."""
    stretches = [(sentence, False)]
    if denial:
        denied, _, rest = sentence[denial.end() :].partition(" but ")
        stretches = [(sentence[: denial.start()], False), (denied, True), (rest, False)]
    return [
        (part.strip(), covered) for text, covered in stretches for part in _CLAUSE_END.split(text) if part
    ]


def _cut(text: str, *, dismissed: bool, alone: bool) -> Iterator[Clause]:
    spoken = words(text)
    alternative = bool(ALTERNATIVE.match(text))
    bullet = text.startswith("- ") or (alone and len(spoken) <= 3 and FUNCTION_WORDS.isdisjoint(spoken))
    for start in range(0, len(spoken), LONGEST_CLAUSE):
        piece = tuple(spoken[start : start + LONGEST_CLAUSE])
        if found := tuple(map(term, filterfalse(FUNCTION_WORDS.__contains__, piece))):
            yield Clause(piece, found, _negated(piece, len(found)), dismissed, alternative, bullet)


def _negated(spoken: tuple[str, ...], key_terms: int) -> frozenset[int]:
    if NEGATIONS.isdisjoint(spoken):
        return frozenset()
    places, place = set(), 0
    for word, following in pairwise((*spoken, "")):
        place += word not in FUNCTION_WORDS
        if word in NEGATIONS and following not in ("only", "just"):
            places.add(min(place, key_terms - 1))
    return frozenset(places)
