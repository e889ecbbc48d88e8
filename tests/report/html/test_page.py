"""What the file holds, and what it must not."""

import html
import json
import re

from blindtest.backtest.opening import open_store
from blindtest.records.checks import Calibration
from blindtest.records.decisions import Cut, RuleDecision, Thresholds
from blindtest.records.parity import Misses

from support.project import tickets
from support.reports import KEEN, LAZY


def report(project, *flags):
    project.run("report", *flags)
    return (project.root / "report.html").read_text(encoding="utf-8")


def words(project, *flags):
    """What a reader without scripts sees, as one line."""
    body = report(project, *flags).partition("<body>")[2].partition("<script")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def add_event(project, event):
    store = open_store(project.root)
    with store.transaction():
        store.add_event(event)


def fork(project, id, prompt, *flags):
    project.run("new", "strategy", id, "--engine", "external", *flags)
    project.write(f"strategies/{id}/prompt.md", prompt)
    project.submit(id, {f"case-{n}": "login" for n in range(1, 71)}, panel="desk")


def test_the_report_is_one_new_file_and_the_same_each_time(desk):
    before = desk.snapshot()
    assert desk.json("report") == {"path": str(desk.root / "report.html")}
    first = desk.snapshot()
    assert first.keys() - before.keys() == {"report.html"} and before.items() <= first.items()
    assert desk.run("report").stdout == f"{desk.root / 'report.html'}\n"
    assert desk.snapshot() == first


def test_every_sentence_of_the_board_is_on_the_page(demo):
    page = words(demo)
    for group in demo.json("board")["groups"]:
        for sentence in (group["sentence"], group["judge_check"]["sentence"], *group["warnings"]):
            assert sentence in page
    assert page.index("truth r2") < page.index("truth r1")
    assert "Change from truth r1" in page and "Accuracy against reading time" in page


def test_the_checks_say_how_far_to_trust_the_result(desk):
    page = words(desk)
    for check in ("✓ Truth Strong throughout", "! Blinding Taken on trust", "✓ Judge A fixed rule"):
        assert check in page
    assert "! Control Beaten by 1 of 2 lazy does not clearly beat the control" in page
    add_event(desk, Calibration("label-v1", n=50, agreement=0.6, kappa=0.2))
    assert "! Judge Agreement is in doubt" in words(desk)


def test_holdout_text_stays_out_and_the_page_says_so(desk):
    page = report(desk)
    assert "sealed" not in page
    assert "plain question" in page and "their text is left out of this report" in page


def test_a_findings_quotes_are_shown_but_not_those_of_a_hidden_holdout_case(findings):
    shown = findings.run("show", "mine", "dev").stdout
    assert "Distilled by labels." in shown and "“Cause: the <b>plain</b> pool was too small.”" in shown
    assert "sealed" not in report(findings) + findings.run("show", "mine", "--json").stdout
    assert "sealed" not in findings.refuses("show", "mine", "holdout")
    assert "No person has checked any of the 2 distilled findings" in words(findings)
    assert "sealed" in findings.json("show", "mine", "holdout", "--holdout")["quotes"][0]


def test_asking_for_the_holdout_is_one_look_for_each_strategy(desk):
    desk.submit("lazy", {f"case-{n}": "login" for n in range(61, 71)}, panel="desk-holdout")
    looks = {strategy: row["holdout_looks"] for strategy, row in desk.rows().items()}
    page = report(desk, "--holdout")
    for text in ("sealed question", "sealed-team", "sealed guess", "sealed note", "recorded as a look"):
        assert text in page
    desk.run("validate")
    assert {name: row["holdout_looks"] - 1 for name, row in desk.rows().items()} == looks


def test_a_summary_holds_no_case_text_at_all(desk):
    fork(desk, "first", "Route it.\n")
    fork(desk, "second", "Route it.\nA plain question goes to billing.\n", "--forked-from", "first")
    desk.run("retract", LAZY, "--reason", "It had seen the plain question.")
    full, summary = report(desk), report(desk, "--summary")
    texts = ("case-3", "plain question", "billing", "login", "first step", "second thought", "area=north")
    assert [text for text in texts if text not in full] == []
    assert [text for text in (*texts, "sealed", "Route it") if text in summary] == []
    assert "keen leads" in summary and "forked from first" in summary


