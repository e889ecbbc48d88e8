"""The words of a case that say what it is about."""

from blindtest.studies.research.prose import prose
from blindtest.text import STOP_WORDS, stem, words

OPENING = 600
"""The characters of an input's prose that count. Further on come details and quoted mail."""
_SEARCHED = 10 * OPENING
"""How far into an input that prose is sought."""

# What people write in a case whatever it is about.
_CHATTER = """
    able actually add ago anyone ask back bug case change come customer day dear describe description error
    example expect fail find fine first fix follow give go going good happen hello help hi hour http https
    idea issue keep know last long look make many mean message minute month morning need new next night
    nobody nothing old possible problem put question reason regards report request right said say see seem
    show sorry start step subject summary sure take tell thank thing think three ticket time title today took
    tried try two use used using want way week well went work wrong www year yesterday
"""
_IGNORED = frozenset(map(stem, _CHATTER.split()))


def subject_terms(text: str) -> dict[str, str]:
    """Each stem of substance, with a word that it was written as. Numbers and ids say nothing of a theme."""
    found = (w for w in words(text) if w not in STOP_WORDS and len(w) > 1 and sum(map(str.isdigit, w)) < 2)
    return {term: word for word in found if (term := stem(word)) not in _IGNORED and not word.isdigit()}


def opening_terms(input: str) -> dict[str, str]:
    return subject_terms(prose(input[:_SEARCHED])[:OPENING])
