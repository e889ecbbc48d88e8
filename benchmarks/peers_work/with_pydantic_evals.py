"""CASES [URL]: the work in pydantic-evals, done its cheapest way: async, and with the bare SDK."""

import json
import sys
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

rows = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
cases = [Case(name=row["id"], inputs=row["input"], expected_output=row["truth"]) for row in rows]

if len(sys.argv) > 2:
    from openai import AsyncOpenAI

    client = AsyncOpenAI(base_url=sys.argv[2], api_key="none")

    async def predict(text: str) -> str:
        reply = await client.chat.completions.create(model="m", messages=[{"role": "user", "content": text}])
        return reply.choices[0].message.content

else:

    async def predict(text: str) -> str:
        return "billing" if len(text) % 2 else "login"


dataset = Dataset(name="cases", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(predict, max_concurrency=64, progress=False)
assert len(report.cases) == len(rows), report.failures[:1]
print(report.averages().assertions)
