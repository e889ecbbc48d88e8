"""Sets of labels and probabilities, from the import to the thresholds, against scikit-learn's figures."""

import csv
import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from blindtest import load_thresholds
from blindtest.records.replies import read_answer

from support.project import Project

LABELS = ["bug", "docs", "perf"]
# Model-written.
ISSUES = [
    {"id": "a", "text": "The app crashes and the manual is wrong", "labels": ["bug", "docs"]},
    {"id": "b", "text": "Slow start and then a crash", "labels": ["bug", "perf"]},
    {"id": "c", "text": "The tuning guide gives slow settings", "labels": ["docs", "perf"]},
    {"id": "d", "text": "Thanks, all good here", "labels": []},
]
SETS = ("--input", "text", "--truth", "labels", "--multi-label")


def lines(project, name, rows):
    return project.outside(name, "".join(json.dumps(row) + "\n" for row in rows))


def near(value):
    return pytest.approx(value, abs=2e-6)


def by_label(chances):
    return dict(zip(LABELS, chances.tolist(), strict=True))


def sets_of(table):
    return [[label for label, has in zip(LABELS, row, strict=True) if has] for row in table]


class Linter:
    """300 seeded cases, of which the last 100 are the holdout. "perf" is answered by chance."""

    def __init__(self, project):
        self.project, random = project, np.random.default_rng(7)
        self.true = random.random((300, 3)) < 0.4
        self.chances = np.clip(random.normal(0.25 + 0.5 * self.true, 0.15), 0.001, 0.999)
        self.chances[:, 2] = random.random(300)
        rows = [
            {"id": f"C{n}", "text": f"File {n}", "labels": labels, "side": "dev" if n < 200 else "test"}
            for n, labels in enumerate(sets_of(self.true))
        ]
        project.run(
            "import", lines(project, "lint.jsonl", rows), "--dataset", "lint", "--split", "side", *SETS
        )
        self.submit("rules", map(by_label, self.chances))

    def submit(self, strategy, answers):
        given = {f"C{n}": {"answer": answer} for n, answer in enumerate(answers)}
        self.project.submit(strategy, given, panel="lint")


@pytest.fixture(scope="module")
def linter(tmp_path_factory):
    return Linter(Project.start(tmp_path_factory.mktemp("lint")))


def assert_scores_equal(matrix, true, given, labels=None):
    scores = {score["label"]: score for score in matrix["labels"]}
    expected = metrics.precision_recall_fscore_support(true, given, labels=labels, zero_division=0)
    for key, values in zip(("precision", "recall", "f1", "cases"), expected, strict=True):
        assert [scores[label][key] for label in LABELS] == near(list(values))
    assert matrix["score"] == near(metrics.accuracy_score(true, given))
    for average in ("macro", "micro"):
        assert matrix[f"{average}_f1"] == near(metrics.f1_score(true, given, average=average))


def assert_calibration_equal(found, right, confidences):
    accuracy, mean = calibration_curve(right, confidences, n_bins=10)
    assert [each["accuracy"] for each in found["bins"]] == near(list(accuracy))
    assert [each["confidence"] for each in found["bins"]] == near(list(mean))
    sizes = [each["n"] for each in found["bins"]]
    assert found["expected_error"] == near(np.average(abs(accuracy - mean), weights=sizes))
    assert found["brier"] == near(metrics.brier_score_loss(right, confidences))


def test_multi_label_figures_equal_scikit_learns(linter):
    true, given = linter.true, linter.chances >= 0.5
    shown = linter.project.json("show", "rules")
    assert_scores_equal(shown["backtest"]["raw"], true, given)
    assert shown["backtest"]["raw"]["hamming_loss"] == near(metrics.hamming_loss(true, given))
    assert_calibration_equal(shown["backtest"]["calibration"], true.ravel(), linter.chances.ravel())
    by_case = metrics.f1_score(true, given, average="samples", zero_division=1)
    assert linter.project.rows()["rules"]["metrics"] == {"case_f1": near(by_case)}
    close = {f"C{n}" for n in range(200) if min(abs(linter.chances[n] - 0.5)) < 0.05}
    assert {case["case"] for case in shown["backtest"]["borderline"]} == close
    assert "Hamming loss" in linter.project.run("show", "rules", "--details").stdout


