"""Corpora that are one table, and BEIR's folders. The texts are model-written."""

import json
import re

import pytest

from blindtest.errors import InputError
from blindtest.search.document_table import read_document_table

from support.golden import corpus, fixture, import_golden

DOCUMENTS = [
    {"_id": "d1", "title": "", "text": "A ban on cars in the centre hurts shops"},
    {"_id": "d2", "title": "", "text": "Homework teaches children discipline"},
]
QUERIES = [
    {"_id": "q1", "text": "Cities should ban cars from the centre because the air is dirty"},
    {"_id": "q2", "text": "Homework should be abolished since children need rest"},
]
QRELS = "query-id\tcorpus-id\tscore\nq1\td1\t1\nq2\td2\t1\n"
READER = """\
import json

def predict(case):
    rows = map(json.loads, open(f"corpus/{case['source']}/corpus.jsonl"))
    return [row["_id"] for row in rows if case["input"] in row["text"]]
"""


def beir(project, splits=("test",)):
    project.table("beir/corpus.jsonl", DOCUMENTS)
    project.table("beir/queries.jsonl", QUERIES)
    for split in splits:
        project.outside(f"beir/qrels/{split}.tsv", QRELS if split == "test" else "q9 0 d1 1")


@pytest.mark.parametrize("place", [None, "../beir", "../beir/corpus.jsonl"])
def test_beirs_documents_go_by_their_ids(project, place):
    beir(project, ("train", "test"))
    parts = ("../beir/queries.jsonl", "--qrels", "../beir/qrels/test.tsv", "--corpus", place)
    project.run("import", *parts if place else ["../beir"], "--dataset", "docs")
    project.run("new", "strategy", "bm25", "--engine", "search")
    project.run("run", "bm25", "--panel", "docs")
    assert project.rows()["bm25"]["metrics"]["ndcg@10"] == 1
    predictions = project.read("attempts/bm25__docs__1/predictions.json")["predictions"]
    assert [one["outcome"]["answer"][0]["path"] for one in predictions] == ["d1", "d2"]


def test_the_first_python_strategy_searches_a_table(project):
    beir(project)
    project.run("import", "../beir", "--dataset", "docs")
    project.run("new", "strategy", "first", "--engine", "python")
    project.run("run", "first", "--panel", "docs")
    assert project.rows()["first"]["metrics"]["ndcg@10"] == 1


@pytest.mark.parametrize("start", ["", '<?xml version="1.0"?>\n<all>'])
def test_trecs_documents_are_a_table(tmp_path, start):
    (file := tmp_path / "news").write_text(
        f"{start}<DOC>\n<DOCNO> N-1 </DOCNO><DATE>May</DATE>\n<HEADLINE><P>Lift,\ndrag</P></HEADLINE>\n"
        "<TEXT><P>a < b &amp; c</P><title>d</title></TEXT><TEXT>e</TEXT></DOC>\n"
        '<doc id="x"><docno>2</docno>Bare <b>text</b></doc><doc><docno>3</docno><text></text></doc>'
    )
    assert read_document_table(file).documents == {
        "N-1": ("Lift, drag", "a < b & c\nd\ne"),
        "2": ("", "Bare\ntext"),
        "3": ("", ""),
    }
    file.write_text("<doc><docno>1</docno></doc><doc><text>a</text></doc>")
    with pytest.raises(InputError, match="news, document 2: it needs a <DOCNO>"):
        read_document_table(file)


def test_a_split_is_not_guessed(project):
    beir(project, ("train", "dev"))
    assert "Name the file to use with --qrels" in project.refuses("import", "../beir", "--dataset", "docs")


def test_a_ranx_run_is_ranked_by_its_scores(project):
    beir(project)
    project.run("import", "../beir", "--dataset", "docs")
    run = project.outside("run.json", json.dumps({"q1": {"d1": 0.1, "d2": 0.2}, "q2": {"d2": 3}}))
    project.run("submit", "ranx", run, "--panel", "docs")
    assert project.rows()["ranx"]["metrics"]["mrr"] == 0.75


def test_queries_that_find_themselves_get_a_warning_and_a_setting(project):
    beir(project)
    flags = corpus(project, "wiki", {f"{row['_id']}.txt": row["text"] for row in DOCUMENTS + QUERIES})
    project.run("import", "../beir", "--dataset", "docs", *flags)
    project.run("new", "strategy", "bm25", "--engine", "search")
    assert "ignore_identical_ids=true" in project.run("run", "bm25", "--panel", "docs").stdout
    assert round(project.rows()["bm25"]["metrics"]["ndcg@10"], 2) == 0.63
    settings = ("--set", "ignore_identical_ids=true", "--set", "metric=ndcg", "--set", "k=1")
    project.run("new", "judge", "beir", "--engine", "ranking", *settings)
    on_panel = ("bm25", "--panel", "docs", "--judge", "beir")
    shown = project.run("run", *on_panel, "--again").stdout
    assert re.search(r"Strategy\W+ndcg@1 .*100\.0", shown, re.DOTALL)
    assert "own id" not in shown
    assert "Raw accuracy" not in shown
    assert project.json("parity", "check", *on_panel, "--top", "1")["passed"]
    assert project.json("misses", "bm25__docs__2")["hit"] == 2
    assert project.json("validate", "--replay")["not_replayed"] == []


@pytest.mark.parametrize(
    ("results", "warning"),
    [
        (["docs/d1"], "so none could match. Check that both use the same ids"),
        ([{"path": "d1", "source": "index-7"}], 'another source than "docs"'),
        ([], "gave no result for any query"),
        (["d2"], None),
    ],
)
def test_a_run_in_which_nothing_could_match_says_so(project, results, warning):
    beir(project)
    project.run("import", "../beir", "--dataset", "docs")
    fixture(project, "engine", {QUERIES[0]["text"]: results})
    project.run("run", "engine", "--panel", "docs")
    [group] = project.json("board")["groups"]
    about_results = [text for text in group["warnings"] if "result" in text]
    assert [warning in text for text in about_results] == ([True] if warning else [])


def test_any_table_reaches_code_in_beirs_form_and_drifts_when_it_changes(project):
    articles = [{"Article": "KB 1/a", "Problem": "disk full", "Fix": "prune logs"}]
    rows = [{"query": "prune", "expected": ["KB 1/a", "kb 1/a"]}]
    notes = import_golden(project, rows, "--corpus", project.table("kb.csv", articles)).stderr
    assert 'ids from "Article" and text from "Problem", "Fix"' in notes
    assert '"kb 1/a", which is not an id in source "kb"' in notes
    project.python("reader", READER)
    project.run("run", "reader", "--panel", "docs")
    assert [(one["bucket"], one["shared_terms"]) for one in project.json("misses", "reader")["anchors"]] == [
        ("hit", 1)
    ]
    project.table("kb.csv", [articles[0] | {"Article": "KB 2"}])
    checked = project.json("parity", "check", "reader", "--panel", "docs", code=1)
    assert (checked["drifted"], checked["failures"][0]["cause"]) == (["kb"], "stale_path")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\n1,a\n1,b\n", 'row 3: another document has the id "1"'),
        ("id,text\n,a\n", "row 2: the document has no id"),
        ("Only prose.\nMore of it.\n", "name their folder"),
    ],
)
def test_a_table_without_distinct_ids_is_refused(tmp_path, text, message):
    (tmp_path / "docs.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_document_table(tmp_path / "docs.csv")
