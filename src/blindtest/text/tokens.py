"""Words, stems and key terms.

The built-in judges grade through these functions, so a change in what they return is a new revision of
those judges. That is also why no library is used: its next release could change recorded grades.
"""

import unicodedata
from functools import lru_cache

from blindtest.text.patterns import lazy_pattern

STOP_WORDS = frozenset(
    """
    a about above after again against all almost already also although always am among an and another any
    anything are aren't around as at be because been before being below between both but by can can't cannot
    could couldn't did didn't do does doesn't doing don't done down due during each either else enough even
    ever every few for from further get gets getting got had hadn't has hasn't have haven't having he her here
    hers herself him himself his how however i i'd i'll i'm i've if in instead into is isn't it its itself
    just let like may maybe me might more most much must my myself neither never no nor not now of off on once
    one only onto or other others our ours ourselves out over own per perhaps please quite rather really same
    shall she should shouldn't since so some something still such than that the their theirs them themselves
    then there therefore these they they're this those though through thus to too under until up upon us very
    via was wasn't we we'll we're we've were weren't what when where whether which while who whom whose why
    will with within without won't would wouldn't yet you you'd you'll you're you've your yours yourself
    """.split()  # noqa: SIM905
)

# Scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana and the Han ideographs.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = lazy_pattern(f"[{_UNSPACED}]++")
"""A run of text in which no space tells where a word ends."""
# Korean has spaces, but its words carry their particles, so a search cuts it in the same way.
_CUT_FOR_SEARCH = lazy_pattern(f"{UNSPACED.pattern}|[\uac00-\ud7af]++")
# `\w` leaves out combining marks, which are the vowels of Hebrew, Arabic and the scripts of India.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]++|[{_MARKS}])++"
_SPACED_WORD = r"{0}(?:(?<=\d)\.(?=\d){0}|'(?:t|re|ve|ll|d|m|s)\b)*+(?:(?:\+\+|#)(?!\w))?"
_WORD = lazy_pattern(f"[{_UNSPACED}]++|{_SPACED_WORD.format(_LETTERS)}")
_ASCII_WORD = lazy_pattern(_SPACED_WORD.format("[a-z0-9]++"))
_SIGN_IN_WORD = lazy_pattern(r"['+#]|\.(?<=\d\.)\d")
_ASCII_SIGNS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_IDLE_SIGNS = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) in "'+#.,_" else ord(" ") for code in range(256)
)
"""Blanks the signs that have no bearing on any word."""
_ACCENTS = lazy_pattern("[\u0300-\u036f]")
THOUSANDS_COMMA = lazy_pattern(r",(?<=\d,)(?=\d{3}(?!\d))")
# Each step takes off at most one ending: (the ending, what replaces it, the letters that must be left).
_ENDINGS = (
    (("ies", "y", 2), ("ss", "ss", 0), ("us", "us", 0), ("is", "is", 0), ("s", "", 3)),
    (("ied", "y", 2), ("eed", "eed", 0), ("ed", "", 3), ("ing", "", 3), ("ly", "", 4)),
    (("ment", "", 5), ("tion", "t", 3), ("sion", "s", 4), ("age", "", 4), ("al", "", 5)),
    (("ency", "ent", 4), ("ence", "ent", 4), ("e", "", 3), ("y", "", 4)),
    (("at", "", 5), ("iz", "is", 3)),
)
_STEPS = [(step, tuple(ending for ending, _, _ in step)) for step in _ENDINGS]
_SHORT = lazy_pattern("[^aeiou]+[aeiou][^aeiouwxy]")
"""A stem that keeps its `e`, so that `plane` is not `plan`."""


def _character_pairs(run: str) -> list[str]:
    """Each two neighbouring characters, which stand in for the words of unspaced text."""
    return list(map(str.__add__, run, run[1:]))


def with_spaces(text: str) -> str:
    """For an index: each unspaced run as its characters, which are its shortest words, and their pairs."""
    return _CUT_FOR_SEARCH.sub(lambda run: f" {' '.join([*run[0], *_character_pairs(run[0])])} ", text)


def words(text: str) -> list[str]:
    """The words of a text in order, in lower case and without accents.

    `3.11`, `c++` and `don't` stay whole, and `max_connections` is two words. Text that is written
    without spaces gives each pair of neighbouring characters.
    """
    text = THOUSANDS_COMMA.sub("", text) if "," in text else text
    if text.isascii():
        if not _SIGN_IN_WORD.search(text):  # The same words, several times sooner.
            return text.lower().encode().translate(_ASCII_SIGNS).decode().split()
        return [word.removesuffix("'s") for word in _ASCII_WORD.findall(text.lower())]
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFC", bare).casefold()):
        if len(word) > 2 and not word.isascii() and UNSPACED.match(word):
            found += _character_pairs(word)
        else:
            found.append(word.removesuffix("'s"))
    return found


def distinct_words(text: str) -> set[str]:
    """The set of `words`. Most of a long text is plain words, which need no pattern."""
    if len(text) < 200:
        return set(words(text))
    spaced = text.encode(errors="surrogatepass").translate(_IDLE_SIGNS).lower()
    pieces = set(spaced.replace(b". ", b" ").replace(b", ", b" ").split())
    plain = set(filter(bytes.isalnum, pieces))
    signed = set(filter(bytes.isascii, pieces - plain))
    others = filter(None, (signed, pieces - plain - signed))
    groups = (b" ".join(group).decode(errors="surrogatepass") for group in others)
    return set(b" ".join(plain).decode().split()).union(*map(words, groups))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A lower-case word without its English ending, so that `expires` and `expired` meet."""
    if len(word) < 4 or not word.isalpha():
        return word
    cut_vowel = word.endswith(("e", "es", "ed", "ing", "ings", "age"))
    for step, endings in _STEPS:
        for ending, replacement, left in step if word.endswith(endings) else ():
            if word.endswith(ending) and len(word) - len(ending) >= left:
                word = word.removesuffix(ending) + replacement
                break
    if cut_vowel and _SHORT.fullmatch(word):
        return word + "e"
    doubled = word[-1] == word[-2] and len(word) > (5 if word[-1] in "ls" else 3)
    return word[:-1] if doubled else word


@lru_cache(maxsize=8)
def key_terms(text: str) -> frozenset[str]:
    """The stems of the words that carry a text's meaning."""
    return frozenset(map(stem, distinct_words(text) - STOP_WORDS))
