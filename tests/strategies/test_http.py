from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Failure, Hit, Question
from blindtest.runtime import work
from blindtest.strategies.http import HttpEngine, HttpSettings

from support.engines import build, drive
from support.model_server import PRIVATE, ModelServer, Raw

KEY = "made-up-key-for-tests"
TEXT = "a&b=c #{{ x }} %s %41 $(id) + é\n"
PLAIN = {"content-type": "text/plain"}


@pytest.fixture
def server():
    with ModelServer(lambda call: Raw({"answer": "yes"})) as server:
        yield server


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    monkeypatch.setattr(work, "FIRST_WAIT", 0.0001)

    def run(question=None, task="diagnosis", **settings):
        engine = build(HttpEngine, tmp_path, {"url": f"{server.origin}/ask"} | settings, task=task)
        assert engine.blinding == "networked"
        return drive(engine, [question or Question("a", TEXT)])

    return run


def test_the_question_is_posted_as_json_and_the_cost_is_kept(ask, server):
    server.inject(Raw({"answer": "yes", "confidence": 0.5, "cost": 0.25}))
    outcome = ask()
    assert server.calls[0].body == {"id": "a", "input": TEXT}
    assert outcome.results == {"a": Answer("yes", confidence=0.5)}
    assert outcome.usage["a"].cost == 0.25


def test_a_search_service_is_asked_by_get_and_read_at_a_path(ask, server):
    server.inject(Raw({"data": [{"hits": [{"id": 7, "score": 2.5}, "b.md"]}]}))
    settings = {"method": "GET", "query_parameter": "text", "answer_path": "data.0.hits"}
    outcome = ask(task="retrieval", url=f"{server.origin}/search?size=5", **settings)
    assert parse_qs(urlsplit(server.calls[0].path).query) == {"size": ["5"], "text": [TEXT]}
    assert outcome.results["a"].answer == (Hit("7"), Hit("b.md"))


@pytest.mark.parametrize(
    "reply",
    [
        Raw("café"),
        Raw({"answer": "café", "request_id": 7, "error": None}),
        Raw("café\n".encode(), headers=PLAIN),
        Raw("café".encode("latin-1"), headers={"content-type": "text/plain; charset=latin-1"}),
        Raw({"answer": "café"}, headers=PLAIN),
    ],
)
def test_an_answer_may_be_json_or_plain_text(ask, server, reply):
    server.inject(reply)
    assert ask().results == {"a": Answer("café")}


@pytest.mark.parametrize(
    ("reply", "settings", "hint"),
    [
        (Raw(b"<p>Sign in</p>", headers={"content-type": "text/html"}), {}, "neither JSON nor plain text"),
        (Raw(b'{"answer": "ye', headers=PLAIN), {}, "neither JSON nor plain text"),
        (Raw(b"", headers=PLAIN), {}, "neither JSON nor plain text"),
        (Raw({PRIVATE: "yes"}), {}, "answer_path"),
        (Raw({"answer": "Sorry.", "error": PRIVATE}), {}, "reports an error"),
        (Raw({"data": []}), {"answer_path": "data.0"}, 'it has no "0"'),
        (Raw("y" * 500_000), {"max_reply_bytes": 1000}, "max_reply_bytes"),
        (Raw(f"Hello, {KEY}"), {"api_key_env": "TEAM_KEY"}, "repeats the key"),
    ],
)
def test_what_is_no_answer_is_a_failure_that_does_not_quote_it(ask, server, reply, settings, hint):
    server.inject(reply, times=None)
    error = ask(**settings).failed["a"]
    assert error.failure.kind == "invalid_response"
    assert hint in error.hint
    assert PRIVATE not in error.hint
    assert KEY not in error.hint


@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        ("401", Failure("auth", 401)),
        ("quota", Failure("quota", 429)),
        ("500", Failure("provider_error", 500)),
        ("drop", Failure("provider_error")),
        ("not_http", Failure("provider_error")),
        ("short_body", Failure("provider_error")),
        ("bad_gzip", Failure("provider_error")),
        ("hang", Failure("timeout")),
    ],
)
def test_a_lasting_fault_has_the_same_kind_as_from_a_model(ask, server, fault, failure):
    server.inject(fault, times=None)
    assert ask(timeout=0.05 if fault == "hang" else 60).failed["a"].failure == failure


def test_a_wait_is_honoured_before_the_next_try(ask, server):
    server.inject("rate_limit")
    assert ask().results == {"a": Answer("yes")}
    assert server.calls[1].at - server.calls[0].at >= 0.05


def test_each_variable_is_requested_for_the_one_host_and_sent_nowhere_else(ask, server, monkeypatch):
    monkeypatch.setenv("TEAM", "blue")
    settings = {"api_key_env": "TEAM_KEY", "headers": {"X-Team": "TEAM"}}
    requested = HttpSettings(url=f"{server.origin}/ask", **settings).requests()
    assert requested == (f"key:TEAM@{server.origin}", f"key:TEAM_KEY@{server.origin}")
    with ModelServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.origin)
        server.inject(Raw(b"", 307, {"location": elsewhere.origin}))
        assert ask(**settings).failed["a"].failure == Failure("provider_error", 307)
    assert not elsewhere.calls
    assert server.calls[0].headers.items() >= {"authorization": f"Bearer {KEY}", "x-team": "blue"}.items()


def test_a_missing_address_or_variable_is_named_before_any_call(ask):
    with pytest.raises(msgspec.ValidationError, match="--set url="):
        ask(url="")
    with pytest.raises(InputError, match="NO_SUCH_KEY is not set"):
        ask(headers={"X-Key": "NO_SUCH_KEY"})
