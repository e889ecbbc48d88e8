import json
import re
from functools import partial
from pathlib import Path

import pytest
from msgspec.structs import replace

from blindtest.records.decisions import Cut, RuleDecision
from blindtest.records.scores import Doubt
from blindtest.report.terminal.document import to_terminal
from blindtest.report.terminal.tuning import tuning_blocks
from blindtest.studies.verdicts.tune import Tuning

from support.guides import REPOSITORY
from support.verdicts import Judged, record, right, said, submit, wrong

DEV = [*right(30), *wrong(10, confidence=0.4), *right(5, "ham")]
GOOD = [*right(20, split="holdout"), *right(5, "ham", split="holdout")]
POOR = [*right(10, split="holdout"), *wrong(10, split="holdout")]
TUNE = ("tune", "gate__mail-dev")
PROVE = (*TUNE, "--holdout", "gate__mail-holdout", "--write")

FAILS_ON_ONE = """\
def predict(case):
    number = int(case["input"].split()[-1])
    if number == 50:
        raise RuntimeError
    return {"answer": "spam" if number < 30 or 45 <= number < 65 else "ham", "confidence": 0.9}
"""


def rules(result):
    return {rule["rule"]: rule for rule in result["rules"]}


def test_dev_alone_gives_thresholds_promotes_nothing_and_records_nothing(project):
    record(project, DEV + GOOD, panels=["mail-dev"])
    before, result = project.snapshot(), project.json(*TUNE)
    found = {name: (rule["threshold"], rule["status"]) for name, rule in rules(result).items()}
    assert found == {
        "(pooled)": (0.9, "review-only"),
        "spam": (0.9, "review-only"),
        "ham": (None, "review-only"),
    }
    spam, ham = rules(result)["spam"], rules(result)["ham"]
    assert (spam["dev"]["recall"], spam["dev"]["automated"], ham["more_cases"]) == (1, 0.666667, 11)
    assert (project.snapshot(), result["holdout_looks"]) == (before, 0)
    assert rules(project.json(*TUNE, "--floor", 0.5))["spam"]["threshold"] == 0.4
    assert rules(project.json(*TUNE, "--floor", 0.5, "--margin", 0.2))["spam"]["threshold"] == 0.9


def test_a_proven_rule_acts_and_production_loads_it_as_the_docs_say(project, monkeypatch):
    record(project, DEV + GOOD)
    result = project.json(*PROVE)
    assert [rule["status"] for rule in result["rules"]] == ["act", "review-only", "act"]
    assert project.read(result["file"])["rules"] == result["rules"]
    project.run("validate")

    code = re.search(r"```python\n(.*?)```", (REPOSITORY / "docs/shadow.md").read_text(), re.DOTALL)[1]
    monkeypatch.chdir(project.root)
    for confidence, alone in (("0.9", True), ("0.89", False)):
        acted = []
        exec(code.replace("0.93", confidence), {"close_without_review": partial(acted.append, True)})
        assert bool(acted) is alone


def test_a_rule_that_is_perfect_on_dev_and_poor_on_holdout_is_written_review_only(project):
    record(project, DEV + POOR)
    output = project.run(*PROVE).stdout
    [file] = (project.root / "events/thresholds").iterdir()
    spam = rules(json.loads(file.read_text()))["spam"]
    assert (spam["dev"]["precision"], spam["status"]) == (1, "review-only")
    assert spam["reason"] in output and "10 right of 20" in output and str(file) in output


def test_always_approving_acts_only_if_the_owner_accepts_it_on_the_record(project):
    cases = [*right(90), *wrong(10), *right(90, split="holdout"), *wrong(10, split="holdout")]
    record(project, cases)
    assert "Not clearly above the base rate on dev" in project.run(*TUNE).stdout
    refused = project.run(*PROVE).stdout
    assert "may act alone: 0 of 3" in refused and "scores 90.0% with no skill" in refused
    for flags in ((*PROVE, "--accept-no-skill", " "), (*PROVE[:-1], "--accept-no-skill", "Cheap.")):
        assert "Give it a reason, and add --write" in project.refuses(*flags)
    decision = project.read(project.json(*PROVE, "--accept-no-skill", "A miss is cheap.")["file"])
    spam = rules(decision)["spam"]
    assert (decision["accept_no_skill"], spam["status"]) == ("A miss is cheap.", "act")
    assert [doubt["kind"] for doubt in spam["doubts"]] == ["worn-holdout", "control"]
    project.run("validate")

    for split in ("dev", "holdout"):
        submit(project, "knows", [case._replace(answer=said(case.truth)) for case in cases], f"mail-{split}")
    spam = rules(project.json("tune", "knows__mail-dev", "--holdout", "knows__mail-holdout"))["spam"]
    assert (spam["status"], spam["holdout"]["base_rate"], "doubts" in spam) == ("act", 0.9, False)


