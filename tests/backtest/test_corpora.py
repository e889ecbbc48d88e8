import re
import shutil

import pytest

from support.golden import corpus, fixture, import_golden, numbered
from support.guides import REPOSITORY

ROW = {"id": "q", "query": "disk full", "expected": ["disk.md"]}
DOCS = {"disk.md": "The disk full alarm.", "db/pool.md": "max_size"}


def test_a_corpus_is_pinned_by_a_relative_path_and_granted(project):
    import_golden(project, [ROW], *corpus(project, "wiki", DOCS))
    dataset = project.read("datasets/docs/dataset.json")
    assert (dataset["task"], dataset["corpora"][0]["path"]) == ("retrieval", "../wiki")
    project.run("new", "strategy", "bm25", "--engine", "search")
    assert "drifted" not in project.run("run", "bm25", "--panel", "docs").stderr
    project.outside("wiki/new.md", "text")
    assert "has drifted" in project.run("run", "bm25", "--panel", "docs").stderr
    assert len(project.json("board")["groups"]) == 2


@pytest.mark.parametrize(
    "flags", [("--corpus-version", "db=v1"), ("--corpus", "db@v1"), ("--corpus", "db=declared:v1")]
)
def test_a_database_has_a_declared_version_and_exact_ids(project, flags):
    import_golden(project, [{"id": id, "query": id, "expected": ["Doc.md"]} for id in "ab"], *flags)
    assert project.read("datasets/docs/dataset.json")["corpora"] == [{"name": "db", "version": "declared:v1"}]
    project.submit("engine", {"a": ["Doc.md"], "b": ["doc"]}, panel="docs")
    assert project.rows()["engine"]["correct"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--corpus", "wiki=../wikki"), "is not a folder"),
        (("--corpus", "wiki="), "is not a folder"),
        (("--corpus", "../x=../wiki"), "cannot name a source"),
        (("--corpus", "all=."), "reaches the truth"),
        (("--corpus", "../wiki", "--corpus-version", "wiki=1"), "given twice"),
        (("--corpus-version", "v1"), "NAME=VERSION"),
        (("--corpus", "../wiki", "--task", "verdict"), "Leave out --task"),
    ],
)
def test_a_bad_source_is_refused(project, flags, message):
    corpus(project, "wiki", DOCS)
    assert message in project.refuses("import", project.table("g.jsonl", [ROW]), "--dataset", "docs", *flags)


def test_a_path_that_starts_above_the_root_gets_a_hint(project):
    rows = [ROW, {"id": "p", "query": "pool", "expected": ["wiki/db/pool.md"]}]
    notes = import_golden(project, rows, *corpus(project, "wiki", DOCS)).stderr
    assert 'without "wiki/"' in notes and "not in git" not in notes
    assert "it is a folder" in project.refuses("import", "../wiki", "--dataset", "other")


def test_a_golden_set_inside_its_corpus_must_move(project):
    file = project.table("wiki/golden.jsonl", [ROW])
    assert "Move it out" in project.refuses(
        "import", file, "--dataset", "docs", *corpus(project, "wiki", DOCS)
    )


def test_a_folder_of_batches_is_vetted_and_then_merged_under_the_same_sources(project):
    import_golden(project, [ROW], *corpus(project, "wiki", DOCS))
    project.table("new/a.jsonl", [{"id": "a", "query": "pool", "expected": ["db/pool.md"]}])
    project.table("new/b.csv", [{"id": "b", "query": "gone", "expected": "gone.md"}])
    append, before = ("import", "../new", "--dataset", "docs", "--append"), project.snapshot()
    vetted = project.json(*append[:-1], "--dry-run")
    assert (vetted["cases"], project.snapshot()) == (1, before)
    assert any('rejected "gone.md"' in note for note in vetted["notes"])
    assert "never change" in project.refuses(*append, *corpus(project, "other", DOCS))
    assert project.json(*append, "--corpus", "../wiki")["panels"]["docs-002"] == 2
    project.run("validate")


def test_a_later_truth_finds_an_anchor_that_has_moved_and_passes_over_an_erased_case(project):
    rows = [{"id": "a", "query": "size", "anchors": [{"file": "db/pool.md", "expect": "max_size"}]}, ROW]
    import_golden(project, rows, *corpus(project, "wiki", DOCS))
    project.run("erase", "docs", "q", "--reason", "Private.")
    project.outside("wiki/db/pool.md", "# Pool\n\nmax_size")
    assert project.json("truth", "../golden.jsonl", "--dataset", "docs")["changed"] == 1
    moved, erased = project.read("datasets/docs/001/resolutions-r2.json")["truths"]
    assert moved["targets"][0]["line"] == 3
    assert erased == project.read("datasets/docs/001/resolutions-r1.json")["truths"][1]


def test_a_query_is_masked_and_keeps_its_identifiers(project):
    kept = "HADOOP-123 #4567 max_size 0xDEADBEEF 3f389ca1b2c3d4e5f60718293a4b5c6d7e8f9a0b src/db/pool.py"
    row = {"query": f"{kept} for someone@example.com", "expected": ["a"]}
    assert "--no-mask" in import_golden(project, [row], "--task", "retrieval").stderr
    [case] = project.read("datasets/docs/001/cases.json")["cases"]
    assert re.fullmatch(rf"{re.escape(kept)} for \[email-\w+\]", case["input"])
    better = project.table("r2.jsonl", [row | {"expected": ["b"]}])
    assert project.json("truth", better, "--dataset", "docs")["changed"] == 1