def test_a_fork_shows_what_changed_in_its_prompt(desk):
    fork(desk, "first", "Route it.\nGuess.\n")
    fork(desk, "second", "Route it.\nAsk <b>first</b>.\n", "--forked-from", "first")
    page = report(desk)
    assert re.search(r"<del [^>]*>Guess\.</del>\s*<ins [^>]*>Ask &lt;b&gt;first&lt;/b&gt;\.</ins>", page)


def test_a_prompt_that_learned_from_the_holdout_is_holdout_text(desk):
    fork(desk, "first", "Route it.\n")
    lesson = ("--note", "missed", "--amendment", "Mind the sealed question.", "--holdout")
    desk.run("triage", "first", "case-61", "miss", *lesson)
    desk.run("amend", "first", "--as", "second", "--holdout")
    desk.submit("second", {f"case-{n}": "login" for n in range(1, 71)}, panel="desk")
    assert "sealed" not in report(desk)
    assert "Mind the sealed question." in report(desk, "--holdout")


def test_a_prompt_that_holds_a_holdout_case_is_holdout_text(project):
    secret = "The courier left my blue parcel with a neighbour who has since moved to Lisbon"
    rows = [row | {"split": "dev"} for row in tickets(3)]
    rows.append({"id": "H", "text": secret, "team": "shipping", "split": "holdout"})
    project.import_tickets(rows, "--split", "split")
    for id, prompt, flags in (("first", "Route it.", ()), ("second", secret, ("--forked-from", "first"))):
        project.run("new", "strategy", id, "--engine", "external", *flags)
        project.write(f"strategies/{id}/prompt.md", prompt)
        project.submit(id, {row["id"]: "login" for row in rows})
    assert "Lisbon" not in report(project) and "may quote holdout cases" in words(project)


def test_an_erased_case_leaves_no_text_in_the_report(desk):
    assert "number7x" in report(desk)
    desk.run("erase", "desk", "case-7", "--reason", "asked to")
    assert "number7x" not in report(desk)


def test_verdicts_get_a_confusion_matrix_and_a_precision_curve_from_dev(desk):
    page = words(desk)
    assert (
        "keen on 60 dev cases. Macro-F1 0.917 Truth billing login Recall Precision F1 billing 27 3 90.0%"
        in page
    )
    assert re.search(r"0\.3 91\.7% \S+ 100\.0% 0\.4 100\.0% \S+ 91\.7%", page)


def test_retrieval_shows_the_newest_misses_or_how_to_get_them(project):
    golden = project.table("golden.jsonl", [{"id": "q", "query": "backups", "expected": ["backup.md"]}])
    corpus = project.outside("docs/backup.md", "How to make backups").parent
    project.run("import", golden, "--dataset", "docs", "--task", "retrieval", "--corpus", f"docs={corpus}")
    project.submit("one", {"q": ["backup.md"]}, panel="docs")
    assert "blindtest misses RUN" in words(project) and "Ranking metrics" in words(project)
    project.run("new", "judge", "graded", "--engine", "ranking")
    project.write("judges/graded/judge.json", '{"engine": "ranking", "settings": {"metric": "ndcg"}}')
    add_event(project, Misses(project.rows()["one"]["run"], 10, 200, hit=7, buried=2, unreachable=1))
    assert "10 served, 200 searched 7 hit 2 buried 1 unreachable" in words(project)
    project.run("regrade", "--panel", "docs", "--judge", "graded")
    assert "100.0% (mean ndcg@10)" in words(project)


def test_a_ledger_with_nothing_ranked_still_gets_a_report(project, desk):
    assert "No runs yet." in words(project)
    for run in (KEEN, LAZY):
        desk.run("retract", run, "--reason", "a mistake")
    assert "Every run here was retracted" in words(desk)


def test_one_case_is_spoken_of_in_the_singular(project):
    project.import_tickets(tickets(1))
    project.submit("only", {"T1": "login"})
    assert "1 case was graded" in words(project)


def test_a_report_goes_to_a_new_folder_and_needs_no_ending(project):
    for _ in range(2):
        project.run("report", "../new/folder/page")
    assert "No runs yet." in (project.root / "../new/folder/page").read_text(encoding="utf-8")


def test_a_report_replaces_nothing_but_a_page(desk):
    assert "not replaced" in desk.refuses("report", "blindtest.toml", "--holdout")
    assert "ledger's own files" in desk.refuses("report", "strategies/keen/report.html")
    assert "not an ordinary file" in desk.refuses("report", ".")
    assert "not an ordinary file" in desk.refuses("report", "-")
    assert "would not open as .pdf" in desk.refuses("report", "report.pdf")
    assert "Choose one" in desk.refuses("report", "--summary", "--holdout")


