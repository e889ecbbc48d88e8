"""What the strategies that run the user's code share: what they are told, and how they answer."""

import json
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Question, Usage
from blindtest.records.base import Task
from blindtest.records.replies import read_answer
from blindtest.records.tasks import TASKS
from blindtest.runtime.code import C, CodeEngine
from blindtest.runtime.engine import EngineContext
from blindtest.runtime.packages import Packages
from blindtest.runtime.sandbox.interpreter import find_interpreter
from blindtest.strategies.case_forms import as_object

MOST_OPTIONS_KB = 100
_NOTHING_REPORTED = Usage()

_FIRST_PREDICT: dict[Task, str] = {
    "diagnosis": '''\
def predict(case):
    """Say what caused case["input"], or return {"abstain": True}."""
    if "timeout" in case["input"].lower():
        return "A slow dependency made the request time out."
    return {"abstain": True}
''',
    "verdict": '''\
def predict(case):
    """Give the label for case["input"], or return {"abstain": True}."""
    if "error" in case["input"].lower():
        return {"answer": "bug", "confidence": 0.6}
    return {"abstain": True}
''',
    "retrieval": '''\
def documents(source):
    """Each document's text: by its path in a folder, or by its id in a table."""
    root = Path("corpus", source or "") if Path("corpus").is_dir() else Path("knowledge")
    files = sorted(path for path in root.rglob("*") if path.is_file())
    if files == [root / "corpus.jsonl"]:
        rows = map(json.loads, files[0].read_bytes().splitlines())
        return {row["_id"]: f"{row['title']} {row['text']}" for row in rows}
    return {path.relative_to(root).as_posix(): path.read_text(errors="replace") for path in files}


def predict(case):
    """List the documents that best answer case["input"], best first."""
    words = set(case["input"].lower().split())
    shared = {}
    for name, text in documents(case["source"]).items():
        if count := len(words & set(text.lower().split())):
            shared[name] = count
    return sorted(shared, key=shared.get, reverse=True)[: case["k"]]
''',
}


def first_strategy(task: Task, *imports: str) -> str:
    """The source of a `predict` that runs as it is, for its owner to replace."""
    ranked = ["import json", "from pathlib import Path"] if TASKS[task].ranked else []
    lines = dict.fromkeys([*imports, *ranked])
    return "\n\n\n".join(filter(None, ["\n".join(lines), _FIRST_PREDICT[task]]))


def options_as_json(options: dict[str, Any]) -> str:
    """The setting `options`, which must fit in an environment variable."""
    if len(text := json.dumps(options)) > MOST_OPTIONS_KB << 10:
        raise InputError(f'"options" are over the limit of {MOST_OPTIONS_KB} KB. Keep large data in a file.')
    return text


class CodeStrategy(CodeEngine[C, Question, Answer]):
    _modules: frozenset[str] = frozenset()

    @classmethod
    def observe(cls, settings: C, names: Collection[str], base: Path, cache: Path) -> dict[str, str]:
        present = super().observe(settings, names, base, cache)
        if any(name.startswith("package:") for name in names):
            present |= Packages(find_interpreter(settings.python, base), cache).present(names)
        return present

    @cached_property
    def packages(self) -> Packages:
        return Packages(self.sandbox.interpreter, self.context.hashes or self.context.cache)

    def imported(self, modules: list[str]) -> None:
        if new := set(modules) - self._modules:  # Every worker tells of the same ones.
            self._modules |= new
            self.depend_on(self.packages.installed(new))

    def request(self, item: Question) -> object:
        return as_object(item, ranked=TASKS[self.context.task].ranked)

    def read(self, reply: Any) -> tuple[Answer, Usage]:
        return read_reply(reply, self.context)


def read_reply(reply: Any, context: EngineContext) -> tuple[Answer, Usage]:
    if isinstance(reply, str) and not (TASKS[context.task].ranked or context.multi_label):
        return Answer(reply), _NOTHING_REPORTED  # The commonest reply needs no checking.
    if isinstance(reply, dict):
        reply.pop("id", None)  # A reply may repeat its case's id.
    return read_answer(reply, context.task, context.multi_label)
