"""Research results, and a scripted agent that gives them."""

import json

SITES = ("https://example.org/a", "https://example.com/b", "https://example.net/c")

AGENT = """\
import json, re, sys, time

script = json.load(open("script.json"))
concept = json.loads(re.search(r"- Concept: (.*)", sys.stdin.read())[1])
reply = next(reply for word, reply in script.items() if word in concept)
if reply == "hang":
    time.sleep(600)
print(reply if isinstance(reply, str) else json.dumps(reply))
"""


def claim(text, urls=SITES, *, opened=False, **more):
    return {"claim": text, "sources": [{"url": url, "opened": opened} for url in urls], **more}


def result(*claims, subject="A problem"):
    findings = [{"subject": subject, **(claim(c) if isinstance(c, str) else c)} for c in claims]
    return {"findings": findings, "contrary_search": "Nothing was found."}


def agent(project, **script):
    """The flags for an agent that replies by the first of these words that the concept holds."""
    files = project.outside("agent.py", AGENT), project.outside("script.json", json.dumps(script))
    return "--agent", "python {} {}".format(*files)


def start(project, *topics):
    """Make the strategy `kb`, with no knowledge, and plan these topics for it."""
    project.run("new", "strategy", "kb", "--engine", "search", "--knowledge", project.outside("empty.md", ""))
    if topics:
        project.run("research", "plan", "kb", *(f"--topic={topic}" for topic in topics))
    return project


def hand_in(project, concept, reply):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return project.write(f"research/kb/results/{concept}.json", text)


def concepts(project, strategy="kb"):
    return {row["id"]: row for row in project.json("research", "coverage", strategy)["concepts"]}


def states(project, strategy="kb"):
    return {id: row["state"] for id, row in concepts(project, strategy).items()}


def page(project, concept, strategy="kb"):
    return (project.root / f"strategies/{strategy}/knowledge/research/{concept}.md").read_text()
