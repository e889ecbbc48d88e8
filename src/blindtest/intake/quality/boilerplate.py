"""The sentences that an export repeats across many threads or resolutions, in whatever language."""

import re
from collections import Counter
from collections.abc import Collection, Sequence, Set
from functools import cache
from math import sqrt

from blindtest.intake.quality.threads import pieces
from blindtest.records.truth import Turn

# One notice differs from the next in its placeholders, links, numbers and signs.
_REFERENCE = re.compile(r"\[[a-z]{3,6}-[0-9a-f]{5}\]|://\S++")
_NO_LETTER = re.compile(r"[\W\d]++")
_NO_ASCII_LETTER = bytes(code for code in range(128) if _NO_LETTER.match(chr(code)))
_FEWEST_THREADS = 5
_SHORTEST = 24
"""In UTF-8 bytes, which make scripts comparable. People often say a shorter thing alike: "Restart it"."""


class Boilerplate:
    def __init__(self, threads: Collection[Sequence[Turn]] = ()) -> None:
        form_of, counts = cache(_form), Counter[str]()
        sentences: set[str] = set()
        for thread in threads:
            said = {text for turn in thread for text, is_prose in pieces(turn.text) if is_prose}
            counts.update(set(map(form_of, said)))
            sentences |= said
        many = _many(len(threads))
        repeated = {form for form, count in counts.items() if form and count >= many}
        self._repeated = {text: form for text in sentences if (form := form_of(text)) in repeated}

    def among(self, sentences: Set[str]) -> set[str]:
        """Those of one comment's sentences that are boilerplate. A short one is so only beside a long one."""
        found = self._repeated.keys() & sentences
        return found if any(len(self._repeated[text].encode()) >= _SHORTEST for text in found) else set()


def stock_notes(notes: Collection[str]) -> set[str]:
    """The resolutions that many cases repeat whole, in a column where people otherwise write their own.

    Where nearly every text recurs, the column is a list of known causes.
    """
    forms = {note: _form(note) for note in notes}
    counts = Counter(forms[note] for note in notes)
    if sum(count == 1 for count in counts.values()) < _FEWEST_THREADS:
        return set()
    many = _many(len(notes))
    return {note for note, form in forms.items() if counts[form] >= many and len(form.encode()) >= _SHORTEST}


def _many(cases: int) -> float:
    return max(_FEWEST_THREADS, sqrt(cases) / 2)


def _form(sentence: str) -> str:
    text = sentence.lower()
    if "[" in text or "://" in text:
        text = _REFERENCE.sub("", text)
    if text.isascii():  # The same, several times sooner.
        return text.encode().translate(None, _NO_ASCII_LETTER).decode()
    return _NO_LETTER.sub("", text)
