"""The known answers of public datasets, through the command line."""

import csv
import itertools


def test_nq301_submissions_give_the_exact_match_counts(project, data):
    files = sorted((data / "nq301-judges/model_outputs").iterdir())
    columns = ("--id", "question", "--input", "question", "--truth", "answer")
    project.run("import", files[0], "--dataset", "nq", "--task", "verdict", *columns)
    for file in files:
        id = file.stem.lower().partition("_")[2]
        flags = ("--panel", "nq", "--id", "question", "--answer", "prediction")
        assert "simply the truth" not in project.run("submit", id, file, *flags).stderr
    counts = {id: row["correct"] for id, row in project.rows().items()}
    known = {"text-davinci-003_zeroshot": 38, "text-davinci-003_fewshot-n64": 102, "dpr": 138, "fid": 144}
    assert len(counts) == 12
    assert counts.items() >= (known | {"ance-plus_fid": 145, "emdr2": 160}).items()
    assert (
        "simply the truth"
        in project.run("submit", "oops", files[0], "--panel", "nq", "--id", "question").stderr
    )


def test_banking77_neighbours_score_81_percent(project, data):
    project.run(
        "import", data / "banking77/test.csv", "--dataset", "bank", "--input", "text", "--truth", "category"
    )
    columns = ("--set", "text=text", "--set", "answer=category")
    project.run(
        "new", "strategy", "near", "--engine", "search", "--knowledge", data / "banking77/train.csv", *columns
    )
    card = project.json("run", "near", "--panel", "bank")["runs"][0]
    assert card["n"] == 3080
    assert card["raw_accuracy"] >= 0.81


def test_hadoop_imports_as_it_is(project, data):
    columns = ("--id", "Issue id", "--input", "Summary", "--input", "Description", "--truth", "Resolution")
    imported = project.json(
        "import", data / "gitbugs-hadoop/hadoop_bugs.csv", "--dataset", "h", "--task", "verdict", *columns
    )
    assert (imported["cases"], imported["truth"]["unavailable"]) == (2503, 770)


def test_swebench_systems_with_their_grades_give_the_recomputed_counts_and_ranks(project, data):
    with (data / "swebench-verified-results/per_instance.csv").open() as results:
        systems = {
            name: list(rows)
            for name, rows in itertools.groupby(csv.DictReader(results), lambda r: r["system"])
        }
    with (data / "swebench-verified-results/leaderboard.csv").open() as board:
        known = {row["system"].lower(): int(row["recomputed_resolved"]) for row in csv.DictReader(board)}
    first, second, third, *_ = known
    cases = [
        {"id": row["instance_id"], "text": row["instance_id"], "team": "pass"}
        for row in next(iter(systems.values()))
    ]
    project.import_tickets(cases)
    for name, rows in systems.items():
        file = project.table(
            "grades.csv",
            [{"case": r["instance_id"], "grade": r["resolved"], "cost": r["cost"]} for r in rows],
        )
        project.run("submit", name.lower(), file, "--panel", "tickets", "--grades", file)
    rows = project.rows()
    assert {id: row["correct"] for id, row in rows.items()} == known
    assert [row["rank_range"] for row in rows.values()][:4] == [[1, 3], [1, 3], [1, 8], [3, 8]]
    for other, expected in ((second, (29, 28, 1.0)), (third, (42, 23, 0.024812))):
        compared = project.json("compare", first, other)
        assert (compared["better"], compared["worse"], compared["p"]) == expected
    project.run("compare", second, first, "--fail-if-worse")
    project.run("compare", third, first, "--fail-if-worse", code=1)
