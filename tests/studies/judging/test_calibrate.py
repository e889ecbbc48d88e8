import csv
import json

import pytest
from msgspec.structs import replace

from blindtest.backtest.board import record_event
from blindtest.ledger.store import Store
from blindtest.records.checks import Label

from support.model_server import ModelServer
from support.project import tickets
from support.reviewing import events, export, grade_by_truth

FAULTS = ("was full", "was corrupted", "was locked by a backup", "was deleted by a script")


def labels(project, *groups):
    """A file of (count, answer, grade) groups, where the truth is always "yes"."""
    rows = [
        {"input": f"private question {answer} {grade} {n}", "truth": "yes", "answer": answer, "grade": grade}
        for count, answer, grade in groups
        for n in range(count)
    ]
    return project.table("labels.csv", rows)


def grade_as_told(call):
    answer = call.block("answer")
    return {"reason": "Told.", "grade": answer if answer in ("partial", "unverifiable") else "correct"}


@pytest.fixture
def server(routing):
    with ModelServer(grade_as_told) as server:
        routing.run("new", "judge", "lenient", "--engine", "llm", *server.flags())
        yield server


@pytest.mark.parametrize("judge", ["reference-v1", "label-v1", "ranking-v1"])
def test_a_built_in_judge_is_probed_in_a_ledger_without_cases(project, judge):
    found = project.json("calibrate", judge)
    assert (found["n"], found["agreement"], found["kappa"]) == (0, None, None)
    assert len(found["probes"]) == {"reference-v1": 9, "label-v1": 7, "ranking-v1": 3}[judge]
    missed = {probe["name"] for probe in found["probes"] if probe["passed"] < probe["n"]}
    assert missed == ({"other words", "at length"} if judge == "reference-v1" else set())
    project.run("validate")


def test_a_file_of_labels_gives_kappa_and_leaves_no_text_in_the_ledger(project):
    file = labels(
        project, (20, "yes", "correct"), (5, "no", "correct"), (10, "yes", "wrong"), (15, "no", "wrong")
    )
    found = project.json("calibrate", "label-v1", "--labels", file)
    assert (found["n"], found["agreement"], found["kappa"], len(found["disagreements"])) == (50, 0.7, 0.4, 15)
    assert found["kappa_interval"][0] < 0.4 < found["kappa_interval"][1]
    assert found["confusion"]["wrong"] == {"correct": 10, "partial": 0, "wrong": 15, "unverifiable": 0}
    assert not any(b"private question" in data for data in project.snapshot().values())
    assert "Kappa is 0.40" in project.run("calibrate", "label-v1", "--labels", file).stdout


def test_against_two_valued_labels_partial_is_accepted_and_unverifiable_disagrees(routing, server):
    groups = (3, "partial", "yes"), (1, "unverifiable", "no")
    assert routing.json("calibrate", "lenient", "--labels", labels(routing, *groups))["agreement"] == 0.75
    graded = labels(routing, *groups, (1, "partial", "partial"))
    assert routing.json("calibrate", "lenient", "--labels", graded)["agreement"] == 0.2


def test_probes_expose_a_judge_that_passes_everything_and_the_board_says_so(routing, server):
    routing.submit("a", {row["id"]: "login" for row in tickets()}, "--judge", "lenient")
    assert "never been checked" in routing.run("board").stdout
    probes = routing.json("calibrate", "lenient")["probes"]
    assert [probe["name"] for probe in probes if probe["passed"]] == ["reference"]
    assert "missed: empty" in (routing.root / "scoreboard/leaderboard.md").read_text()


def test_labels_from_review_meet_the_recorded_grades_and_a_new_judge_is_asked(routing, server):
    routing.submit("a", {row["id"]: "Login?" for row in tickets()}, "--judge", "lenient")
    grade_by_truth(routing, export(routing))
    server.calls.clear()
    found = routing.json("calibrate", "lenient")
    assert (found["n"], found["agreement"]) == (30, 0)
    assert not any(call.block("answer") == "Login?" for call in server.calls)
    holdout = set(routing.read("panels/tickets-holdout.json")["cases"])
    assert {one["case"] for one in found["disagreements"] if not one["input"]} == holdout != set()
    assert routing.json("calibrate", "label-v1")["confusion"]["wrong"]["correct"] == 10


