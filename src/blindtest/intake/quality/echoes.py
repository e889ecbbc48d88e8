"""Finding the resolutions that only say again what the case's input said.

Overlap alone would mistake two kinds of real truth: a short answer that shares words with its question,
and a finding that restates the problem before it names the cause. So a truth is an echo when it is mostly
the input and none of its clauses adds to it. One or two plain words may be a finding or a rewording, and
only the other truths can tell which.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from msgspec import Struct

from blindtest.intake.masking.ticket_numbers import redact_tickets
from blindtest.intake.quality.filler_words import (
    BOILERPLATE,
    COMPLAINTS,
    DESK_TALK,
    FAULTS,
    GESTURES,
    MANNERS,
)
from blindtest.intake.quality.stock_phrases import (
    announces_closing,
    finding_cues,
    sentences,
    specifics,
    substance,
    unsigned,
)
from blindtest.text import key_terms, words
from blindtest.text.patterns import lazy_pattern

_SHORT_ANSWER_WORDS = 4
_SHARED_TERMS = 3
_QUOTED_TRIPLES = 4
_BRIEF_WRAPPING_TERMS = 15
_MOST_WRAPPING_TERMS = 60
_ECHOING_DESK = 0.2
"""The share of certain echoes from which the doubtful ones are taken for echoes too."""
_NO_NEWS = DESK_TALK | COMPLAINTS

_FORM_FIELD = lazy_pattern(
    r"\W{0,4}(?:category|triage|tags?|labels?|type|priority|severity|status|component|product|area|queue"
    r"|team|group|assignee|agent|channel|sla|owner|(?:closed|handled) by) ?:.{0,100}\s*+$",
    re.I,
)
_RETOLD = lazy_pattern(
    r"\b(?:customer|user|client|requester|reporter|caller|cx)s?(?: \w{1,12}){0,2}? "
    r"(?:report|sa[yi]|stat[ei]|wr[io]te|describ|mention|ask|complain|experienc|contact"
    r"|call|reached|having|want)"
    r"|\b(?:original (?:message|request|report)|reported (?:issue|problem|that)"
    r"|(?:per|according to) the (?:customer|user|client|requester|reporter))"
)
_CLAUSE_END = lazy_pattern(r"(?<=; )|(?<=: )(?<![Cc]ause: )(?<![Ff]ix: )(?<!ion: )|(?<= -> )|(?<= [-–—→] )")
_QUESTION = lazy_pattern(r"(?:who|what|when|where|which|why|how)\b[^\n.]{0,200}+$", re.I)
_CLOSED_QUESTION = lazy_pattern(
    r"(?:is|are|was|were|do|does|did|can|should|will|must|has) (?!you\b|any|some)[^\n.?]{1,200}+\?$", re.I
)
_NAME = lazy_pattern(r"(?<=[a-z,] )[A-Z][a-z]++")
_NUMBER = lazy_pattern(r"(?<=[a-z,] )\d++(?:[.,]\d++)*+\b")


class _PossibleEcho(Struct, frozen=True, gc=False):
    """A truth that has enough in common with its input for a closer look."""

    text: str
    asked: str
    has_news: bool
    """It has some term beyond the input's and boilerplate."""
    new: tuple[str, ...]
    """Those of them that are no name, desk talk or rewording either."""
    shared: int
    known: int
    """How many key terms the input has."""


Look = bool | _PossibleEcho
"""Whether a truth is an echo, where that is plain without the others."""


def find_echoes(looks: Sequence[Look]) -> list[bool]:
    """For the first look at each truth, whether it is an echo.

    They are judged together because a desk's own wrapping, and its habit of echoing, show only in bulk.
    """
    suspects = [look for look in looks if isinstance(look, _PossibleEcho)]
    # Long replies have everyday words in common too, so only the likelier echoes show the wrapping.
    likely = [each for each in suspects if len(each.new) <= max(each.shared, _BRIEF_WRAPPING_TERMS)]
    added = Counter(term for suspect in likely for term in suspect.new)
    wrapping = {term for term, count in added.items() if count >= max(8, len(likely) / 40)}
    echoes = [
        _is_mostly_input(look, wrapping) and not _adds(look, wrapping)
        if isinstance(look, _PossibleEcho)
        else look
        for look in looks
    ]
    constant = {term for term in wrapping if added[term] > len(likely) / 2}
    certain = [
        is_echo and not (isinstance(look, _PossibleEcho) and _may_add(look, wrapping, constant))
        for look, is_echo in zip(looks, echoes, strict=True)
    ]
    return echoes if sum(certain) >= _ECHOING_DESK * len(looks) else certain


def first_look(asked: str, truth: str) -> Look:
    if _settles(asked, truth):
        return False
    known = key_terms(asked) - MANNERS
    truth = _without_signature(truth, known)
    said = key_terms(truth) - MANNERS
    has_news = not said - known <= BOILERPLATE
    if not has_news and _is_copy(asked, truth, said - BOILERPLATE, known - BOILERPLATE):
        return True
    if _is_short(truth) and not _is_retold(truth):
        return False
    if len(said - known) > len(known) + _MOST_WRAPPING_TERMS:
        return False
    shared = len(said & known)
    if shared < min(_SHARED_TERMS, max(1, len(known) / 2)) and not _passes_on(truth, known):
        return False
    new = tuple(substance(truth) - known - _NO_NEWS) if has_news else ()
    return _PossibleEcho(truth, asked, has_news, new, shared, len(known))


