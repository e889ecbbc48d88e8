"""The `command` judge: a program of the user's, which gets an item as JSON and replies with a ruling."""

from typing import Any

from blindtest.records.answers import Usage
from blindtest.records.base import Task
from blindtest.records.runs import Item, Ruling
from blindtest.runtime.code import C, CodeEngine, read_as
from blindtest.runtime.command import ProgramSettings, command_target
from blindtest.runtime.job import Target

DEFAULT_COMMAND = ("python", "judge.py")

_FIRST_JUDGE = '''\
import json
import sys


def grade(item):
    """Rule on item["answer"]: correct, partial, wrong or unverifiable."""
    answer = item["answer"]
    if isinstance(answer, str):
        found = any(truth.casefold() in answer.casefold() for truth in item["truth"])
    else:
        expected = {*item["truth"], *(target["path"] for target in item.get("targets", []))}
        found = any(hit["path"] in expected for hit in answer)
    if found:
        return {"grade": "correct", "reason": "The answer holds the truth."}
    return {"grade": "wrong", "reason": "The answer does not hold the truth."}


for line in sys.stdin:
    print(json.dumps(grade(json.loads(line))), flush=True)
'''


class CodeJudge(CodeEngine[C, Item, Ruling]):
    """A judge that runs the user's code. A reply that is not wholly a ruling gives no grade at all."""

    def request(self, item: Item) -> object:
        return item

    def read(self, reply: Any) -> tuple[Ruling, Usage]:
        ruling = read_as(reply, Ruling, 'A ruling looks like {"grade": "correct", "reason": "…"}')
        if ruling.grade == "unverifiable" and ruling.weight is not None:
            raise ValueError('an unverifiable ruling has no "weight"')
        if ruling.grade != "unverifiable" and ruling.undecided:
            raise ValueError('only an unverifiable ruling has "undecided"')
        if ruling.by is not None:
            raise ValueError('only a person\'s ruling has "by"')
        return ruling, Usage()


class CommandJudgeSettings(ProgramSettings, frozen=True, kw_only=True):
    def scaffold(self, task: Task) -> dict[str, str]:
        return {} if self.command else {"judge.py": _FIRST_JUDGE}


class CommandJudge(CodeJudge[CommandJudgeSettings]):
    settings_type = CommandJudgeSettings

    def target(self) -> Target:
        return command_target(self, default=DEFAULT_COMMAND, output="json", reply_keys=("grade",))
