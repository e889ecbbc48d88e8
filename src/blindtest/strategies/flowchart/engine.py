"""The `flowchart` engine's settings, and the choice between text match and a model."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import force_setattr

from blindtest.records.answers import Answer, Question, Usage
from blindtest.records.base import Task
from blindtest.runtime.engine import Engine, EngineContext
from blindtest.runtime.models.names import LastAnswered
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.work import Work
from blindtest.strategies.flowchart.by_text import TextWalker
from blindtest.strategies.flowchart.files import read_charts

if TYPE_CHECKING:
    from blindtest.strategies.flowchart.by_model import ModelWalker

FIRST_CHART = """\
%% A chart to replace with your own. The box where a walk ends is the answer.
flowchart TD
    start([A new case]) --> kind{What is it about?}
    kind -->|login, password or permission| access[Access problem]
    kind -->|slow, hangs or timeout| load{Does it mention a release or an upgrade?}
    kind -->|otherwise| other[Something else]
    load -->|Yes| regression[Regression]
    load -->|No| capacity[Capacity problem]
"""


class FlowchartSettings(ModelSettings, kw_only=True):
    """With no `model`, branches are decided offline."""

    deterministic: bool = True

    def __post_init__(self) -> None:
        if self.model or self.base_url or self.api_key_env or self.provider != "openai":
            super().__post_init__()
            force_setattr(self, "deterministic", False)

    def for_draft(self) -> Self:
        return super().for_draft() if self.model else self

    def requests(self) -> tuple[str, ...]:
        return super().requests() if self.model else ()

    def model_name(self) -> str | None:  # type: ignore[override]
        return self.model or None

    def scaffold(self, task: Task) -> dict[str, str]:
        return {"knowledge/chart.mmd": FIRST_CHART}


class FlowchartEngine(Engine[FlowchartSettings, Question, Answer]):
    settings_type = FlowchartSettings
    revision = 2
    tasks = ("diagnosis", "verdict")

    def __init__(self, settings: FlowchartSettings, context: EngineContext) -> None:
        super().__init__(settings, context)
        charts = read_charts(context.files, context.name)
        self._walker: TextWalker | ModelWalker
        if settings.model:
            from blindtest.strategies.flowchart import by_model

            self._walker = by_model.ModelWalker(charts, settings, context, self.depend_on)
            self.blinding, self.jobs = "networked", settings.concurrency
        else:
            self._walker = TextWalker(charts, context.task)

    @classmethod
    def observe(
        cls, settings: FlowchartSettings, names: Collection[str], base: Path, cache: Path
    ) -> dict[str, str]:
        return LastAnswered(settings, cache).dependencies if settings.model else {}

    def run(self, work: Work[Question, Answer]) -> None:
        self._walker.run(work)

    def estimate(self, items: Sequence[Question]) -> Usage:
        return Usage() if isinstance(self._walker, TextWalker) else self._walker.estimate(items)
