"""`update`, and the flags that it shares with `import --append` and `truth`."""

import pytest
from msgspec.structs import replace

from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.backtest.opening import open_store
from blindtest.ledger.datasets import StoredDataset

from support.golden import corpus
from support.model_server import ModelServer
from support.project import Project, tickets

ROWS = [
    row | {"area": f"a{at % 2}", "firm": f"f{at // 4}", "day": "2026-01-05"}
    for at, row in enumerate(tickets(20))
]


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    project = Project.start(tmp_path_factory.mktemp("january"))
    project.import_tickets(ROWS[:12], "--tag", "area")
    project.python("keywords")
    project.run("run", "keywords", "--panel", "tickets")
    project.commit()
    return project


@pytest.fixture
def ledger(january, tmp_path):
    return january.copy(tmp_path)


def update(project, rows, *flags, dataset="tickets", name="later.jsonl"):
    return "update", project.table(name, rows), "--dataset", dataset, *flags


def stored(project, id="tickets"):
    return StoredDataset(open_store(project.root), id)


def truths(project, id="tickets"):
    return (dataset := stored(project, id)).truths(dataset.version(None))


def with_team(rows, case, team):
    return [row | {"team": team} if row["id"] == case else row for row in rows]


def test_it_estimates_resumes_and_then_has_nothing_to_do(ledger):
    with ModelServer() as server:
        ledger.run(
            "new", "strategy", "paid", "--engine", "llm", *server.flags(input_price=10_000, output_price=0)
        )
        ledger.run("run", "paid", "--panel", "tickets")
        server.calls.clear()
        words, before = update(ledger, with_team(ROWS[6:], "T7", "legal")), ledger.snapshot()
        planned = ledger.json(*words, "--dry-run")
        assert (planned["added"], planned["changed"], planned["truth"]) == (8, 1, "r2")
        paid = next(one for one in planned["estimates"] if one["name"] == "strategies/paid")
        assert (paid["calls"], paid["cost"] > 0) == (8, True)
        assert (ledger.snapshot(), server.calls) == (before, [])

        assert "--max-cost 3 is reached" in ledger.run(*words, "--max-cost", 3, code=3).stderr
        assert ledger.json("status")["todo"][-1]["command"] == "blindtest update --dataset tickets"
        done = ledger.json(*words)
        assert len(server.calls) == 8
    assert done["runs"] == ["paid__tickets-002__1__label-v1__r2"]
    moves = {m["strategy"]: (m["n_before"], m["n"]) for m in done["movements"]}
    assert moves == {"keywords": (12, 20), "paid": (12, 20)}
    assert stored(ledger).cases["T20"].tags == ("area=a1",)
    before = ledger.snapshot()
    assert "95.0%" in ledger.run(*words).stdout
    assert ledger.snapshot() == before


def test_open_cases_do_not_move_a_score(ledger):
    said = " ".join(ledger.run(*update(ledger, ROWS[12:], "--open")).stdout.split())
    assert "keywords 100.0% of 12 100.0% of 12" in said
    assert "leave out 8 cases with no truth" in said
    assert "the most that a strategy can score here is 60.0%" in " ".join(ledger.run("board").stdout.split())


def test_an_export_does_not_take_back_a_correction_but_may_change_its_own_mind(ledger):
    ledger.run("truth", ledger.table("fix.csv", [{"id": "T1", "team": "legal"}]), "--dataset", "tickets")
    said = ledger.run(*update(ledger, with_team(ROWS[:12], "T2", "legal"))).stderr
    assert 'Kept the correction of 1 case ("T1")' in said
    assert [truths(ledger)[case].answers for case in ("T1", "T2")] == [("legal",), ("legal",)]
    edited = [ROWS[0] | {"text": "Reworded"}, *ROWS[1:12]]
    assert 'Kept the recorded input of "T1"' in ledger.run(*update(ledger, edited)).stderr
    assert [truths(ledger)[case].answers for case in ("T1", "T2")] == [("legal",), ("shipping",)]


def test_the_export_of_another_dataset_is_refused(ledger):
    others = [{"id": f"X{n}", "text": f"Where is invoice {n}?", "team": "billing"} for n in range(6)]
    ledger.import_tickets(others, dataset="sales")
    for rows, reason in (
        ([{"id": "N1", "body": "Help", "label": "billing"}], '--input "text"'),
        ([row | {"text": "Something else"} for row in ROWS], "12 of the 12 rows"),
        ([row | {"team": "spam"} for row in tickets(6, start=50)], "none of its labels"),
        ([row | {"id": f"HIVE-{at}"} for at, row in enumerate(tickets(3, start=50))], 'like "HIVE-0"'),
        (others, 'are in "sales"'),
    ):
        assert reason in ledger.refuses(*update(ledger, rows))
    assert "no file" in ledger.refuses("update", "--dataset", "tickets", "--tag", "area")


