import pytest

from support.project import tickets

LOGIN = {row["id"]: "login" for row in tickets()}


@pytest.fixture
def graded(routing):
    routing.submit("a", LOGIN)
    routing.submit("ab", LOGIN | {"T3": "shipping"})
    return routing


def test_an_override_wins_in_every_run_with_that_answer_and_changes_no_recorded_file(graded):
    base = graded.commit()
    graded.run("override", "a", "T2", "correct", "--reason", "Either team will do.")
    graded.run("override", "a", "T3", "partial", "--reason", "Near enough.")
    rows = graded.rows()
    assert [(rows[id]["correct"], rows[id]["partial"], rows[id]["overridden"]) for id in ("a", "ab")] == [
        (11, 1, 2),
        (11, 0, 1),
    ]
    listed = graded.json("validate", "--base", base)["on_trust"]
    assert any("Either team will do." in entry["remark"] for entry in listed)


def test_a_later_override_supersedes_the_earlier(graded):
    first = graded.json("override", "a", "T2", "correct", "--reason", "First thought.")["event"]
    second = graded.json("override", "ab", "T2", "partial", "--reason", "Second thought.")["event"]
    assert graded.read(f"events/override/{second}.json")["supersedes"] == [first]
    assert (graded.rows()["a"]["correct"], graded.rows()["a"]["partial"]) == (10, 1)


def test_an_override_of_a_supplied_grade_stays_with_its_run(routing):
    grades = routing.table("g.csv", [{"case": case, "grade": "wrong"} for case in LOGIN])
    for id in ("x", "y"):
        routing.run("submit", id, grades, "--panel", "tickets", "--grades", grades)
    routing.run("override", "x", "T1", "correct", "--reason", "The harness was flaky.")
    assert {id: row["correct"] for id, row in routing.rows().items()} == {"x": 1, "y": 0}


def test_a_correction_needs_a_real_run_case_and_reason(graded):
    assert 'no case "T99"' in graded.refuses("override", "a", "T99", "correct", "--reason", "x")
    assert "--reason" in graded.refuses("override", "a", "T1", "correct", "--reason", " ")
    assert "No run" in graded.refuses("retract", "b", "--reason", "x")
    assert "2 runs" in graded.refuses("retract", "", "--reason", "x")


def test_a_retracted_run_stays_unranked_with_its_reason(graded):
    graded.run("retract", "a", "--reason", "It saw the answers.")
    rows = graded.rows()
    assert (rows["a"]["rank"], rows["a"]["retracted"], rows["ab"]["rank"]) == (None, "It saw the answers.", 1)
    assert "already retracted" in graded.refuses("retract", "a", "--reason", "Again.")
    graded.run("validate")


def test_regrading_does_not_bring_a_retracted_attempt_back(graded):
    graded.run("retract", "a", "--reason", "It saw the answers.")
    graded.run("new", "judge", "second", "--engine", "label")
    assert [
        card["strategy"] for card in graded.json("regrade", "--panel", "tickets", "--judge", "second")["runs"]
    ] == ["ab"]