def test_changing_holdout_truth_changes_no_dev_threshold(project):
    record(project, DEV + GOOD, panels=["mail"])
    changed = [{"id": f"C{n}", "team": "phishing"} for n in range(len(DEV), len(DEV + GOOD))]
    project.run(
        "truth", project.table("r2.csv", changed), "--dataset", "mail", "--id", "id", "--truth", "team"
    )
    project.run("regrade", "--panel", "mail")
    first, second = (f"gate__mail__1__label-v1__{truth}" for truth in ("r1", "r2"))
    assert project.json("show", first)["correct"] != project.json("show", second)["correct"]
    before, after = project.json("tune", first), project.json("tune", second)
    assert before["rules"] == after["rules"] and after["dev_cases"] == len(DEV)
    assert "same truth" in project.refuses("tune", first, "--holdout", second, "--write")
    both = project.json("tune", first, "--holdout", first, "--write")
    assert rules(both)["spam"]["holdout"]["cases"] == len(GOOD)


def test_every_look_is_counted_even_without_write_and_repeats_are_warned_of(project):
    record(project, DEV + GOOD)
    first = project.json(*PROVE)
    assert first["holdout_looks"] == 2 and not any("repeatedly" in text for text in first["warnings"])
    peeks = [project.json(*PROVE[:-1]) for _ in range(2)]
    assert [(peek["holdout_looks"], peek["file"]) for peek in peeks] == [(3, None), (4, None)]
    assert "used repeatedly" in project.run(*TUNE).stdout
    assert "4 holdout looks" in project.run("board", "--panel", "mail-holdout").stdout


def test_by_tag_gives_one_rule_for_each_value(project):
    def side(split):
        return [
            *right(20, split=split, check="links"),
            *right(2, "ham", split=split, check="links"),
            *right(20, confidence=0.7, split=split, check="sender"),
            *wrong(1 if split == "dev" else 9, confidence=0.6, split=split, check="sender"),
            *wrong(0 if split == "dev" else 9, confidence=0.7, split=split, check="sender"),
        ]

    record(project, side("dev") + side("holdout"), "--tag", "check")
    result = project.json(*PROVE, "--by", "Check", "--positive", "SPAM")
    found = [(rule["rule"], rule["label"], rule["threshold"], rule["status"]) for rule in result["rules"]]
    assert found == [("links", "spam", 0.9, "act"), ("sender", "spam", 0.7, "review-only")]
    assert 'Did you mean "check"' in project.refuses(*TUNE, "--by", "checks")


@pytest.mark.parametrize(
    ("columns", "flags"), [({"customer": "acme"}, ("--family", "customer")), ({"text": "Win a prize"}, ())]
)
def test_overlapping_splits_promote_nothing(project, columns, flags):
    record(project, [*DEV, *GOOD, *right(1, **columns), *right(1, split="holdout", **columns)], *flags)
    spam = rules(project.json(*PROVE))["spam"]
    assert spam["status"] == "review-only" and spam["reason"].startswith("The splits overlap")


def test_a_part_of_the_holdout_promotes_nothing_but_later_imports_take_nothing_back(project):
    cases = [*DEV, *GOOD, *right(20, split="holdout")]
    record(project, cases)
    project.run("panel", "part", "--dataset", "mail", "--split", "holdout", "--size", 42)
    submit(project, "gate", cases, "part")
    spam = rules(project.json(*TUNE, "--holdout", "gate__part"))["spam"]
    assert spam["reason"] == "The panel leaves out 3 holdout cases, and every one needs an answer."
    later = [{"id": "N1", "text": "A new one", "team": "ham", "side": "holdout"}]
    project.import_tickets(later, "--split", "side", "--append", dataset="mail")
    result = project.json(*PROVE)
    assert rules(result)["spam"]["status"] == "act"
    assert "Other imports brought 1 holdout case that this run has not answered." in result["warnings"]


