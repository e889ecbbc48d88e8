"""From a verdict run to its report, its triage and its amended fork."""

import re

import pytest

from blindtest.ledger.store import now
from blindtest.studies.verdicts.amend import next_fork_id

from support.guides import not_printed, run_guide
from support.project import Project
from support.verdicts import Judged, record, right, said, submit

NEW_RULE = said("spam", cited=["R7 (since 2024-01-01)"])
CASES = [
    Judged("ham", NEW_RULE, columns={"day": "2023-12-31"}),
    Judged("ham", NEW_RULE, columns={"day": "2024-01-01"}),
    Judged("spam", said("ham"), columns={"quality": "weak"}),
    Judged("ham", said("Kept secret", borderline=True), "holdout", {"text": "Kept secret too"}),
    Judged("spam", {"escalate": True}),
    Judged("spam", {"abstain": True}),
    Judged("", said("spam")),
    Judged("ham", said("HAM", borderline=True), columns={"text": "A | <b>close</b> \x1b[2J call"}),
    *right(2),
]
SECTIONS = [
    "Cohort",
    "Raw confusion",
    "Adjusted confusion",
    "Errors by",
    "Amendments",
    "Borderline",
    "Limits",
]


@pytest.fixture(scope="module")
def _mail(tmp_path_factory):
    project = Project.start(tmp_path_factory.mktemp("mail"))
    record(project, CASES, "--date", "day", "--quality", "quality", panels=["mail"])
    return project


@pytest.fixture
def mail(_mail, tmp_path):
    """The run `gate`, with errors on C0, C1, C2 and the holdout's C3."""
    return _mail.copy(tmp_path)


def backtest(project, *flags):
    return project.json("show", "gate__mail", *flags)["backtest"]


def confirm(project, case, bucket, *flags):
    return project.run("triage", "gate__mail", case, bucket, "--note", f"A note on {bucket}.", *flags)


def test_an_escalation_is_its_own_outcome_and_lowers_recall(mail):
    raw = backtest(mail)["raw"]
    assert raw["cells"] == {
        "ham": {"ham": 1, "spam": 2, "(other)": 1},
        "spam": {"spam": 2, "ham": 1, "(escalated)": 1, "(abstained)": 1},
        "(no usable truth)": {"spam": 1},
    }
    counts = [raw[key] for key in ("n", "matches", "errors", "escalated", "abstained", "undecided")]
    assert (counts, raw["score"], raw["escalation_rate"]) == ([10, 3, 4, 1, 1, 1], 0.3, 0.1)
    spam = raw["labels"][0]
    assert (spam["label"], spam["precision"], spam["recall"]) == ("spam", 0.5, 0.4)
    assert spam["precision_interval"] == pytest.approx([0.15, 0.85], abs=1e-3)


def test_escalating_everything_scores_nothing(mail):
    submit(mail, "timid", [Judged("", said("", escalate=True))] * len(CASES), "mail")
    assert re.search(r"Score 0\.0% .* with 100\.0% .* escalated", mail.run("show", "timid").stdout)


def test_an_overridden_label_leaves_the_diagonal(mail):
    mail.run("override", "gate", "C9", "wrong", "--reason", "Right for the wrong reason.")
    raw = backtest(mail)["raw"]
    assert (raw["cells"]["spam"]["(rejected)"], raw["labels"][0]["precision"]) == (1, 0.25)


def test_the_report_keeps_its_order_and_shows_text_as_text(mail):
    confirm(mail, "C0", "era")
    for flags, heading in ((("--details",), "^{}.*\n─"), (("--markdown",), "^## {}")):
        text = mail.run("show", "gate", *flags).stdout
        places = [re.search(heading.format(section), text, re.MULTILINE).start() for section in SECTIONS]
        assert places == sorted(places) and "shadow operation" in text and "\x1b" not in text
    assert "close" in text and "<b>" not in text
    assert list(backtest(mail))[:6] == ["cohort", "raw", "adjusted", "errors", "amendments", "borderline"]


