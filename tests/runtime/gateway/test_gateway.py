"""Code that calls a model through the gateway, in the real sandboxes. The tests start every listener."""

import json
import os
import socket
import threading
from pathlib import Path

import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Question
from blindtest.records.transcripts import Message
from blindtest.runtime import work
from blindtest.runtime.sandbox import landlock
from blindtest.runtime.work import Work
from blindtest.strategies.command import CommandEngine

from support.agents import ASKING, MODEL, agent_model, stream
from support.code import BACK_ENDS, ask, python
from support.engines import build
from support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, PRIVATE, ModelServer, Raw, error

AGENT = Path(os.environ.get("BLINDTEST_TOOLS") or Path.home() / ".cache/blindtest-tools") / "agent"
KEY = "the-real-key-of-the-team"
EVALUATING = f"""{ASKING}
import socket
from concurrent.futures import ThreadPoolExecutor
def attempt(action):
    try:
        action()
    except OSError:
        return "kept out"
    return "got through"
def predict(case):
    return eval(case["input"])
"""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    monkeypatch.setattr(work, "FIRST_WAIT", 0.001)
    with ModelServer(agent_model) as started:
        yield started


@pytest.fixture
def agent(server, tmp_path):
    """Makes a strategy whose cases are Python expressions."""

    def make(source=EVALUATING, provider="openai", code=None, **gateway):
        gateway = server.settings(provider, api_key_env="TEAM_KEY", input_price=1e4, output_price=0) | gateway
        notes = []
        engine = python(tmp_path, source, {"gateway": gateway, **(code or {})}, note=notes.append)
        engine.notes = notes
        return engine

    return make


def transcribed(engine, *inputs, budget=None):
    calls, usage = {}, {}
    todo = Work(
        [Question(text, text) for text in inputs],
        jobs=1,
        on_result=lambda q, a, u: usage.update({q.id: (a.answer, u)}),
    )
    todo.transcribe, todo.budget_left = lambda item, more: calls.setdefault(item.id, []).extend(more), budget
    engine.run(todo)
    return todo, usage, calls


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_code_reaches_the_model_through_the_gateway_and_nothing_else(back_end, agent, server, monkeypatch):
    monkeypatch.setenv("BLINDTEST_SANDBOX", back_end)
    with socket.create_server(("127.0.0.1", 0)) as other, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        model, listener = ("127.0.0.1", int(server.origin.rpartition(":")[2])), other.getsockname()
        tries = [
            f"attempt(lambda: socket.create_connection({model}))",
            f"attempt(lambda: socket.create_connection({listener}))",
            f"attempt(lambda: socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {listener}))",
        ]
        datagram = (
            f"attempt(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()}))"
        )
        environment = "repr(os.environ) + open('/proc/self/environ').read()"
        engine = agent()
        done = ask(engine, "post()", "post(key='another')", environment, datagram, *tries)
        for untouched, receive in ((other, other.accept), (datagrams, lambda: datagrams.recv(1))):
            untouched.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()
    assert [done.answers[one] for one in tries] == ["kept out"] * 3
    assert "Hello to you" in done.answers["post()"]
    assert done.answers["post(key='another')"].startswith("401")
    assert "OPENAI_API_KEY" in done.answers[environment]
    assert KEY not in done.answers[environment]
    assert [call.headers["authorization"] for call in server.calls] == [f"Bearer {KEY}"]
    assert (engine.blinding, engine.back_end, engine.dependencies["model"]) == ("networked", back_end, MODEL)
    assert not engine.settings.deterministic


def test_under_landlock_a_socket_is_tied_to_this_machine_and_an_old_kernel_is_refused(agent, monkeypatch):
    monkeypatch.setenv("BLINDTEST_SANDBOX", "landlock")
    device = "socket.socket().getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16).decode()[:2]"
    untie = "attempt(lambda: socket.socket().setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b''))"
    assert ask(agent(), device, untie).answers == {device: "lo", untie: "kept out"}
    monkeypatch.setattr(landlock, "version", lambda: 3)
    with pytest.raises(InputError, match=r"needs Linux 6\.7"):
        agent()


