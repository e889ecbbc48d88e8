"""CASES [URL]: the benchmark's work in Inspect."""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import exact
from inspect_ai.solver import generate, solver


@solver
def trivial():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("none", "billing" if len(state.input_text) % 2 else "login")
        return state

    return solve


dataset = json_dataset(sys.argv[1], FieldSpec(target="truth"))
if len(sys.argv) > 2:
    model, answer = get_model("openai-api/local/m", base_url=sys.argv[2], api_key="none"), generate()
else:
    model, answer = None, trivial()
task = Task(dataset=dataset, solver=answer, scorer=exact())
(log,) = eval(task, model=model, max_connections=64, display="none", ctl_server=False)
assert log.results.completed_samples == len(dataset), log.error
