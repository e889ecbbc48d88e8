"""Looking for many fixed strings at once."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick


class Substrings:
    """Found in one pass, which is several times quicker than `in` for each. None may be empty."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._parts = frozenset(parts)

    @cached_property
    def _automaton(self) -> "AhoCorasick":
        from ahocorasick_rs import AhoCorasick, Implementation

        return AhoCorasick(sorted(self._parts), implementation=Implementation.DFA)

    def found_in(self, text: str) -> set[str]:
        if not text.isascii():  # The library refuses a lone surrogate.
            text = text.encode(errors="surrogatepass").decode(errors="replace")
        return set(self._automaton.find_matches_as_strings(text, overlapping=True))
