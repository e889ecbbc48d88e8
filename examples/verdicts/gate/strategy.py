"""Follows the rules in prompt.md word for word, as a stand-in for a model that reads them."""

import re
from pathlib import Path

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
RULES = re.findall(r'^- (?:(R\d+)[^:\n]*: )?If it mentions "([^"]+)", answer "([^"]+)"', PROMPT, re.MULTILINE)


def predict(case):
    fitting = [(name, label) for name, phrase, label in RULES if phrase.lower() in case["input"].lower()]
    if not fitting:
        return {"answer": "Fixed", "confidence": 0.6}
    name, label = fitting[-1]
    if label == "escalate":
        return {"escalate": True, "cited": [name]}
    disputed = len({label for _, label in fitting}) > 1
    return {"answer": label, "confidence": 0.9, "borderline": disputed, "cited": [name or "amendment"]}