def test_an_answer_counts_once_by_its_commonest_label_and_a_models_labels_do_not_count(routing):
    for strategy in ("a", "b"):
        routing.submit(strategy, {row["id"]: "login" for row in tickets()})
    grade_by_truth(routing, export(routing))
    store = Store(routing.root)
    with store.transaction():
        first, second, *_ = store.live(Label).values()
        for label in (
            replace(first, grade="partial", model=True),
            replace(second, why="A colleague agrees."),
            replace(second, grade="partial"),
        ):
            record_event(store, label)
    done = routing.run("calibrate", "label-v1", "--json")
    found = json.loads(done.stdout)
    assert (found["n"], found["agreement"], found["labelled_on"]) == (30, 1, "tickets")
    assert "1 label that a model gave" in done.stderr


def test_only_agreement_with_people_on_this_dataset_ends_a_provisional_result(project):
    faults = [f"The {part} {fault}" for part in ("disk", "queue", "cache", "table") for fault in FAULTS]
    rows = [{"id": f"C{n}", "input": f"Job {n} stops.", "truth": f"{text}."} for n, text in enumerate(faults)]
    columns = ("--id", "id", "--input", "input", "--truth", "truth")
    project.run(
        "import", project.table("jobs.csv", rows), "--dataset", "jobs", "--task", "diagnosis", *columns
    )
    project.submit("a", {row["id"]: "A bad password." for row in rows}, panel="jobs")
    right = [row | {"answer": row["truth"], "grade": "correct"} for row in rows]
    wrong = [row | {"answer": "A bad password.", "grade": "wrong"} for row in rows]

    def doubts_after(labelled):
        assert (
            project.json("calibrate", "reference-v1", "--labels", project.table("l.csv", labelled))["kappa"]
            == 1
        )
        (group,) = project.json("board")["groups"]
        return group["provisional"], [doubt["kind"] for doubt in group["doubts"]]

    elsewhere = [row | {"input": f"Elsewhere: {row['input']}"} for row in right + wrong]
    assert doubts_after(elsewhere) == (True, ["judge-unchecked"])
    assert doubts_after(right + wrong) == (False, [])
    flipped = project.table("l.csv", [row | {"grade": "wrong"} for row in right] + wrong)
    assert "too low" in " ".join(project.run("calibrate", "reference-v1", "--labels", flipped).stdout.split())
    repeated = project.table("l.csv", [right[0], wrong[0]] * 20)
    assert project.json("calibrate", "reference-v1", "--labels", repeated)["n"] == 2


def test_two_judges_are_compared_on_recorded_grades_and_those_of_a_pack_count(routing, tmp_path):
    answers = {row["id"]: "login" for row in tickets()} | {"T2": "", "T3": {"abstain": True}}
    for strategy in ("a", "b"):
        routing.submit(strategy, answers)
    routing.run("new", "judge", "graders", "--engine", "external")
    command, group = (
        ("calibrate", "graders", "--against", "label-v1"),
        ("--panel", "tickets", "--judge", "graders"),
    )
    assert f"regrade {' '.join(group)}" in routing.refuses(*command)
    routing.run("pack", tmp_path / "pack", *group)
    grades = [
        {
            "case": path.stem,
            "grade": "wrong" if "parcel" in path.read_text() else "correct",
            "reason": "Private.",
        }
        for path in (tmp_path / "pack/items").iterdir()
    ]
    routing.run("regrade", *group, "--grades", routing.table("grades.csv", grades))
    before = routing.snapshot()
    found = routing.json(*command)
    # Both pass the 10 login cases and fail 9 shipping ones, and they differ on 9 of billing.
    chance = (10 * 19 + 18 * 9) / 28**2
    assert (found["n"], found["kappa"]) == (28, pytest.approx((19 / 28 - chance) / (1 - chance), abs=1e-6))
    assert found["confusion"]["wrong"] == {"correct": 9, "partial": 0, "wrong": 9, "unverifiable": 0}
    holdout = routing.read("panels/tickets-holdout.json")["cases"]
    assert {
        (
            one["case"] in holdout,
            any(one[key] for key in ("input", "truth", "answer", "reason", "expected_reason")),
        )
        for one in found["disagreements"]
    } == {(True, False), (False, True)}
    assert "graders, against label-v1" in routing.run(*command).stdout
    assert routing.snapshot() == before
    assert "another judge" in routing.refuses("calibrate", "graders", "--against", "judges/graders")
    assert "not both" in routing.refuses(*command, "--labels", labels(routing, (1, "yes", "yes")))