def test_single_label_figures_equal_scikit_learns_and_borderline_is_a_close_second(project):
    random = np.random.default_rng(3)
    chances = random.dirichlet([1, 1, 1], 120)
    true = [str(random.choice(LABELS, p=row)) for row in chances]
    given = [LABELS[at] for at in chances.argmax(axis=1)]
    rows = [{"id": f"C{n}", "text": f"Ticket {n}", "team": label} for n, label in enumerate(true)]
    project.import_tickets(rows, "--dev-share", "1")
    answers = [{"case": f"C{n}", "probabilities": by_label(row)} for n, row in enumerate(chances)]
    project.run("submit", "model", lines(project, "answers.jsonl", answers), "--panel", "tickets")
    report = project.json("show", "model")["backtest"]
    assert_scores_equal(report["raw"], true, given, LABELS)
    assert_calibration_equal(report["calibration"], np.equal(true, given), chances.max(axis=1))
    close = {f"C{n}" for n, (_, second, first) in enumerate(np.sort(chances)) if first - second < 0.1}
    assert {case["case"] for case in report["borderline"]} == close
    project.run("report", page := project.root.parent / "report.html")
    assert f"calibration error {report['calibration']['expected_error']:.3f}" in page.read_text()


def test_each_label_gets_its_own_threshold_which_the_loader_and_shadow_apply(linter, tmp_path):
    project = linter.project.copy(tmp_path)
    tuned = project.json("tune", "rules", "--margin", "0.1", "--holdout", "rules", "--write")
    rules = {rule["rule"]: rule for rule in tuned["rules"]}
    assert [rules[label]["status"] for label in rules] == ["act", "act", "review-only"]
    threshold = rules["bug"]["threshold"]
    taken, true = linter.chances[200:, 0] >= threshold, linter.true[200:, 0]
    assert rules["bug"]["holdout"]["precision"] == near(metrics.precision_score(true, taken))
    assert rules["bug"]["holdout"]["recall"] == near(metrics.recall_score(true, taken))
    assert rules["bug"]["holdout"]["base_rate"] == near(true.mean())
    loaded = load_thresholds(project.root / "scoreboard/thresholds/rules.json")
    assert loaded.acting({"bug": threshold, "docs": 0.01, "perf": 1.0}) == ["bug"]

    later = [{"id": f"N{n}", "text": f"Later file {n}", "labels": ["docs"]} for n in range(30)]
    added = project.json(
        "import", lines(project, "later.jsonl", later), "--dataset", "lint", "--append", *SETS[:4]
    )
    answers = {row["id"]: {"answer": {"bug": 0.99, "docs": 0.99}} for row in later}
    project.submit("rules", answers, panel=next(iter(added["panels"])))
    tested = {rule["rule"]: rule for rule in project.json("shadow", "rules", code=1)["rules"]}
    assert (tested["bug"]["outcome"], tested["bug"]["right"], tested["docs"]["right"]) == (
        "under-floor",
        0,
        30,
    )


def test_a_rule_is_compared_on_its_own_label_alone(linter, tmp_path):
    project, given = linter.project.copy(tmp_path), linter.chances >= 0.5
    mended = np.column_stack([given[:, :2], linter.true[:, 2]])
    project.submit(
        "mended", {f"C{n}": {"answer": each} for n, each in enumerate(sets_of(mended))}, panel="lint"
    )
    perf, bug = (project.json("compare", "mended", "rules", "--rule", rule) for rule in ("perf", "bug"))
    assert (perf["better"], perf["worse"]) == (sum(given[:, 2] != linter.true[:, 2]), 0)
    assert (bug["better"], bug["worse"]) == (0, 0)


