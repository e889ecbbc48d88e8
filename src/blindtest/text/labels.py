"""One label, however it is spelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise

from blindtest.text.patterns import lazy_pattern
from blindtest.text.tokens import LETTER, THOUSANDS_COMMA

_ARTICLES = frozenset({"a", "an", "the"})
_DASHES = lazy_pattern("[\u2010-\u2015\u2212]")
_NUMBER = lazy_pattern(r"\d++")
_NUMBER_OR_WORD = lazy_pattern(rf"\d++|(?:(?!\d){LETTER})++")
_PUNCTUATION = lazy_pattern(
    r"""
    (?=[^\w\s])
    (?:
        ( (?<=\d) [-.,:/] (?=\d)                                    # 1.5, 3/4
        | (?<![\w.-]) (?:-\.?|\.) (?=\d)                            # -1, .5
        | (?<=\w) (?:\+++|\#) (?!\w)                                # C++, C#, 65+
        | (?:(?<=\b\w)|(?<=\bab)) - (?![\w-])                       # the grade A-, the blood group AB-
        | [<>] =? (?=\ ?[-$]?\d)                                    # <5
        )
        | [!-/:-@\[-`{-~¡«»¿\u200b-\u2027\u3001\u3002\u300c-\u300f\ufe0f\ufeff]
    )
    """,
    re.VERBOSE,
)
_DECIMAL = lazy_pattern(r"(?<![\w.])(\d*+)\.(\d++)(?!\w|\.\d)")
_LIKELY_VERSION = lazy_pattern(r"[1-9]\d?\.[12]0")
_SPACED_OPERATOR = lazy_pattern(r"(?:(?<=[\d)])|(?<=\b\w)) ([*^+=<>%/]{1,2}|!=) (?=-?[\d(]|\w\b)")
_OPERATOR = lazy_pattern(r"(?<=[\w)])(?:[*^+=<>%]{1,2}|!=)(?=-?[\w(])")
_SIGNS_IN_FORMULA = lazy_pattern(r"[-*^+=<>%!/()]")
_PERCENT = lazy_pattern(r"(?<=\d) ?%")
_LEADING_DOT = lazy_pattern(r"(?<![^\s(\"'`*])\.(?=[^\W\d_])")
_BETWEEN_LETTERS = lazy_pattern(r"(?<=\b[^\W\d])[-/](?=[^\W\d]\b)")
_PRIVATE_USE = 0xE000


def normalise(text: str) -> str:
    """A label or a phrase without case, articles or mere punctuation.

    What tells labels apart stays: accents, `C++` and `C#`, `-1` and `1.5`, the `A` of `Plan A`. Only blank
    text becomes empty.
    """
    folded = _DASHES.sub("-", unicodedata.normalize("NFKC", text).casefold())
    parts = (
        _PUNCTUATION.sub(r"\1", THOUSANDS_COMMA.sub("", folded).replace("_", " ")).split() or folded.split()
    )
    # An article stands before a word. Before a letter, or last, it is itself a letter.
    kept = [part for part, after in pairwise(parts) if part not in _ARTICLES or _is_letter(after)]
    return " ".join(kept + parts[-1:])


def _is_letter(part: str) -> bool:
    return len(part) == 1 and part.isalpha()


@lru_cache(maxsize=1 << 14)
def label_key(label: str) -> str:
    """A coarse form by which to look a name up. Recorded controls rest on it, so it never changes."""
    return normalise(label).replace(" ", "")


@lru_cache(maxsize=1 << 14)
def verdict_key(label: str) -> str:
    """The index that groups the spellings of one verdict: `60.0` with `60`, but not `.NET` with `net`.

    It ignores every space, so it is coarser than `same_label` and must not decide whether an answer is right.
    """
    return label_key(_exact(label))


@lru_cache(maxsize=1 << 14)
def _exact(label: str) -> str:
    """With its decimals in one form, and the signs that carry meaning out of `normalise`'s reach."""
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", label))
    text = _SPACED_OPERATOR.sub(r"\1", _DECIMAL.sub(_shortest, text))
    if _OPERATOR.search(text):
        text = _SIGNS_IN_FORMULA.sub(_kept, text.strip("* "))
    return _LEADING_DOT.sub(_kept, _PERCENT.sub(_kept, text))


def _shortest(number: re.Match[str]) -> str:
    if _LIKELY_VERSION.fullmatch(number[0]):
        return number[0]
    return f"{number[1] or 0}.{number[2].rstrip('0')}".removesuffix(".")


def _kept(sign: re.Match[str]) -> str:
    return chr(_PRIVATE_USE + ord(sign[0][-1]))


@lru_cache(maxsize=1 << 12)
def same_label(one: str, other: str) -> bool:
    """The one rule for equal labels: their normal forms differ at most in spaces that mean nothing.

    A space between two digits always counts (`1 5`, `15`). One between two letters counts (`Abid Ali Khan`,
    `Abidali Khan`) unless a label runs its words together. No other does (`Tier 1`, `Tier1`).
    """
    one, other = _exact(one), _exact(other)
    if label_key(one) != label_key(other):
        return False
    ours, theirs = _BETWEEN_LETTERS.findall(one), _BETWEEN_LETTERS.findall(other)
    if ours and theirs and ours != theirs:  # `I/O` is `IO`, but `x/y` is not `x-y`.
        return False
    parts = _NUMBER if _runs_together(one) or _runs_together(other) else _NUMBER_OR_WORD
    return one == other or parts.findall(normalise(one)) == parts.findall(normalise(other))


def _runs_together(label: str) -> bool:
    """It is written like `WONTFIX` or `needs-info`. The hyphens of `Stoke-on-Trent` are part of a name."""
    word, *more = label.split() or [""]
    return not more and ("-" not in word or word[1:].islower() or word.isupper() or word.istitle())


def spellings(labels: Iterable[str], key_of: Callable[[str], str] = verdict_key) -> dict[str, str]:
    """Each label's commonest spelling, by its key, with the commonest labels first."""
    names: dict[str, str] = {}
    for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0])):
        if key := key_of(label):
            names.setdefault(key, label)
    return names