def test_an_error_records_nothing_and_the_same_command_does_the_rest(routing, server):
    server.inject("cut_off", when=lambda call: call.block("answer") == "odd", times=None)
    command = ("calibrate", "lenient", "--labels", labels(routing, (1, "odd", "no"), (3, "yes", "yes")))
    before = routing.snapshot()
    assert "invalid_response × 1" in routing.run(*command, code=3).stderr
    assert routing.snapshot() == before
    server.heal()
    server.calls.clear()
    assert (routing.json(*command)["n"], len(server.calls)) == (4, 1)
    assert (routing.root / "seals/judges/lenient.json").exists()
    assert [event["n"] for event in events(routing, "calibration")] == [4]


def test_a_judge_gets_nothing_that_was_not_granted(routing, server):
    (routing.root / "blindtest.local.toml").unlink()
    assert "--allow" in routing.refuses("calibrate", "lenient")
    assert not server.calls


def test_a_judge_that_cannot_be_asked_is_refused(project):
    project.run("new", "judge", "people", "--engine", "external")
    assert "blindtest review" in project.refuses("calibrate", "people")
    file = labels(project, (1, "yes", "yes"))
    assert "Leave out --labels" in project.refuses("calibrate", "ranking-v1", "--labels", file)


def test_the_reference_judge_agrees_with_people_on_nq301(project, data):
    lines = (data / "nq301-judges/model_outputs/NQ_FiD.jsonl").read_text(encoding="utf-8").splitlines()
    gold = {row["question"]: row["answer"] for row in map(json.loads, lines)}
    with (data / "nq301-judges/NQ301_human.tsv").open(encoding="utf-8", newline="") as stream:
        rows = [
            {
                "input": r["Question"],
                "truth": gold[r["Question"]],
                "answer": r["Model answer"],
                "grade": r["Acceptable?"],
            }
            for r in csv.DictReader(stream, delimiter="\t")
        ]
    found = project.json("calibrate", "reference-v1", "--labels", project.table("nq.jsonl", rows))
    assert found["n"] == 1490
    assert found["kappa"] >= 0.55


def test_a_calibration_lapses_when_its_labels_are_withdrawn(routing):
    routing.submit("a", {row["id"]: "login" for row in tickets()})
    grade_by_truth(routing, export(routing))
    assert routing.json("calibrate", "label-v1")["n"] == 30
    store = Store(routing.root)
    with store.transaction():
        for id, label in list(store.live(Label).items())[:20]:
            store.add_event(replace(label, grade=None, supersedes=(id,)))
    check = routing.json("board")["groups"][0]["judge_check"]
    assert check["labels"] == 10
    assert "probes" in check["sentence"]


def test_a_sheet_that_a_model_graded_is_no_check_against_people(routing):
    routing.submit("a", {row["id"]: "login" for row in tickets()})
    rows = [row | {"grade": "wrong"} for row in export(routing, "--by", "Reader", "--model")]
    assert "a model gave" in routing.refuses(
        "calibrate", "label-v1", "--labels", routing.table("m.csv", rows)
    )
    rows[20:] = [row | {"by": "" if at else "Ann"} for at, row in enumerate(rows[20:])]
    assert routing.json("calibrate", "label-v1", "--labels", routing.table("m.csv", rows))["n"] == 10

    export(routing, "--by", "Ann", name="again.csv")
    (look,) = events(routing, "look")  # The second sheet shows no more of the holdout.
    assert look["truth_only"]
    assert sorted(look["cases"]) == sorted(routing.read("panels/tickets-holdout.json")["cases"])
