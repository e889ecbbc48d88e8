"""A real ledger in a real git repository, driven through the command line."""

import contextlib
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from blindtest.cli import cli

COMMAND = [sys.executable, "-m", "blindtest"]

TEAMS = {"billing": "invoice", "login": "password", "shipping": "parcel"}

KEYWORD_STRATEGY = f"""\
def predict(case):
    return next(team for team, word in {TEAMS!r}.items() if word in case["input"])
"""


def tickets(count=30, start=1):
    """Model-written verdict cases whose team follows from one word of the text."""
    teams = list(TEAMS)
    return [
        {
            "id": f"T{n}",
            "text": f"Please help with my {TEAMS[teams[n % 3]]}, request {n}",
            "team": teams[n % 3],
        }
        for n in range(start, start + count)
    ]


class Project:
    """The ledger is `root`. Files made with `table` and `outside` lie beside it, as a user's exports do."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def start(cls, folder):
        project = cls(Path(folder) / "ledger")
        project.root.mkdir(parents=True)
        project.run("init")
        for sample in project.root.glob(".git/hooks/*.sample"):  # Most tests start by copying this ledger.
            sample.unlink()
        return project

    def copy(self, folder):
        shutil.copytree(self.root, Path(folder) / "ledger", symlinks=True)
        return Project(Path(folder) / "ledger")

    def run(self, *words, code=0, stdin=None):
        """Run a command in this process. `code=None` accepts any exit code. A traceback fails the test."""
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(cli, list(map(str, words)), input=stdin, catch_exceptions=False)
        assert code in (None, result.exit_code), f"exit {result.exit_code}:\n{result.output}"
        return result

    def json(self, *words, code=0):
        return json.loads(self.run(*words, "--json", code=code).stdout)

    def refuses(self, *words):
        """The message of a command that must exit 2 and leave the ledger as it was."""
        before = self.snapshot()
        message = self.run(*words, code=2).stderr
        assert self.snapshot() == before
        return message

    def spawn(self, *words, **options):
        """Start a command as a process of its own."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*COMMAND, *map(str, words)], cwd=self.root, **options)

    def git(self, *words, check=True):
        identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]
        done = subprocess.run(
            ["git", *identity, *map(str, words)], cwd=self.root, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--quiet", "--allow-empty", "-m", "Record")
        return self.git("rev-parse", "HEAD")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")
        return self.root / path

    def read(self, path):
        return json.loads((self.root / path).read_bytes())

    def outside(self, name, text):
        return self.write(Path("..") / name, text).resolve()

    def table(self, name, rows):
        """Write rows as CSV or, when the name says so, as JSON Lines."""
        if name.endswith(".jsonl"):
            return self.outside(name, "".join(json.dumps(row) + "\n" for row in rows))
        path = self.outside(name, "")
        with path.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def import_tickets(self, rows=None, *flags, dataset="tickets"):
        file = self.table(f"{dataset}.csv", rows or tickets())
        columns = ("--id", "id", "--input", "text", "--truth", "team")
        return self.run("import", file, "--dataset", dataset, "--task", "verdict", *columns, *flags)

    def python(self, id, code=KEYWORD_STRATEGY, *flags):
        """Make a strategy of some Python source."""
        self.run("new", "strategy", id, "--engine", "python", *flags)
        self.write(f"strategies/{id}/strategy.py", code)

    def submit(self, id, answers, *flags, panel="tickets", code=0):
        """Submit answers by case: each is text, or a dict of an answer's fields."""
        rows = [
            {"case": case, **(a if isinstance(a, dict) else {"answer": a})} for case, a in answers.items()
        ]
        return self.run("submit", id, self.table(f"{id}.jsonl", rows), "--panel", panel, *flags, code=code)

    def rows(self, *flags, group=0):
        """The board's rows without its controls, by strategy."""
        rows = self.json("board", *flags)["groups"][group]["rows"]
        return {row["strategy"]: row for row in rows if not row["control"]}

    def snapshot(self):
        """Every file of the ledger that is not git's or a cache."""
        files = (path.relative_to(self.root) for path in self.root.rglob("*") if path.is_file())
        return {
            str(p): (self.root / p).read_bytes() for p in files if p.parts[0] not in (".git", ".blindtest")
        }
