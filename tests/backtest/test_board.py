from pathlib import Path

from blindtest import Ledger
from blindtest.backtest import board
from blindtest.ledger import files

from support.project import tickets

LOGIN = {row["id"]: "login" for row in tickets()}


def test_adding_a_run_does_not_read_the_others_and_gives_the_same_board(routing, monkeypatch):
    routing.submit("earlier", LOGIN)
    read, read_bytes = [], Path.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: read.append(path) or read_bytes(path))
        routing.submit("later", dict.fromkeys(LOGIN, "billing"))
    assert "cases.json" in {path.name for path in read}
    assert not [p for p in read if "earlier" in str(p) and p.name in ("grades.json", "predictions.json")]
    before = routing.snapshot()
    routing.run("board")
    assert routing.snapshot() == before


def test_the_printed_order_leaves_the_files_in_the_ledger_s_own(routing):
    routing.submit("steady", LOGIN)
    routing.submit("shy", {case: {"abstain": True} for case in LOGIN} | {"T1": "login"})
    before = routing.snapshot()
    assert list(routing.rows("--rank-by", "gradable")) == ["shy", "steady"]
    assert routing.snapshot() == before
    routing.write("blindtest.toml", 'format = 1\nrank_by = "gradable"\n')
    assert list(routing.rows()) == ["shy", "steady"]
    routing.run("validate")


def test_a_file_that_nears_what_git_hosts_accept_brings_a_warning(project, monkeypatch):
    monkeypatch.setattr(files, "LARGE_FILE", 2_000)
    assert "git hosts refuse" in project.import_tickets().stderr


def test_the_kept_board_is_given_only_while_nothing_that_it_rests_on_has_changed(routing, monkeypatch):
    routing.submit("steady", LOGIN)
    routing.submit("shy", {case: {"abstain": True} for case in LOGIN} | {"T1": "login"})
    with monkeypatch.context() as patch:
        patch.delattr(board, "build_board")
        assert Ledger(routing.root).leaderboard().groups[0].rows[0].strategy == "steady"
    routing.write("blindtest.toml", 'format = 2\nrank_by = "gradable"\n')
    assert Ledger(routing.root).leaderboard().groups[0].rows[0].strategy == "shy"
