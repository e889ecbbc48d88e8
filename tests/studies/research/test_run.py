import json

import pytest

from support.model_server import ModelServer
from support.research import agent, claim, concepts, hand_in, page, result, start, states

OPENED = result(claim("Logs fill the disk.", opened=True))


def test_prompts_are_left_for_an_operator(project):
    start(project, "disk", "disk quotas", "locks").run("research", "run", "kb")
    prompt = (project.root / "research/kb/prompts/disk-quotas.md").read_text()
    for part in ('Foundations: ["disk"]', 'Neighbours: ["locks"]', "at least 3 independent", "## Contrary"):
        assert part in prompt
    hand_in(project, "disk", f"Here it is {{as asked}}:\n```json\n{json.dumps(OPENED)}\n```\nBye {{}}")
    assert states(project) == {"disk": "researched", "locks": "prompted", "disk-quotas": "prompted"}
    assert {source["opened_by"] for source in concepts(project)["disk"]["sources"]} == {"operator"}


@pytest.mark.parametrize(
    ("flags", "mark"), [((), "(unverified)"), (("--set", "network=true"), "(opened by the agent)")]
)
def test_an_agent_without_the_network_opened_no_page(project, flags, mark):
    start(project, "disk").run(
        "research", "run", "kb", *agent(project, disk=OPENED | {"by": "operator"}), *flags
    )
    project.run("research", "merge", "kb")
    assert page(project, "disk").count(mark) == 3


def test_a_key_that_comes_back_is_not_written(project, monkeypatch):
    monkeypatch.setenv("SEARCH_KEY", "not-a-real-key-for-tests")
    echoing = agent(project, disk=result("Fetched with not-a-real-key-for-tests."))
    start(project, "disk").run("research", "run", "kb", *echoing, "--set", 'env=["SEARCH_KEY"]', code=3)
    assert not any(b"not-a-real-key" in data for data in project.snapshot().values())


def test_a_flawed_file_of_an_operator_is_not_overwritten(project):
    file = hand_in(start(project, "disk"), "disk", "half written")
    said = project.run("research", "run", "kb", *agent(project, disk=OPENED), code=3).stdout
    assert "delete it to ask again" in said
    assert file.read_text() == "half written"


def test_a_model_is_asked_again_opens_nothing_and_stops_at_the_budget(project):
    replies = iter([result(claim("Thin.", ["https://example.org"])), OPENED, OPENED])
    with ModelServer(lambda call: next(replies)) as server:
        prices = ("--set", "input_price=10000", "--set", "output_price=0", "--max-cost", "2", "--jobs", "1")
        done = start(project, "disk", "locks").json("research", "run", "kb", *server.flags(), *prices, code=3)
    assert (done["researched"], len(server.calls)) == (["disk"], 2)
    assert "--max-cost 2 is reached" in done["stopped"]
    assert [source["opened_by"] for source in done["concepts"][0]["sources"]] == [None] * 3


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--agent=cat", "--model=m"], "either --agent or --model"),
        (["--agent=cat", "--set=timout=1"], 'Did you mean "timeout"'),
        (["--agent=cat", "--set=timeout=soon"], "timeout"),
        (["--agent=cat", "--max-cost=1"], "needs a model with prices"),
        (["--agent=no-such-program"], "no program"),
        (["--agent="], "must be a program"),
    ],
)
def test_a_bad_researcher_is_refused(project, flags, says):
    assert says in start(project, "disk").refuses("research", "run", "kb", *flags)
