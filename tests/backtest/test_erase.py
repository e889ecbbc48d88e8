import hashlib
from contextlib import contextmanager

import pytest

from blindtest import Incomplete, Ledger, Watcher

from support.forging import edit
from support.project import tickets

PRIVATE = "Quillfeather"
CASES = [
    {"id": "T0", "text": f"The {PRIVATE} account's invoice is wrong", "team": f"{PRIVATE} desk"},
    *tickets(),
]
PARROT = "def predict(case):\n    return dict.fromkeys(['answer', 'justification', 'chain'], case['input'])\n"
RUN = "parrot__tickets__1__label-v1__r1"


@pytest.fixture
def recorded(project):
    project.import_tickets(CASES)
    project.python("parrot", PARROT)
    project.run("run", "parrot", "--panel", "tickets")
    project.run("override", RUN, "T0", "partial", "--reason", "It names the account.")
    project.commit()
    return project


def holders(project):
    files = (path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path for path in files if PRIVATE.lower().encode() in path.read_bytes().lower()]


def erase(project, case="T0"):
    return project.run("erase", "tickets", case, "--reason", "The customer asked.")


def test_the_text_leaves_every_file_the_grades_stay_and_the_gate_accepts_it(recorded):
    before = recorded.rows()["parrot"]
    assert holders(recorded)
    assert "history" in erase(recorded).stdout
    erase(recorded, "T5")
    assert holders(recorded) == []
    assert recorded.rows()["parrot"]["raw_accuracy"] == before["raw_accuracy"] > 0
    assert any(
        "erasure" in entry["remark"] for entry in recorded.json("validate", "--base", "HEAD")["on_trust"]
    )
    recorded.run("validate", "--require-replay")
    assert "already erased" in recorded.refuses("erase", "tickets", "T0", "--reason", "Again.")


def test_no_later_import_truth_or_run_brings_the_text_back(recorded):
    erase(recorded)
    recorded.import_tickets([*CASES, *tickets(5, start=31)], "--append")
    better = recorded.table("better.csv", [row | {"team": row["team"] + " two"} for row in CASES])
    recorded.run("truth", better, "--dataset", "tickets", "--id", "id", "--truth", "team")
    card = recorded.json("run", "parrot", "--panel", "tickets", "--again")["runs"][0]
    assert (card["n"], card["unverifiable"]) == (31, 1)
    recorded.submit("theirs", {row["id"]: row["text"] for row in CASES})
    assert holders(recorded) == []
    recorded.run("validate", "--base", "HEAD")


def test_erase_names_the_other_files_that_quote_the_case(recorded):
    recorded.write("strategies/draft/notes.md", f"As seen: {CASES[0]['text']}")
    assert "strategies/draft/notes.md" in erase(recorded).stdout


def test_an_erasure_that_also_changes_a_grade_fails_the_gate(recorded):
    erase(recorded)
    path = f"runs/{RUN}/grades.json"
    honest = hashlib.sha256((recorded.root / path).read_bytes()).hexdigest()
    edit(recorded, path, lambda grades: grades["grades"][1]["ruling"].update(grade="correct"))
    forged = hashlib.sha256((recorded.root / path).read_bytes()).hexdigest()
    (event,) = (recorded.root / "events/erasure").iterdir()
    text = event.read_text().replace(honest, forged)
    event.unlink()
    recorded.write(f"events/erasure/{hashlib.sha256(text.encode()).hexdigest()}.json", text)
    recorded.run("board")
    recorded.run("validate")
    problems = recorded.json("validate", "--base", "HEAD", code=1)["problems"]
    assert [problem["file"] for problem in problems] == [path]


def test_erasures_on_two_branches_merge_with_one_more_erase(recorded):
    base = recorded.git("rev-parse", "HEAD")
    for branch, case in (("left", "T0"), ("right", "T15")):
        recorded.git("checkout", "-b", branch, base)
        erase(recorded, case)
        recorded.commit()
    recorded.git("merge", "left", check=False)
    assert "`blindtest erase` again" in recorded.run("validate", code=1).stdout
    erase(recorded)
    recorded.commit()
    for ref in (base, "left", "HEAD~1"):
        recorded.run("validate", "--base", ref)
    erase(recorded, "T20")
    recorded.run("validate", "--base", base)


def test_a_teammate_s_copies_go_with_their_first_command_after_pulling(recorded, tmp_path):
    recorded.run("report", "--holdout")
    recorded.commit()
    theirs = recorded.copy(tmp_path / "teammate")
    erase(recorded)
    recorded.commit()
    theirs.git("pull", recorded.root, "HEAD")
    theirs.run("retract", "parrot", "--reason", "It only repeats.")
    assert holders(theirs) == []
    theirs.run("validate")


def test_a_run_that_began_before_an_erasure_does_not_record_the_text(recorded):
    class ErasesMidway(Watcher):
        @contextmanager
        def progress(self, title, done, total):
            if title.startswith("strategies/"):
                erase(recorded)
            yield lambda: None

    with pytest.raises(Incomplete, match="erased in the meantime"):
        Ledger(recorded.root, watcher=ErasesMidway()).run("parrot", panel="tickets", again=True)
    assert holders(recorded) == []