def test_details_come_later_and_move_no_figure_and_no_case(ledger):
    board, splits = ledger.json("board"), [case.split for case in stored(ledger).cases.values()]
    details = ledger.table(
        "details.csv", [{key: row[key] for key in ("id", "firm", "day")} for row in ROWS[:12]]
    )
    said = ledger.run("truth", details, "--dataset", "tickets", "--family", "firm", "--date", "day").stderr
    assert "in both dev and the holdout" in said
    assert [case.split for case in stored(ledger).cases.values()] == splits
    assert "2026-01" in ledger.run("board", "--by", "month").stdout
    assert ledger.json("board") == board

    appended = ("import", ledger.table("all.csv", ROWS), "--dataset", "tickets", "--append", "--seed", 3)
    assert "--seed is not used" in ledger.run(*appended).stderr
    assert ledger.json("update", "--dataset", "tickets")["groups"][0]["families"] == 5
    ledger.run("validate", "--base", "HEAD")
    next((ledger.root / "events/annotation").iterdir()).unlink()
    assert "needs it" in ledger.run("validate", code=1).output


def test_withheld_truth_stays_out_and_an_open_case_gets_its_own(project):
    project.import_tickets(tickets(20), "--withhold")
    undecided = [{"id": row["id"], "text": row["text"]} for row in tickets(25)]
    assert "Warning" not in project.run(*update(project, undecided, "--open")).stderr
    done = project.json(*update(project, tickets(60)))
    dataset, now = stored(project), truths(project)
    assert (done["added"], done["changed"]) == (35, sum(now[f"T{n}"].has_outcome for n in range(21, 26)))
    assert all(now[case.id].has_outcome == (case.split == "dev") for case in dataset.cases.values())


def test_withholding_ends_with_truth_although_some_holdout_cases_were_open(project):
    rows = [row | {"side": "holdout" if at % 2 else "dev"} for at, row in enumerate(tickets(12))]
    first = with_team(rows[:8], "T2", "")
    project.import_tickets(first, "--withhold", "--split", "side")
    assert "4 holdout cases is withheld" in project.json("status")["todo"][-1]["text"]
    blanked = [row | {"team": ""} if row["side"] == "holdout" else row for row in first]
    project.run("truth", project.table("blanked.csv", blanked), "--dataset", "tickets")
    assert project.json(*update(project, first))["changed"] == 0

    project.run("truth", project.table("first.csv", first), "--dataset", "tickets")
    assert "withheld" not in project.run("status").stdout
    project.run(*update(project, rows))
    assert all(truth.has_outcome for truth in truths(project).values())


def test_details_that_an_update_does_not_bring_are_named(ledger):
    said = ledger.run(*update(ledger, [row | {"area": ""} for row in ROWS], "--closed", "day", "--dry-run"))
    assert "have their tags, and none of the new ones" in said.stderr
    assert "of 12 recorded cases is kept, and so gets no closing date" in said.stderr


def test_other_capitals_in_a_header_and_decomposed_accents_are_no_news(project):
    rows = [{"id": f"T{n}", "text": f"Caf\u00e9 {n}", "team": "billing", "area": "north"} for n in range(4)]
    project.import_tickets(rows[:3], "--tag", "area")
    later = [{key.upper(): text.replace("\u00e9", "e\u0301") for key, text in row.items()} for row in rows]
    assert project.json(*update(project, later))["added"] == 1
    assert {case.tags for case in stored(project).cases.values()} == {("area=north",)}


def test_rows_without_ids_are_corrected_and_not_added_again(project):
    rows = [{"text": row["text"], "label": row["team"]} for row in tickets(12)]
    project.run("import", project.table("first.csv", rows[:9]), "--dataset", "tickets")
    rows[2]["label"] = "legal"
    counts = [project.json(*update(project, rows)) for _ in range(2)]
    assert [(done["added"], done["changed"]) for done in counts] == [(3, 1), (0, 0)]


def test_outside_strategies_and_judges_end_it_with_their_packs(ledger):
    ledger.submit("people", {row["id"]: "login" for row in ROWS[:12]})
    ledger.run("new", "judge", "graders", "--engine", "external")
    ledger.run("pack", "../queue", "--panel", "tickets", "--judge", "graders")
    sheet = (ledger.root / "../queue/grades.csv").read_text().splitlines()[1:]
    grades = ledger.table("grades.csv", [{"id": line.split(",")[0], "grade": "wrong"} for line in sheet])
    ledger.run("regrade", "--panel", "tickets", "--judge", "graders", "--grades", grades)
    assert [item["command"] for item in ledger.json(*update(ledger, ROWS))["todo"]] == [
        "blindtest pack DIR --panel tickets-002 --strategy people",
        "blindtest pack DIR --panel tickets-002 --judge graders",
    ]


