"""The `command` distiller: a program of the user's, which gets a thread as JSON and gives a finding."""

from typing import Any

from blindtest.distillers.protocol import Finding, ThreadItem, verified
from blindtest.records.answers import Usage
from blindtest.records.base import Task
from blindtest.runtime.code import CodeEngine, read_as
from blindtest.runtime.command import ProgramSettings, command_target
from blindtest.runtime.job import Target
from blindtest.runtime.work import Work

DEFAULT_COMMAND = ("python", "distiller.py")

_FIRST_DISTILLER = '''\
import json
import re
import sys


def distil(item):
    """Say what item["thread"] established about item["input"], with exact quotes from the thread.

    To start with, this takes the last lines that are labelled as the cause and as the fix.
    """
    quotes = []
    for label in ("(?:root )?cause", "fix|solution|resolution"):
        quotes += re.findall(rf"(?i)\\b(?:{label}): .+", item["thread"])[-1:]
    return {"finding": " ".join(quotes) or None, "quotes": quotes}


for line in sys.stdin:
    print(json.dumps(distil(json.loads(line))), flush=True)
'''


class CommandDistillerSettings(ProgramSettings, frozen=True, kw_only=True):
    def scaffold(self, task: Task) -> dict[str, str]:
        return {} if self.command else {DEFAULT_COMMAND[-1]: _FIRST_DISTILLER}


class CommandDistiller(CodeEngine[CommandDistillerSettings, ThreadItem, Finding]):
    settings_type = CommandDistillerSettings

    def run(self, work: Work[ThreadItem, Finding]) -> None:
        work.check = lambda item, reply: verified(reply, item.thread)
        super().run(work)

    def target(self) -> Target:
        return command_target(self, default=DEFAULT_COMMAND, output="json", reply_keys=("finding",))

    def request(self, item: ThreadItem) -> object:
        return item

    def read(self, reply: Any) -> tuple[Finding, Usage]:
        return read_as(reply, Finding, 'A reply looks like {"finding": "…", "quotes": ["…"]}'), Usage()
