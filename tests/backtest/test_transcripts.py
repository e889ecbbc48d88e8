"""Transcripts, and the gateway's costs, as a user meets them on the command line."""

import json
import re
import shlex

import pytest

from blindtest.api import Ledger
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.ledger.store import Store
from blindtest.studies.results.details import dev_transcripts

from support.agents import ASKING, agent_model
from support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, PRIVATE, ModelServer
from support.project import tickets

KEY, TOKEN = "the-real-key-of-the-team", "a-granted-value"
AGENT = f"""{ASKING}
def predict(case):
    found = "ann@" + "example.com of Acme" + " Ltd has " + os.environ["TEAM_TOKEN"] + "\\x1b[2J"
    found += json.dumps("Keys:\\nghp_" + "a1B2" * 9)
    said, tools = [{{"role": "user", "content": case["input"]}}], [{{"type": "function"}}]
    post(messages=said, tools=tools)
    post(messages=[*said, {{"role": "tool", "content": found}}], tools=tools, stream=True)
    return "billing"
"""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    with ModelServer(agent_model) as started:
        yield started


def add_agent(project, server, **prices):
    gateway = json.dumps(server.settings(api_key_env="TEAM_KEY", **prices))
    project.python("agent", AGENT, "--set", f"gateway={gateway}", "--set", 'env=["TEAM_TOKEN"]')


def add_llm(project, server, id="asker", *flags):
    server.respond = lambda call: {"answer": "billing"}
    project.run("new", "strategy", id, "--engine", "llm", *server.flags(), *flags)


def keep(project, where):
    settings = (project.root / "blindtest.toml").read_text()
    project.write("blindtest.toml", settings.replace('transcripts = "local"', f'transcripts = "{where}"'))


def holding(project, text):
    files = (path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path for path in files if text.encode() in path.read_bytes()]


def transcript(project, run, case):
    return Ledger(project.root).show(run, case, holdout=True).transcript


def test_an_agent_s_steps_are_counted_shown_masked_and_kept_from_git(project, server):
    project.import_tickets(tickets(8), "--mask-pattern", "Acme Ltd", "--dev-share", 0.5)
    add_agent(project, server, input_price=1e4, output_price=0)
    stopped = project.run("run", "agent", "--panel", "tickets", "--max-cost", 5, "--jobs", 1, code=None)
    assert "--max-cost 5 is reached" in stopped.stderr
    assert len(server.calls) == 5
    project.run("run", "agent", "--panel", "tickets")
    [run] = [path.name for path in (project.root / "runs").iterdir()]
    spent = project.json("show", run)["efficiency"]
    assert (spent["tokens"], spent["cost"]) == (len(server.calls) * (INPUT_TOKENS + OUTPUT_TOKENS), 17)

    splits = {row.case: row.split for row in Ledger(project.root).show(run).cases}
    dev, holdout = ([case for case in splits if splits[case] == one] for one in ("dev", "holdout"))
    shown = project.run("show", run, dev[0]).stdout
    for words in (
        "Model call 2 of 2 (100 tokens in, 20 out",
        "Calls look_up\n    word: invoice",
        "[email-",
        "[masked-",
    ):
        assert words in shown
    assert "\x1b" not in shown
    for secret in ("ann@example.com", "Acme Ltd has", "ghp_a1B2", TOKEN, KEY):
        assert not holding(project, secret)
    project.commit()
    assert "transcripts" not in project.git("ls-files")

    assert "--holdout" in project.refuses("show", run, holdout[0])
    store = Store(project.root)
    assert sorted(dict(dev_transcripts(store, EvidenceLoader(store).evidence(run)))) == sorted(dev)
    assert all(transcript(project, run, case) for case in splits)


def test_a_budget_needs_the_gateway_s_prices_and_the_key_needs_a_grant(routing, server):
    add_agent(routing, server)
    assert "needs prices" in routing.refuses("run", "agent", "--panel", "tickets", "--max-cost", 1)
    (routing.root / "blindtest.local.toml").unlink()
    assert f"key:TEAM_KEY@{server.origin}" in routing.refuses("run", "agent", "--panel", "tickets")
    assert not server.calls


def test_the_llm_engine_s_tries_and_failures_have_transcripts_that_follow_a_carried_answer(project, server):
    project.import_tickets(tickets(3))
    add_llm(project, server)
    server.inject("unreadable", when=lambda call: "request 1" in call.user)
    server.inject("too_long", when=lambda call: "request 2" in call.user, times=None)
    project.run("run", "asker", "--panel", "tickets", "--errors-as-wrong")
    run = "asker__tickets__1__label-v1__r1"
    failed, answered = transcript(project, run, "T1").calls
    sent = next(call for call in server.calls if "request 1" in call.user)
    assert [message.text for message in answered.request] == [sent.system, sent.user]
    assert (failed.reply, json.loads(answered.reply[0].text)) == ((), {"answer": "billing"})
    assert "not usable" in failed.error
    assert "longer than the model's context" in transcript(project, run, "T2").calls[0].error
    assert not holding(project, PRIVATE)

    project.run("panel", "again", "--dataset", "tickets")
    server.heal()
    project.run("run", "asker", "--panel", "again")
    assert transcript(project, run.replace("tickets", "again"), "T1").calls == (failed, answered)

    keep(project, "off")
    project.run("run", "asker", "--panel", "tickets", "--again")
    assert transcript(project, run.replace("__1__", "__2__"), "T1") is None


@pytest.mark.parametrize("where", ["local", "git"])
def test_erase_takes_a_case_s_transcripts_and_all_that_may_quote_it_as_a_past_case(
    project, server, where, tmp_path
):
    rows = [
        row | {"opened": f"2025-0{n}-01", "closed": f"2025-0{n}-02"} for n, row in enumerate(tickets(3), 1)
    ]
    project.import_tickets(rows, "--date", "opened", "--closed", "closed", "--dev-share", 1)
    keep(project, where)
    add_llm(project, server)
    add_llm(project, server, "recalling", "--set", "history=2")
    project.run("run", "asker", "recalling", "--panel", "tickets")
    plain, recalling = (f"{id}__tickets__1__label-v1__r1" for id in ("asker", "recalling"))
    assert rows[0]["text"] in repr(transcript(project, recalling, "T3"))
    project.commit()
    assert ("transcripts/" in project.git("ls-files")) == (where == "git")
    colleague = project.copy(tmp_path / "colleague")

    said = project.run("erase", "tickets", "T1", "--reason", "Asked to").stdout
    project.commit()
    to_strip = shlex.split(re.search(r"--no-abbrev -- (.*) \|", said)[1])
    left = project.git("log", "--all", "-p", "--", ".", *(f":!{path}" for path in to_strip))
    assert rows[0]["text"] not in left
    colleague.git("pull", "--quiet", project.root)
    for each in (project, colleague):
        assert [bool(transcript(each, *at)) for at in ((plain, "T1"), (plain, "T2"), (recalling, "T3"))] == [
            False,
            True,
            False,
        ]
        assert not holding(each, rows[0]["text"])
    project.run("validate")
