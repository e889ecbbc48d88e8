"""The sample, and its labels through a sheet."""

from collections import Counter
from itertools import groupby

import pytest

from support.project import tickets
from support.reviewing import events, export, grade_by_truth

RIGHT = {row["id"]: row["team"] for row in tickets()}
MANY = tickets(400, start=100)


@pytest.fixture
def answered(routing):
    routing.submit("first-rival", RIGHT)
    routing.submit("second-rival", dict.fromkeys(RIGHT, "login") | {"T1": {"abstain": True}})
    return routing


@pytest.fixture
def many(routing):
    """Two strategies that differ on each of 400 cases."""
    routing.import_tickets(MANY, dataset="many")
    for name, team in (("a", "login"), ("b", "billing")):
        routing.submit(name, {row["id"]: team for row in MANY}, panel="many")
    return routing


def inputs(rows):
    return list(dict.fromkeys(row["input"] for row in rows))


def test_runs_are_labelled_on_the_same_cases_and_equal_answers_cost_one_label(answered):
    rows = export(answered)
    (sample,) = events(answered, "sample")
    assert (sorted(sample["cases"]), len(rows)) == (sorted(RIGHT), 50)
    assert len(list(groupby(row["input"] for row in rows))) == 30
    assert "rival" not in str(rows)
    imported = grade_by_truth(answered, rows)
    assert (imported["recorded"], imported["counted"], imported["skipped"]) == (50, 50, [])
    answered.run("validate")
    assert [row["corrected"]["labels"] for row in answered.rows().values()] == [30, 29]
    assert answered.json("compare", "first-rival", "second-rival")["corrected"]["labels"] == 30


def test_two_graders_get_different_cases_with_a_small_overlap_and_all_their_labels_count(many):
    ann, bob = (export(many, "--by", name)[:60] for name in ("Ann", "@bob"))
    assert len(set(inputs(ann)) & set(inputs(bob))) == 3
    grade_by_truth(many, ann)
    assert export(many, "--by", "@BOB")[:60] == bob
    disputed = next(row for row in bob if row["input"] in inputs(ann))
    disputed["truth"] = "nobody" if disputed["truth"] == disputed["answer"] else disputed["answer"]
    assert grade_by_truth(many, bob)["graders"] == ["@bob"]
    calibration = many.json("calibrate", "label-v1")
    assert (calibration["n"], calibration["graders"]["answers"]) == (114, 6)
    sentence = many.json("board")["groups"][0]["judge_check"]["sentence"]
    assert "each other on 83.3% of the 6 answers" in sentence and sentence.endswith("too few to go by.")
    assert Counter(label["who"] for label in events(many, "label")) == {"Ann": 60, "@bob": 60}
    assert many.json("compare", "a", "b")["corrected"]["labels"] == 57


def test_on_a_small_panel_graders_start_from_opposite_ends(answered):
    ann, bob = (inputs(export(answered, "--by", name)) for name in ("Ann", "Bob"))
    assert len(set(ann[:14]) & set(bob[:14])) == 1


def test_a_new_runs_answers_are_mixed_in_and_catch_up_on_the_labelled_cases(many):
    labelled = export(many)[:160]
    grade_by_truth(many, labelled)
    many.submit("c", {row["id"]: "shipping" for row in MANY}, panel="many")
    rows = export(many, "--by", "Bob")
    assert 0.35 < sum(row["answer"] == "shipping" for row in rows[:60]) / 60 < 0.75
    assert set(inputs(rows)) >= set(inputs(labelled)[:-1])


def test_a_models_labels_are_kept_apart_from_peoples(answered):
    for_people = export(answered)
    rows = export(answered, "--by", "small-model", "--model")
    assert [row["id"] for row in rows] == [row["id"] for row in for_people]
    imported = grade_by_truth(answered, rows)
    assert (imported["by_models"], imported["counted"]) == (50, 0)
    assert {(label["who"], label["model"]) for label in events(answered, "label")} == {("small-model", True)}
    assert answered.rows()["first-rival"]["corrected"] is None
    assert export(answered) == for_people


def test_a_sheet_keeps_its_sample_in_a_clone_that_never_drew_it(answered, tmp_path):
    clone = answered.copy(tmp_path / "clone")
    rows = export(answered, "--by", "Ann")
    assert grade_by_truth(clone, rows)["counted"] == 50
    assert events(clone, "sample")[0]["cases"] == events(answered, "sample")[0]["cases"]
    assert clone.rows()["first-rival"]["corrected"]["labels"] == 30


