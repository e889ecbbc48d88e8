import json
import subprocess
from pathlib import Path

import jsonschema

from blindtest.cli import cli
from blindtest.cli.app import SECTIONS
from blindtest.ledger.kinds import KINDS, type_of

from support.guides import REPOSITORY
from support.project import COMMAND, Project


def test_a_new_ledger_validates_and_is_not_started_twice(project):
    assert project.json("validate")["ok"]
    assert {path.name for path in (project.root / "judges").iterdir()} == {
        "label-v1",
        "reference-v1",
        "ranking-v1",
    }
    assert project.read("judges/reference-v1/judge.json")["settings"]["revision"] == 1
    assert "already a ledger" in project.refuses("init")


def test_a_ledger_joins_the_repository_that_it_lies_in_whatever_that_ignores(tmp_path):
    outer = Project(tmp_path)
    outer.git("init")
    outer.write(".gitignore", "runs/\ndatasets\ntickets/\n*.json\n")
    outer.run("init", "evals/support")
    inner = Project(tmp_path / "evals" / "support")
    inner.import_tickets()
    inner.submit("guess", {f"T{n}": "login" for n in range(1, 31)})
    outer.commit()
    assert not (inner.root / ".git").exists()
    assert "evals/support" in (tmp_path / ".github/workflows/blindtest-evals-support.yml").read_text()
    outer.git("clone", "--quiet", ".", "clone")
    assert outer.json("-C", "clone/evals/support", "validate")["runs"] == 1


def test_init_keeps_a_folder_s_own_git_rules_and_refuses_its_folders(tmp_path):
    folder = Project(tmp_path)
    folder.write("a/.gitignore", "secret.txt")
    folder.run("init", "a")
    assert (tmp_path / "a/.gitignore").read_text().startswith("secret.txt\n")
    folder.write("b/runs/notes.txt", "mine")
    assert "already holds runs/" in folder.refuses("init", "b")


def test_the_ledger_is_found_upward_and_its_absence_is_explained(project, tmp_path):
    assert Project(project.root / "judges" / "label-v1").json("validate")["ok"]
    assert "blindtest init" in Project(tmp_path).refuses("board")


def test_a_later_format_is_refused_with_the_fix(project):
    project.write("blindtest.toml", "format = 99\nnovelty = true\n")
    assert "Upgrade blindtest" in project.refuses("board")
    assert "Upgrade blindtest" in project.refuses("validate")


def test_the_printed_git_add_line_stages_all_that_was_written(project):
    project.commit()
    line = project.import_tickets().stderr.splitlines()[-1]
    subprocess.run(line.removeprefix("To keep this: "), shell=True, cwd=project.root, check=True)
    assert {line[:2] for line in project.git("status", "--porcelain").splitlines()} == {"A "}


def test_the_git_add_line_names_the_whole_ledger_only_when_it_holds_nothing_else(project):
    assert project.import_tickets().stderr.endswith(" add .\n")
    for stray in ("export.csv", "judges/draft/notes.md"):
        project.write(stray, "Not evidence.")
    line = project.run("new", "strategy", "mine", "--engine", "python").stderr.splitlines()[-1]
    subprocess.run(line.removeprefix("To keep this: "), shell=True, cwd=project.root, check=True)
    assert project.git("ls-files", "--others", "--exclude-standard").split() == [
        "export.csv",
        "judges/draft/notes.md",
    ]
    assert "strategies" in line.split()


def test_the_demo_shows_both_truths_and_can_be_built_again(demo):
    before = demo.snapshot()
    printed = demo.run("demo", ".").stdout
    assert demo.snapshot() == before
    assert "model-written" in printed and len(printed.splitlines()) <= 20
    assert (REPOSITORY / "README.md").read_text().split("```text\n")[1].partition("```")[0] in printed
    old, new = sorted(demo.json("board")["groups"], key=lambda group: group["truth"])
    assert new["sentence"] in printed
    for row in new["changes"]["rows"]:
        [line] = [line for line in printed.splitlines() if line.startswith(f"{row['name']}  ")]
        assert line.index(f"{row['before']:.1%}") < line.rindex(f"{row['after']:.1%}")
    assert (old["findings"], new["findings"]["findings"]) == (None, 100)
    assert new["truth_quality"]["strong"] > new["n"] * 0.9
    assert len(new["changes"]["rows"]) == 4


def test_the_board_keeps_its_key_and_lesser_tables_for_details(demo):
    brief, full = (demo.run("board", *flags).stdout for flags in ((), ("--details",)))
    for detail in ("cases with strong truth", "Efficiency.", "Could be: "):
        assert detail in full and detail not in brief
    assert "Change from truth r1" in brief and "`blindtest board --panel tickets --details`" in brief


def test_the_demo_leaves_other_folders_alone(routing):
    assert "holds other files" in routing.refuses("demo", ".")


def test_every_file_of_the_demo_fits_its_published_schema(demo):
    names = {kind: name for name, (_, kind) in KINDS.items()}
    checked = set()
    demo.run("retract", "symptoms__tickets__1__reference-v1__r1", "--reason", "To have an event.")
    for path, data in demo.snapshot().items():
        if (kind := type_of(path)) and kind not in checked:
            jsonschema.validate(json.loads(data), demo.read(f"schemas/{names[kind]}.schema.json"))
            checked.add(kind)
    assert {names[kind] for kind in names.keys() - checked} == {"thresholds"}, "the demo tunes nothing"


def test_help_lists_every_command_and_imports_nothing_heavy():
    assert set(cli.commands) == {name for names in SECTIONS.values() for name in names}
    done = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"msgspec", "rich", "numpy", "asyncio", "openai", "tantivy"}


def test_a_file_is_found_from_here_or_else_from_the_ledger(project, tmp_path):
    for name in ("../here.csv", "there.csv"):
        project.write(name, "input,truth\nThe disk is full,storage\n")
        dataset = Path(name).stem
        assert (
            Project(tmp_path).json("-C", "ledger", "import", f"{dataset}.csv", "--dataset", dataset)["cases"]
            == 1
        )
