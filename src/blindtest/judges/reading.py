"""How the built-in judges read a text: as clauses that affirm, negate or dismiss their terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from blindtest.judges.vocabulary import CLOSING, FILLER, FUNCTION_WORDS, NEGATIONS, term
from blindtest.text import words

_SENTENCE_END = re.compile(r"[.!?;](?=\s)|[\n。！？；]")
_CLAUSE_END = re.compile(
    r"[,:](?=\s)|[()，、：|•—]|\s[-/]\s"
    r"|\b(?:but|because|so|since|although|though|however|whereas|which|or|oder|ou|(?=rather than|instead of))\b"
)
_DISMISSAL = re.compile(
    r"\b(?:(?:not|never|\w{2,6}n't) (?:the |a |an )?(?:root |real |actual )?(?:cause|problem|issue|reason|culprit)"
    r"|(?:not|\w{2,6}n't) (?:caused|due|related|involved|responsible|at fault|to blame|true|the case|what happened)"
    r"|nothing to do with|nothing wrong|no (?:signs?|evidence|problems?|issues?) (?:of|with|in)|unrelated"
    r"|ruled? out|red herring|played no|rather than|(?:is|was|are|were|looks?|looked) (?:all )?(?:fine|healthy)"
    r"|(?:is|it's) (?:false|untrue) that)\b"
    r"|^\W{0,3}(?:no\W{1,3})?(?:(?:it|this|that|the (?:root )?(?:cause|problem|issue|reason|answer))"
    r"(?: is not| was not| isn't| wasn't|'s not) (?:an?|the|that|because)|not(?! only| enough| all| sure))\b"
)
# A denial that covers all that follows it: "It is not true that …", "This is not the cause: …".
_DENIAL = re.compile(
    r"(?:\bnot|n't) (?:true|the case) that\b|\b(?:false|untrue) that\b|\b(?:not|n't) because\b"
    r"|\b(?:cause|problem|issue|reason|answer) (?:is|was)(?: not|n't)(?: that\b|:)"
    r"|^\W{0,3}(?:(?:it|this|that|the following)(?: is| was|'s)(?: not|n't)[^:.,]{0,25}|not|wrong|false):"
)
_UNSPACED_NEGATION = re.compile("不是|并非|並非|没有|沒有|无关|ではな|ではあり|ていな|ていません")
_NUMBER_WITH_UNIT = re.compile(r"\b(\d++)(?=(?:[kmgt]i?b|ms|s|min|h|k|m|x)\b)")
_CLOSING_NOTICE = re.compile(
    r"\b(?:clos(?:e|ed|ing|ure)|autoclosed|resolved|solved|inactiv\w+|stale|reopen\w*|respon[sd]\w*|repl\w+|"
    r"thanks?|regards|heard?|contact\w*|survey|automat\w+)\b"
)


@dataclass(frozen=True, slots=True)
class Clause:
    sentence: int
    """The number of the sentence that it stands in."""
    words: tuple[str, ...]
    terms: tuple[str, ...]
    """Its key terms, in order."""
    negated: frozenset[int]
    """The places in `terms` that directly follow a negation."""
    negative: bool
    """It holds a negation anywhere."""
    dismissed: bool
    """It says that its subject is not the cause."""


def terms(text: str) -> frozenset[str]:
    """Every key term of a text, whatever the text says about it."""
    return frozenset(map(term, set(words(_prepare(text))) - FUNCTION_WORDS))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(_prepare(text)) if sentence.strip()]


def clauses(text: str) -> list[Clause]:
    found = []
    for number, sentence in enumerate(sentences(text)):
        denial = _DENIAL.search(sentence)
        kept, denied = (sentence[: denial.start()], sentence[denial.end() :]) if denial else (sentence, "")
        denied, _, rest = denied.partition(" but ")
        found += [_clause(number, part, dismissed=False) for part in _CLAUSE_END.split(f"{kept}, {rest}")]
        found += [_clause(number, part, dismissed=True) for part in _CLAUSE_END.split(denied) if part]
    return [clause for clause in found if clause.terms]


def additions(truth: str, asked: str) -> frozenset[str]:
    """The key terms that a truth adds to the input. Closing notices add none."""
    given = terms(asked) | FILLER
    added: set[str] = set()
    for clause in clauses(truth):
        new = set(clause.terms) - given
        own = new - CLOSING
        if _CLOSING_NOTICE.search(" ".join(clause.words)):
            own = {one for one in own if not one.isdigit()}
            if 3 * len(own) <= len(new - own):
                continue
        added |= own
    return frozenset(added)


def _prepare(text: str) -> str:
    return _NUMBER_WITH_UNIT.sub(r"\1 ", text.lower().replace("’", "'"))


def _clause(sentence: int, text: str, *, dismissed: bool) -> Clause:
    spoken = words(text)
    found: list[str] = []
    negated = set()
    for word, following in pairwise([*spoken, ""]):
        if word not in FUNCTION_WORDS:
            found.append(term(word))
        elif word in NEGATIONS and following not in ("only", "just"):
            negated.add(len(found))
    return Clause(
        sentence,
        tuple(spoken),
        tuple(found),
        frozenset(negated),
        negative=bool(negated),
        dismissed=dismissed or bool(_DISMISSAL.search(text.strip())),
    )
