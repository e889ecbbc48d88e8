import msgspec

from blindtest.records.checks import Drawn, Label, Sample
from blindtest.records.events import Erasure, Override, Retraction, Rewrite
from blindtest.scoring.markdown import board_markdown

from support.evidence import KEYS, board_of, event_id, evidence, group_of

RUN = evidence("a", "c" * 100)
SAMPLE = Sample(
    panel="main",
    truth="r1",
    seed=0,
    drawn=tuple(Drawn(RUN.attempt.id, c.id) for c in RUN.cases),
)
ANSWER = {"dataset": "tickets", "truth": "r1", "answer": KEYS["c"]}
LABELS = [
    Label(case=f"case-{i}", grade="wrong" if i % 2 else "correct", sample=event_id(SAMPLE), **ANSWER)
    for i in range(40)
]


def corrected(*events):
    return group_of(RUN, events=[SAMPLE, *events]).rows[0].corrected


def test_labels_on_a_sample_correct_a_lenient_judge_and_change_no_grade():
    board = board_of(RUN, events=[SAMPLE, *LABELS])
    (row,) = board.groups[0].rows
    assert (row.raw_accuracy, row.corrected.raw_accuracy, row.corrected.labels) == (1, 0.5, 40)
    assert "| 50.0% (34.5–65.5) | 40 |" in board_markdown(board)


def test_labels_count_only_up_to_the_first_answer_that_was_skipped():
    assert corrected(*LABELS[:10], *LABELS[11:]).labels == 10


def test_a_label_that_was_taken_back_is_a_skip():
    assert corrected(*LABELS[:10], msgspec.structs.replace(LABELS[10], grade=None), *LABELS[11:]).labels == 10


def test_a_few_labels_correct_nothing():
    assert corrected(*LABELS[:4]) is None


def test_an_erased_case_is_no_skip():
    erasure = Erasure("tickets", "case-10", (Rewrite("cases.json", "0" * 64, "1" * 64),))
    assert corrected(*LABELS[:10], *LABELS[11:], erasure).labels == 39


def test_the_answers_of_a_retracted_run_are_no_skips():
    other = evidence("b", "w" * 100)
    sample = msgspec.structs.replace(SAMPLE, drawn=(Drawn(other.attempt.id, "case-0"), *SAMPLE.drawn))
    assert group_of(RUN, other, events=[sample, *LABELS]).rows[0].corrected is None
    assert (
        group_of(RUN, other, events=[sample, *LABELS, Retraction(other.run.id)]).rows[0].corrected.labels
        == 40
    )


def test_labels_outside_a_sample_and_overrides_never_count():
    overrides = [
        Override(case=f"case-{i}", grade="wrong", run=RUN.run.id, **ANSWER) for i in range(1, 100, 2)
    ]
    assert group_of(RUN, events=LABELS).rows[0].corrected is None
    assert corrected(*overrides) is None
    assert corrected(*LABELS, *overrides) == corrected(*LABELS)
