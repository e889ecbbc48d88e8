"""Does a strategy carry the panel with it? Its files are searched for the cases and their resolutions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from blindtest.backtest.folding import fold, read_text, squash
from blindtest.judges.reading import additions
from blindtest.records.base import Task
from blindtest.records.cases import Case
from blindtest.records.runs import Contamination
from blindtest.records.truth import Truth
from blindtest.text import key_terms

if TYPE_CHECKING:
    from blindtest.backtest.copies import Copies

SMALL_FILES = 200_000
"""Bytes up to which it pays to sift the texts before indexing them."""
SENTENCE = 14
"""Words from which two people do not write the same text by chance."""
REACH = 8
"""How many cells from its id an answer may stand in a table."""
SURPRISE = 8
"""Bits by which a table must beat chance."""

Found = dict[str, dict[str, bool]]
"""By file and by case: whether it stands there word for word."""


def find_contamination(
    files: Mapping[str, bytes], cases: Sequence[Case], truths: Sequence[Truth], task: Task
) -> tuple[Contamination, ...]:
    """The panel's inputs and resolutions in these files, by file, with the cases in the panel's order."""
    folded = {name: fold(read_text(data)) for name, data in sorted(files.items())}
    inputs, resolutions = _copied(folded, cases, truths if task == "diagnosis" else ())
    for name, case in _tabled(folded, cases, truths):
        resolutions[name][case] = True
    order = {case.id: at for at, case in enumerate(cases)} if inputs or resolutions else {}
    kinds: dict[Literal["input", "resolution"], Found] = {"input": inputs, "resolution": resolutions}
    return tuple(
        Contamination(name, kind, sum(held.values()), tuple(sorted(held, key=order.__getitem__)))
        for name in folded
        for kind, found in kinds.items()
        if (held := found.get(name))
    )


def _copied(
    folded: Mapping[str, bytes], cases: Sequence[Case], truths: Sequence[Truth]
) -> tuple[Found, Found]:
    inputs: dict[str, list[str]] = defaultdict(list)
    answers: dict[str, list[str]] = defaultdict(list)
    sieve = _Sieve(folded)
    for case in cases:
        if sieve.passes(case.input):
            inputs[case.input].append(case.id)
    for truth in truths:
        for answer in filter(sieve.passes, truth.answers):
            answers[answer].append(truth.case)
    found: tuple[Found, Found] = defaultdict(dict), defaultdict(dict)
    if not inputs and not answers:
        return found

    from blindtest.backtest.copies import File, Texts

    asked = {case.id: case.input for case in cases}
    questions, findings = list(inputs), list(answers)
    by_input, by_answer = Texts(questions), Texts(findings)
    for name, content in folded.items():
        file = File(content)
        copies = by_input.search(file)
        for number in _telling_inputs(copies, questions, by_input.lengths, len(cases)):
            found[0][name].update(dict.fromkeys(inputs[questions[number]], number in copies.whole))
        copies = by_answer.search(file)
        for number in copies.whole | copies.near:
            for case_id in answers[findings[number]]:
                if _is_finding(findings[number], by_answer.lengths[number], asked.get(case_id)):
                    found[1][name][case_id] = found[1][name].get(case_id) or number in copies.whole
    return found


def _telling_inputs(copies: "Copies", texts: Sequence[str], lengths: Sequence[int], panel: int) -> set[int]:
    """The copies that chance does not explain. A short input inside a longer line is a common phrase."""
    from blindtest.backtest.copies import prose_of

    if len(copies.whole) >= max(5, panel / 3):
        return copies.whole | copies.near
    return copies.near | {
        number
        for number in copies.whole
        if (lengths[number] >= SENTENCE or (lengths[number] > 4 and number in copies.apart))
        and len(key_terms(prose_of(texts[number]))) >= 2
    }


def _is_finding(resolution: str, length: int, asked: str | None) -> bool:
    """It is no stock phrase, closing notice or echo of the input, which any runbook might hold."""
    from blindtest.backtest.copies import prose_of

    return asked is not None and length >= 8 and len(additions(prose_of(resolution), asked)) >= 4


class _Sieve:
    """Lets through the texts that share runs of eight letters with the files, at a few µs for each."""

    def __init__(self, folded: Mapping[str, bytes]) -> None:
        self._runs: set[int] | None = None
        if sum(map(len, folded.values())) <= SMALL_FILES:
            letters = b"".join(folded.values()).translate(None, b" \n")
            self._runs = {run for start in range(8) for run in _eights(letters[start:])}

    def passes(self, text: str) -> bool:
        if self._runs is None:
            return True
        runs = _eights(squash(text))
        if len(runs) > 24:
            return len(self._runs.intersection(runs[::2])) > 2
        return bool(runs) and len(self._runs.intersection(runs)) >= min(len(runs), 3)


def _eights(letters: bytes) -> memoryview:
    return memoryview(letters[: len(letters) & ~7]).cast("Q")


def _tabled(
    folded: Mapping[str, bytes], cases: Sequence[Case], truths: Sequence[Truth]
) -> Iterator[tuple[str, str]]:
    """Files that pair case ids with their answers, always the same number of cells apart."""
    ids = {key: case.id for case in cases for key in _cells(fold(case.id))[-1:]}
    keys: dict[str, set[bytes]] = {}
    shares: Counter[bytes] = Counter()
    for name, content in folded.items():
        cells = _cells(content)
        mentions = [(at, ids[cell]) for at, cell in enumerate(cells) if cell in ids]
        if len(mentions) < 2:
            continue
        if not keys:
            keys = {truth.case: _answer_keys(truth) for truth in truths}
            shares.update(key for own in keys.values() for key in own)
        columns: dict[int, dict[str, bytes]] = defaultdict(dict)
        for at, case in mentions:
            for near in range(max(0, at - REACH), min(len(cells), at + REACH + 1)):
                if near != at and cells[near] in keys.get(case, ()):
                    columns[near - at][case] = cells[near]
        mentioned = len({case for _, case in mentions if keys.get(case)})
        for column in columns.values():
            bits = sum(_bits(key, shares[key], len(keys)) for key in column.values())
            if 2 * len(column) >= mentioned and bits - _ways(mentioned, len(column)) >= SURPRISE:
                yield from ((name, case) for case in column)


def _cells(folded: bytes) -> list[bytes]:
    return folded.replace(b" ", b"").split()


def _answer_keys(truth: Truth) -> set[bytes]:
    answers = (*truth.answers, *(target.path for target in truth.targets if target.relevance > 0))
    return {key for answer in answers for key in _cells(fold(answer[:2000]))[:1]}


def _bits(key: bytes, cases_with_it: int, cases: int) -> float:
    """How surprising it is to meet an answer by chance: little for a usual label, much for a sentence."""
    return SURPRISE if cases_with_it == 1 and len(key) > 12 else math.log2(cases / cases_with_it)


def _ways(mentioned: int, matched: int) -> float:
    """In bits, the number of ways in which that many of the ids could have matched."""
    return (
        math.lgamma(mentioned + 1) - math.lgamma(matched + 1) - math.lgamma(mentioned - matched + 1)
    ) / math.log(2)
