import jsonschema
import numpy
import pytest

import blindtest
from blindtest.records.thresholds import ThresholdRule

from support.forging import edit
from support.project import Project
from support.verdicts import record, right, submit, wrong

FILE = "scoreboard/thresholds/gate.json"


def proof(split):
    """Confident answers are right in the EU, and no answer is elsewhere."""
    return [
        *right(30, split=split, region="eu"),
        *wrong(40, confidence=0.4, split=split, region="eu"),
        *wrong(5, split=split, region="us"),
    ]


PROOF = proof("dev") + proof("holdout")


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    project = Project.start(tmp_path_factory.mktemp("tuned"))
    record(project, PROOF, "--tag", "region")
    flags = ("--by", "region", "--positive", "spam", "--holdout", "gate__mail-holdout", "--write")
    project.run("tune", "gate__mail-dev", *flags)
    return project


@pytest.fixture
def project(tuned, tmp_path):
    return tuned.copy(tmp_path)


def operate(project, cases, while_open=lambda: None):
    """New cases are answered while they are open, and then decided."""
    rows = [
        {"id": f"C{n}", "text": f"Message number {n}", "team": case.truth, **case.columns}
        for n, case in enumerate(cases, len(PROOF))
    ]
    project.import_tickets(rows, "--append", "--open", "--tag", "region", dataset="mail")
    submit(project, "gate", PROOF + cases, "mail-002")
    while_open()
    project.run("truth", project.table("decided.csv", rows), "--dataset", "mail", "--truth", "team")


def test_a_rule_that_holds_is_reported_with_its_agreement_and_share(project):
    operate(
        project, [*right(40, region="eu"), *wrong(10, confidence=0.4, region="eu"), *wrong(50, region="us")]
    )
    early = project.json("shadow", "gate")
    assert (early["outcome"], early["n"], early["waiting"]) == ("too-little", 0, 100)
    project.run(*early["doubts"][0]["command"].split()[1:])
    before, result = project.snapshot(), project.json("shadow", "gate")
    assert (result["outcome"], result["n"], result["doubts"]) == ("holds", 100, [])
    (rule,) = result["rules"]
    assert (rule["rule"], rule["cases"], rule["agreement"], rule["automated"]) == ("eu", 50, 1, 0.8)
    assert project.snapshot() == before


def test_a_rule_under_its_floor_exits_1_and_better_answers_afterwards_change_nothing(project):
    operate(project, cases := [*right(25, region="eu"), *wrong(25, region="eu")])
    project.run("regrade", "--panel", "mail-002")
    printed = project.run("shadow", "gate", code=1).stdout
    assert printed.startswith("Stop acting on eu")
    assert "25 right of 50 since" in printed
    submit(project, "gate", PROOF + cases[:25] + right(25, "ham"), "mail-002", "--again")
    assert not blindtest.Ledger(project.root).shadow("gate").passed


def test_a_few_cases_are_too_little_to_tell(project):
    def waits_for_outcomes():
        printed = project.run("shadow", "gate").stdout
        assert "It has answered 5 open cases" in printed and "Add newer cases" not in printed

    printed = project.run("shadow", "gate").stdout
    assert "no forward case" in printed and "Add newer cases" in printed
    operate(project, [*right(3, region="eu"), *wrong(2, region="eu")], waits_for_outcomes)
    project.run("regrade", "--panel", "mail-002")
    assert project.run("shadow", "gate").stdout.startswith("Too little to tell on 5 forward cases")


def test_a_fork_has_no_thresholds(project):
    project.run("new", "strategy", "fork", "--forked-from", "gate")
    assert "--write" in project.refuses("shadow", "fork")


@pytest.mark.parametrize(
    ("label", "confidence", "tags", "acts"),
    [
        ("spam", 0.9, {"region": "eu"}, True),
        ("Spam.", 1, ["region=eu", "tier=gold"], True),
        ("spam", 0.9, {"region": ["us", "eu"]}, True),
        ("spam", 0.89, "region=eu", False),
        ("spam", 0.9, {"region": "us"}, False),
        ("spam", 0.9, (), False),
        ("ham", 0.9, {"region": "eu"}, False),
        ("spam", None, {"region": "eu"}, False),
        ("spam", 90, {"region": "eu"}, False),
    ],
)
def test_the_loader_applies_label_confidence_and_tag(tuned, label, confidence, tags, acts):
    assert blindtest.load_thresholds(tuned.root / FILE).acts(label, confidence, tags) is acts


def test_a_models_classes_may_be_numbers_or_booleans():
    def accepts(rule_label, label):
        return ThresholdRule("rule", 0.5, "act", "", rule_label, None).accepts(label, numpy.float32(0.9))

    assert accepts("0", 0) and accepts("7.0", numpy.int64(7)) and accepts("false", numpy.False_)
    assert not (accepts("0", 1) or accepts(None, None) or accepts(None, numpy.nan))


def test_a_notebook_shows_the_thresholds_and_their_test_as_the_terminal_does(tuned):
    ledger = blindtest.Ledger(tuned.root)
    assert "<th>Threshold</th>" in ledger.tune("gate__mail-dev", floor=0.6)._repr_html_()
    assert "<p>Too little to tell" in ledger.shadow("gate")._repr_html_()


def test_the_file_follows_the_ledger_and_cannot_be_edited(project):
    edit(project, FILE, lambda file: file["rules"][0].update(threshold=0.1))
    project.write("scoreboard/thresholds/other.json", "{}")
    assert len(project.json("validate", code=1)["problems"]) == 2
    project.run("retract", "gate__mail-holdout", "--reason", "The export was wrong")
    assert not blindtest.load_thresholds(project.root / FILE).acts("spam", 1, {"region": "eu"})
    with pytest.raises(blindtest.InputError, match="no thresholds file"):
        blindtest.load_thresholds(project.root / "scoreboard/leaderboard.json")


def test_the_thresholds_file_fits_its_published_schema(tuned):
    jsonschema.validate(tuned.read(FILE), tuned.read("schemas/thresholds.schema.json"))