def test_the_short_report_opens_with_the_score_and_keeps_every_limit(mail):
    confirm(mail, "C0", "era")
    lines, report = mail.run("show", "gate").stdout.splitlines(), backtest(mail)
    assert lines[3].startswith(f"Score {report['raw']['score']:.1%}")
    assert lines[5].startswith(f"Adjusted by triage: {report['adjusted']['matrix']['score']:.1%}")
    assert {f"• {limit}" for limit in report["limits"]} <= set(lines)
    assert len(lines) <= 32 and lines[-1].startswith("--details adds")


def test_the_holdout_stays_closed_without_the_flag_and_each_opening_is_a_look(mail):
    before = mail.snapshot()
    for words in ("show", "show --details", "show --markdown", "show --json", "triage", "triage --json"):
        assert "secret" not in mail.run(*words.split(), "gate").output
    assert mail.snapshot() == before
    assert "--holdout" in mail.refuses("show", "gate", "C3")
    assert "--holdout" in mail.refuses("triage", "gate", "C3", "miss", "--note", "Seen.")
    for words in (("show", "gate"), ("show", "gate", "C3"), ("show", "gate", "C3"), ("triage", "gate")):
        assert "Kept secret" in mail.run(*words, "--holdout").stdout
    report = backtest(mail)
    assert report["holdout_looks"] == 1 + 4 and any("used repeatedly" in text for text in report["limits"])


def test_buckets_are_proposed_from_dates_rules_and_quality_and_adjust_nothing(mail):
    listed = mail.json("triage", "gate")
    proposals = {error["case"]: error["proposed"] for error in listed["errors"]}
    assert proposals == {"C0": "era", "C1": "miss", "C2": "weak-truth"}
    assert (listed["total"], listed["closed"], backtest(mail)["adjusted"]) == (4, 1, None)


def test_confirmed_buckets_adjust_the_score_and_no_case_leaves(mail):
    raw, row = backtest(mail)["raw"], mail.rows()["gate"]
    confirm(mail, "C0", "Era artifact")
    confirm(mail, "C1", "genuine_miss")
    confirm(mail, "C2", "weak")
    report = backtest(mail)
    adjusted = report["adjusted"]["matrix"]
    assert (report["raw"], mail.rows()["gate"]) == (raw, row)
    assert [adjusted[key] for key in ("n", "score", "errors", "undecided")] == [10, 0.4, 2, 2]
    assert report["adjusted"]["score_at_best"] == 0.5
    assert sum(n for answers in adjusted["cells"].values() for n in answers.values()) == 10


def test_a_second_opinion_is_added_and_the_first_is_kept(mail):
    confirm(mail, "C0", "era")
    confirm(mail, "C0", "miss")
    assert mail.json("triage", "gate")["confirmed"] == {"era": 0, "weak-truth": 0, "miss": 1}
    assert len(list((mail.root / "events/triage").iterdir())) == 2


def test_a_note_alone_confirms_the_proposal(mail):
    buckets = [
        mail.json("triage", "gate", case, "--note", "Agreed.")["bucket"] for case in ("C0", "C1", "C2")
    ]
    assert buckets == ["era", "miss", "weak-truth"]


def test_a_triage_that_makes_no_sense_is_refused(mail):
    for words, message in (
        (("C0", "era"), "needs a note"),
        (("--note", "x"), "RUN CASE era|weak-truth|miss"),
        (("C0", "mis", "--note", "x"), 'Did you mean "miss"'),
        (("C4", "miss", "--note", "x"), "not an error"),
        (("C99", "miss", "--note", "x"), "has no case"),
        (("C0", "miss", "--note", "x", "--live-gap"), "is for an era artifact"),
        (("C2", "weak", "--note", "x", "--amendment", "y"), "teaches nothing"),
    ):
        assert message in mail.refuses("triage", "gate", *words)


