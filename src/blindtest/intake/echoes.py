"""Finding the resolutions that only say again what the case's input said.

Overlap alone would mistake two kinds of real truth: a short answer that shares words with its question,
and a finding that restates the problem before it names the cause. So a truth is an echo when it repeats
the input and none of its sentences adds to it.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set

from blindtest.intake.phrases import BOILERPLATE, CLOSING_NOTICE, content, sentences
from blindtest.text import key_terms, words

_SHORT_ANSWER_WORDS = 5

_FINDING = re.compile(
    r"\b(?:because|caused?|due to|turn(?:ed|s) out|culprit|traced|found|workaround|solution|fix(?=:| is| was)"
    r"|(?:fixed|resolved|solved) (?:by|with|after)|(?:add|chang|clear|correct|delet|disabl|enabl|increas|kill"
    r"|lower|patch|rais|recreat|reduc|remov|renew|replac|restart|revert|rotat|switch|updat|upgrad)(?:ed|ing)"
    r"|dropped|rebuilt|rolled back)\b",
    re.I,
)
_RETOLD = re.compile(
    r"\b(?:customer|user|client|requester|reporter)s?(?: \w{1,12}){0,2}? (?:report|sa[yi]|state|wr[io]te|describ"
    r"|mention|ask|complain|experienc|contact)|\b(?:original (?:message|request|report)|reported (?:issue|problem))",
    re.I,
)


def find_echoes(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each (input, truth), whether the truth is an echo.

    They are judged together because a desk's own wrapping shows only in its being repeated.
    """
    repeats = [_repeats(*pair) for pair in pairs]
    suspects = [pair for pair, repeated in zip(pairs, repeats, strict=True) if repeated]
    added = Counter(term for asked, truth in suspects for term in key_terms(truth) - key_terms(asked))
    wrapping = {term for term, count in added.items() if count >= max(8, len(suspects) / 20)}
    return [
        repeated and not _adds(asked, truth, wrapping)
        for (asked, truth), repeated in zip(pairs, repeats, strict=True)
    ]


def _repeats(asked: str, truth: str) -> bool:
    if len(truth.split(maxsplit=_SHORT_ANSWER_WORDS)) < _SHORT_ANSWER_WORDS and truth.isascii():
        return words(truth) in (words(asked), words(asked.partition("\n")[0])) or (
            _is_framed(truth) and not key_terms(asked).isdisjoint(key_terms(truth) - BOILERPLATE)
        )
    known = key_terms(asked)
    shared = len(known & (key_terms(truth) - BOILERPLATE))
    return shared >= 4 or (shared >= 1 and (shared >= 0.6 * len(known - BOILERPLATE) or _is_framed(truth)))


def _is_framed(text: str) -> bool:
    return bool(_RETOLD.search(text) or CLOSING_NOTICE.search(text))


def _adds(asked: str, truth: str, wrapping: Set[str]) -> bool:
    known = key_terms(asked)
    unexplained = 0
    for sentence in sentences(truth):
        terms = content(sentence) - BOILERPLATE
        new = terms - known
        cues = [key_terms(cue) for cue in _FINDING.findall(CLOSING_NOTICE.sub(" ", sentence))]
        is_retold = _is_framed(sentence)
        # A cue that the input has too, or that only retells it, is the customer's own guess.
        if any(not (cue and cue <= known) for cue in cues) and len(new) > (2 if is_retold else 0):
            return True
        new -= wrapping
        if len(new) > (2 * len(terms & known) + 4 if is_retold else len(terms & known) + 1):
            unexplained += len(new)
    return unexplained >= 3