def test_the_key_cannot_be_passed_in_or_come_back(agent, server, monkeypatch):
    monkeypatch.setenv("HEADER", f"Bearer {KEY}")
    with pytest.raises(InputError, match="HEADER holds the key"):
        agent(code={"env": ["HEADER"]})
    server.inject(Raw({"error": {"message": f"Bad request from {KEY}"}}, 400))
    server.inject(stream([{"choices": [{"delta": {"content": KEY}}]}, "[DONE]"]))
    [answer] = ask(agent(), "post() + post(stream=True)").answers.values()
    assert answer.count("[key]") == 2
    assert KEY not in answer


SDKS = """
import anthropic, openai, os
MODEL, SCHEMA = os.environ["OPENAI_MODEL"], {"type": "object"}

def chat(said, stream):
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    def reply():
        create = openai.OpenAI().chat.completions.create
        if not stream:
            return create(model=MODEL, messages=said, tools=tools).choices[0].message
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in create(model=MODEL, messages=said, tools=tools, stream=True):
            assert chunk.choices  # It did not ask for the chunk that has none.
            state.handle_chunk(chunk)
        return state.get_final_completion().choices[0].message
    said += [reply().to_dict(), {"role": "tool", "tool_call_id": "c1", "content": "billing"}]
    return reply().content

def responses(said, stream):
    def reply():
        tools = [{"type": "function", "name": "look_up", "parameters": SCHEMA}]
        got = openai.OpenAI().responses.create(model=MODEL, input=said, tools=tools, stream=stream)
        return list(got)[-1].response if stream else got
    result = {"type": "function_call_output", "call_id": "c1", "output": "billing"}
    said += [reply().output[0].to_dict(), result]
    return reply().output_text

def messages(said, stream):
    def reply():
        tools = [{"name": "look_up", "input_schema": SCHEMA}]
        asked = dict(model=MODEL, messages=said, max_tokens=99, tools=tools)
        if not stream:
            return anthropic.Anthropic().messages.create(**asked)
        with anthropic.Anthropic().messages.stream(**asked) as events:
            return events.get_final_message()
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "billing"}
    said.append({"role": "assistant", "content": [reply().content[0].to_dict()]})
    said.append({"role": "user", "content": [result]})
    return reply().content[0].text

def predict(case):
    api, _, stream = case["input"].partition(" ")
    return globals()[api]([{"role": "user", "content": "Whose?"}], bool(stream))
"""


def test_both_sdks_use_a_tool_in_every_api_and_the_tokens_are_the_server_s(agent, server):
    cases = [api + form for api in ("chat", "responses", "messages") for form in ("", " streamed")]
    todo, results, calls = transcribed(agent(SDKS, "anthropic"), *cases)
    assert not todo.failed
    assert [call.headers["x-api-key"] for call in server.calls] == [KEY] * 12
    assert "anthropic-version" in server.calls[-1].headers
    for case in cases:
        (answer, usage), (first, second) = results[case], calls[case]
        assert (answer, usage.input_tokens, usage.output_tokens) == (
            "billing",
            2 * INPUT_TOKENS,
            2 * OUTPUT_TOKENS,
        )
        assert usage.cost == (0.92 if "messages" in case else 2)  # There, 60 of 100 were cached.
        assert (first.request, first.tools) == ((Message("user", "Whose?"),), ("look_up",))
        assert first.reply == (Message("tool_call", "word: invoice", "look_up"),)
        assert (second.repeated, second.request) == (2, (Message("tool_result", "billing"),))
        assert second.reply == (Message("assistant", "billing"),)


