import pytest

from support.project import KEYWORD_STRATEGY, tickets

LEAKY = [
    {"id": "A", "text": "The connection closed while I paid my invoice", "team": "billing"},
    {"id": "B", "text": "[SOLVED] Lost password\n\nPlease help", "team": "login"},
    {"id": "C", "text": "My parcel says the depot is closed", "team": "shipping"},
]


@pytest.fixture
def leaky(project):
    project.import_tickets([*LEAKY, *tickets(9)])
    return project


def standing(project):
    return [
        (leak["case"], leak["term"])
        for leak in project.json("audit", "tickets")["leaks"]
        if not leak["justified"]
    ]


def test_the_report_leads_with_the_likely_leak_and_changes_nothing(leaky):
    before = leaky.snapshot()
    shown = leaky.run("audit", "tickets").stdout
    assert "3 unjustified: 1 likely" in shown
    assert shown.index("[SOLVED]") < shown.index("depot is closed") < shown.index("connection closed")
    assert "--justify A closed --reason" in shown
    assert leaky.json("audit", "tickets")["truth"] == {"strong": 12, "echo": 0, "weak": 0, "unavailable": 0}
    assert leaky.snapshot() == before


def test_strict_fails_until_every_leak_is_justified_and_run_stops_warning(leaky):
    leaky.python("keywords", KEYWORD_STRATEGY)
    leaky.run("audit", "tickets", "--strict", code=1)
    leaky.run("audit", "tickets", "--justify-all", "Closed", "--reason", "Ordinary here.")
    assert standing(leaky) == [("B", "solved")]
    assert "1 possible leak" in leaky.run("run", "keywords", "--panel", "tickets").stderr
    for _ in range(2):
        leaky.run("audit", "tickets", "--strict", "--justify", "B", "SOLVED", "--reason", "A product's name.")
    events = [leaky.read(path) for path in (leaky.root / "events/justification").iterdir()]
    assert sorted(event["why"] for event in events) == ["A product's name.", "Ordinary here."]
    assert "leak" not in leaky.run("run", "keywords", "--panel", "tickets", "--again").stderr
    leaky.run("validate")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--justify", "B", "solved"], "--reason"),
        (["--reason", "Fine."], "--justify"),
        (["--justify", "B", "solved", "--reason", " "], "empty"),
        (["--justify", "B", "solvd", "--reason", "Fine."], 'Did you mean "solved"'),
        (["--justify", "B", "solved", "--justify", "Z", "solved", "--reason", "Fine."], 'no case "Z"'),
        (["--justify-all", "merged", "--reason", "Fine."], "not flagged in this dataset"),
        (["--truth", "r2"], 'no truth "r2"'),
    ],
)
def test_a_mistaken_request_records_nothing(leaky, flags, message):
    assert message in leaky.refuses("audit", "tickets", *flags)


def test_a_long_list_is_cut_unless_all_is_asked_for_and_erased_cases_are_left_out(project):
    project.import_tickets([row | {"text": f"{row['text']} is done\x1b[2J"} for row in tickets(12)])
    for case in ("T1", "T2"):
        project.run("erase", "tickets", case, "--reason", "Asked.")
    short, full = (project.run("audit", "tickets", *flags).stdout for flags in ([], ["--all"]))
    assert "And 2 more" in short and "\nT12 " not in short
    assert "\nT12 " in full and "\x1b" not in full
    assert project.json("audit", "tickets")["duplicates"] == []


@pytest.mark.parametrize("task", ["diagnosis", "verdict"])
def test_no_holdout_resolution_is_printed(project, task):
    text = "Hang. Solved: a {} lock" if task == "diagnosis" else "Hang, solved"
    rows = [
        {"id": side, "input": text.format(word), "truth": f"{word} lock", "split": side, "why": f"Saw {word}"}
        for side, word in (("dev", "stuck"), ("holdout", "forgotten"))
    ]
    flags = ("--task", task, "--split", "split", "--basis", "why")
    project.run("import", project.table("a.csv", rows), "--dataset", "d", *flags)
    for flag in ("--all", "--json"):
        shown = project.run("audit", "d", flag).stdout
        assert "stuck" in shown and "forgotten" not in shown


def test_an_older_truth_can_be_audited(leaky):
    worse = leaky.table("worse.csv", [{"id": "A", "quality": "weak"}])
    leaky.run("truth", worse, "--dataset", "tickets")
    assert [leaky.json("audit", "tickets", *flags)["truth"]["weak"] for flags in ([], ["--truth", "r1"])] == [
        1,
        0,
    ]
