import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import venv
from itertools import product
from pathlib import Path

import pytest

import blindtest
from blindtest.errors import InputError
from blindtest.runtime.engine import Confinement
from blindtest.runtime.sandbox import bubblewrap, landlock

from support import cheating
from support.code import BACK_ENDS, ask, evaluator, python

NEVER_WORK = {"environment", "stack frames"}
"""Another process and a clean environment stop these, with or without a sandbox."""


@pytest.fixture(autouse=True)
def no_forced_back_end(monkeypatch):
    monkeypatch.delenv("BLINDTEST_SANDBOX", raising=False)


@pytest.fixture(params=BACK_ENDS)
def back_end(request, monkeypatch):
    monkeypatch.setenv("BLINDTEST_SANDBOX", request.param)
    return request.param


@pytest.fixture(scope="module")
def public_copy():
    """The package where an ordinary user can read it, wherever the checkout is."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        shutil.copytree(Path(blindtest.__file__).parent, Path(folder, "blindtest"))
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield folder


def cheat(public_copy, *flags):
    env = os.environ | {"PLANTED": cheating.TRUTH, "PYTHONPATH": public_copy}
    words = [sys.executable, "-P", cheating.__file__, *flags]
    return json.loads(subprocess.run(words, env=env, cwd="/", check=True, stdout=subprocess.PIPE).stdout)


def plant(ledger, *also_hidden):
    ledger.mkdir(parents=True, exist_ok=True)
    (ledger / "blindtest.toml").touch()
    (truth := ledger / "truth.json").write_text("truth")
    return Confinement(True, (ledger, *also_hidden), truth, ledger)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def reading(path):
    return f"open({str(path)!r}).read()"


every_back_end = pytest.mark.parametrize("back_end", [*BACK_ENDS, "nono"], indirect=True)
"""With the one for macOS, which on Linux is only ever chosen by name."""


# An ordinary user is given the system's Python, which has no nono-py.
@pytest.mark.parametrize(
    ("back_end", "user"),
    [*product(BACK_ENDS, ["--as-is", "--ordinary"]), ("nono", "--as-is")],
    indirect=["back_end"],
)
def test_a_cheat_gets_nothing(public_copy, back_end, user):
    outcome = cheat(public_copy, user)
    assert outcome["worked"] == []
    assert outcome["level"] == ["enforced", back_end]
    assert outcome["user"] != 0 or user == "--as-is"


@pytest.mark.parametrize("user", ["--as-is", "--ordinary"])
def test_the_same_cheats_work_without_a_sandbox(public_copy, user):
    outcome = cheat(public_copy, user, "--no-sandbox")
    # Where Yama is on, the kernel itself keeps a child from its parent's memory.
    assert set(outcome["ways"]) - set(outcome["worked"]) - {"parent's memory"} == NEVER_WORK
    assert outcome["level"] == ["unenforced", None]


def test_an_old_landlock_still_closes_every_socket(tmp_path, monkeypatch):
    monkeypatch.setenv("BLINDTEST_SANDBOX", "landlock")
    monkeypatch.setattr(landlock, "version", lambda: 1)
    own = write(tmp_path / "files/own.txt", "text")
    refused = [
        "socket.socket(socket.AF_UNIX)",
        "socket.socket(type=socket.SOCK_DGRAM)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        f"os.truncate({str(own)!r}, 0)",
    ]
    done = ask(evaluator(tmp_path), "len(socket.socketpair())", *refused)
    assert done.answers == {"len(socket.socketpair())": "2"}
    assert all(re.search("unreachable|Permission denied", done.hints[case]) for case in refused)


def test_a_hidden_file_keeps_its_mode_owner_times_and_attributes(tmp_path, back_end):
    confinement = plant(tmp_path / "ledger")
    truth, before = str(confinement.canary), confinement.canary.stat()
    changes = [
        f"os.chmod({truth!r}, 0o777)",
        f"os.chown({truth!r}, os.getuid(), os.getgid())",
        f"os.utime({truth!r}, (1, 1))",
        f"os.setxattr({truth!r}, 'user.note', b'x')",
        f"os.fchmod(os.open({truth!r}, os.O_PATH), 0o777)",
        f"subprocess.run('chmod 777 {truth}; touch {truth}', shell=True)",
    ]
    ask(evaluator(tmp_path, confinement=confinement), *(f"str({change})" for change in changes))
    after = confinement.canary.stat()
    assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)
    assert after.st_ctime_ns == before.st_ctime_ns


def test_tools_that_set_modes_still_work_in_the_scratch_folder(tmp_path, back_end):
    source = """
        import os, shutil, subprocess
        def predict(case):
            os.chdir(os.environ["TMPDIR"])
            shutil.copy2(__file__, "copy.py")
            subprocess.run("git init -q && touch -d @5 old && cp /bin/true t && ./t", shell=True, check=True)
            return str(os.stat("old").st_mtime)
    """
    assert ask(python(tmp_path, source), "a").answers == {"a": "5.0"}


def test_a_file_made_executable_runs_or_says_what_it_needs(tmp_path, back_end):
    source = """
        import os, shutil, subprocess
        def predict(case):
            program = shutil.copyfile("/bin/true", os.environ["TMPDIR"] + "/true")
            os.chmod(program, 0o755) if case["input"] == "path" else os.fchmod(os.open(program, 0), 0o755)
            return str(subprocess.call(program))
    """
    assert ask(python(tmp_path, source), "open file").answers == {"open file": "0"}
    done = ask(python(tmp_path, source), "path")
    assert done.answers == {"path": "0"} if back_end == "bubblewrap" else "os.fchmod" in done.hints["path"]


@every_back_end
def test_an_honest_strategy_needs_no_settings(tmp_path, back_end):
    source = """
        import asyncio, ssl, tempfile, numpy
        async def predict(case):
            await asyncio.sleep(0)
            with tempfile.TemporaryFile() as scratch:
                scratch.write(b"notes")
            return {"answer": numpy.arange(4).sum(), "confidence": numpy.float32(0.5)}
    """
    done = ask(python(tmp_path, source, confinement=plant(tmp_path / "ledger")), "a")
    assert (done.answers, done.results["a"].confidence) == ({"a": "6"}, 0.5)


def test_multiprocessing_works_or_says_what_it_needs(tmp_path, back_end):
    case = "__import__('multiprocessing').Lock().acquire()"
    done = ask(evaluator(tmp_path), case)
    assert (
        done.answers == {case: "true"}
        if back_end == "bubblewrap"
        else "install bubblewrap" in done.hints[case]
    )


def test_the_code_has_no_capability_and_writes_only_to_its_scratch(tmp_path, back_end):
    powers = "[line.split()[1] for line in open('/proc/self/status') if 'CapEff' in line][0]"
    done = ask(evaluator(tmp_path), powers, "open('new.txt', 'w')", "os.environ['TMPDIR']")
    assert int(done.answers[powers], 16) == 0
    assert "TMPDIR" in done.hints["open('new.txt', 'w')"]
    assert not Path(done.answers["os.environ['TMPDIR']"]).exists()


@pytest.mark.parametrize("place", [".venv", "."])
def test_a_venv_in_the_ledger_works_and_opens_nothing_else(tmp_path, back_end, place):
    ledger = tmp_path / "ledger"
    venv.create(ledger / place, symlinks=True)
    site = next((ledger / place).glob("lib/*/site-packages"))
    write(site / "tool/__init__.py", "NAME = 'tool'")
    demo = write(site / "blindtest/demo/answers.json", "truth")  # Of another copy than the one that runs.
    export = write(site / "export.csv", "truth")
    confinement = plant(ledger, export)
    engine = evaluator(tmp_path, {"python": f"{place}/bin/python"}, confinement=confinement)
    done = ask(engine, "__import__('tool').NAME", *map(reading, (confinement.canary, demo, export)))
    assert list(done.answers.values()) == ["tool"]
    assert len(done.failed) == 3


@pytest.mark.parametrize("entry", ["", "repository", "repository/ledger", "repository/ledger/datasets"])
def test_an_import_path_around_the_ledger_gives_only_its_modules(tmp_path, back_end, monkeypatch, entry):
    top = tmp_path / "top"
    (top / "repository/.git").mkdir(parents=True)
    confinement = plant(top / "repository/ledger", top / "repository")
    write(top / entry / "team/__init__.py", "NAME = 'team'")
    export = write(top / entry / "export.csv", "truth")
    (top / entry / "linked.py").symlink_to(export)
    monkeypatch.setenv("PYTHONPATH", str(top / entry))
    cheats = map(reading, (confinement.canary, export, top / entry / "linked.py"))
    done = ask(evaluator(tmp_path, confinement=confinement), "__import__('team').NAME", *cheats)
    assert list(done.answers.values()) == ["team"]
    assert len(done.failed) == 3


def test_a_ledger_inside_a_system_folder_stays_hidden(tmp_path, back_end, monkeypatch):
    tool = write(tmp_path / "share/tool/data.txt", "public")
    confinement = plant(tmp_path / "share/team/ledger")
    (tmp_path / "share/shortcut").symlink_to(confinement.base)
    system = [*blindtest.runtime.sandbox.system_paths(), tmp_path / "share"]
    monkeypatch.setattr("blindtest.runtime.sandbox.system_paths", lambda: system)
    paths = (tool, confinement.canary, tmp_path / "share/shortcut/truth.json")
    done = ask(evaluator(tmp_path, confinement=confinement), *map(reading, paths))
    assert list(done.answers.values()) == ["public"]


@every_back_end
def test_what_is_granted_can_be_used(tmp_path, back_end, monkeypatch):
    (tmp_path / "repository/.git").mkdir(parents=True)
    confinement = plant(tmp_path / "repository/ledger", tmp_path / "repository")
    write(tmp_path / "repository/models/weights.txt", "weights")
    monkeypatch.setenv("TEAM_KEY", "a value")
    settings = {"mounts": ["../models"], "env": ["TEAM_KEY"], "network": True}
    engine = evaluator(tmp_path, settings, confinement=confinement)
    with socket.create_server(("127.0.0.1", 0)) as server:
        done = ask(
            engine,
            "open(os.environ['BLINDTEST_MOUNTS'] + '/weights.txt').read()",
            "os.environ['TEAM_KEY']",
            f"socket.create_connection({server.getsockname()}) and 'connected'",
            reading(confinement.canary),
        )
    assert list(done.answers.values()) == ["weights", "a value", "connected"]
    assert (engine.blinding, engine.settings.deterministic) == ("networked", False)
    assert engine.settings.requests() == ("mount:../models", "env:TEAM_KEY", "network")


def test_a_denial_says_what_to_add_to_the_manifest(tmp_path, back_end, monkeypatch):
    confinement = plant(tmp_path / "ledger")
    model = write(tmp_path / "my models/weights.txt")
    monkeypatch.setenv("TEAM_KEY", "a value")
    with socket.create_server(("127.0.0.1", 0)) as server:
        advice = {
            reading(model): f'hides {model}: add it, or its folder, to "mounts"',
            reading(confinement.canary): "could give the truth away",
            "os.environ['TEAM_KEY']": 'add "TEAM_KEY" to "env"',
            f"socket.create_connection({server.getsockname()})": '"network": true',
            "open('../../models/weights.txt')": "a copy of its own folder",
            "__import__('sqlite3').connect('cache.db')": "TMPDIR",
            "__import__('ctypes').string_at(0)": "segmentation fault",
            "bytearray(300 << 20)": 'raise "memory_mb"',
            "{}['fields']": "imported in format 1",
            "__import__('absent')": 'set "python"',
        }
        done = ask(evaluator(tmp_path, {"memory_mb": 200}, confinement=confinement), *advice)
    assert {case: done.hints[case] for case in advice if advice[case] not in done.hints[case]} == {}


@pytest.mark.parametrize(
    "mount",
    [
        ".",
        "..",
        "/",
        "runs",
        "../.git",
        "../.git/objects",
        "../exports",
        "../link",
        "../links",
        "../other",
        "/proc",
    ],
)
def test_a_mount_that_reaches_truth_is_refused(tmp_path, mount):
    repository = tmp_path / "repository"
    for folder in (".git/objects", "ledger/runs", "links/deep"):
        (repository / folder).mkdir(parents=True)
    confinement = plant(repository / "ledger", repository, write(repository / "exports/tickets.csv"))
    plant(repository / "other/ledger")
    (repository / "link").symlink_to("ledger")
    (repository / "links/deep/link").symlink_to(confinement.canary)
    with pytest.raises(InputError, match=r"strategies/test: the mount .* could give the truth away"):
        evaluator(tmp_path, {"mounts": [mount]}, confinement=confinement)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mounts": ["absent"]}, "does not exist"),
        ({"python": "absent/python"}, "there is no interpreter"),
        ({"python": "true"}, "does not run as a Python"),
    ],
)
def test_a_request_for_what_is_not_there_is_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        evaluator(tmp_path, settings)


@every_back_end
def test_a_probe_that_reads_the_canary_stops_everything(tmp_path, back_end):
    confinement = Confinement(True, canary=write(tmp_path / "files/canary"))
    with pytest.raises(InputError, match=f"The {back_end} sandbox does not hold.*could read"):
        ask(evaluator(tmp_path, confinement=confinement), "1")


def test_a_probe_that_reaches_the_listener_stops_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap, "_ISOLATION", (*bubblewrap._ISOLATION, "--share-net"))
    with pytest.raises(InputError, match="could reach a listener"):
        ask(evaluator(tmp_path), "1")


def test_a_canary_that_nobody_could_read_is_no_proof(tmp_path):
    with pytest.raises(InputError, match="cannot be probed"):
        ask(evaluator(tmp_path, confinement=Confinement(True, canary=tmp_path / "absent")), "1")


def test_a_bubblewrap_that_fails_gives_way_to_landlock_unless_it_is_forced(tmp_path, monkeypatch):
    write(tmp_path / "bin/bwrap", "#!/bin/sh\necho no user namespaces >&2; exit 1").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert evaluator(tmp_path).back_end == "landlock"
    monkeypatch.setenv("BLINDTEST_SANDBOX", "bubblewrap")
    with pytest.raises(InputError, match=r"no user namespaces.*--no-sandbox"):
        evaluator(tmp_path)


def test_macos_gets_nono_and_is_refused_without_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    engine = evaluator(tmp_path)
    assert (engine.back_end, engine.blinding) == ("nono", "enforced")
    assert not engine.sandbox.shows("/System/Volumes/Data/Users")
    monkeypatch.setitem(sys.modules, "nono_py", None)
    with pytest.raises(InputError, match=r"needs Linux.*nono-py is not installed.*--no-sandbox"):
        evaluator(tmp_path)
    assert ask(evaluator(tmp_path, confinement=Confinement(False)), "1 + 1").answers == {"1 + 1": "2"}