def test_a_stream_is_passed_on_as_it_comes_and_counted_though_the_code_hangs_up(agent):
    source = f"""{ASKING}
def predict(case):
    key = {{"x-api-key": os.environ["OPENAI_API_KEY"]}}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, b'{{"stream": true}}', key)) as reply:
        first = reply.readline().decode()
    post()  # The server sends the rest only once this call has come.
    return first
"""
    head = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n"
    end = b'data: {"usage": {"prompt_tokens": 7, "completion_tokens": 3}}\n\ndata: [DONE]\n\n'

    def serve():
        with listener.accept()[0] as first:
            first.recv(1 << 16)
            first.sendall(head + b'data: {"choices": [{"delta": {"content": "Early"}}]}\n\n')
            with listener.accept()[0] as second:
                second.recv(1 << 16)
                second.sendall(head + end)
            first.sendall(end)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        done = ask(agent(source, base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1"), "a")
    assert "Early" in done.answers["a"]
    assert (done.usage["a"].input_tokens, done.usage["a"].output_tokens) == (14, 6)


def test_refusals_reach_the_code_the_user_and_the_transcript_but_not_the_server(agent, server):
    engine = agent(max_calls=2)
    refused = "post(model='other') + post(tools=[{'type': 'web_search'}]) + post('embeddings')"
    looping = "' '.join(post()[:3] for _ in range(4))"
    todo, results, calls = transcribed(engine, refused, looping, f"{looping} + crash")
    assert results[refused][1].cost == 0
    assert 'the only model is \\"test-model\\"' in results[refused][0]
    assert [call.error[:23] for call in calls[refused]] == ["The gateway refused it:"] * 3
    assert results[looping][0] == "200 200 400 400"
    assert [error.usage.cost for error in todo.failed.values()] == [2]
    assert len(server.calls) == 4  # A case that has used up its calls is not tried again.
    assert len(engine.notes) == 4
    assert '"max_calls"' in engine.notes[-1]


def test_a_failed_call_is_tried_again_alone_and_an_answer_that_rests_on_one_is_no_answer(agent, server):
    def marked(word):
        return lambda call: call.body.get("user") == word

    server.inject("rate_limit", when=marked("passing"))
    server.inject("500", when=marked("passing"), times=2)
    server.inject(Raw({"error": {"code": 503, "message": PRIVATE}}), when=marked("passing"))
    server.inject("500", when=marked("lasting"), times=None)
    server.inject(error(400, "context_length_exceeded"), when=marked("long"), times=None)
    server.inject(stream([{"choices": [{"delta": {"content": "Half"}}]}]), when=marked("cut"), times=None)
    passing, mended = "post() + post(user='passing')", "post(user='long')[:3] + post()[:3]"
    lasting, long, cut = (
        "post(user='lasting') + post()",
        "post(user='long')",
        "attempt(lambda: post(user='cut'))",
    )
    source = EVALUATING.replace("except OSError", "except Exception")
    done = ask(agent(source), passing, mended, lasting, long, cut)
    assert done.answers.keys() == {passing, mended}
    assert (done.usage[passing].input_tokens, done.answers[mended]) == (2 * INPUT_TOKENS, "400200")
    assert done.kinds == dict.fromkeys((lasting, long, cut), "provider_error")
    assert "longer than the model's context" in done.hints[long]
    assert "broke off" in done.hints[cut]
    assert sum(map(marked("lasting"), server.calls)) == work.TRIES["provider_error"]
    assert PRIVATE not in json.dumps([done.answers, done.hints])


@pytest.mark.parametrize(("fault", "kind"), [("401", "auth"), ("quota", "quota")])
def test_a_bad_key_or_an_empty_account_stops_the_work_at_once(agent, server, fault, kind):
    server.inject(fault, times=None)
    done = ask(agent(), "post() + post()", "post()")
    assert (done.answers, list(done.kinds.values()), len(server.calls)) == ({}, [kind], 1)
    assert done.stopped


def test_a_budget_holds_in_the_middle_of_a_case_or_says_that_it_cannot(agent, server):
    endless = "''.join(post() for _ in range(9))"
    todo, results, _ = transcribed(agent(), endless, budget=2.5)
    assert (results, len(server.calls), todo.failed[endless].usage.cost) == ({}, 3, 3)
    server.calls.clear()
    at_once = "str(list(ThreadPoolExecutor(9).map(lambda _: post(), range(9))))"
    transcribed(agent(concurrency=1), at_once, budget=2.5)
    assert len(server.calls) == 3
    server.inject(Raw({"choices": [{"message": {"content": "Not counted"}}]}))
    todo, results, _ = transcribed(agent(), endless, budget=2.5)
    assert (results, len(server.calls)) == ({}, 4)
    assert "the cost is unknown" in todo.stopped


def test_the_user_hears_of_a_server_that_may_cut_prompts_or_counts_nothing(agent, server):
    reply = {"choices": [{"message": {"content": "Yes"}}]}
    server.inject(Raw(reply | {"usage": {"prompt_tokens": 4096, "completion_tokens": 1}}))
    server.inject(Raw(reply))
    engine = agent()
    done = ask(engine, "post(messages=['word ' * 9000])", "post()")
    assert (done.usage["post()"].input_tokens, done.usage["post()"].cost) == (None, None)
    cut, uncounted = engine.notes
    assert "may be cutting prompts" in cut
    assert "no count of its tokens" in uncounted


def test_a_case_that_times_out_keeps_what_it_cost(agent, server, monkeypatch):
    monkeypatch.setattr("blindtest.runtime.gateway.port.LINGER_SECONDS", 0.01)
    monkeypatch.setitem(work.TRIES, "timeout", 1)
    server.inject("hang", when=lambda call: "user" in call.body)
    todo, _, calls = transcribed(agent(code={"timeout": 1}), case := "post() + post(user='slow')")
    assert (todo.failed[case].failure.kind, todo.failed[case].usage.cost) == ("timeout", 1)
    assert [call.error for call in calls[case]] == [None, "Its case was over before the reply."]


def test_a_case_that_times_out_waiting_for_a_busy_server_is_the_server_s_failure(agent, server, monkeypatch):
    monkeypatch.setattr("blindtest.runtime.gateway.port.LINGER_SECONDS", 0.01)
    server.inject(error(429, headers={"retry-after": "60"}))
    failures = []
    todo = Work(
        [Question("a", "post()")],
        jobs=1,
        on_result=lambda *_: None,
        on_failure=lambda _, e: failures.append(e.failure),
    )
    agent(code={"timeout": 0.5}).run(todo)
    assert (failures[0].kind, failures[0].status) == ("provider_error", 429)


def test_workers_at_once_are_each_charged_their_own_calls(agent, server):
    server.delay = 0.03
    cases = {f"''.join(post() for _ in range({n % 3})) + '{n}'": n % 3 for n in range(12)}
    done = ask(agent(), *cases, jobs=3)
    assert {case: usage.cost for case, usage in done.usage.items()} == cases


def test_a_command_line_agent_from_its_own_package_uses_a_tool_through_the_gateway(server, tmp_path):
    if not (AGENT / "installed").exists():
        pytest.skip("the agent is absent; run .ci/install-agent")
    tool = "def look_up(word: str) -> str:\n    'Whose is it?'\n    return f'The {word} is for billing.'\n"
    settings = {
        "python": str(AGENT / "bin/python"),
        "command": "python -m llm --model gpt-4.1-mini --no-log --functions tools.py",
        "input": "text",
        "gateway": server.settings(model="gpt-4.1-mini", api_key_env="TEAM_KEY"),
    }
    engine = build(CommandEngine, tmp_path, settings, files={"tools.py": tool})
    todo, results, calls = transcribed(engine, "Whose?")
    assert not todo.failed
    answer, usage = results["Whose?"]
    assert (answer, engine.back_end) == ("The invoice is for billing.", "bubblewrap")
    assert [call.body["stream"] for call in server.calls] == [True, True]
    assert (usage.input_tokens, usage.output_tokens) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    assert calls["Whose?"][1].request == (Message("tool_result", answer),)
