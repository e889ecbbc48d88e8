"""A function of the caller's own process as a strategy. Nothing confines it, so it can only be tried."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Question
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Engine, Settings
from blindtest.runtime.scripts.worker import failure, to_json
from blindtest.runtime.work import CallFailed, Work, run_inline, unusable
from blindtest.strategies.case_forms import as_object
from blindtest.strategies.code import read_reply

Predict = Callable[[dict[str, Any]], object]


def function_engine(predict: Predict) -> type[Engine[Settings, Question, Answer]]:
    """Cases and replies pass through JSON as a worker's do, so the function can move to a file unchanged."""
    if inspect.iscoroutinefunction(predict):
        raise InputError('An async function cannot be tried directly. Put it in a "python" strategy.')

    class FunctionEngine(Engine[Settings, Question, Answer]):
        settings_type = Settings
        blinding = "unenforced"

        def run(self, work: Work[Question, Answer]) -> None:
            run_inline(work, self._answer)

        def _answer(self, question: Question) -> Answer:
            case = json.loads(to_json(as_object(question, ranked=TASKS[self.context.task].ranked)))
            try:
                reply = predict(case)
            except Exception as error:
                raise CallFailed("crash", failure(error, "crash")[1]["text"]) from error
            try:
                return read_reply(json.loads(to_json(reply)), self.context)[0]
            except (TypeError, ValueError, RecursionError) as error:
                raise unusable(error) from None

    return FunctionEngine