def test_amend_takes_dev_misses_and_needs_a_flag_for_live_gaps_and_the_holdout(mail):
    confirm(mail, "C0", "era", "--amendment", "Mind the era.")
    confirm(mail, "C3", "miss", "--amendment", "From the holdout.", "--holdout")
    assert "no confirmed miss" in mail.refuses("amend", "gate")
    confirm(mail, "C1", "miss", "--amendment", "Receipts are\nham.")
    first = mail.json("amend", "gate")
    prompt = (mail.root / first["prompt"]).read_text()
    assert prompt == f"## Amendments\n\n- Receipts are ham. (backtest amendment, {now()[:10]})\n"
    assert mail.read("strategies/gate-v2/strategy.json")["forked_from"] == "gate"
    assert any("has no prompt.md" in note for note in first["notes"])
    assert "has these amendments already" in mail.refuses("amend", "gate")
    assert "never overwritten" in mail.refuses("amend", "gate", "--as", "gate-v2", "--holdout")

    confirm(mail, "C0", "era", "--live-gap")
    looks, second = backtest(mail)["holdout_looks"], mail.json("amend", "gate", "--holdout")
    assert (second["strategy"], second["cases"]) == ("gate-v3", ["C0", "C1", "C3"])
    assert second["amendments"][0] == "A note on era."
    report = backtest(mail)
    assert (report["holdout_looks"], report["adjusted"]["matrix"]["score"]) == (looks + 1, 0.3)
    assert [lesson["forks"] for lesson in report["amendments"]] == [["gate-v3"], ["gate-v2", "gate-v3"]]

    submit(mail, "gate-v3", CASES, "mail")
    assert "in-sample: 3 cases" in mail.rows()["gate-v3"]["marks"]
    tuned = mail.json("tune", "gate-v3", "--holdout", "gate-v3", "--floor", 0.05)
    assert "1 holdout case prompted an amendment" in tuned["rules"][0]["reason"]
    mail.run("validate")


@pytest.mark.parametrize(
    ("id", "fork"),
    [("gate", "gate-v3"), ("gate-v9", "gate-v10"), ("v1", "v2"), ("csv2", "csv2-v2"), ("a.v1", "a.v2")],
)
def test_a_fork_gets_the_next_free_version(id, fork):
    assert next_fork_id(id, ["gate-v2"]) == fork


def test_the_guide_goes_from_import_to_amended_fork(tmp_path):
    output = run_guide("verdicts.md", tmp_path)
    assert not_printed("verdicts.md", output) == []
    old, new = ((tmp_path / f"ledger/strategies/gate-v{n}/prompt.md").read_text() for n in (1, 2))
    assert new.startswith(old) and new.count("backtest amendment") == 1
    rows = Project(tmp_path / "ledger").rows()
    assert (rows["gate-v1"]["correct"], rows["gate-v2"]["correct"]) == (13, 16)


def test_a_balanced_hadoop_cohort_goes_from_import_to_amended_fork(project, data):
    columns = ("--id", "Issue id", "--input", "Summary", "--truth", "Resolution", "--date", "Created")
    project.run("import", data / "gitbugs-hadoop/hadoop_bugs.csv", "--dataset", "bugs", *columns)
    project.run("panel", "cohort", "--dataset", "bugs", "--size", 20, "--balance", "60/40", "--split", "dev")
    project.python("gate-v1", "def predict(case):\n    return 'Fixed'\n")
    project.write("strategies/gate-v1/prompt.md", "Decide.")
    project.run("run", "gate-v1", "--panel", "cohort")
    errors = project.json("triage", "gate-v1")["errors"]
    project.run("triage", "gate-v1", errors[0]["case"], "miss", "--note", "Look for duplicates.")
    prompt = (project.root / project.json("amend", "gate-v1")["prompt"]).read_text()
    assert len(errors) == 8 and prompt.startswith("Decide.\n\n## Amendments\n\n- Look for duplicates. (")
