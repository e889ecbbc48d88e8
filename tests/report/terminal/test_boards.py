"""The board and `compare`, as a user at a terminal gets them."""

from support.project import tickets

RIGHT = {row["id"]: row["team"] for row in tickets()}


def wrong_on(count):
    return RIGHT | dict.fromkeys(list(RIGHT)[:count], "nobody")


def test_the_demos_tables_fit_100_columns(demo):
    rows = [line for line in demo.run("board").stdout.splitlines() if "  " in line]
    assert 90 < max(map(len, rows)) <= 100


def test_one_right_answer_and_abstentions_lead_only_with_a_warning(routing):
    routing.submit("steady", wrong_on(5))
    routing.submit("timid", {id: {"abstain": True} for id in RIGHT} | {"T1": RIGHT["T1"]})
    assert list(routing.rows()) == ["steady", "timid"]
    assert list(routing.rows("--rank-by", "gradable")) == ["timid", "steady"]
    board = routing.run("board", "--rank-by", "gradable").stdout
    assert "Abstaining games this order" in board
    assert 'timid does not clearly beat the control (always "billing": 33.3%)' in board


def test_compare_fails_a_gate_only_when_the_test_decides(routing):
    for name, count in (("base", 0), ("close", 5), ("worse", 6)):
        routing.submit(name, wrong_on(count))
    close = routing.json("compare", "close", "base", "--fail-if-worse")
    assert (close["better"], close["worse"], close["p"], close["significant"]) == (0, 5, 0.0625, False)
    assert "Under 10 discordant pairs" in close["warnings"][0]
    assert (
        "by 20.0 points (p = 0.031)"
        in routing.run("compare", "worse", "base", "--fail-if-worse", code=1).stdout
    )
    routing.run("compare", "base", "worse", "--fail-if-worse")


def test_compare_opens_with_its_sentence_and_keeps_cases_and_quiet_tags_for_details(demo):
    pair = ("compare", "runbook", "charts")
    found, short, full = demo.json(*pair), demo.run(*pair).stdout, demo.run(*pair, "--details").stdout
    assert short.startswith(found["sentence"]) and short.splitlines()[-1].startswith("--details adds")
    assert found["doubts"] and all(doubt["text"] in short for doubt in found["doubts"])
    for detail in (found["flipped"][0]["case"], *found["by_tag"]):
        assert detail in full and detail not in short


def test_show_opens_with_the_score_and_fits_a_screen(demo):
    short, full = (demo.run("show", "charts", *flags).stdout for flags in ([], ["--details"]))
    assert short.splitlines()[3].startswith(f"Score {demo.json('show', 'charts')['raw_accuracy']:.1%}")
    assert len(short.splitlines()) <= 30 and "The truth is not strong" in short
    assert "Wrong/all" in full and "Wrong/all" not in short


def test_a_panels_newest_group_is_printed_first_and_no_view_reaches_the_files(demo):
    before = demo.snapshot()
    printed = demo.run("board", "--panel", "tickets", "--by", "area").stdout
    assert printed.index("reference-v1, truth r2") < printed.index("reference-v1, truth r1")
    assert demo.snapshot() == before
    groups = demo.json("board", "--panel", "tickets", "--rank-by", "gradable")["groups"]
    assert [group["truth"] for group in groups] == ["r1", "r2"]
    assert demo.snapshot() == before


def test_a_retracted_run_feeds_no_gate(routing):
    for name in "ab":
        routing.submit(name, RIGHT)
    routing.run("retract", "b", "--reason", "It read the key.")
    routing.run("compare", "a", "b")
    for pair in ("ab", "ba"):
        assert "It read the key" in routing.run("compare", *pair, "--fail-if-worse", code=1).stderr


def test_compare_warns_of_looks_that_other_runs_took_at_the_holdout(routing):
    for name, count in (("a", 2), ("a", 1), ("b", 0)):
        routing.submit(name, wrong_on(count))
    assert (
        "used repeatedly for a__tickets__2" in routing.json("compare", "a__tickets__2", "b")["warnings"][-1]
    )


def test_compare_says_why_two_runs_are_not_alike(routing):
    routing.submit("a", RIGHT)
    routing.submit("b", RIGHT, "--judge", "reference-v1")
    assert "different judges" in routing.refuses("compare", "a", "b")


def test_a_mark_that_every_row_has_is_said_once(routing):
    routing.submit("a", RIGHT)
    routing.submit("b", RIGHT)
    routing.run("override", "a", "T1", "wrong", "--reason", "Misfiled.")
    board = routing.run("board").stdout
    assert board.count("overridden") == 1
    assert "Every strategy: 1 overridden" in board
