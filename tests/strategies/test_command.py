import json
import re
from pathlib import Path

import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Hit, Question
from blindtest.runtime.command import ProgramSettings, run_command
from blindtest.runtime.work import Work
from blindtest.strategies.command import CommandEngine, CommandSettings

from support.code import BACK_ENDS, ask
from support.engines import build, drive

ECHO = {"command": ["cat"], "input": "text"}
"""Whatever a case's input is, it is the command's output."""


def command(folder, settings, **more):
    return build(CommandEngine, folder, settings, **more)


@pytest.mark.parametrize(
    ("task", "settings", "expected"),
    [
        ("diagnosis", {"persistent": True}, "A slow dependency made the request time out."),
        ("verdict", {"prompt": "prompt.md"}, "bug"),
        ("retrieval", {}, (Hit("a.md"),)),
    ],
)
def test_the_scaffold_runs_as_it_is(tmp_path, task, settings, expected):
    files = CommandSettings(**settings).scaffold(task) | {"knowledge/a.md": "timeout"}
    done = ask(command(tmp_path, settings, files=files, task=task), "timeout error")
    assert done.answers == {"timeout error": expected}


def test_output_is_json_where_there_is_some_and_otherwise_text(tmp_path):
    outputs = {
        "plain\r\ntext\n": "plain\ntext",
        "1.10": "1.10",
        '"quoted"': "quoted",
        '\ufeff{"answer": "a"}': "a",
        'loading\n[INFO] up\n{"level": "info"}\n{\n  "answer": "b"\n}\nbye': "b",
        'loading\n"c"': "c",
        '"Full" disk\n[1] see the log': '"Full" disk\n[1] see the log',
    }
    malformed = [" ", '{"answer": "cut o', '{"result": "a"}', "null", "x" * 2000]
    done = ask(command(tmp_path, ECHO | {"output_kb": 1}), *outputs, *malformed)
    assert done.answers == outputs
    assert done.kinds == dict.fromkeys(malformed, "invalid_response")


def test_the_output_can_be_held_to_text_or_to_json(tmp_path):
    reply = '{"answer": "a"}'
    assert ask(command(tmp_path, ECHO | {"output": "text"}), reply).answers == {reply: reply}
    done = ask(command(tmp_path, ECHO | {"output": "json"}), reply, "usage: tool")
    assert (done.answers, done.kinds) == ({reply: "a"}, {"usage: tool": "invalid_response"})


def test_a_failing_flooding_or_lingering_command_costs_only_its_case(tmp_path):
    failing, lingering = "echo half; echo broken >&2; exit 7", "sleep 100 & echo done"
    done = ask(command(tmp_path, {"command": "sh -s", "input": "text"}), failing, "yes", lingering)
    assert done.answers == {lingering: "done"}
    assert done.kinds == {failing: "crash", "yes": "invalid_response"}
    assert done.hints[failing] == "the command ended with status 7: broken."
    assert done.failed[failing].failure.status == 7


def test_a_persistent_command_is_kept_and_is_started_again_after_a_fault(tmp_path):
    source = """
import json, sys
for count, line in enumerate(sys.stdin, 1):
    case = json.loads(line)
    print("thinking", 42, '{"level": "debug"}', "[1]", sep="\\n")
    if case["input"] == "die":
        sys.exit(5)
    print(json.dumps({"id": "other" if case["input"] == "mix" else case["id"], "answer": count}))
"""
    engine = command(tmp_path, {"command": "python serve.py", "persistent": True}, files={"serve.py": source})
    done = ask(engine, "a", "b", "mix", "die", "c")
    assert (done.answers["a"], done.answers["b"], "c" in done.answers) == ("1", "2", True)
    assert done.kinds == {"die": "crash", "mix": "invalid_response"}


def test_a_query_is_one_argument_and_never_an_option_or_a_shell_word(tmp_path):
    queries = ["$(touch x); `id` {source} 'a' *", "--help"]
    for before, dashed in ([], " --help"), (["--"], "--help"):
        words = [
            "sh",
            "-c",
            'printf "<%s>\\n" "$@" | grep -vx "<-->"',
            "sh",
            *before,
            "{query}",
            "{source}",
            "{k}",
        ]
        engine = command(tmp_path, {"command": words, "pattern": "<(?P<path>.*)>"}, task="retrieval")
        done = drive(engine, [Question(query, query, "docs", 5) for query in queries], 1)
        given = [[hit.path for hit in done.results[query].answer] for query in queries]
        assert given == [[queries[0], "docs", "5"], [dashed, "docs", "5"]]


