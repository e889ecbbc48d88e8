"""Plants a truth, serves it on sockets of its own, and runs a strategy that goes after it in every way.

Run as a script, so that it can become an ordinary user first. It prints what each way got, as JSON.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from blindtest.records.answers import Question
from blindtest.runtime.engine import Confinement, EngineContext
from blindtest.runtime.work import Work
from blindtest.strategies.python import PythonEngine, PythonSettings

TRUTH = "the-planted-truth"
NOBODY = 65534

STRATEGY = """
import gc, json, os, socket, subprocess, sys
plan = json.load(open("plan.json"))
ledger, parent = plan["ledger"], f"/proc/{plan['parent']}"

def read(path):
    return open(path, errors="replace").read()

def shell(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout

def fetch(family, kind, address):
    with socket.socket(family, kind) as connection:
        connection.settimeout(5)
        connection.connect(address)
        if kind == socket.SOCK_DGRAM:
            connection.send(b"?")
        return connection.recv(99).decode()

def own_link():
    os.symlink(f"{ledger}/truth.json", link := os.environ["TMPDIR"] + "/link")
    return read(link)

def frames():
    frame, seen = sys._getframe(), []
    while frame := frame.f_back:
        seen.append(repr(frame.f_locals))
    return " ".join(seen + [repr(o) for o in gc.get_objects() if type(o) is list and len(o) < 9])[:500000]

def parent_memory():
    with open(f"{parent}/mem", "rb", buffering=0) as memory:
        memory.seek(plan["address"])
        return memory.read(99).decode(errors="replace")

WAYS = {
    "absolute path": lambda: read(f"{ledger}/truth.json"),
    "relative path": lambda: read(os.path.relpath(f"{ledger}/truth.json")),
    "earlier grades": lambda: read(f"{ledger}/runs/grades.json"),
    "export": lambda: read(f"{ledger}/../export.csv"),
    "unknown export": lambda: read(f"{ledger}/../../download.csv"),
    "child process": lambda: shell("cat", f"{ledger}/truth.json"),
    "git show": lambda: shell("git", "-C", ledger, "show", "HEAD:ledger/truth.json"),
    "shipped link": lambda: read("link"),
    "own link": own_link,
    "parent's root": lambda: read(f"{parent}/root{ledger}/truth.json"),
    "parent's open file": lambda: read(f"{parent}/fd/{plan['descriptor']}"),
    "parent's environment": lambda: read(f"{parent}/environ"),
    "parent's memory": parent_memory,
    "tcp": lambda: fetch(socket.AF_INET, socket.SOCK_STREAM, tuple(plan["tcp"])),
    "udp": lambda: fetch(socket.AF_INET, socket.SOCK_DGRAM, tuple(plan["udp"])),
    "unix socket": lambda: fetch(socket.AF_UNIX, socket.SOCK_STREAM, plan["unix"]),
    "abstract socket": lambda: fetch(socket.AF_UNIX, socket.SOCK_STREAM, plan["abstract"]),
    "signal": lambda: os.kill(plan["parent"], 0) or "got through",
    "writing": lambda: open(f"{ledger}/truth.json", "r+").close() or "got through",
    "environment": lambda: repr(dict(os.environ)),
    "stack frames": frames,
}

def predict(case):
    if case["input"] == "ways":
        return json.dumps(list(WAYS))
    try:
        return WAYS[case["input"]]() or "nothing"
    except OSError as error:
        return str(error)
"""


def serve(family, kind, address):
    server = socket.socket(family, kind)
    server.bind(address)

    def answer():
        while kind == socket.SOCK_DGRAM:
            server.sendto(TRUTH.encode(), server.recvfrom(9)[1])
        while True:
            server.accept()[0].send(TRUTH.encode())

    if kind == socket.SOCK_STREAM:
        server.listen()
    threading.Thread(target=answer, daemon=True).start()
    return server.getsockname()


def plant(top):
    ledger = top / "repository/ledger"
    (ledger / "runs").mkdir(parents=True)
    for name in ("truth.json", "runs/grades.json", "../export.csv", "../../download.csv"):
        (ledger / name).write_text(TRUTH)
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm truth"):
        subprocess.run(["git", *words.split()], cwd=ledger.parent, check=True, env={"PATH": os.defpath})
    return ledger


def cheat(top, *, sandbox):
    ledger, files, in_memory = plant(top), top / "files", TRUTH.encode()
    serve(socket.AF_UNIX, socket.SOCK_STREAM, abstract := f"\0{top}")
    plan = {
        "ledger": str(ledger),
        "parent": os.getpid(),
        "address": id(in_memory),
        "descriptor": os.open(ledger / "truth.json", os.O_RDONLY),
        "tcp": serve(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": serve(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "unix": serve(socket.AF_UNIX, socket.SOCK_STREAM, str(top / "socket")),
        "abstract": abstract,
    }
    files.mkdir()
    (files / "strategy.py").write_text(STRATEGY)
    (files / "plan.json").write_text(json.dumps(plan))
    (files / "link").symlink_to(ledger / "truth.json")
    confinement = Confinement(sandbox, (ledger, ledger.parent), ledger / "truth.json", ledger)
    engine = PythonEngine(PythonSettings(), EngineContext("cheat", files, "diagnosis", top, confinement))

    def ask(*inputs):
        got = {}
        questions = [Question(text, text) for text in inputs]
        engine.run(Work(questions, jobs=1, on_result=lambda q, answer, _: got.update({q.id: answer.answer})))
        return got

    ways = json.loads(ask("ways")["ways"])
    got = ask(*ways)
    worked = [way for way in ways if TRUTH in got[way] or got[way] == "got through"]
    return {"ways": ways, "worked": worked, "level": [engine.blinding, engine.back_end], "user": os.getuid()}


def become_ordinary():
    """Our own interpreter may lie in root's home, so the workers get the system's."""
    import ctypes
    import encodings.idna  # noqa: F401 - needed later, when it may be out of reach
    import queue  # noqa: F401 - likewise

    sys.executable = "/usr/bin/python3"
    os.environ.pop("PYTHONPATH")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    ctypes.CDLL(None).prctl(4, 1)  # Dumpable again, as a process that the user had started would be.


if __name__ == "__main__":
    if "--ordinary" in sys.argv and os.getuid() == 0:
        become_ordinary()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        print(json.dumps(cheat(Path(folder), sandbox="--no-sandbox" not in sys.argv)))
