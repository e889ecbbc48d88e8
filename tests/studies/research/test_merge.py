import pytest

from blindtest.records.research import Source
from blindtest.studies.research.results import independent

from support.research import SITES, claim, hand_in, page, result, start, states


def merge(project, code=0):
    return project.json("research", "merge", "kb", code=code)


def test_repeats_go_and_contradictions_stand_side_by_side(project):
    start(project, "disk", "logs")
    disputed = claim("Logs fill the disk.", contrary=[claim("Rotation keeps them small.")])
    hand_in(project, "disk", result(disputed, "The limit is 100 files.", "Locks cause waits."))
    repeat = claim("logs filled a disk", [*SITES, "https://example.edu/d"])
    opposed = ("Logs don't fill the disk.", "The limit is 200 files.")
    hand_in(project, "logs", result(repeat, *opposed, "Waits cause locks."))
    merged = merge(project)
    assert (merged["claims"], merged["repeats"], merged["contradictions"]) == (7, 1, 2)
    assert [line for line in page(project, "disk").splitlines() if line.endswith(".")] == [
        "Logs fill the disk.",
        "**Against this:** Rotation keeps them small.",
        "**Against this:** Logs don't fill the disk.",
        "The limit is 100 files.",
        "**Against this:** The limit is 200 files.",
        "Locks cause waits.",
    ]
    assert "- <https://example.edu/d> (unverified)" in page(project, "disk")
    assert "Waits cause locks." in page(project, "logs")


def test_merging_again_changes_nothing_and_keeps_an_edit(project):
    hand_in(start(project, "disk"), "disk", result("Logs fill it."))
    merge(project)
    before = project.snapshot()
    assert (merge(project)["written"], project.snapshot()) == ([], before)

    hand_in(project, "disk", result("Dumps fill it."))
    assert states(project) == {"disk": "researched"}
    merge(project)
    assert "Dumps" in page(project, "disk")
    project.write("strategies/kb/knowledge/research/disk.md", "Mine.")
    assert (merge(project)["written"], page(project, "disk")) == ([], "Mine.")


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ('\n{"findings": [\n,]}', "line 3"),
        (result(), "findings"),
        (result(claim("Unsourced.", [])), "findings[0].sources"),
        (result(claim("Thin.", SITES[:2])), "2 independent sources, and 3 are needed"),
        (result("Fine.") | {"file": "../../x"}, "unknown field"),
        ({"findings": result("Fine.")["findings"]}, "contrary_search"),
    ],
)
def test_a_flawed_result_is_named_and_the_rest_are_merged(project, reply, says):
    hand_in(start(project, "disk", "locks"), "disk", reply)
    hand_in(project, "locks", result("Locks cause waits."))
    assert says in merge(project, code=1)["refused"]["disk"]
    assert states(project) == {"disk": "blocked", "locks": "merged"}


def test_a_result_stays_text(project):
    text = "x\n# Heading\n```mermaid\n<script>\x1b[2J ![a](https://example.org/a)"
    hand_in(start(project, "disk"), "disk", result(claim(text, [*SITES, "javascript:a()>"]), subject=text))
    merge(project)
    written = page(project, "disk")
    assert not any(part in written for part in ("\n# Heading", "```", "<script", "\x1b", "![a]", "<javas"))


def test_a_frozen_strategy_is_refused_and_its_fork_carries_on(project):
    hand_in(start(project, "disk"), "disk", result("Logs fill it."))
    project.run("freeze", "strategies/kb")
    assert "`blindtest new strategy kb-v2 --forked-from kb`" in project.refuses("research", "merge", "kb")
    project.run("new", "strategy", "kb-v2", "--forked-from", "kb")
    project.run("research", "merge", "kb-v2")
    assert (states(project), states(project, "kb-v2")) == ({"disk": "researched"}, {"disk": "merged"})


@pytest.mark.parametrize(
    ("urls", "sites"),
    [
        (["https://docs.example.org/a", "HTTP://WWW.Example.org.:8080/b", "example.org/c"], 1),
        (["https://one.co.uk", "https://two.co.uk", "https://example.net@www.two.co.uk/"], 2),
        (["A book", "notes.md", "https://[broken", "https://example.org"], 2),
    ],
)
def test_pages_of_one_site_are_one_source(urls, sites):
    assert independent(map(Source, urls)) == sites


@pytest.mark.parametrize("edited", [False, True])
def test_the_sample_knowledge_of_a_new_strategy_goes_unless_it_was_edited(project, edited):
    project.run("new", "strategy", "kb", "--engine", "search")
    if edited:
        project.write("strategies/kb/knowledge/example.md", "Our own page.")
    project.run("research", "plan", "kb", "--topic", "disk")
    hand_in(project, "disk", result("Logs fill it."))
    project.run("research", "merge", "kb")
    assert (project.root / "strategies/kb/knowledge/example.md").exists() == edited


def test_the_strategy_need_not_be_named_while_only_one_can_be_meant(project):
    assert "new strategy" in project.refuses("research", "plan", "--topic", "disk")
    start(project).run("research", "plan", "--topic", "disk")
    project.run("new", "strategy", "other", "--engine", "search")
    project.run("research", "run")
    hand_in(project, "disk", result("Logs fill it."))
    project.run("research", "merge")
    assert [concept["state"] for concept in project.json("research", "coverage")["concepts"]] == ["merged"]
    project.run("freeze", "kb")
    assert '"kb", "other"' in project.refuses("research", "merge")