def test_sets_are_compared_and_the_empty_set_is_a_truth_and_an_answer(project):
    imported = project.json("import", lines(project, "issues.jsonl", ISSUES), "--dataset", "issues", *SETS)
    assert (imported["task"], imported["truth"]["strong"]) == ("verdict", 4)
    cells = {
        "a": "['Docs', 'bug']",
        "b": "bug;spam;legal",
        "c": '{"docs": 0.9, "perf": 0.5, "bug": 0.1}',
        "d": "",
    }
    file = project.table("answers.csv", [{"case": id, "answer": cell} for id, cell in cells.items()])
    project.run("submit", "sheet", file, "--panel", "issues")
    project.python(
        "code", 'def predict(case):\n    return {"perf", "bug"} if "Slow" in case["input"] else set()\n'
    )
    project.run("run", "code", "--panel", "issues")
    for strategy, right in (("sheet", "acd"), ("code", "bd")):
        assert {one["case"] for one in project.json("show", strategy)["cases"] if one["weight"]} == set(right)
    project.run("erase", "issues", "c", "--reason", "Asked for.")
    assert not any(b"0.9," in path.read_bytes() for path in project.root.rglob("predictions.json"))
    project.run("validate")


@pytest.mark.parametrize(
    ("cells", "truths"),
    [
        (
            ["Bug, docs", "bug|bug", "bug", "", "#N/A"],
            [['["bug", "docs"]'], ['["bug"]'], ['["bug"]'], ["[]"], []],
        ),
        (["['a, b']", "[]", ""], [['["a, b"]'], ["[]"], []]),
    ],
)
def test_a_blank_cell_is_the_empty_set_unless_the_file_has_a_way_to_write_that(project, cells, truths):
    file = project.table("sets.csv", [{"text": f"Case {n}", "labels": cell} for n, cell in enumerate(cells)])
    project.run("import", file, "--dataset", "sets", *SETS)
    (path,) = project.root.glob("datasets/sets/**/*r1.json")
    assert [truth.get("answers", []) for truth in json.loads(path.read_text())["truths"]] == truths


@pytest.mark.parametrize(
    ("reply", "multi_label", "expected"),
    [
        ({"close": 0.8, "escalate": 0.2}, False, ("close", 0.8)),
        ({"answer": "B", "probabilities": {"a": 0.7, "b": 0.3}}, False, ("B", 0.3)),
        ({"bug": 0.2}, True, ("[]", None)),
        ({"answer": ["b", "a", "b"], "confidence": 0.6}, True, ('["a", "b"]', 0.6)),
        ({"anwser": 1, "confidence": 0.5}, False, "has no field"),
        ({"a": 1.5, "b": 0}, False, "from 0 to 1"),
        ({"probabilities": [0.1, 0.9]}, True, "go by label"),
        (["a"], False, "--multi-label"),
    ],
)
def test_the_forms_of_a_verdict(reply, multi_label, expected):
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_answer(reply, "verdict", multi_label)
    else:
        answer, _ = read_answer(reply, "verdict", multi_label)
        assert (answer.answer, answer.confidence) == expected


def test_an_export_has_the_probabilities_of_dev_cases(linter):
    rows = map(json.loads, linter.project.run("export", "rules", "--format", "jsonl").stdout.splitlines())
    given = {row["case"]: row["probabilities"] for row in rows}
    assert (given["C0"], given["C299"]) == (near(by_label(linter.chances[0])), {})
    table = csv.DictReader(linter.project.run("export", "rules").stdout.splitlines())
    assert {row["case"]: json.loads(row["probabilities"] or "{}") for row in table} == given


def test_audit_and_balance_count_each_label_of_a_set(project):
    sets = [["bug"], ["bug", "docs"], ["docs", "perf"], ["bug", "docs", "perf"], []] * 8
    rows = [
        {"id": n, "text": f"Issue {n} {'slow' * ('perf' in labels)}", "labels": labels}
        for n, labels in enumerate(sets)
    ]
    project.run("import", lines(project, "sets.jsonl", rows), "--dataset", "sets", *SETS)
    audit = project.json("audit", "sets")
    assert audit["balance"]["overall"] == {"bug": 24, "docs": 24, "perf": 16, "(none)": 8}
    assert ("slow", "perf") in [(one["value"], one["label"]) for one in audit["predictors"]]
    assert "60.0%" in project.run("audit", "sets", "--details").stdout
    panel = project.json("panel", "even", "--dataset", "sets", "--balance", "perf=50,(none)=50")
    assert (len(panel["cases"]), panel["cohort"]["balance"]["perf"]) == (16, 8)
    assert "rarer label first" in project.refuses(
        "panel", "odd", "--dataset", "sets", "--balance", "docs=50,perf=50"
    )
