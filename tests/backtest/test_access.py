import pytest

from support.forging import edit

READS_A_VARIABLE = "import os\ndef predict(case):\n    return os.environ.get('TEAM', 'nothing')\n"
RUN = ("run", "mine", "--panel", "tickets")


def peeker(path):
    return (
        "def predict(case):\n"
        f"    try:\n        return 'login' if 'login' in open({str(path)!r}).read() else 'unsure'\n"
        "    except OSError:\n        return 'denied'\n"
    )


@pytest.mark.parametrize("path", ["datasets/tickets/001/resolutions-r1.json", "../tickets.csv"])
def test_only_the_sandbox_keeps_a_strategy_from_the_truth_and_the_board_says_which(routing, path):
    routing.python("mine", peeker((routing.root / path).resolve()))
    confined = routing.json(*RUN)["runs"][0]
    free = routing.json(*RUN, "--again", "--no-sandbox")["runs"][0]
    assert (confined["correct"], confined["blinding"]) == (0, "enforced")
    assert (free["correct"], free["blinding"]) == (10, "unenforced")


def test_new_grants_what_its_user_typed_to_that_strategy_alone(routing, monkeypatch):
    monkeypatch.setenv("TEAM", "login")
    routing.python("mine", READS_A_VARIABLE, "--set", 'env=["TEAM"]')
    assert routing.json(*RUN)["runs"][0]["correct"] == 10
    routing.python("theirs", READS_A_VARIABLE)
    edit(
        routing, "strategies/theirs/strategy.json", lambda manifest: manifest["settings"].update(env=["TEAM"])
    )
    assert "--allow env:TEAM" in routing.refuses("run", "theirs", "--panel", "tickets")
    routing.run("new", "strategy", "fork", "--forked-from", "theirs")
    assert "--allow env:TEAM" in routing.refuses("run", "fork", "--panel", "tickets")
    assert (
        routing.json("run", "theirs", "--panel", "tickets", "--allow", "env:TEAM")["runs"][0]["correct"] == 10
    )


@pytest.mark.parametrize("mount", ["datasets", "..", "../tickets.csv", ".git"])
def test_a_mount_that_reaches_the_truth_is_refused_even_when_granted(routing, mount):
    routing.python("mine")
    edit(
        routing, "strategies/mine/strategy.json", lambda manifest: manifest["settings"].update(mounts=[mount])
    )
    assert "truth" in routing.refuses(*RUN, "--allow", f"mount:{mount}")


def test_grants_that_came_through_git_are_not_the_owner_s(routing):
    routing.python("mine", READS_A_VARIABLE, "--set", 'env=["TEAM"]')
    routing.git("add", "--force", "blindtest.local.toml")
    assert "git rm" in routing.run(*RUN, code=1).stderr
    assert "blindtest.local.toml" in routing.run("validate", code=1).stdout


def test_answers_made_without_a_sandbox_are_not_resumed_into_an_enforced_attempt(routing):
    truth = routing.root / "datasets/tickets/001/resolutions-r1.json"
    fails_outside = f"    assert not (case['input'].endswith(' 7') and os.path.exists({str(truth)!r}))\n"
    routing.python("mine", "import os\ndef predict(case):\n" + fails_outside + "    return 'login'\n")
    routing.run(*RUN, "--no-sandbox", code=3)
    assert routing.json(*RUN, "--errors-as-wrong")["runs"][0]["blinding"] == "unenforced"
