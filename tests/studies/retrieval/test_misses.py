import runpy
from pathlib import Path

import pytest

from support.golden import corpus, fixture, import_golden, numbered


def sort(project, *flags):
    project.run("run", "engine", "--panel", "docs")
    return project.json("misses", "engine", *flags)


def test_the_buckets_follow_the_served_results_and_not_the_top_of_the_deep_ones(project):
    docs = {"both.md": "tuning pool_size", "word.md": "tuning pool size", "other.md": "connections"}
    row = {"query": "tuning pool_size", "expected": list(docs)}
    import_golden(project, [row], *corpus(project, "wiki", docs), "--dev-share", "1")
    project.python("engine", "def predict(case):\n    return ['both.md'] * (case['k'] > 10) + ['word.md']\n")
    result = sort(project)
    both, word, other = result["anchors"]
    assert (both["bucket"], both["rank"], both["shared_terms"]) == ("buried", None, 3)
    assert (word["bucket"], other["bucket"], other["shared_terms"]) == ("hit", "unreachable", 0)
    assert (both["deep_rank"], word["deep_rank"]) == (1, 2)
    assert (result["questions"], result["answered"]) == (1, 1)
    assert "per anchor" in project.run("misses", "engine").stdout


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_common_name_does_not_make_a_question_identifier_phrased(project, on_disk):
    docs = {f"{n}.md": f"GitHub set_{n}" for n in range(5)}
    rows = [{"query": f"GitHub {word}", "expected": ["0.md"]} for word in ("set_0", "a", "b", "c")]
    import_golden(project, rows, *corpus(project, "wiki", docs) if on_disk else ("--task", "retrieval"))
    fixture(project, "engine", {})
    assert sorted(anchor["phrasing"] for anchor in sort(project)["anchors"]) == ["identifier"] + ["prose"] * 3


def test_an_anchor_needs_its_line_and_the_deep_list_is_cut_to_200(project):
    anchors = [{"file": "a.md", "expect": word} for word in ("one", "two", "three")]
    text = "# A\none\n# B\ntwo alpha\n# C\nthree"
    import_golden(project, [{"query": "alpha", "anchors": anchors}], *corpus(project, "wiki", {"a.md": text}))
    project.python(
        "engine",
        "def predict(case):\n"
        "    lines = {0: [1, 2], 199: [3, 4], 200: [5, 6]}\n"
        "    return [{'path': 'a.md', 'lines': lines.get(n, [9, 9])} for n in range(300)]\n",
    )
    found = [(anchor["bucket"], anchor["shared_terms"]) for anchor in sort(project)["anchors"]]
    assert found == [("hit", 0), ("buried", 1), ("unreachable", 0)]


def test_one_query_does_not_fill_the_table_of_misses(project):
    rows = [{"query": query, "expected": list("abcdef")} for query in ("pool", "disk")]
    import_golden(project, rows, "--task", "retrieval", "--dev-share", "1")
    fixture(project, "engine", {})
    project.run("run", "engine", "--panel", "docs")
    printed = project.run("misses", "engine").stdout
    assert sorted(map(printed.count, ("pool", "disk"))) == [2, 3]


def test_the_counts_are_recorded_once_with_no_text_and_the_holdout_stays_closed(project):
    fixture(project, "engine", numbered(project) | {"topic 0": []})
    assert None in [anchor["query"] for anchor in sort(project)["anchors"]]
    assert None not in [anchor["query"] for anchor in sort(project, "--holdout")["anchors"]]
    [event] = project.root.glob("events/misses/*")
    assert (project.read(event)["hit"], project.read(event)["unreachable_cases"]) == (12, ["q0"])
    assert "topic" not in event.read_text()
    assert len(list(project.root.glob("events/look/*"))) == 1
    assert "ignores k" in project.run("misses", "engine").stderr
    project.run("validate")


def test_a_run_that_cannot_be_asked_again_is_refused(project):
    fixture(project, "engine", numbered(project, 1, 0))
    project.run("run", "engine", "--panel", "docs")
    project.submit("outside", {"q0": ["0.md"]}, panel="docs")
    assert "no engine to ask" in project.refuses("misses", "outside")
    project.outside("wiki/0.md", "edited")
    assert "has changed since" in project.refuses("misses", "engine")
    project.run("retract", "engine", "--reason", "Old.")
    assert "is retracted" in project.refuses("misses", "engine")


@pytest.fixture
def authors(project):
    """The builder's 8 identifier questions are all found, and 2 of the outsider's 8."""
    docs = {f"{n}.md": f"set_{n} limits" for n in range(8)}
    rows = [
        {"query": query, "expected": [f"{n}.md"], "author": author}
        for n in range(8)
        for author, query in (("builder", f"set_{n}"), ("outsider", f"what limits {'abcdefgh'[n]}x"))
    ]
    import_golden(project, rows, *corpus(project, "wiki", docs))
    fixture(project, "engine", {row["query"]: row["expected"] for row in rows[:4] + rows[4::2]})
    return project


def test_sets_are_shown_with_their_gap_and_the_words_that_they_share(authors):
    breakdown = sort(authors)["breakdown"]
    for division, names in (("phrasing", ("identifier", "prose")), ("author", ("builder", "outsider"))):
        sets = [
            (s["name"], s["score"], s["shared_words"], s["shared_fraction"])
            for s in breakdown[division]["sets"]
        ]
        assert sets == [(names[0], 1, 2, 1), (names[1], 0.25, 1, 0.5)]
        [gap] = breakdown[division]["gaps"]
        assert gap["difference"] == 0.75
        assert gap["interval"] == pytest.approx([0.2795, 0.9285], abs=1e-4)  # As statsmodels gives it.
    assert "attested, not proved" in authors.run("misses", "engine").stdout


def test_what_counts_as_an_identifier_can_be_set(authors):
    sets = sort(authors, "--identifier-pattern", "_[0-2]")["breakdown"]["phrasing"]["sets"]
    assert [one["n"] for one in sets] == [3, 13]
    assert "not a regular expression" in authors.refuses("misses", "engine", "--identifier-pattern", "(")


def test_each_of_many_authors_is_held_against_the_rest(project):
    rows = [{"query": f"q{n}", "expected": ["a"], "author": f"a{n:02}"} for n in range(15)]
    import_golden(project, rows, "--task", "retrieval")
    fixture(project, "engine", {"q0": ["a"]})
    author = sort(project)["breakdown"]["author"]
    assert [one["n"] for one in author["sets"]] == [3] + [1] * 12
    assert [(gap["second"], gap["difference"]) for gap in author["gaps"] if gap["first"] == "a00"] == [
        ("the rest", 1)
    ]


def test_cranfield_has_a_relevant_document_in_the_top_3_for_138_queries(tmp_path, data):
    benchmark = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "cranfield.py")
    row = benchmark["measure"](benchmark["import_into"](data / "cranfield", tmp_path), "lexical", {})
    assert row["Top 3"] >= 138
    assert row["Hit"] + row["Buried"] + row["Unreachable"] == 1612


def test_an_erased_question_is_not_taken_for_a_miss(project):
    fixture(project, "engine", numbered(project, 2, 0))
    project.run("run", "engine", "--panel", "docs")
    project.run("erase", "docs", "q0", "--reason", "Asked to.")
    assert "Per question: 1 of 1 (100.0%)" in project.run("misses", "engine").stdout
