"""blindtest against pydantic-evals and Inspect, on the same work in the same run. Prints a Markdown table.

Each peer is installed into a venv of its own under benchmarks/.peers. Arguments name the peers to run.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measuring import BLINDTEST, Cost, measure, median, print_row, start_ledger, write_cases

HERE = Path(__file__).resolve().parent
CONCURRENCY = 64


class Peer(NamedTuple):
    module: str
    packages: tuple[str, ...]
    words: tuple[str, ...]
    repeats: int


_PYDANTIC = ("pydantic_evals", ("pydantic-evals==2.82.0", "pydantic-ai-slim[openai]"))
PEERS = {
    "pydantic-evals": Peer(*_PYDANTIC, ("with_pydantic_evals.py", "usual"), 3),
    "pydantic-evals-tuned": Peer(*_PYDANTIC, ("with_pydantic_evals.py", "tuned"), 3),
    "inspect": Peer("inspect_ai", ("inspect-ai==0.3.298", "openai"), ("with_inspect.py",), 1),
}


def python_of(peer: Peer) -> Path:
    venv = HERE / ".peers" / peer.module
    if not (venv / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *peer.packages], check=True)
        (venv / "installed").touch()
    return venv / "bin/python"


@contextmanager
def model_server(delay: float) -> Iterator[str]:
    words = [sys.executable, HERE / "peers_work/model_server.py", str(delay)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def ours(cases: Path, url: str | None = None, repeats: int = 5) -> Cost:
    """A first run, from the command to the written leaderboard, in a ledger with empty caches."""
    template, ledger = cases.with_name("template"), cases.with_name("ledger")
    shutil.rmtree(template, ignore_errors=True)
    start_ledger(template, cases)
    if url:
        settings = ("model=m", f"base_url={url}/v1", "structured=false", f"concurrency={CONCURRENCY}")
        flags = [word for setting in settings for word in ("--set", setting)]
        measure(BLINDTEST, "new", "strategy", "model", "--engine", "llm", *flags, cwd=template)

    def once() -> Cost:
        shutil.rmtree(ledger, ignore_errors=True)
        shutil.copytree(template, ledger)
        return measure(BLINDTEST, "run", "model" if url else "trivial", "--panel", "cases", cwd=ledger)

    return median(once, repeats)


def theirs(peer: Peer, folder: Path, *words: object) -> Cost:
    python = python_of(peer)
    return median(lambda: measure(python, *words, cwd=folder), peer.repeats)


def compare(work: str, own: Cost, peers: list[Cost]) -> None:
    cells = (f"{peer.cpu:.2f} s ({peer.cpu / own.cpu:.1f}×)" for peer in peers)
    print_row(work, f"{own.cpu:.2f} s", *cells)


def main(folder: Path, names: list[str]) -> None:
    peers = [PEERS[name] for name in names]

    def each_peer(*words: object) -> list[Cost]:
        return [theirs(p, folder, HERE / "peers_work" / p.words[0], *p.words[1:], *words) for p in peers]

    print_row("CPU time", "blindtest", *names)
    print_row(*["---"] * (2 + len(peers)))
    cases = write_cases(folder / "cases.jsonl", 10_000)
    compare("10,000 cases through a Python function", ours(cases), each_peer(cases))

    cases = write_cases(folder / "cases.jsonl", 2_000)
    with model_server(0.05) as url:
        compare("2,000 model calls of 50 ms", ours(cases, url), each_peer(cases, f"{url}/v1"))

    imports = [theirs(peer, folder, "-c", f"import {peer.module}") for peer in peers]
    compare(
        "`--help`, against importing the peer",
        median(lambda: measure(BLINDTEST, "--help", cwd=folder), 9),
        imports,
    )

    with model_server(0.5) as url:
        ours(write_cases(folder / "cases.jsonl", 20 * CONCURRENCY), url, repeats=1)
        calls, seconds = json.load(urllib.request.urlopen(f"{url}/calls"))
    print(f"\nAt 500 ms a call: {calls / seconds / (CONCURRENCY / 0.5):.0%} of the possible rate.")


if __name__ == "__main__":
    for variable in ("INSPECT_TELEMETRY", "LOGFIRE_TOKEN"):  # Neither peer reports anywhere without these.
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as scratch:
        (work := Path(scratch) / "work").mkdir()
        os.environ["XDG_DATA_HOME"] = scratch
        main(work, sys.argv[1:] or list(PEERS))
