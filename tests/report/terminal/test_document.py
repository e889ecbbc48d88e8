"""Whatever a case, an answer or a reason holds, it is shown as text."""

import json

import pytest

from support.project import tickets

ODD = "</script><script>alert(1)</script> | a | b | \x1b[2J\x9b31m \u202eשלום [link](http://a.example) ```"


@pytest.fixture
def odd(project):
    rows = [
        row | {"text": f"{row['text']} {ODD} " + "long " * 20_000 * (row["id"] == "T1")} for row in tickets(6)
    ]
    project.import_tickets([row | {"team": ODD, "side": "dev"} for row in rows], "--split", "side")
    project.submit("first", {row["id"]: f"{ODD}!?no" for row in rows})
    project.submit("second", {row["id"]: "login" for row in rows})
    project.run("retract", "second", "--reason", ODD)
    return project


@pytest.mark.parametrize(
    "words", [("board",), ("show", "first"), ("show", "first", "T1"), ("show", "second")]
)
@pytest.mark.parametrize("form", [("--details",), ("--json",)])
def test_no_escape_or_direction_override_reaches_the_terminal(odd, words, form):
    printed = odd.run(*words, *form).stdout_bytes.decode()
    assert not set(printed) & set("\x1b\x9b\u202e")
    assert "script" in printed


def test_a_long_input_is_shown_whole_and_json_keeps_every_character(odd):
    assert odd.run("show", "first", "T1").stdout.count("long") == 20_000
    assert ODD in json.loads(odd.run("show", "first", "T1", "--json").stdout)["input"]


def test_the_markdown_board_keeps_its_cells_and_holds_no_markup(odd):
    page = (odd.root / "scoreboard/leaderboard.md").read_text()
    assert "&lt;/script&gt;" in page
    assert not any(part in page for part in ("<script", "[link](", "\x1b", "\u202e"))
    table = next(block for block in page.split("\n\n") if block.startswith("|"))
    assert len({line.replace("\\|", "").count("|") for line in table.splitlines()}) == 1


def test_a_fence_in_the_text_cannot_close_the_markdown_block_around_it(odd):
    assert "\n````\nPlease help" in odd.run("show", "first", "T2", "--markdown").stdout
