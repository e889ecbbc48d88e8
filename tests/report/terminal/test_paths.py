from msgspec.structs import replace

from blindtest.records.answers import Answer, Failure, Question
from blindtest.report.terminal.paths import draw_path
from blindtest.strategies.flowchart import FlowchartEngine
from blindtest.studies.results.wrong_turns import WrongTurn, wrong_turns

from support.engines import build, drive

CHART = """\
graph TD
    S[Settings → Health] --> K{What is wrong?}
    K -->|slow| D{Is the disk full?}
    K -->|crash| M[Add memory]
    D -->|Yes| F[Free space]
    D -->|No| I[Add an index]
"""


def walked(folder, *texts):
    engine = build(FlowchartEngine, folder, files={"a.mmd": CHART})
    return drive(engine, [Question(str(number), text) for number, text in enumerate(texts)]).results


def test_a_walk_is_drawn_with_its_turns(tmp_path):
    assert draw_path(walked(tmp_path, "slow, disk full")["0"]).split("\n") == [
        "┌ Settings → Health",
        "├ What is wrong?",
        "│   → slow",
        "├ Is the disk full?",
        "│   → Yes",
        "└ Free space",
    ]


def test_a_drawing_shows_where_a_walk_gave_up(tmp_path):
    assert draw_path(walked(tmp_path, "slow")["0"]).endswith("├ Is the disk full?\n└ (abstained)")


def test_any_chain_is_drawn_as_harmless_text():
    assert draw_path(Answer("x", chain=("\x1b[2Jwipe",))) == "└ \\x1b[2Jwipe"
    assert draw_path(Answer(abstain=True)) == ""


def test_the_turn_that_most_wrong_answers_and_fewest_others_took_comes_first(tmp_path):
    answers = walked(tmp_path, "slow, disk full", "slow, disk full", "slow, disk not full", "crash", "crash")
    answers["5"] = Failure("timeout")
    grades = dict(zip("012345", ["wrong", "wrong", "correct", "wrong", "partial", "wrong"], strict=True))
    assert wrong_turns(answers, grades) == [
        WrongTurn("a.mmd:D", "Is the disk full?", "Yes", wrong=2, passed=2),
        WrongTurn("a.mmd:K", "What is wrong?", "slow", wrong=2, passed=3),
        WrongTurn("a.mmd:K", "What is wrong?", "crash", wrong=1, passed=2),
    ]


def test_a_chart_or_component_that_was_given_up_is_not_blamed(tmp_path):
    answer = walked(tmp_path, "crash")["0"]
    chain = ("Other component?\n→ Yes", "Other chart?\n→ No", *answer.chain)
    late = replace(answer, chain=chain, path=("b.mmd:Q", *answer.path))
    assert [turn.node for turn in wrong_turns({"0": late}, {"0": "wrong"})] == ["a.mmd:K"]
