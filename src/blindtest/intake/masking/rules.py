"""A masking rule, and how its matches are found quickly."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from blindtest.text.substrings import Substrings

SPACELESS = r"\u0e00-\u0e7f\u2e80-\ud7ff\uff00-\uffef"
"""Thai, Chinese, Japanese and Korean, for a character class. Their words may touch a value."""
_LONG_MATCH = 100
_MANY_DIGITS = b"0" * 9
_DIGITS_AS_0 = bytes.maketrans(b"123456789?", b"0" * 10)  # What is beyond ASCII becomes "?", and may be one.

Span = tuple[int, int]
Places = Callable[[str], Sequence[Span]]


def everywhere(text: str) -> Sequence[Span]:
    return ((0, len(text)),)


def in_long_words(length: int, signs: str = "") -> Places:
    """Finds the words that have so many ASCII letters, digits or `signs` in a row."""
    counted = (string.ascii_letters + string.digits + signs).encode()
    spaces = string.whitespace.encode()
    table = bytes(ord("x" if code in counted else " " if code in spaces else ".") for code in range(256))
    run = b"x" * length

    @lru_cache(1)
    def spans(text: str) -> Sequence[Span]:
        shape = text.encode("ascii", "replace").translate(table) + b" "
        found, end = [], 0
        while (at := shape.find(run, end)) >= 0:
            found.append((shape.rfind(b" ", 0, at) + 1, end := shape.index(b" ", at)))
        return found

    return spans


def in_words_with(part: str) -> Places:
    def spans(text: str) -> Sequence[Span]:
        found, end, ended = [], 0, f"{text} "
        while (at := text.find(part, end)) >= 0:
            found.append((text.rfind(" ", 0, at) + 1, end := ended.index(" ", at)))
        return found

    return spans


@lru_cache(1)
def with_many_digits(text: str) -> Sequence[Span]:
    """The whole text, if somewhere it has 9 digits with only spaces, dots, dashes or brackets between."""
    shape = text.encode("ascii", "replace").translate(_DIGITS_AS_0, b" .-()")
    return everywhere(text) if _MANY_DIGITS in shape else ()


@dataclass(frozen=True, eq=False)
class Rule:
    kind: str
    hints: tuple[str, ...]
    """A match holds one of these, in lower case. Looking for them is far quicker than the pattern."""
    source: str
    """The pattern. Its group `value` is what is replaced."""
    applies: Callable[[re.Match[str]], bool] = bool
    starts_at_hint: bool = False
    """A match starts with its hint, so the pattern is tried nowhere else."""
    where: Places = everywhere
    """The parts of a text that can hold a match, so that the pattern is tried nowhere else."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def matches(self, text: str, hints: Iterable[str] = ()) -> Iterator[re.Match[str]]:
        """Those that it applies to, in order. `hints` are those of its own that the text has."""
        if not self.starts_at_hint:
            for start, end in self.where(text):
                yield from filter(self.applies, self.pattern.finditer(text, start, end))
            return
        end, lowered = 0, lower(text)
        for start in sorted({start for hint in hints for start in occurrences(hint, lowered)}):
            if start >= end and (match := self.pattern.match(text, start)):
                # Trying each hint within a long match that does not apply would take quadratic time.
                if (applies := self.applies(match)) or match.end() - start > _LONG_MATCH:
                    end = match.end()
                if applies:
                    yield match


class Rules:
    """Several rules, of which few are worth trying on any one text."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._order = {rule: at for at, rule in enumerate(rules)}
        self._by_hint: dict[str, list[Rule]] = {}
        self._by_place: dict[Places, list[Rule]] = {}
        for rule in self._order:
            if not rule.hints:
                self._by_place.setdefault(rule.where, []).append(rule)
            for hint in rule.hints:
                self._by_hint.setdefault(hint, []).append(rule)
        self._hints = Substrings(self._by_hint)

    def worth_trying(self, text: str, after: Rule | None = None) -> list[tuple[Rule, list[str]]]:
        """Those that could match, in their order, each with the hints of its own that the text has."""
        found: dict[Rule, list[str]] = {}
        for where, rules in self._by_place.items():
            if where(text):
                found |= {rule: [] for rule in rules}
        for hint in self._hints.found_in(lower(text)):
            for rule in self._by_hint[hint]:
                found.setdefault(rule, []).append(hint)
        if not found:
            return []
        later = [rule for rule in found if not after or self._order[rule] > self._order[after]]
        return [(rule, found[rule]) for rule in sorted(later, key=self._order.__getitem__)]


@lru_cache(1)
def lower(text: str) -> str:
    """With every character in its place. Only the Turkish İ would become two."""
    return text.replace("İ", "I").lower()


def occurrences(part: str, text: str, start: int = 0) -> Iterator[int]:
    while (start := text.find(part, start)) >= 0:
        yield start
        start += 1


def text_before(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]
