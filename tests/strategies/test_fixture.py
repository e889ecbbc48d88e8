import json

import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Hit, Question
from blindtest.strategies.fixture import FixtureEngine, FixtureSettings

from support.engines import build, drive


def ask(folder, canned, question, **more):
    engine = build(FixtureEngine, folder, files={"results.json": json.dumps(canned)}, **more)
    return drive(engine, [question]).results[question.id]


def test_results_are_found_by_the_querys_text_and_cut_to_its_depth(tmp_path):
    canned = {"two  words": ["a.md", {"path": "b.md", "source": "wiki", "lines": [1, 4]}, "c.md"]}
    answer = ask(tmp_path, canned, Question("q", "two\nwords", k=2), task="retrieval")
    assert answer.answer == (Hit("a.md"), Hit("b.md", "wiki", (1, 4)))


def test_it_cans_answers_for_other_tasks_too(tmp_path):
    answer = ask(tmp_path, {"x": {"answer": "spam", "confidence": 0.5}}, Question("q", "x"), task="verdict")
    assert answer == Answer("spam", confidence=0.5)


@pytest.mark.parametrize(("task", "answer"), [("retrieval", Answer(())), ("verdict", Answer(abstain=True))])
def test_an_unknown_query_gets_nothing_and_is_named(tmp_path, task, answer):
    notes = []
    engine = build(
        FixtureEngine, tmp_path, files=FixtureSettings().scaffold(task), task=task, note=notes.append
    )
    assert drive(engine, [Question("q", "new")]).results == {"q": answer}
    assert 'has nothing for "new"' in notes[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no such file"),
        ({"results.json": "[]"}, "Expected `object`"),
        ({"results.json": '{"q": 1}'}, 'under "q"'),
    ],
)
def test_a_bad_file_is_refused_before_any_query(tmp_path, files, message):
    with pytest.raises(InputError, match=rf"results\.json.*{message}"):
        build(FixtureEngine, tmp_path, files=files, task="retrieval")


@pytest.mark.parametrize(("own", "found"), [(None, "given.md"), ('{"x": ["own.md"]}', "own.md")])
def test_a_file_given_as_knowledge_takes_the_place_of_the_sample_alone(tmp_path, own, found):
    files = {"results.json": own} if own else FixtureSettings().scaffold("retrieval")
    files["knowledge/canned.json"] = '{"x": ["given.md"]}'
    engine = build(FixtureEngine, tmp_path, files=files, task="retrieval")
    assert drive(engine, [Question("q", "x")]).results["q"].answer == (Hit(found),)