def test_who_beats_whom_gives_the_gap_between_the_scores(desk):
    keen, lazy = (row["raw_accuracy"] for row in desk.rows().values())
    assert f"▲ +{100 * (keen - lazy):.1f} 2 lazy ▼ -{100 * (keen - lazy):.1f}" in words(desk)


def test_a_tag_that_is_the_truth_gives_no_holdout_case_away(project):
    rows = [row | {"split": "dev", "queue": row["team"], "area": "north"} for row in tickets(6)]
    rows += [
        {"id": id, "text": id * 3, "team": team, "split": "holdout", "queue": queue, "area": "south"}
        for id, team, queue in (("H1", "sealed-a", "SEALED A"), ("H2", "sealed-b", "sealed-a"))
    ]
    project.import_tickets(rows, "--split", "split", "--tag", "queue", "--tag", "area")
    project.submit("one", {row["id"]: "login" for row in rows})
    exported = project.run("export", "--format", "jsonl").stdout
    assert "sealed" not in (report(project) + exported + str(project.json("show", "one")["cases"])).lower()
    assert json.loads(exported.splitlines()[-1])["tags"] == ["area=south"]
    assert "Only dev cases count" in words(project) and "south 2 cases" in words(project)
    assert "By area" not in words(project, "--summary")
    assert "SEALED A 1 case" in words(project, "--holdout")


def test_a_refused_threshold_is_shown_with_its_reason(desk):
    cut = Cut(
        cases=10, accepted=8, judged=8, right=6, precision=0.75, lower_bound=0.41, recall=1, automated=0.8
    )
    rules = (
        RuleDecision("billing", 0.7, "review-only", "It fell short.", None, "billing", None, cut, cut),
        RuleDecision("login", 0.9, "act", "", None, "login", None, cut, cut),
    )
    add_event(desk, Thresholds("keen", "desk", KEEN, KEEN, 0.8, rules))
    page, summary = words(desk), words(desk, "--summary")
    assert "billing It fell short. refused 0.7 6 / 8 75.0% 41.0% 80.0% login acts 0.9" in page
    assert "keen: 1 of 2 rules may act alone" in summary and "billing" not in summary
    desk.run("retract", KEEN, "--reason", "a mistake")
    assert "keen: 0 of 2 rules may act alone" in words(desk)


def test_a_forward_score_stands_beside_the_raw_one_and_supersedes_the_old_panel(project):
    project.import_tickets(tickets(6), "--description", "Tickets of <b>May</b>")
    project.python("keywords")
    project.run("run", "keywords", "--panel", "tickets")
    project.import_tickets(tickets(3, start=7), "--append")
    project.run("run", "keywords", "--panel", "tickets-002")
    page = words(project)
    assert "forward 100.0%, n = 3" in page and "Forward: the score on cases" in page
    file = report(project)
    groups = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', file)[1])["groups"]
    (run,) = groups["tickets-002__label-v1__r1"]["runs"]
    assert "&amp;forward=1" in file and sum(map(bool, run["columns"]["forward"])) == 3
    assert "Tickets of <b>May</b>" in page
    assert page.count("This result is superseded") == 1 and "later in Panel tickets-002" in page


def test_the_boards_own_words_are_explained_where_they_stand(project):
    text = "The nightly export stops with a timeout after the database was moved to the new rack"
    rows = [
        {"id": "a", "text": text, "fix": text},
        {"id": "b", "text": "No mail", "fix": "The disk was full."},
    ]
    columns = ("--id", "id", "--input", "text", "--truth", "fix", "--task", "diagnosis")
    project.run("import", project.table("d.csv", rows), "--dataset", "d", *columns)
    project.run("new", "strategy", "peeks", "--engine", "external")
    project.write("strategies/peeks/prompt.md", text)
    for id, answer, cost in (("peeks", "No idea.", 2), ("cheap", "The disk was full.", 1)):
        project.submit(id, {row["id"]: {"answer": answer, "cost": cost} for row in rows}, panel="d")
    page = words(project)
    for opening in ("An echo truth mostly repeats", "Best trade-off: no other", "Contaminated: the text of"):
        assert opening in page
    assert "In-sample:" not in page and "A weak truth" not in page
