"""A confusion matrix as tables that stay readable however many labels there are."""

from collections.abc import Iterator, Sequence

from blindtest.report.terminal.document import Block, Table, shorten
from blindtest.scoring.wording import percent, with_span
from blindtest.studies.verdicts.confusion import ABSTAINED, ESCALATED, UNDECIDED, ConfusionMatrix, LabelScore
from blindtest.text.plurals import count

_WIDEST_GRID = 10
_CONFUSIONS_SHOWN = 15
_LABELS_SHOWN = 100


def score_sentence(matrix: ConfusionMatrix) -> str:
    return (
        f"Score {with_span(matrix.score, matrix.score_interval)} on {count(matrix.n, 'case')}, with "
        f"{with_span(matrix.escalation_rate, matrix.escalation_interval)} escalated to a person. "
        f"{count(matrix.matches, 'match', 'matches')}, {count(matrix.errors, 'error')}, "
        f"{matrix.escalated:,} escalated, {matrix.abstained:,} abstained, {matrix.undecided:,} undecided."
    )


def matrix_blocks(matrix: ConfusionMatrix, *, against: ConfusionMatrix | None = None) -> Iterator[Block]:
    """With `against`, only the labels that fare differently there get a line of their own."""
    yield score_sentence(matrix)
    if matrix.macro_f1 is not None:
        yield f"Macro-F1 {matrix.macro_f1:.3f}, micro-F1 {matrix.micro_f1:.3f}."
    if matrix.hamming_loss is not None:
        yield f"A match is the whole set. Label by label, the Hamming loss is {matrix.hamming_loss:.3f}."
    if not matrix.multi_label:
        labels = [score.label for score in matrix.labels]
        given = {answer for answers in matrix.cells.values() for answer in answers}
        columns = [*labels, *sorted(given.difference(labels))]
        fits = len(columns) <= _WIDEST_GRID
        yield from _grid(matrix, labels, columns) if fits else _in_place_of_grid(matrix)
    before = {score.label: score for score in against.labels} if against else {}
    if scores := [score for score in matrix.labels if score != before.get(score.label)]:
        yield "The labels that change:" if against else ""
        yield from _label_blocks(scores)


def _grid(matrix: ConfusionMatrix, labels: Sequence[str], columns: Sequence[str]) -> Iterator[Block]:
    rows = [
        [shorten(truth, 40), *(f"{answers.get(answer, 0):,}" for answer in columns)]
        for truth in (*labels, UNDECIDED)
        if (answers := matrix.cells.get(truth))
    ]
    yield Table(["Truth ↓ Answer →", *(shorten(answer, 24) for answer in columns)], rows)


def confusions(matrix: ConfusionMatrix) -> list[list[str]]:
    """Each truth, a label that was given in its place, and how often. The commonest come first."""
    cells = sorted(
        (-n, truth, answer)
        for truth, answers in matrix.cells.items()
        for answer, n in answers.items()
        if truth != UNDECIDED and answer not in (truth, ESCALATED, ABSTAINED)
    )
    return [[shorten(truth), shorten(answer), f"{-n:,}"] for n, truth, answer in cells]


def _in_place_of_grid(matrix: ConfusionMatrix) -> Iterator[Block]:
    rows = confusions(matrix)
    shown = rows[:_CONFUSIONS_SHOWN]
    yield (
        f"The matrix is too wide to print, and --json has all of it. "
        f"Its commonest confusions ({len(shown)} of {len(rows):,}):"
    )
    yield Table(["Truth", "Answer", "Cases"], shown)


def _label_blocks(scores: Sequence[LabelScore]) -> Iterator[Block]:
    if len(scores) > _WIDEST_GRID:
        scores = sorted(scores, key=_errors, reverse=True)
        yield "The labels with the most errors come first."
    rows = [
        [
            shorten(score.label),
            with_span(score.precision, score.precision_interval),
            f"{score.matches:,}/{score.answers:,}",
            with_span(score.recall, score.recall_interval),
            f"{score.matches:,}/{score.cases:,}",
            f"{score.f1:.3f}",
            percent(score.escalated / score.cases if score.cases else None),
        ]
        for score in scores[:_LABELS_SHOWN]
    ]
    yield Table(
        ["Label", "Precision (95%)", "Of answers", "Recall (95%)", "Of cases", "F1", "Escalated"], rows
    )
    yield more_in_json(len(scores) - _LABELS_SHOWN)


def more_in_json(left_out: int) -> str:
    return f"--json has the other {left_out:,}." if left_out > 0 else ""


def _errors(score: LabelScore) -> int:
    return score.cases + score.answers - 2 * score.matches - score.escalated
