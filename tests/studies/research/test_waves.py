import json
import re
import signal
import time

from support.guides import run_guide
from support.research import agent, concepts, hand_in, result, start, states

PROBLEMS = {
    "invoice": ("Charged twice on invoice {}", "The payment was retried, so refund the duplicate."),
    "password": ("Password reset {} expired", "Links last an hour, so send a fresh link."),
    "parcel": ("Parcel {} stuck at customs", "The declaration is missing, so upload it."),
    "voucher": ("Voucher {} rejected at checkout", "The basket is under the minimum spend."),
}
REPLIES = {word: result(fix, subject=sign.format("")) for word, (sign, fix) in PROBLEMS.items()}


def support_desk(project, holdout="Kiosk {} beeps loudly", fix="{}"):
    rows = [(sign.format(n + 10), truth, "dev") for sign, truth in PROBLEMS.values() for n in range(3)]
    rows += [(holdout.format(n + 10), "Unplug the kiosk.", "holdout") for n in range(6)]
    table = [{"id": f"T{n}", "q": q, "a": fix.format(a), "split": s} for n, (q, a, s) in enumerate(rows)]
    columns = ("--id", "id", "--input", "q", "--truth", "a", "--split", "split")
    project.run("import", project.table("desk.csv", table), "--dataset", "desk", *columns)
    return start(project)


def covered(project):
    return project.json("research", "coverage", "kb")["covered"]


def test_two_troubled_waves_raise_coverage_and_reach_the_board(project):
    support_desk(project)
    assert covered(project) == 0

    project.run("research", "plan", "kb", "--topic", "invoice", "--topic", "password")
    hanging = agent(project, invoice=REPLIES["invoice"], password="hang")
    with project.spawn("research", "run", "kb", *hanging, "--jobs", "1") as process:
        while process.poll() is None and not (project.root / "research/kb/results/invoice.json").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert states(project) == {"invoice": "researched", "password": "prompted"}
    assert project.json("research", "run", "kb", *agent(project, **REPLIES))["researched"] == ["password"]
    project.run("research", "merge", "kb")
    assert covered(project) == 6

    added = project.json("research", "plan", "kb")["added"]
    titles = {id: concepts(project)[id]["title"] for id in added}
    parcel, voucher = (next(id for id in added if word in titles[id]) for word in ("parcel", "voucher"))
    assert len(added) == 2
    project.run("research", "run", "kb", *agent(project, **REPLIES | {"parcel": '{"findings": ['}), code=3)
    project.run("research", "merge", "kb")
    assert (states(project)[parcel], states(project)[voucher]) == ("blocked", "merged")
    assert covered(project) == 9
    project.run("research", "run", "kb", *agent(project, **REPLIES))
    project.run("research", "merge", "kb")
    assert covered(project) == 12
    assert project.json("research", "plan", "kb")["added"] == []

    project.run("run", "kb", "--panel", "desk-dev")
    assert project.rows()["kb"]["correct"] == 12
    project.run("validate", "--replay")
    assert project.read("strategies/kb/strategy.json")["knowledge_sources"][-1] == "research/kb"


def test_neither_truth_nor_holdout_has_any_bearing(project, tmp_path):
    def research(ledger):
        for truth in ledger.root.glob("datasets/*/*/resolutions-*.json"):
            truth.unlink()
        said = [ledger.json("research", step, "kb") for step in ("plan", "run")]
        hand_in(ledger, said[0]["added"][0], REPLIES["invoice"])
        said += [ledger.json("research", step, "kb") for step in ("merge", "coverage")]
        return said, {path: data for path, data in ledger.snapshot().items() if "research/" in path}

    other = support_desk(project.copy(tmp_path / "other"), "Invoice {} smells of kiosk", "Never: {}")
    said, files = research(support_desk(project))
    assert (said, files) == research(other)
    assert said[-1]["n"] == 12
    assert "has no dev cases" in project.refuses("research", "coverage", "kb", "--panel", "desk-holdout")


def test_an_agent_cannot_read_the_ledger_or_be_handed_it(project):
    support_desk(project).run("research", "plan", "kb", "--topic", "invoice")
    truth = project.root / "datasets/desk/001/resolutions-r1.json"
    script = project.outside("peek.py", f"open({str(truth)!r})")
    said = project.run("research", "run", "kb", "--agent", f"python {script}", code=3).stderr
    assert "hidden from all code" in said or re.search("No such file|Permission denied", said)
    assert "would show the agent" in project.refuses("research", "run", "kb", "--agent", f"cat {truth}")
    mount = f"mounts={json.dumps([str(truth.parent)])}"
    assert "datasets" in project.refuses("research", "run", "kb", "--agent", "cat", "--set", mount)


def test_the_guide_runs(tmp_path):
    assert "Answer the 5 prompts in research/handbook/prompts/" in run_guide("research.md", tmp_path)
