import pytest

from blindtest.errors import InputError
from blindtest.intake.submissions.answers import read_answers, read_grades, read_rulings
from blindtest.intake.submissions.joining import ExpectedIds
from blindtest.records.answers import Answer, Hit
from blindtest.records.cases import Case
from blindtest.records.runs import Ruling

CASES = [Case(id, f"input {id}", "dev") for id in ("007", "b")]
ALIASES = {"f3a9": "b"}


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8")
        return tmp_path / "a.txt"

    return file


@pytest.fixture
def submit(file):
    return lambda text, task="verdict", **options: read_answers(file(text), task, CASES, ALIASES, **options)


def outcomes(submission):
    return [prediction.outcome for prediction in submission.predictions]


def paths(submission):
    return [[hit.path for hit in outcome.answer] for outcome in outcomes(submission)]


def test_rows_that_all_decline_need_no_answer_column(submit):
    rows = '{"case": "007", "escalate": true}\n{"case": "b", "abstain": %s}\n'
    assert all(outcome.declined for outcome in outcomes(submit(rows % "true")))
    with pytest.raises(InputError, match='no column "answer"'):
        submit(rows % "false")


def test_answers_are_joined_by_id_or_opaque_name_and_cells_are_converted(submit):
    submission = submit(
        "Case;Answer;Confidence;Abstain;Cited;Cost;Remark\n"
        "f3a9;;n/a;YES;;;x\n"
        "007;None;85 %;0;['a.md', 'b.md'];$0,02;y\n"
    )
    assert outcomes(submission) == [Answer("None", 0.85, cited=("a.md", "b.md")), Answer(abstain=True)]
    assert [(each.case, each.usage.cost) for each in submission.predictions] == [("007", 0.02), ("b", None)]
    assert submission.notes == ()


def test_the_answer_may_be_another_column_a_list_or_a_whole_reply(submit):
    submission = submit(
        '{"q": "007", "answer": "the truth", "out": ["first", "second"]}\n'
        '{"q": "b", "answer": "the truth", "out": {"answer": false, "confidence": 1}}',
        id_column="q",
        answer_column="out",
    )
    assert outcomes(submission) == [Answer("first"), Answer("false", 1)]
    assert submission.notes == ("a.txt: took the first item of 1 answer given as a list.",)


def test_an_empty_cell_is_an_empty_answer_and_is_counted(submit):
    submission = submit("id,answer\n007,\nb, \n")
    assert outcomes(submission) == [Answer(""), Answer("")]
    assert "2 answers will be graded wrong for being empty" in submission.notes[0]


def test_every_fault_is_named_in_one_error(submit):
    with pytest.raises(InputError) as caught:
        submit(
            '[{"case": "b", "answer": null}, {"case": "f3a9", "answer": "x"}, {"case": 7, "answer": "x"},'
            ' {"case": "c", "answer": "x"}, {"answer": "x"}]',
            others={"c"},
        )
    for part in (
        '1 missing, with no answer: "007"',
        '1 unknown: "7"',
        '"7" differs from "007" only in leading zeros',
        'not on this panel: "c"',
        'item 2: "f3a9" repeats a.txt, item 1',
        'item 1 ("b"): there is no answer',
        'item 5: "case" is empty',
    ):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("confidence", "85", "<= 1"), ("cost", "free", "not a number"), ("abstain", "maybe", "neither true")],
)
def test_a_malformed_field_is_named_with_its_row(submit, column, cell, message):
    with pytest.raises(InputError, match=f"row 3.*{message}"):
        submit(f"case,answer,{column}\n007,x,\nb,y,{cell}\n")


def test_the_answer_column_may_be_absent_only_when_grades_are_supplied(submit):
    text = "case,grade\n007,1\nb,0\n"
    submission = submit(text, answers_optional=True)
    assert (outcomes(submission), submission.notes) == ([Answer(), Answer()], ())
    for options in ({}, {"answers_optional": True, "answer_column": "reply"}):
        with pytest.raises(InputError, match=r"no column.*--answer"):
            submit(text, **options)


def test_ranked_lists_are_read_from_json_and_from_cells(submit):
    assert paths(submit('case,answer\n007,"[1, ""b.md""]"\nb,c.md; d.md\n', "retrieval")) == [
        ["1", "b.md"],
        ["c.md", "d.md"],
    ]
    text = '{"id": "007", "answer": [{"path": "a", "lines": [1, 4]}]}\n{"id": "b", "answer": []}'
    assert outcomes(submit(text, "retrieval")) == [Answer((Hit("a", lines=(1, 4)),)), Answer(())]


def test_a_trec_run_is_ordered_by_score_then_id_and_not_by_rank(submit):
    run = "# a run\n007 Q0 d1 1 2.0 x\n9 Q0 d1 1 1 x\n007\tQ0\td2 2 2 x and junk\n007 Q0 d0 3 1e1 x\n"
    submission = submit(run, "retrieval")
    assert paths(submission) == [["d0", "d2", "d1"], []]
    assert [note[-4:] for note in submission.notes] == ['"b".', '"9".']


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("b Q0 d 1 2 x\nb Q0 d 2 1 x\n", 'line 2: query "b" lists "d" again'),
        ("b Q0 d 1 2 x\nb Q0 e 2 nan x\n", "line 2: write each result as"),
        ("b Q0 d 1 2 x\n7 Q0 d 1 2 x\n", "leading zeros"),
        ("b Q0 d 1 2 x\nf3a9 Q0 e 1 2 x\n", "both its id and its opaque name"),
        ("z Q0 d 1 2 x\n", "none of its queries"),
    ],
)
def test_a_faulty_trec_run_is_refused(submit, run, message):
    with pytest.raises(InputError, match=message):
        submit(run, "retrieval")


def test_nists_truncated_run_has_a_query_without_results(data):
    cases = [Case(id, id, "dev") for id in ("301", "302", "303")]
    ranked = paths(read_answers(data / "trec-eval/results.trunc", "retrieval", cases, {}))
    lines = (data / "trec-eval/results.trunc").read_text().strip().splitlines()
    assert (ranked[1], len(ranked[0]) + len(ranked[2])) == ([], len(lines))


def test_grades_are_joined_like_answers(file):
    path = file("case,grade,reason\nf3a9,FAIL,\n007,0.5,half of it\n")
    grades = read_grades(path, CASES, ALIASES, str, id_column="question")
    assert list(grades.items()) == [("007", Ruling("partial", "half of it")), ("b", Ruling("wrong"))]
    with pytest.raises(InputError, match=r'(?s)1 missing, with no grade: "y".*"great" is not a grade'):
        read_rulings(file("id,grade\nx,great\n"), ExpectedIds(["x", "y"]), str)
