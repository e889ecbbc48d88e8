"""Files that pair the panel's case ids with their answers: a CSV, a JSON object, a dict in code."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from blindtest.backtest.contamination.folding import fold, squash
from blindtest.records.cases import Case
from blindtest.records.truth import Truth
from blindtest.stats.draws import log_choose

REACH = 8
"""How many cells from its id an answer may stand."""
SURPRISE = 8
"""Bits by which a table must beat chance, since a training file may number its own rows alike."""
PROSE = 3
"""Words from which a cell is a text, and no label or name."""

_CUT = re.compile("[:=|]")
_OPAQUE_ID = re.compile(rb"[0-9a-f]{16}")


def find_answer_tables(
    folded: Mapping[str, bytes], cases: Sequence[Case], truths: Sequence[Truth]
) -> Iterator[tuple[str, str]]:
    """Each file and case whose answer stands as far from its id as the file's other answers do."""
    # An id that a cell's edge cuts, such as a link, is known by its end.
    ids = {squash(_CUT.split(case.id)[-1]): case.id for case in cases}
    if any(map(_OPAQUE_ID.search, folded.values())):
        # The ids that a strategy is given, which anyone with the cases can work out.
        ids |= {case.opaque_id.encode(): case.id for case in cases}
    answers: dict[str, set[bytes]] = {}
    shares: Counter[bytes] = Counter()
    for name, content in folded.items():
        cells = _cells(content)
        mentions = [(at, ids[cell]) for at, cell in enumerate(cells) if cell in ids]
        if len(mentions) < 2:
            continue
        if not answers:
            answers = {truth.case: _first_cells(truth) for truth in truths}
            shares.update(cell for own in answers.values() for cell in own)
        if {b"1", b"2", b"3"} <= set(cells):
            others = _other_rows(content, mentions, cases, {cell for cell, n in shares.items() if n > 1})
            mentions = [mention for mention in mentions if mention[0] not in others]
        mentioned = len({case for _, case in mentions if answers.get(case)})
        for column in _columns(cells, mentions, answers):
            bits = sum(_bits(cell, shares[cell], len(answers)) for cell in column.values())
            if 2 * len(column) >= mentioned and bits - _choices(mentioned, len(column)) >= SURPRISE:
                yield from ((name, case) for case in column)


def _other_rows(
    folded: bytes, mentions: list[tuple[int, str]], cases: Sequence[Case], labels: Set[bytes]
) -> set[int]:
    """The row numbers that lead to a label by way of a text that is not their case's.

    A training file and a panel that are both sorted by label agree row for row.
    """
    spaced = [cell for cell in folded.split(b"\n") if cell.strip()]
    inputs = {case.id: case.input for case in cases}

    def has_own_text(at: int, case: str) -> bool:
        row = _cells(b"\n".join(spaced[at : at + REACH + 1]))
        label = next((place for place in range(1, len(row)) if row[place] in labels), 0)
        texts = (row[place] for place in range(1, label) if len(spaced[at + place].split()) >= PROSE)
        return any(text not in squash(inputs[case]) for text in texts)

    return {at for at, case in mentions if case.isdigit() and has_own_text(at, case)}


def _columns(
    cells: list[bytes], mentions: list[tuple[int, str]], answers: Mapping[str, set[bytes]]
) -> list[dict[str, bytes]]:
    """For each distance from an id, the cases whose own answer stands there."""
    columns: dict[int, dict[str, bytes]] = defaultdict(dict)
    for at, case in mentions:
        for near in range(max(0, at - REACH), min(len(cells), at + REACH + 1)):
            if near != at and cells[near] in answers.get(case, ()):
                columns[near - at][case] = cells[near]
    return list(columns.values())


def _cells(folded: bytes) -> list[bytes]:
    return folded.replace(b" ", b"").split()


def _first_cells(truth: Truth) -> set[bytes]:
    answers = (*truth.answers, *(target.path for target in truth.relevant))
    return {cell for answer in answers for cell in _cells(fold(answer))[:1]}


def _bits(answer: bytes, cases_with_it: int, cases: int) -> float:
    """How surprising it is to meet an answer by chance: little for a usual label, much for a sentence."""
    return SURPRISE if cases_with_it == 1 and len(answer) > 12 else math.log2(cases / cases_with_it)


def _choices(mentioned: int, matched: int) -> float:
    """In bits, the number of ways in which that many of the ids could have matched."""
    return round(log_choose(mentioned, matched) / math.log(2), 6)