def test_each_strategy_follows_its_kind_of_panel_and_a_cascade_its_components(ledger):
    ledger.run("new", "strategy", "both", "--engine", "cascade", "--set", 'components=["keywords"]')
    ledger.run("run", "both", "--panel", "tickets")
    ledger.run("panel", "few", "--dataset", "tickets", "--size", 4)
    for id, panel in (("draft", "tickets-dev"), ("sampled", "few")):
        ledger.python(id)
        ledger.run("run", id, "--panel", panel)
    assert ledger.json(*update(ledger, ROWS[:16], "--dry-run"))["added"] == 4
    assert [run.rsplit("__", 3)[0] for run in sorted(ledger.json(*update(ledger, ROWS[:16]))["runs"])] == [
        "both__tickets-002",
        "draft__tickets-002-dev",
        "keywords__tickets-002",
    ]
    ledger.run("retire", "keywords", "--reason", "Replaced")
    said = ledger.run(*update(ledger, ROWS)).stderr
    assert 'both is left out, until "keywords" has answered' in said
    assert 'no new case is put to "sampled"' in said


def test_a_golden_set_grows_and_is_corrected(project):
    rows = [{"id": f"q{n}", "query": f"where is topic {n}", "expected": f"{n}.md"} for n in range(3)]
    docs = corpus(project, "wiki", {f"{n}.md": f"Topic {n}" for n in range(3)})
    project.run("import", project.table("golden.jsonl", rows[:2]), "--dataset", "d", *docs)
    rows[0]["expected"] = "1.md"
    counts = [project.json(*update(project, rows, dataset="d")) for _ in range(2)]
    assert [(done["added"], done["changed"]) for done in counts] == [(1, 1), (0, 0)]


def issues(**comments):
    return [{"id": id, "text": f"Job {id} fails", "comments": said} for id, said in comments.items()]


def test_threads_are_distilled_once_and_a_reviewers_edit_stands(project):
    first = issues(A=["Cause: the pool"], B=["Looking into it"], C=["Cause: the disk"])
    project.run("import", project.table("first.jsonl", first), "--dataset", "d", "--task", "diagnosis")
    project.run("new", "distiller", "labels", "--engine", "command")
    project.run("distil", "d", "--by", "labels")
    dataset, now = stored(project, "d"), dict(truths(project, "d"))
    now["A"] = replace(
        now["A"], answers=("Too small a pool.",), distilled=replace(now["A"].distilled, revised=True)
    )
    with dataset.store.transaction():
        record_truth(dataset, next_version(dataset), now)

    later = issues(A=["Cause: the pool", "Thanks"], B=["Looking into it", "Cause: a queue"], D=["Cause: DNS"])
    said = project.run(*update(project, [*later, first[2]], dataset="d"))
    assert "since a reviewer edited its finding" in said.stderr
    assert "2 distilled threads, for panel d-002 and truth r5" in " ".join(said.stdout.split())
    answers = {case: truth.answers[0] for case, truth in truths(project, "d").items()}
    assert answers == {
        "A": "Too small a pool.",
        "B": "Cause: a queue",
        "C": "Cause: the disk",
        "D": "Cause: DNS",
    }
    assert project.json(*update(project, first, dataset="d"))["truth"] == "r5"
    assert (
        "replaces a reviewer's"
        in project.run("truth", project.table("l.jsonl", later), "--dataset", "d").stderr
    )


def test_an_outside_distiller_comes_before_any_grading(project):
    first = issues(A=["Cause: the pool"])
    project.run("import", project.table("first.jsonl", first), "--dataset", "d", "--task", "diagnosis")
    project.run("new", "distiller", "out", "--engine", "external")
    found = project.table("found.jsonl", [{"id": "A", "finding": "The pool.", "quotes": ["Cause: the pool"]}])
    project.run("distil", "d", "--by", "out", "--findings", found)
    project.python("fixed", "def predict(case):\n    return 'The pool.'\n")
    project.run("run", "fixed", "--panel", "d")
    done = project.json(*update(project, issues(B=["Cause: DNS"]), dataset="d"))
    assert (done["runs"], done["todo"]) == ([], project.json("status")["todo"])
    assert [item["command"] for item in done["todo"]] == ["blindtest pack DIR --dataset d --distiller out"]
    assert project.json("update", "--dataset", "d", "--partial")["runs"] == [
        "fixed__d-002__1__reference-v1__r2"
    ]