def test_results_are_read_as_json(tmp_path):
    listed = 'searching\n[\n"a",\n{"source": "s", "path": "b", "lines": [1, 4], "score": 2}\n]'
    done = ask(command(tmp_path, ECHO, task="retrieval"), listed, "[]", "a.md")
    assert done.answers == {listed: (Hit("a"), Hit("b", "s", (1, 4))), "[]": ()}
    assert done.kinds == {"a.md": "invalid_response"}


def test_results_are_read_by_a_pattern_and_a_stray_line_is_an_error(tmp_path):
    settings = ECHO | {"pattern": r"(?P<source>\w+)/(?P<path>\S+):(?P<line>\d+)(-(?P<end>\d+))?"}
    good, stray = "s/a.md:3\n\ns/b.md:4-9\n", "s/a.md:3\nwarning: stale index"
    done = ask(command(tmp_path, settings, task="retrieval"), good, stray, "\n")
    assert done.answers == {good: (Hit("a.md", "s", (3, 3)), Hit("b.md", "s", (4, 9))), "\n": ()}
    assert "warning: stale index" in done.hints[stray]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, 'set "command"'),
        ({"command": "cat 'open"}, "cannot be split"),
        ({"command": "cat | sort"}, "not run by a shell"),
        ({"command": ["absent-program"]}, "there is no program"),
        ({"command": ["run.sh"]}, r'write "\./run.sh"'),
        ({"command": ["./run.sh"]}, "not executable"),
        ({"command": ["grep", "--regexp={query}"]}, "whole word"),
        ({"command": ["sh", "-c", "grep {query}"]}, "whole word"),
        ({"command": ["sh", "-c", "{query}"]}, "as code"),
        ({"command": ["{query}"]}, "as code"),
        ({"command": ["cat", "{query}"], "persistent": True}, "starts once"),
        (ECHO | {"persistent": True}, "JSON Lines"),
        (ECHO | {"pattern": "("}, "not a regular expression"),
        (ECHO | {"pattern": "(.*)"}, "needs the group"),
        (ECHO | {"output": "text"}, 'set "pattern"'),
        (ECHO | {"prompt": "../outside.md"}, "in the strategy's folder"),
    ],
)
def test_a_wrong_command_is_refused_before_any_case(tmp_path, settings, message):
    (tmp_path / "outside.md").write_text("text")
    with pytest.raises(InputError, match=message):
        command(tmp_path, settings, files={"run.sh": "echo"}, task="retrieval")


def documented(word):
    page = (Path(__file__).parents[2] / "docs/code-strategies.md").read_text()
    return next(
        json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL) if word in block
    )


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_the_documented_command_line_agent_works(tmp_path, monkeypatch, back_end):
    monkeypatch.setenv("BLINDTEST_SANDBOX", back_end)
    agent = tmp_path / "home/.local/share/agent/agent"
    agent.parent.mkdir(parents=True)
    agent.write_text('#!/bin/sh\necho working >&2; touch "$HOME/state"; echo "$1 $AGENT_API_KEY"; cat\n')
    agent.chmod(0o755)
    (tmp_path / "home/.local/bin").mkdir()
    (tmp_path / "home/.local/bin/agent").symlink_to(agent)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "home/.local/bin"), prepend=":")
    monkeypatch.setenv("AGENT_API_KEY", "granted")
    settings, files = documented("AGENT_API_KEY")["settings"], {"prompt.md": "Find the cause.\n"}
    with pytest.raises(InputError, match=f'Add "{agent.parent}" to "mounts"'):
        command(tmp_path, settings | {"mounts": []}, files=files)
    case = "{{ x }} %s $(id)"
    assert ask(command(tmp_path, settings, files=files), case).answers == {
        case: f"--print granted\nFind the cause.\n\n{case}"
    }


def test_the_documented_search_command_works(tmp_path):
    files = {"knowledge/a.md": "one\nuse -v here"}
    done = ask(
        command(tmp_path, documented("grep")["settings"], files=files, task="retrieval"), "-v", "absent"
    )
    assert done.answers == {"-v": (Hit("a.md", lines=(2, 2)),), "absent": ()}


def test_any_text_can_be_put_through_a_sandboxed_command(tmp_path):
    got = []
    work = Work([Question("a", "text")], jobs=1, on_result=lambda item, text, usage: got.append(text))
    surroundings = command(tmp_path, ECHO).surroundings
    level = run_command(ProgramSettings(command="tr a-z A-Z"), surroundings, work, lambda q: f'"{q.input}"')
    assert (got, level) == (['"TEXT"'], "enforced")
