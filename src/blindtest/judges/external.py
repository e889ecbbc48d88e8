"""The `external` judge: people, or a harness, that grade somewhere else."""

from blindtest.errors import InputError
from blindtest.judges.rubric import RUBRIC
from blindtest.records.base import Task
from blindtest.records.runs import Item, Ruling
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Engine, Settings
from blindtest.runtime.work import Work


class ExternalJudgeSettings(Settings, kw_only=True):
    deterministic: bool = False

    def scaffold(self, task: Task) -> dict[str, str]:
        return {} if TASKS[task].ranked else {"rubric.md": RUBRIC}


class ExternalJudge(Engine[ExternalJudgeSettings, Item, Ruling]):
    settings_type = ExternalJudgeSettings

    def run(self, work: Work[Item, Ruling]) -> None:
        raise InputError(refusal(self.context.name))


def refusal(name: str) -> str:
    return (
        f"{name} is external, so its grades must come from a file: `submit --grades`, or, for answers that "
        "are recorded under another judge, `pack DIR --judge` and then `regrade --grades`."
    )
