"""usual|tuned CASES [URL]: the benchmark's work in pydantic-evals.

`usual` takes the same plain function as blindtest, and calls a model through a pydantic-ai agent.
`tuned` is its cheapest way: an async function, which needs no thread, and the bare SDK.
"""

import json
import sys
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected


def function(tuned: bool):
    def predict(text):
        return "billing" if len(text) % 2 else "login"

    async def predict_async(text):
        return predict(text)

    return predict_async if tuned else predict


def model(tuned: bool, url: str):
    from openai import AsyncOpenAI

    client = AsyncOpenAI(base_url=url, api_key="none")

    async def ask_the_sdk(text):
        reply = await client.chat.completions.create(model="m", messages=[{"role": "user", "content": text}])
        return reply.choices[0].message.content

    if tuned:
        return ask_the_sdk
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client)))

    async def ask_the_agent(text):
        return (await agent.run(text)).output

    return ask_the_agent


way, path, *url = sys.argv[1:]
rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
cases = [Case(name=row["id"], inputs=row["input"], expected_output=row["truth"]) for row in rows]
task = model(way == "tuned", *url) if url else function(way == "tuned")
dataset = Dataset(name="cases", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(task, max_concurrency=64, progress=False)
assert len(report.cases) == len(rows), report.failures[:1]
print(report.averages().assertions)