def test_a_strategy_that_holds_the_holdouts_answers_is_not_promoted(project):
    record(project, DEV + GOOD, panels=["mail-dev"])
    rows = [f"Message number {n},{case.truth}\n" for n, case in enumerate(GOOD, len(DEV))]
    knowledge = project.outside("solved.csv", "text,label\n" + "".join(rows))
    project.run("new", "strategy", "learned", "--engine", "external", "--knowledge", knowledge)
    for split in ("dev", "holdout"):
        submit(project, "learned", DEV + GOOD, f"mail-{split}")
    spam = rules(project.json("tune", "learned__mail-dev", "--holdout", "learned__mail-holdout"))["spam"]
    assert spam["status"] == "review-only" and "not met before" in spam["reason"]


def test_dev_says_which_cases_may_mislead_and_when_there_is_nothing_to_test(project):
    cases = [*DEV, *[Judged("", said("spam"))] * 2]
    record(project, cases)
    rows = [f"Message number {n},{case.truth}\n" for n, case in enumerate(DEV[:20])]
    knowledge = project.outside("solved.csv", "text,label\n" + "".join(rows))
    project.run("new", "strategy", "learned", "--engine", "external", "--knowledge", knowledge)
    submit(project, "learned", cases, "mail-dev")
    printed = project.run("tune", "learned", "--floor", 0.99).stdout
    assert "files hold the text of 20 dev cases" in printed and "no truth for 2 dev cases" in printed
    assert "nothing to test on the holdout" in printed


def test_a_chance_repeat_of_a_dev_text_cannot_carry_a_rule(project):
    twins = [*right(1, text="Win a prize"), *right(1, split="holdout", text="win a  prize")]
    record(project, [*DEV, *twins, *right(15, split="holdout"), *right(100, "ham", split="holdout")])
    found = rules(project.json(*PROVE))
    assert found["(pooled)"]["status"] == "act"
    assert found["spam"]["reason"].startswith("15 right of 15 holdout answers that it has not met before")


def test_a_submission_that_the_judge_has_not_finished_is_incomplete(project):
    record(project, DEV + GOOD, panels=["mail-dev"])
    project.run("new", "judge", "down", "--engine", "command", "--set", 'command=["false"]')
    answers = {f"C{n}": case.answer for n, case in enumerate(GOOD, len(DEV))}
    project.submit("gate", answers, "--judge", "down", panel="mail-holdout", code=3)
    assert 'down has not finished panel "mail-holdout"' in project.run(*PROVE, code=3).stderr
    assert "no run" in project.refuses(*TUNE, "--holdout", "gate__elsewhere").lower()


def test_an_unfinished_holdout_is_incomplete_and_errors_as_wrong_promote_nothing(project):
    record(project, DEV + GOOD, panels=["mail-dev"])
    project.python("flaky", FAILS_ON_ONE)
    project.run("run", "flaky", "--panel", "mail-dev")
    project.run("run", "flaky", "--panel", "mail-holdout", code=3)
    prove, before = ("tune", "flaky__mail-dev", "--write", "--holdout"), project.snapshot()
    for name in ("flaky", "flaky__mail-holdout", "flaky__mail-holdout__1__label-v1__r1"):
        assert "incomplete" in project.run(*prove, name, code=3).stderr
    assert project.snapshot() == before
    project.run("run", "flaky", "--panel", "mail-holdout", "--errors-as-wrong")
    spam = rules(project.json(*prove, "flaky__mail-holdout", "--floor", 0.6))["spam"]
    assert spam["status"] == "review-only"
    assert spam["reason"] == "The strategy gave no answer to 1 holdout case: run it --again."


def test_a_model_that_was_replaced_after_dev_is_not_promoted_on_devs_threshold(project):
    record(project, DEV + GOOD, panels=["mail-dev"])
    weights = project.outside("models/weights", "first")
    code = FAILS_ON_ONE.replace("== 50", "< 0")
    project.python("model", code, "--set", f'mounts=["{weights.parent}"]')
    project.run("run", "model", "--panel", "mail-dev")
    weights.write_text("second")
    project.run("run", "model", "--panel", "mail-holdout")
    prove = ("--holdout", "model__mail-holdout", "--floor", 0.6)
    assert 'this changed: the mount "models"' in project.refuses("tune", "model__mail-dev", *prove)
    project.run("run", "model", "--panel", "mail-dev")
    assert rules(project.json("tune", "model__mail-dev__2", *prove))["spam"]["status"] == "act"


