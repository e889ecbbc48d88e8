"""Whether a text is in English, the one language that the word rules know."""

import re
import unicodedata

from blindtest.text.tokens import STOP_WORDS

_PROSE_WORD = re.compile(r" ([^\W\d_]{2,}+(?:'[a-z]{1,2})?)(?=[.,;:!?]?(?!\S))")
"""Not a path, a setting or a version, which are the same in every language."""
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_COMMONEST = frozenset(word for word in STOP_WORDS if word.isalpha() and len(word) > 1)
_FEWEST_WORDS = 8
"""In fewer, English too may have no function word."""
_FUNCTION_WORDS = 1 / 12
"""Running English has about 0.4, and other languages have a few of the same words by chance."""
_ACCENTED_WORDS = 1 / 8
_OTHER_SCRIPT = 1 / 4


def is_english(text: str, context: str = "") -> bool:
    """A few words in plain letters get the benefit of the doubt, unless their `context` tells otherwise."""
    if not text.isascii() and _has_foreign_letters(unicodedata.normalize("NFC", text)):
        return False
    lowered = f"{context} {text}".lower().replace("’", "'")
    if sum(map(_COMMONEST.__contains__, pieces := lowered.split())) >= _FUNCTION_WORDS * len(pieces):
        return True  # Most English is known by this, and far sooner.
    prose = _prose_words(lowered)
    return len(prose) < _FEWEST_WORDS or _function_words(prose) >= _FUNCTION_WORDS * len(prose)


def _has_foreign_letters(text: str) -> bool:
    """It is largely in another script, or has more accented words than English function words."""
    if len(_BEYOND_LATIN.findall(text)) > _OTHER_SCRIPT * sum(map(str.isalpha, text)):
        return True
    prose = _prose_words(text)
    accented = sum(word.islower() and not word.isascii() for word in prose)  # A name tells nothing.
    return accented >= _ACCENTED_WORDS * len(prose) and accented > _function_words(prose)


def _prose_words(text: str) -> list[str]:
    return _PROSE_WORD.findall(" ".join(["", *text.split()]))


def _function_words(prose: list[str]) -> int:
    return sum(map(STOP_WORDS.__contains__, map(str.lower, prose)))
