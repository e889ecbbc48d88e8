from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindtest.records.base import Fraction
from blindtest.runtime.models.forms import read_reply, schema_of, without_thinking


class Part(msgspec.Struct):
    """Not for the model."""

    kind: Literal["a", "b"]


class Reply(msgspec.Struct):
    description: Annotated[str, msgspec.Meta(description="For the model.")]
    score: Fraction = 0.5
    parts: tuple[Part, ...] = ()


def test_a_schema_is_strict_at_every_depth_and_holds_only_what_all_vendors_take():
    def strict(**properties):
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    assert schema_of(Reply) == strict(
        description={"type": "string", "description": "For the model."},
        score={"type": "number"},
        parts={"type": "array", "items": strict(kind={"enum": ["a", "b"], "type": "string"})},
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"description": "x"}',
        '{"description": "x", "score": null, "parts": null}',
        '```json\n{"description": "x"}\n```',
        '```\n{"description": "x"}\n```',
        '{"description": "x", "score": "0.5", "unasked": 1}',
    ],
)
def test_optional_fields_may_be_left_out_and_the_object_may_be_fenced(text):
    assert read_reply(text, Reply) == Reply("x")


@pytest.mark.parametrize(
    "text",
    [
        'Here it is: {"description": "x"}',
        '{"description": "x"} {"description": "y"}',
        '{"description": "x", "description": "y"}',
        '{"description": null}',
        '{"description": "x", "score": 95}',
        '{"description": "x", "score": NaN}',
        '{"description": "\\ud83d"}',
        '["x"]',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_anything_but_one_whole_valid_object_is_refused(text):
    with pytest.raises(ValueError, match=r"^it (is not one JSON object|does not match the schema)"):
        read_reply(text, Reply)


@pytest.mark.parametrize(
    ("text", "field"),
    [("{}", "description"), ('{"description": "", "parts": [{"kind": "private"}]}', "parts")],
)
def test_a_mismatch_names_its_field_and_quotes_nothing(text, field):
    with pytest.raises(ValueError, match=f'^it does not match the schema at "{field}"$'):
        read_reply(text, Reply)


def test_a_bare_line_break_may_stand_in_a_string():
    assert read_reply('{"description": "a\nb"}', Reply) == Reply("a\nb")


@given(st.text())
def test_any_text_in_a_field_comes_back_unchanged(text):
    written = msgspec.json.encode(Reply(f"</think>\n```{text}")).decode()
    assert read_reply(without_thinking(written, ""), Reply).description == f"</think>\n```{text}"


@pytest.mark.parametrize(
    "text",
    ["<think>no</think>yes", " <thinking>\nno\n</thinking>\nyes", "no\n</think>\n\nyes", "no</think>yes"],
)
def test_reasoning_is_not_the_answer(text):
    assert without_thinking(text, "") == "yes"


def test_a_tag_that_the_case_mentions_is_part_of_the_answer():
    text = "Strip the stray </think>\nfrom the template."
    assert without_thinking(text, "Why do I see </think>?") == text


@pytest.mark.parametrize("text", ["<think>yes", "<think>it says </think>no</think>yes"])
def test_reasoning_with_no_clear_end_is_refused(text):
    with pytest.raises(ValueError, match="no clear end"):
        without_thinking(text, "")
