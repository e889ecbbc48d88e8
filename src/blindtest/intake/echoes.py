"""Finding the resolutions that only say again what the case's input said.

Overlap alone would mistake two kinds of real truth: a short answer that shares words with its question,
and a finding that restates the problem before it names the cause. So a truth is an echo when it is mostly
the input and none of its sentences adds to it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass

from blindtest.intake.phrases import BOILERPLATE, CLOSING_NOTICE, finding_cues, sentences, substance
from blindtest.text import key_terms, words

_SHORT_ANSWER_WORDS = 4
_SHARED_TERMS = 4

_FORM_FIELD = re.compile(
    r"\W{0,4}(?:category|triage|tags?|labels?|type|priority|severity|status|component|product|area|queue"
    r"|team|group|assignee|agent|channel|sla) ?:.{0,100}\s*+$",
    re.I,
)
_RETOLD = re.compile(
    r"\b(?:customer|user|client|requester|reporter)s?(?: \w{1,12}){0,2}? "
    r"(?:report|sa[yi]|state|wr[io]te|describ|mention|ask|complain|experienc|contact)"
    r"|\b(?:original (?:message|request|report)|reported (?:issue|problem|that))",
    re.I,
)


@dataclass(frozen=True)
class _Suspect:
    """A truth that has enough in common with its input for a closer look."""

    text: str
    asked: str
    """The input, in lower case."""
    known: Set[str]
    """The input's key terms."""
    shared: int
    new: Set[str]


def find_echoes(pairs: Iterable[tuple[str, str]]) -> list[bool]:
    """For each (input, truth), whether the truth is an echo.

    They are judged together because a desk's own wrapping shows only in its being repeated.
    """
    looks = [_first_look(*pair) for pair in pairs]
    suspects = [look for look in looks if isinstance(look, _Suspect)]
    added = Counter(term for suspect in suspects for term in suspect.new)
    wrapping = {term for term, count in added.items() if count >= max(8, len(suspects) / 20)}
    return [
        _is_mostly_input(look, wrapping) and not _adds(look, wrapping) if isinstance(look, _Suspect) else look
        for look in looks
    ]


def _first_look(asked: str, truth: str) -> bool | _Suspect:
    said = words(truth)
    copies = (text for text in (asked, asked.partition("\n")[0]) if len(text) <= 2 * len(truth))
    if said and said in map(words, copies):
        return True
    # A path or an identifier is one word here, though it has several terms.
    length = len(truth.split(maxsplit=_SHORT_ANSWER_WORDS)) if truth.isascii() else len(said)
    is_retold = _is_retold(truth)
    if length <= _SHORT_ANSWER_WORDS and not is_retold:
        return False
    known = key_terms(asked) - BOILERPLATE
    enough = min(_SHARED_TERMS, max(1, len(known) / 2))
    if not is_retold and len(known & key_terms(truth)) < enough:
        return False
    terms = substance(truth)
    shared = len(terms & known)
    if shared >= (1 if is_retold else enough) or (terms and _RETOLD.search(truth)):
        return _Suspect(truth, asked.lower(), known, shared, terms - known)
    return False


def _is_retold(text: str) -> bool:
    """Whether the text says that it only passes on the request, and so is free to reword it."""
    return bool(_RETOLD.search(text) or CLOSING_NOTICE.search(text))


def _is_mostly_input(suspect: _Suspect, wrapping: Set[str]) -> bool:
    new = len(suspect.new - wrapping)
    covers_it = suspect.shared >= 0.4 * len(suspect.known)
    return new <= suspect.shared / 3 or (covers_it and new <= suspect.shared + 1) or _is_retold(suspect.text)


def _adds(suspect: _Suspect, wrapping: Set[str]) -> bool:
    is_auto_closed = bool(CLOSING_NOTICE.search(suspect.text))
    unexplained = 0
    for sentence in sentences(suspect.text):
        terms = substance(sentence)
        new, shared = terms - suspect.known, len(terms & suspect.known)
        is_retold = _is_retold(sentence)
        # A cue that the input has too is the customer's own guess.
        cues = [cue for cue in finding_cues(sentence) if cue.lower() not in suspect.asked]
        if cues and len(new) > (shared + 2 if is_retold else 0):
            return True
        rewording = 2 * shared + 4 if is_retold or is_auto_closed else shared + 1
        if len(new - wrapping) > rewording and not _FORM_FIELD.match(sentence):
            unexplained += len(new - wrapping)
    return unexplained >= 3