def test_code_searches_the_corpus_in_its_sandbox_even_inside_the_ledger(project):
    project.write("manual/disk.md", DOCS["disk.md"])
    assert "add manual" in import_golden(project, [ROW], "--corpus", "manual").stderr
    [documented] = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/retrieval.md").read_text(), re.DOTALL
    )
    project.python("documented", documented)
    project.run("new", "strategy", "scaffold", "--engine", "command")
    project.run("run", "documented", "scaffold", "--panel", "docs")
    assert [(row["correct"], row["blinding"]) for row in project.rows().values()] == [(1, "enforced")] * 2
    project.run("validate", "--require-replay")


def test_a_missing_folder_stops_only_the_engines_that_need_it(project):
    fixture(project, "canned", numbered(project, 1, 0))
    shutil.rmtree(project.root / "../wiki")
    for engine in ("search", "python"):
        project.run("new", "strategy", engine, "--engine", engine)
        assert "is not on this machine" in project.refuses("run", engine, "--panel", "docs")
    assert "is not on this machine" in project.refuses("truth", "../golden.jsonl", "--dataset", "docs")
    assert project.json("parity", "check", "canned", "--panel", "docs")["passed"]


@pytest.mark.parametrize(
    ("run", "printed", "means"),
    [
        ("results.test", "out.test.aq", [0.1785, 0.4064, 0.3, 0.3016]),
        ("results.trunc", "out.test.aqc", [0.1016, 0.1667, 0.2, 0.1717]),
    ],
)
def test_trec_evals_files_give_its_own_figures_for_each_query(project, data, run, printed, means):
    folder = data / "trec-eval"
    names = {"map": "map", "recip_rank": "mrr", "P_10": "precision@10", "ndcg_cut_10": "ndcg@10"}
    project.run("import", "--qrels", folder / "qrels.test", "--dataset", "trec")
    project.run("submit", "engine", folder / run, "--panel", "trec")
    assert [round(project.rows()["engine"]["metrics"][name], 4) for name in names.values()] == means
    ours = {case["case"]: case["metrics"] for case in project.json("show", "engine")["cases"]}
    lines = map(str.split, (folder / printed).read_text().splitlines())
    theirs = {
        (topic, names[name]): float(value) for name, topic, value in lines if name in names and topic in ours
    }
    assert len(theirs) >= 8
    assert {(topic, name): round(ours[topic][name], 4) for topic, name in theirs} == theirs


def test_a_database_drifts_when_another_version_is_declared(project):
    import_golden(project, [ROW], "--corpus-version", "db=v1")
    fixture(project, "engine", {"disk full": ["disk.md"]})
    on_panel, moved = ("engine", "--panel", "docs"), ("--corpus-version", "db=v2")
    assert project.json("parity", "check", *on_panel)["drifted"] == []
    assert project.json("parity", "check", *on_panel, *moved)["drifted"] == ["db"]
    project.run("run", *on_panel)
    estimates = [project.json("run", *on_panel, *flags, "--dry-run")["estimates"] for flags in ((), moved)]
    assert [engine["calls"] for engine, _ in estimates] == [0, 1]
    assert "has drifted" in project.run("run", *on_panel, *moved).stderr
    assert sorted(group["corpora"]["db"] for group in project.json("board")["groups"]) == [
        "declared:v1",
        "declared:v2",
    ]
    assert project.json("misses", "engine__docs__2")["hit"] == 1
    assert "has changed since" in project.refuses("misses", "engine__docs__1", *moved)
    assert "is no database" in project.refuses("run", *on_panel, "--corpus-version", "v2")
    assert project.json("validate", "--replay")["not_replayed"] == []


def test_a_judged_id_is_a_files_name_and_a_result_may_give_either(project):
    flags = corpus(project, "wiki", {"part/184.txt": "wing", "9.txt": "tail", "9.html": "tail"})
    files = project.outside("topics", "1 wing\n"), "--qrels", project.outside("qrels", "1 0 184 1\n1 0 9 1\n")
    assert "could be any of" in project.run("import", *files, "--dataset", "docs", *flags).stderr
    project.run("new", "strategy", "paths", "--engine", "search")
    project.run("run", "paths", "--panel", "docs")
    project.run("submit", "ids", project.outside("run", "1 Q0 7 1 2 x\n1 Q0 184 2 1 x\n"), "--panel", "docs")
    assert {id: row["metrics"]["mrr"] for id, row in project.rows().items()} == {"paths": 1, "ids": 0.5}


@pytest.mark.parametrize(("k", "warned"), [(3, False), (50, True)])
def test_regrading_deeper_than_an_engine_was_asked_gets_a_warning(project, k, warned):
    fixture(project, "engine", numbered(project, 1, 0))
    project.run("run", "engine", "--panel", "docs")
    project.run("new", "judge", "other", "--engine", "ranking", "--set", f"k={k}")
    assert (
        "asked for fewer" in project.run("regrade", "--panel", "docs", "--judge", "other").stderr
    ) == warned
