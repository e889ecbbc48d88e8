"""Picking a chart and deciding its branches by asking a model, one question at a time."""

from collections.abc import Callable, Sequence

import msgspec

from blindtest.records.answers import Answer, Question, Usage, total
from blindtest.records.base import Fraction, Task
from blindtest.records.dependencies import Dependencies
from blindtest.runtime.concurrent import run_async
from blindtest.runtime.engine import EngineContext
from blindtest.runtime.models.client import Model
from blindtest.runtime.models.prompts import DATA_NOTICE, delimit
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.work import CallFailed, Work
from blindtest.strategies.flowchart.chart import Chart
from blindtest.strategies.flowchart.walk import Choice, Walk

INSTRUCTIONS = (
    "You are following a flowchart for one case. You get the case as input, one question, and numbered "
    'options. Give as "option" the number of the one that the input supports, or 0 if the input does not '
    f'decide it: do not guess. Give as "confidence" how sure you are, from 0 to 1.\n\n{DATA_NOTICE}'
)
WHICH_CHART = "Which flowchart is meant for this case?"


class Pick(msgspec.Struct):
    option: int
    confidence: Fraction


class ModelWalker:
    def __init__(
        self,
        charts: Sequence[Chart],
        settings: ModelSettings,
        context: EngineContext,
        depend_on: Callable[[Dependencies], None],
    ) -> None:
        self._charts, self._model = charts, Model(settings, context, depend_on=depend_on)
        self._task: Task = context.task
        self._cached = context.repeat is not None
        self._descriptions = [_describe(chart) for chart in charts]

    def run(self, work: Work[Question, Answer]) -> None:
        run_async(work, self._answer, self._model)

    def estimate(self, questions: Sequence[Question]) -> Usage:
        """As if each case went down the first branches of the first chart."""
        chart, walk = self._charts[0], Walk(self._task)
        asked = [(WHICH_CHART, self._descriptions)] if len(self._charts) > 1 else []
        walk.open(chart)
        while node := walk.decision:
            asked.append((node.text, [chart.name_of(branch) for branch in node.branches]))
            walk.choose(Choice(node.branches[0], 1))
        prompts = ((INSTRUCTIONS, _message(case, *ask)) for case in questions for ask in asked)
        return self._model.estimate(prompts, Pick)

    async def _answer(self, case: Question) -> tuple[Answer, Usage]:
        walk = Walk(self._task)
        spent: list[Usage] = []
        if chart := await self._fitting(case, spent):
            walk.open(chart)
            while node := walk.decision:
                pick = await self._ask(case, node.text, [chart.name_of(b) for b in node.branches], spent)
                walk.choose(Choice(node.branches[pick.option - 1], pick.confidence) if pick.option else None)
        return walk.answer(), total(spent)

    async def _fitting(self, case: Question, spent: list[Usage]) -> Chart | None:
        if len(self._charts) == 1:
            return self._charts[0]
        pick = await self._ask(case, WHICH_CHART, self._descriptions, spent)
        return self._charts[pick.option - 1] if pick.option else None

    async def _ask(self, case: Question, question: str, options: list[str], spent: list[Usage]) -> Pick:
        def check(pick: Pick) -> None:
            if not 0 <= pick.option <= len(options):
                raise ValueError("it names no option that was offered")

        try:
            pick, usage = await self._model.ask(INSTRUCTIONS, _message(case, question, options), Pick, check)
        except CallFailed as error:
            if not self._cached:  # Else the next try finds the earlier replies, and counts them then.
                error.usage = total([*spent, error.usage])
            raise
        spent.append(usage)
        return pick


def _message(case: Question, question: str, options: list[str]) -> str:
    numbered = "\n".join(f"{number}. {option}" for number, option in enumerate(options, 1))
    return delimit(("input", case.input), ("question", question), ("options", numbered))


def _describe(chart: Chart) -> str:
    """Many charts have no title and begin with "Start", so the file and the first question help."""
    first = next((node for node in chart.reachable() if node.is_decision), None)
    asks = f" It asks: {first.text} ({'; '.join(map(chart.name_of, first.branches))})" if first else ""
    return f"{chart.heading} ({chart.name}).{asks}"
