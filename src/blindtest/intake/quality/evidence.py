"""Signs that a thread states a cause or a fix. They only screen: a distiller reads for meaning."""

import re
from collections.abc import Sequence

from blindtest.intake.quality.filler_words import DESK_TALK, WORKFLOW
from blindtest.intake.quality.stock_phrases import finding_cues, substance
from blindtest.intake.quality.threads import pieces
from blindtest.records.truth import Turn
from blindtest.text import key_terms
from blindtest.text.patterns import lazy_pattern

_EXPLANATION_TERMS = 6
"""So many terms, one of them the input's, make an explanation. Twice as many need none of the input's."""
_OPENING = 300
SHORT_THREAD = 2
"""In a longer one, some comment is a plain statement by chance."""
_CONVERSATIONAL = lazy_pattern(
    r"^\W*+[a-z]+ing (?:the|a|an|to|in|out|on|for|as)\b"
    r"|\b(?:i|me|my|we|us|our|this|that|these|those|it|will|same)\b|\b[A-Z]++-\d|#\d|\[link-",
    re.I,
)
"""What ties a clause to the conversation: its speakers, their doings and plans, and what they point at."""
_GOES_ON = lazy_pattern(r"\b(?:still|again|yet|also|too|same|another)\b", re.I)
"""With these a reporter adds to the complaint."""


def states_finding(asked: str, said: Sequence[Turn], *, by_customer: bool = False) -> bool:
    """Whether some comment discusses the problem at length, or briefly gives a reason, a repair or a fact.

    An engineer often solves what they reported, and a customer seldom does.
    """
    for turn in sorted(said, key=lambda turn: -len(turn.text)):  # The longest is the likeliest.
        prose = [text for text, is_prose in pieces(turn.text) if is_prose]
        statements = [text for text in prose if not text.rstrip().endswith(("?", "？", "؟"))]
        text = " ".join(statements)
        if turn.by == "reporter" and (by_customer or _GOES_ON.search(text)):
            if any(map(_gives_reason, statements)):
                return True
        elif _is_explanation(text, asked):
            return True
        elif key_terms(text).isdisjoint(WORKFLOW):
            is_an_answer = turn.by == "other" and len(said) <= SHORT_THREAD
            if any(map(_gives_reason, statements)) or (is_an_answer and _states_fact(statements, asked)):
                return True
    return False


def explains(sentence: str, asked: str) -> bool:
    """Whether a sentence gives a reason or a repair in the terms of this very problem."""
    return _gives_reason(sentence) and not _subject(sentence).isdisjoint(key_terms(asked))


def may_explain(note: str, asked: str) -> bool:
    """Whether a note gives a reason or a repair, or in any language takes up a term of the problem."""
    return _gives_reason(note) or not _subject(note).isdisjoint(key_terms(asked))


def opening_prose(said: Sequence[Turn]) -> str:
    """Enough to tell a thread's language by."""
    prose: list[str] = []
    for turn in said:
        prose += (text for text, is_prose in pieces(turn.text[:500]) if is_prose)
        if sum(map(len, prose)) >= 500:
            break
    return " ".join(prose)[:500]


def _is_explanation(text: str, asked: str) -> bool:
    # The opening settles most long comments. The cut may spoil a name, so it must have terms to spare.
    if (
        len(text) > _OPENING
        and len(_subject(text[:_OPENING].rpartition(" ")[0])) > 2 * _EXPLANATION_TERMS + 1
    ):
        return True
    terms = _subject(text)
    return len(terms) >= 2 * _EXPLANATION_TERMS or (
        len(terms) >= _EXPLANATION_TERMS and not terms.isdisjoint(key_terms(asked))
    )


def _subject(text: str) -> frozenset[str]:
    return substance(text) - DESK_TALK - WORKFLOW


def _gives_reason(sentence: str) -> bool:
    return bool(finding_cues(sentence)) and bool(_subject(sentence))


def _states_fact(statements: Sequence[str], asked: str) -> bool:
    """A terse finding is about things, as in "Cron ran too early". Small talk is about people."""
    clauses = (clause for statement in statements for clause in statement.split("; "))
    return any(
        _subject(clause) - key_terms(asked) and ("`" in clause or not _CONVERSATIONAL.search(clause))
        for clause in clauses
    )
