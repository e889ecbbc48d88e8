import pytest

from blindtest.errors import InputError
from blindtest.intake.submissions.labels import LabelledAnswer, read_grade, read_labels


@pytest.fixture
def read(tmp_path):
    def read(rows):
        (tmp_path / "labels.csv").write_text("Input;Truth;Answer;Grade\n" + rows)
        return read_labels(tmp_path / "labels.csv")

    return read


def test_grades_are_read_in_every_usual_spelling():
    spellings = {
        "correct": ["Correct", "1", "1.0", "TRUE", "yes", "Pass", "100%"],
        "partial": ["PARTIAL", "0.5", "0,5"],
        "wrong": ["wrong", "0", "false", "No", "fail"],
        "unverifiable": ["Unverifiable"],
    }
    for grade, texts in spellings.items():
        assert {read_grade(text) for text in texts} == {grade}


def test_a_list_in_truth_is_several_answers_and_ungraded_rows_are_counted(read):
    labels = read('Who?;["Ann", "Bo"];Bo;yes\nWhy?;Disk;Lock;no\nHow?;So;So;\n')
    assert labels.labels == (
        LabelledAnswer("Who?", ("Ann", "Bo"), "Bo", "correct"),
        LabelledAnswer("Why?", ("Disk",), "Lock", "wrong"),
    )
    assert labels.notes == ("labels.csv: left out 1 row with no grade.",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a;b;c;0.7\n", 'row 2: "0.7" is not a grade'),
        ("a;b;c;x\n", 'row 2: "x" is not a grade'),
        ("a;;c;1\n", 'row 2: "Truth" is empty'),
        ("a;b;c;\n", "no row has a grade"),
    ],
)
def test_a_label_that_cannot_be_used_is_refused(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(rows)