def _settles(asked: str, truth: str) -> bool:
    """Whether it answers "Is it A or B?" or "Does it work?", which takes no new word."""
    if not _CLOSED_QUESTION.match(asked) or "?" in truth or _is_retold(truth):
        return False
    return asked[:-1].lower() not in truth.lower() and key_terms(truth).isdisjoint(
        GESTURES - key_terms(asked)
    )


def _without_signature(truth: str, known: Set[str]) -> str:
    """What is quoted from the request under the signature stays."""
    message = unsigned(truth)
    below = sentences(truth[len(message) :]) if message != truth else ()
    return message + "".join(sentence for sentence in below if len(key_terms(sentence) & known) > 1)


def _passes_on(truth: str, known: Set[str]) -> bool:
    """Whether a truth with few of the input's words says that it retells it, and is no bare notice."""
    if _RETOLD.search(truth.lower()):
        return not substance(truth) <= DESK_TALK
    return announces_closing(truth) and not substance(truth).isdisjoint(known)


def _is_copy(asked: str, truth: str, said: Set[str], known: Set[str]) -> bool:
    """Whether it is the input, its title or its message, which even a short truth can be."""
    title, _, message = asked.partition("\n")
    if not said:
        return bool(words(truth)) and words(truth) in (words(title), words(asked))
    titled = key_terms(title) - BOILERPLATE if message else known
    return said == titled or (said | titled == known and not said <= titled)


def _is_short(text: str) -> bool:
    # A path or an identifier is one word here, though it has several terms.
    length = len(text.split(maxsplit=_SHORT_ANSWER_WORDS) if text.isascii() else words(text[:200]))
    return length <= _SHORT_ANSWER_WORDS


def _is_retold(text: str) -> bool:
    """Whether the text says that it only passes on the request, and so is free to reword it."""
    return bool(_RETOLD.search(text.lower())) or announces_closing(text)


def _is_mostly_input(suspect: _PossibleEcho, wrapping: Set[str]) -> bool:
    """A long input holds most of any reply's words, so an echo must also cover it, or quote from it."""
    new = sum(term not in wrapping for term in suspect.new)
    if (suspect.shared >= suspect.known / 3 and new <= suspect.shared) or _is_retold(suspect.text):
        return True
    if new > suspect.shared / 3:
        return False
    title = key_terms(suspect.asked.partition("\n")[0]) - BOILERPLATE
    covers_title = len(title & key_terms(suspect.text)) > len(title) * 2 / 3
    return covers_title or len(_triples(suspect.text) & _triples(suspect.asked)) >= _QUOTED_TRIPLES


def _triples(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence and clause outside a form's fields, and whether it retells the request."""
    for sentence in sentences(text):
        if not _FORM_FIELD.match(sentence):
            is_retold = _is_retold(sentence)
            yield from ((clause, is_retold) for clause in {sentence, *_CLAUSE_END.split(sentence)})


def _adds(suspect: _PossibleEcho, wrapping: Set[str]) -> bool:
    """Whether some clause names a cause, brings a name of its own, or is more than a rewording."""
    if not suspect.has_news:
        return False
    known, news = key_terms(suspect.asked), frozenset(suspect.new)
    for clause, is_retold in _clauses(suspect.text):
        terms = key_terms(clause)
        new, shared = terms & news, len(terms & known - MANNERS)
        own, desk_talk = new - wrapping, len(terms & DESK_TALK - known)
        is_plain_statement = shared > 1 and desk_talk < 2 and not is_retold
        if is_plain_statement and _answers(clause, suspect.asked, own, known):
            return True
        if new & FAULTS and not is_retold and desk_talk < 2:
            return True
        if not new or (not own and len(new) < desk_talk):
            continue
        if len(new) > (shared / 2 + 1 if is_retold else 0) and _names_a_cause(clause, suspect.asked):
            return True
        if not clause.isupper() and own & specifics(clause):
            return True
        if len(own) > (shared + 3 if is_retold else max(1, 0.75 * shared)):
            return True
    return False


def _may_add(suspect: _PossibleEcho, wrapping: Set[str], constant: Set[str]) -> bool:
    """Whether a plain statement has a word of its own, or fills a frame with one that others have too."""
    news = frozenset(suspect.new) - constant
    known = key_terms(suspect.asked) if news else frozenset()
    for clause, is_retold in _clauses(suspect.text) if news else ():
        terms = key_terms(clause)
        desk_talk = len(terms & DESK_TALK - known)
        fills_frame = terms & news and len(terms & known) > 1 and not desk_talk
        is_plain = desk_talk < 2 or _QUESTION.match(suspect.asked)
        if not is_retold and (fills_frame or (is_plain and terms & news - wrapping)):
            return True
    return False


def _answers(clause: str, asked: str, own: Set[str], known: Set[str]) -> bool:
    """An answer in a full sentence repeats its question around one word, name or number."""
    if own and (_QUESTION.match(asked) or own & key_terms(" ".join(_NAME.findall(clause)))):
        return True
    # The input lost its ticket numbers, and the truth did not.
    return not key_terms(" ".join(_NUMBER.findall(redact_tickets(clause)[0]))) <= known


def _names_a_cause(clause: str, asked: str) -> bool:
    """A cue that the input has too is the customer's own guess."""
    return any(cue.lower() not in asked.lower() for cue in finding_cues(clause))
