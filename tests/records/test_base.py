import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Hit, Usage, total
from blindtest.records.base import check_id, decode, encode
from blindtest.records.cases import Panel
from blindtest.records.replies import read_answer
from blindtest.records.runs import Ruling


def test_json_has_one_canonical_form():
    ruling = Ruling("correct", "größer", metrics={"b": 1.0, "a": 0.5})
    expected = '{\n  "grade": "correct",\n  "reason": "größer",\n'
    expected += '  "metrics": {\n    "a": 0.5,\n    "b": 1.0\n  }\n}\n'
    assert encode(ruling) == expected.encode()


@pytest.mark.parametrize(
    "record",
    [
        Answer("x", confidence=float("nan")),
        Answer("x", confidence=1.5),
        Ruling("correct", metrics={"mrr": float("inf")}),
        Ruling("splendid"),
        Panel("../x", "tickets", ("a",)),
    ],
)
def test_a_record_outside_its_schema_is_never_written(record):
    with pytest.raises(ValueError):
        encode(record)


def test_broken_json_is_reported_by_line():
    with pytest.raises(InputError, match=r"p\.json, line 3"):
        decode(b'{\n  "id": "a",\n  oops\n}', Panel, "p.json")


@pytest.mark.parametrize("name", ["../x", "a/b", "A", "a__b", "", ".", "a_", "-a", "a\n", "a b", "x" * 65])
def test_an_id_that_is_no_safe_folder_name_is_refused(name):
    with pytest.raises(InputError, match="cannot be the id"):
        check_id(name, "strategy")


def test_what_was_not_measured_adds_up_to_nothing_and_not_to_zero():
    assert total([Usage(seconds=0.1), Usage(seconds=0.2, cost=0.0)]) == Usage(seconds=0.3, cost=0.0)


@pytest.mark.parametrize(
    ("reply", "task", "answer"),
    [
        ("disk full", "diagnosis", Answer("disk full")),
        (3, "verdict", Answer("3")),
        ({"results": ["a"], "took": 3}, "retrieval", Answer((Hit("a"),))),
        ({"abstain": True}, "verdict", Answer(abstain=True)),
        ({"answer": "a", "cited": "rule 1", "confidence": 1}, "verdict", Answer("a", 1.0, cited=("rule 1",))),
        (
            ["a", {"path": "b", "lines": [1, 2], "score": 9}],
            "retrieval",
            Answer((Hit("a"), Hit("b", None, (1, 2)))),
        ),
    ],
)
def test_each_form_of_an_answer_is_read(reply, task, answer):
    assert read_answer(reply, task)[0] == answer


@pytest.mark.parametrize(
    "reply",
    [None, {}, ["a", "b"], {"anwser": "a"}, {"answer": "a", "confidence": 90}, {"answer": "a", "cost": -1}],
)
def test_a_malformed_answer_is_not_an_answer(reply):
    with pytest.raises(ValueError):
        read_answer(reply, "verdict")
