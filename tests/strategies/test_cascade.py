import msgspec
import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Failure, Navigation, Prediction, Question, Usage
from blindtest.runtime.engine import Component
from blindtest.strategies.cascade import CascadeEngine, CascadeSettings

from support.engines import build, drive

EACH = Usage(seconds=2, input_tokens=10, cost=0.1)


def component(name, outcome, blinding="enforced"):
    return Component(f"{name}__p__1", blinding, {"q": Prediction("q", outcome, EACH)})


def cascade(folder, listed, **outcomes):
    components = {name: component(name, outcome) for name, outcome in outcomes.items()}
    engine = build(CascadeEngine, folder, {"components": listed}, components=components)
    done = drive(engine, [Question("q", "the input")])
    return done.results["q"], done.usage["q"]


@pytest.mark.parametrize("threshold", [None, 0, 0.7])
def test_the_first_to_answer_wins_and_the_rest_cost_nothing(tmp_path, threshold):
    listed = [{"id": "a", "threshold": threshold}, "b"]
    answer, usage = cascade(tmp_path, listed, a=Answer("first", 0.7), b=Answer("second", 1))
    assert (answer, usage) == (Answer("first", 0.7, component="a__p__1"), EACH)


@pytest.mark.parametrize(
    ("outcome", "threshold"),
    [
        (Answer(abstain=True), None),
        (Answer("ask a person", escalate=True), None),
        (Failure("timeout"), None),
        (Answer(()), None),
        (Answer("unsure", 0.69), 0.7),
        (Answer("no confidence"), 0),
    ],
)
def test_anything_else_passes_the_case_on(tmp_path, outcome, threshold):
    answer, usage = cascade(
        tmp_path, [{"id": "a", "threshold": threshold}, "b"], a=outcome, b=Answer("second")
    )
    assert (answer.answer, answer.component, answer.declined) == ("second", "b__p__1", False)
    assert usage == Usage(seconds=4, input_tokens=20, cost=0.2)


@pytest.mark.parametrize(
    ("last", "escalates"),
    [(Answer(escalate=True), True), (Answer("unsure", 0.1), False), (Failure("crash"), False)],
)
def test_with_no_answer_it_abstains_unless_the_last_escalated(tmp_path, last, escalates):
    answer, _ = cascade(tmp_path, ["a", {"id": "b", "threshold": 0.5}], a=Answer(escalate=True), b=last)
    assert (answer.answer, answer.abstain, answer.escalate) == ("", not escalates, escalates)


def test_effort_adds_up_but_the_path_is_that_of_the_answer(tmp_path):
    answer, _ = cascade(
        tmp_path,
        ["a", "b"],
        a=Answer(abstain=True, chain=("one",), path=("a:1",), navigation=Navigation(1, 2, 3)),
        b=Answer("found", chain=("two",), path=("b:1",), navigation=Navigation(10, 20, 30)),
    )
    assert (answer.chain, answer.path, answer.navigation) == (
        ("one", "two"),
        ("b:1",),
        Navigation(11, 22, 33),
    )


def test_a_component_that_is_listed_again_is_paid_for_once(tmp_path):
    listed = [{"id": "a", "threshold": 0.9}, "b", "a"]
    answer, usage = cascade(tmp_path, listed, a=Answer("unsure", 0.5), b=Answer(abstain=True))
    assert (answer.answer, usage.cost) == ("unsure", 0.2)
    assert msgspec.convert({"components": listed}, CascadeSettings).components() == ("a", "b")


def test_blinding_is_the_weakest_even_of_a_component_never_reached(tmp_path):
    components = {"a": component("a", Answer("x")), "b": component("b", Answer("y"), "attested")}
    assert (
        build(CascadeEngine, tmp_path, {"components": ["a", "b"]}, components=components).blinding
        == "attested"
    )


def test_a_threshold_that_nothing_reaches_is_pointed_out(tmp_path):
    notes, components = [], {"a": component("a", Answer("x"))}
    settings = {"components": [{"id": "a", "threshold": 0.5}]}
    build(CascadeEngine, tmp_path, settings, components=components, note=notes.append)
    assert "no answer of a__p__1 has a confidence of 0.5" in notes[0]


@pytest.mark.parametrize("listed", [[], [{"id": "a", "threshold": 80}], [{"id": "a", "treshold": 0.5}], [7]])
def test_bad_settings_are_refused(listed):
    with pytest.raises(msgspec.ValidationError, match="components"):
        msgspec.convert({"components": listed}, CascadeSettings)


def test_a_missing_attempt_or_prediction_is_named(tmp_path):
    with pytest.raises(InputError, match='"b" has no attempt'):
        cascade(tmp_path, ["a", "b"], a=Answer("x"))
    engine = build(
        CascadeEngine, tmp_path, {"components": ["a"]}, components={"a": component("a", Answer("x"))}
    )
    with pytest.raises(InputError, match="a__p__1 has no prediction"):
        drive(engine, [Question("other", "another input")])
