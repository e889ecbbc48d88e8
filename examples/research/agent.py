"""A scripted research agent, which looks each concept up in one Markdown file.

    python agent.py NOTES.md < PROMPT

A real agent would search and read here. All that blindtest needs is the JSON on stdout.
"""

import json
import re
import sys
from pathlib import Path


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


notes = Path(sys.argv[1])
concept = json.loads(re.findall(r"^- Concept: (.*)", sys.stdin.read(), re.MULTILINE)[0])
sections = [part.split("\n", 1) for part in notes.read_text(encoding="utf-8").split("\n## ")[1:]]
findings = [
    {"subject": heading, "claim": text.strip(), "sources": [{"url": notes.name, "opened": True}]}
    for heading, text in sections
    if words(concept) & words(heading)
]
if not findings:
    sys.exit(f"{notes.name} says nothing about {concept}.")
print(json.dumps({"findings": findings, "contrary_search": f"None: {notes.name} is the only source."}))