def test_a_wording_that_gives_its_label_to_everything_does_not_win_on_that_rule(project):
    cases = [*right(8), *right(12, "ham"), *right(5, "news")]
    record(project, cases)
    submit(project, "eager", [*[Judged("", said("SPAM"))] * 20, *[Judged("", said("ham"))] * 5], "mail-dev")
    result = project.json("compare", "eager", "gate", "--rule", "spam")
    assert (result["n"], result["better"], result["worse"], result["significant"]) == (20, 0, 12, True)


def test_what_cannot_be_tuned_is_refused_with_the_fix(project):
    cases = DEV + GOOD
    record(project, cases)
    submit(project, "other", cases, "mail-holdout")
    submit(project, "mute", [Judged("spam", said("spam", None))] * len(cases), "mail-dev")
    for words, message in (
        ((*TUNE, "--write"), "Add --holdout"),
        ((*TUNE, "--floor", 80), "Write 80% as 0.8"),
        ((*TUNE, "--floor", "nan"), "between 0 and 1"),
        ((*TUNE, "--margin", 0.2), "under 1"),
        ((*TUNE, "--positive", "spma"), 'Did you mean "spam"'),
        ((*TUNE, "--by", "team"), "--tag COLUMN"),
        ((*TUNE, "--holdout", "other"), "same strategy"),
        ((*TUNE, "--holdout", "gate__mail-dev", "--write"), "has no holdout cases"),
        (("tune", "gate__mail-holdout"), "has no dev cases"),
        (("tune", "mute"), "has a confidence"),
    ):
        assert message in project.refuses(*words)
    project.run("retract", "gate__mail-holdout", "--reason", "Leaked.")
    assert "retracted" in project.refuses(*PROVE)


def test_many_rules_fit_a_screen_and_a_look_that_writes_nothing_hides_none():
    cut = Cut(100, 10, 10, 9, 0.9, 0.6, 0.5, 0.1, 0.1)
    rules = [
        RuleDecision(f"r{n}.", threshold, "review-only", f"Needs {n}.", n, None, None, cut, cut)
        for n, threshold in enumerate([0.5] * 40 + [None] * 40)
    ]
    rules[39] = replace(rules[39], status="act")
    looks = {"attempts": 0, "opened": 0, "decisions": 0}
    on_dev = Tuning("s", "dev", None, 0.8, 0, 100, None, tuple(rules), 0, looks, ("A warning.",), None)
    looked = replace(on_dev, holdout_run="holdout", holdout_cases=100)

    def printed(tuning, details=False):
        return to_terminal(tuning_blocks(tuning, Path(), details=details))

    dev, written = printed(on_dev), printed(replace(looked, file="decision.json"))
    assert dev.startswith("Rules with a threshold: 40 of 80.") and "Needs 40." in dev
    assert written.startswith("Rules that may act alone: 1 of 80.") and "r39." in written
    assert all(len(text.splitlines()) <= 30 and "A warning." in text for text in (dev, written))
    assert all(rule.rule in printed(looked) for rule in rules[:40])
    assert all(rule.rule in printed(on_dev, details=True) for rule in rules)

    doubted = (Doubt("control", "It has no skill.", "", blocks=True),)
    rules[:20] = [replace(rule, status="act") for rule in rules[:20]]
    rules[38] = replace(rules[38], reason="No skill.", holdout=replace(cut, lower_bound=0.9), doubts=doubted)
    looked = replace(looked, rules=tuple(rules))
    short = printed(looked)
    assert len(short.splitlines()) <= 32 and all(rule.rule in short for rule in rules[:40])
    assert "11 more rules may act: r10. 9/10, " in short and "r38.: No skill." in short
    assert "has 11 more rules that may act" in printed(replace(looked, file="decision.json"))


def test_banking77s_pooled_rule_is_proven_and_no_single_label_is(project, data):
    banking, columns = data / "banking77", ("--input", "text", "--truth", "category")
    project.run("import", banking / "test.csv", "--dataset", "mail", "--task", "verdict", *columns)
    project.run("new", "strategy", "gate", "--engine", "search", "--knowledge", banking / "train.csv")
    for split in ("dev", "holdout"):
        project.run("run", "gate", "--panel", f"mail-{split}")
    pooled, *labels = project.json(*PROVE)["rules"]
    assert (pooled["status"], len(labels)) == ("act", 77) and pooled["holdout"]["automated"] > 0.9
    assert {rule["status"] for rule in labels} == {"review-only"}
    report = project.run("show", "gate__mail-dev", "--details").stdout.splitlines()
    assert len(report) < 220 and "commonest confusions" in "".join(report)