def test_a_skipped_row_is_named_with_how_many_labels_count(many):
    rows = [row | {"grade": "wrong"} for row in export(many)[:20]]
    rows[12]["grade"] = rows[13]["grade"] = ""
    said = " ".join(many.run("review", "--labels", many.table("a.csv", rows)).stdout.split())
    assert "Rows 14 and 15 were skipped" in said
    assert "12 of the sheet's 18 labels count" in said


def test_one_label_is_spoken_of_in_the_singular(answered):
    sheet = answered.table("a.csv", [export(answered)[0] | {"grade": "wrong"}])
    assert "1 of the sheet's 1 label counts towards" in answered.run("review", "--labels", sheet).stdout


def test_no_cell_is_longer_than_excel_allows(project):
    project.import_tickets([{"id": "T1", "text": "=start " + "\U0001f600" * 20_000 + " end", "team": "a"}])
    project.submit("a", {"T1": "a"})
    (row,) = export(project)
    assert 32_700 < len(row["input"].encode("utf-16-le")) / 2 <= 32_767
    assert (row["input"][:7], row["input"][-4:]) == ("'=start", " end")


def test_labels_correct_the_score_that_a_lenient_judge_gave(routing):
    cases = tickets(400, start=100)
    routing.import_tickets(cases, dataset="many")
    answers = {row["id"]: "login" for row in cases}
    passed = routing.table("grades.csv", [{"case": id, "grade": "correct"} for id in answers])
    routing.submit("a", answers, "--grades", passed, panel="many")
    grade_by_truth(routing, export(routing)[:60])
    row = routing.rows()["a"]
    low, high = row["corrected"]["raw_interval"]
    assert (row["raw_accuracy"], row["corrected"]["labels"]) == (1, 60)
    assert low < 1 / 3 < high < 0.6
    assert "Corrected by labels" in routing.run("board").stdout


def test_more_is_drawn_only_when_the_sample_is_done_or_a_run_is_new(routing):
    cases = tickets(120, start=100)
    routing.import_tickets(cases, dataset="many")
    routing.submit("a", {row["id"]: "login" for row in cases}, panel="many")
    rows = export(routing)
    grade_by_truth(routing, rows[:10])
    assert inputs(export(routing)) == inputs(rows[10:])
    grade_by_truth(routing, rows)
    assert len(export(routing)) == 20
    routing.submit("b", {row["id"]: "billing" for row in cases}, panel="many")
    assert len(export(routing)) == 140


def test_labels_serve_another_judge_of_the_same_answers(answered):
    grade_by_truth(answered, export(answered)[:25])
    answered.run("regrade", "--panel", "tickets", "--judge", "reference-v1")
    label, reference = answered.rows(group=0), answered.rows(group=1)
    assert label["first-rival"]["corrected"] == reference["first-rival"]["corrected"] is not None
    assert len(export(answered, "--run", "first-rival__tickets__1__reference-v1")) == 25


def test_a_sheet_handed_in_again_changes_only_what_was_changed(answered):
    rows = [row | {"grade": "correct"} for row in export(answered)[:3]]
    answered.run("review", "--labels", answered.table("a.csv", rows))
    rows[0]["grade"], rows[1]["grade"] = "0", ""
    again = answered.json("review", "--labels", answered.table("a.csv", rows))
    assert [again[key] for key in ("recorded", "replaced", "unchanged", "blank")] == [1, 1, 1, 1]
    assert answered.json("calibrate", "label-v1")["n"] == 3


@pytest.mark.parametrize(
    ("fault", "said"),
    [({"grade": "good"}, "not a grade"), ({"id": "x"}, "no answer has"), ({"sample": "x"}, "was changed")],
)
def test_a_sheet_with_one_bad_row_records_nothing(answered, fault, said):
    first, second = (row | {"grade": "wrong"} for row in export(answered)[:2])
    message = answered.refuses("review", "--labels", answered.table("a.csv", [first, second | fault]))
    assert "row 3" in message
    assert said in message


def test_a_sheet_is_never_written_over(answered):
    assert "someone's grades" in answered.refuses("review", "--export", answered.outside("a.csv", "id,grade"))


def test_the_borderline_queue_holds_flagged_answers_and_formulas_stay_text(routing):
    routing.submit("a", RIGHT | {"T2": {"answer": "=1+1", "borderline": True}})
    assert [row["answer"] for row in export(routing, "--queue", "borderline")] == ["'=1+1"]


def test_erased_cases_and_retracted_runs_are_not_asked_about(answered):
    answered.run("erase", "tickets", "T2", "--reason", "Asked to.")
    answered.run("retract", "second-rival", "--reason", "Broken.")
    assert len(export(answered)) == 29
    assert "retracted" in answered.refuses("review", "--run", "second-rival")


def test_with_no_run_there_is_nothing_to_review(routing):
    assert "blindtest run" in routing.refuses("review")
