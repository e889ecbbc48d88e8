"""Searching a strategy's files for the panel's inputs, resolutions and opaque ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from typing import TYPE_CHECKING, Literal

from blindtest.backtest.contamination.answer_tables import find_answer_tables
from blindtest.backtest.contamination.folding import fold, prose_of, read_text, squash
from blindtest.backtest.contamination.opaque_ids import find_opaque_ids
from blindtest.records.base import Task
from blindtest.records.cases import Case
from blindtest.records.runs import Contamination
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text import key_terms
from blindtest.text.quotes import find_quote

if TYPE_CHECKING:
    from blindtest.backtest.contamination.copies import Copies

SMALL_FILES = 200_000
"""Bytes up to which it pays to sift the texts before indexing them."""
SENTENCE = 14
"""Words from which two people do not write the same text by chance."""
EXCERPT = 20
"""Words that make an excerpt of an input. Customers repeat each other more than engineers do."""

Kind = Literal["input", "resolution", "opaque-id"]
Squash = Callable[[str], bytes]


def find_contamination(
    files: Mapping[str, bytes],
    cases: Sequence[Case],
    truths: Sequence[Truth],
    task: Task,
    squashed: Squash = squash,
) -> tuple[Contamination, ...]:
    """The panel's inputs, resolutions and opaque ids, by file, with the cases in the panel's order.

    To search several strategies' files for one panel, pass a cached `squash`.
    """
    folded = {name: fold(read_text(data)) for name, data in files.items()}
    verbatim: dict[tuple[str, Kind], dict[str, bool]] = defaultdict(dict)
    # A label or a path is no finding by itself: a classifier has to name them all.
    for name, kind, case, whole in _find_copies(
        folded, cases, truths if TASKS[task].free_text else (), squashed
    ):
        verbatim[name, kind][case] = whole or verbatim[name, kind].get(case, False)
    for name, case in find_answer_tables(folded, cases, truths):
        verbatim[name, "resolution"][case] = True
    for name, case in find_opaque_ids(files, folded, cases):
        verbatim[name, "opaque-id"][case] = True
    order = {case.id: at for at, case in enumerate(cases)}
    return tuple(
        Contamination(name, kind, sum(held.values()), tuple(sorted(held, key=order.__getitem__)))
        for (name, kind), held in sorted(verbatim.items())
    )


def _outcomes(truth: Truth) -> list[str]:
    """A finding is in its distiller's words, and what a strategy may have copied is the thread's."""
    quotes = truth.distilled.quotes if truth.distilled else ()
    quoted = (turn.text for turn in truth.thread if any(find_quote(quote, turn.text) for quote in quotes))
    return [*truth.answers, *quoted]


def _find_copies(
    folded: Mapping[str, bytes], cases: Sequence[Case], truths: Sequence[Truth], squashed: Squash
) -> Iterator[tuple[str, Kind, str, bool]]:
    """Each file that holds a case's text, which text that is, the case, and whether the copy is whole."""
    sieve, asked = _Prefilter(folded, squashed), {case.id: case.input for case in cases}
    inputs = sieve.sift(asked.items())
    answers = sieve.sift((one.case, text) for one in truths if one.case in asked for text in _outcomes(one))
    if not inputs and not answers:
        return

    # Most runs end above, and load neither numpy nor the judges' word lists.
    from blindtest.backtest.contamination.copies import File, TextIndex
    from blindtest.judges.reading import additions

    by_input, by_answer = TextIndex(list(inputs), EXCERPT), TextIndex(list(answers), SENTENCE)
    for name, content in folded.items():
        file = File(content)
        copies = by_input.search(file)
        for text in _beyond_chance(copies, len(cases)):
            yield from ((name, "input", case, text in copies.whole) for case in inputs[text])
        copies = by_answer.search(file)
        for text in copies.whole | copies.near:
            for case in answers[text]:
                # Any runbook may hold a stock phrase or a closing notice, and an echo is found as the input.
                if _length(text) >= 8 and len(additions(prose_of(text), asked[case])) >= 4:
                    yield name, "resolution", case, text in copies.whole


def _beyond_chance(copies: "Copies", panel: int) -> set[str]:
    """A short input inside a longer line is a common phrase, unless much of the panel is there too."""
    if len(copies.whole) >= max(5, panel / 3):
        return copies.whole | copies.near
    return copies.near | {
        text
        for text in copies.whole
        if _length(text) >= (5 if text in copies.apart else SENTENCE) and len(key_terms(prose_of(text))) >= 2
    }


def _length(text: str) -> int:
    return len(fold(text).split())


class _Prefilter:
    """Lets through the texts that share runs of eight letters with the files, at a few µs for each."""

    def __init__(self, folded: Mapping[str, bytes], squashed: Squash) -> None:
        self._squashed = squashed
        self._runs: set[int] | None = None
        if sum(map(len, folded.values())) <= SMALL_FILES:
            letters = b"".join(folded.values()).translate(None, b" \n")
            self._runs = {run for start in range(8) for run in _eights(letters[start:])}

    def sift(self, texts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """From cases with their texts, the texts that pass, each with its cases."""
        passed = defaultdict(list)
        for case, text in texts:
            if self._passes(text):
                passed[text].append(case)
        return passed

    def _passes(self, text: str) -> bool:
        if self._runs is None:
            return True
        runs = _eights(self._squashed(text))
        if len(runs) <= 12:
            return bool(runs) and sum(map(self._runs.__contains__, runs)) >= min(len(runs), 3)
        if len(self._runs.intersection(runs[::2])) < 2:
            return False
        # Common words give scattered hits, and a copied passage gives them close together.
        hits = list(compress(count(), map(self._runs.__contains__, runs)))
        return any(last - first < 8 for first, last in zip(hits, hits[3:], strict=False))


def _eights(letters: bytes) -> memoryview:
    """Each eight bytes as one number, without a loop in Python."""
    return memoryview(letters[: len(letters) & ~7]).cast("Q")
