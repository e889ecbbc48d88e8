"""From a notebook: frames in, cases and tables out, and a plain function tried."""

import datetime
from html.parser import HTMLParser

import numpy
import pandas
import polars
import pytest

from blindtest import Incomplete, InputError, Ledger

from support.project import TEAMS, tickets

FLAGS = {"dataset": "d", "input": "text", "truth": "team"}


def by_keyword(case):
    return next(team for team, word in TEAMS.items() if word in case["input"])


@pytest.fixture
def ledger(project):
    ledger = Ledger(project.root)
    ledger.import_cases(tickets(), **FLAGS)
    return ledger


def test_frames_dicts_and_parquet_give_the_same_cases(project, tmp_path):
    rows = [
        {
            "id": n,
            "text": f"Ticket é {n}",
            "team": "ab"[n % 2],
            "day": datetime.date(2024, 3, n),
            "area": area,
        }
        for n, area in enumerate([["eu", "us"], [], None], 1)
    ]
    polars.DataFrame(rows).write_parquet(tmp_path / "rows.parquet")
    indexed = pandas.DataFrame(rows).astype({"team": "category", "day": "datetime64[ns]"}).set_index("id")
    indexed["area"] = [numpy.array(["eu", "us"]), set(), pandas.NA]
    sources = [rows, iter(rows), indexed, polars.DataFrame(rows), tmp_path / "rows.parquet"]
    ledger = Ledger(project.root)
    for at, source in enumerate(sources):
        flags = FLAGS | {"dataset": f"d{at}", "date": "day", "tags": "area"}
        ledger.import_cases(source, dev_share=1, task="verdict", **flags)
        assert [(c["id"], c["input"], c["truth"], c["date"], c["tags"]) for c in ledger.cases(f"d{at}")] == [
            ("1", "Ticket é 1", "b", "2024-03-01", ["area=eu", "area=us"]),
            ("2", "Ticket é 2", "a", "2024-03-02", []),
            ("3", "Ticket é 3", "b", "2024-03-03", []),
        ]
    assert "blindtest-private" not in "".join(path.read_text() for path in project.root.rglob("*.toml"))


def test_truth_answers_and_updates_come_from_frames_too(ledger):
    answers = pandas.DataFrame({"id": row["id"], "answer": row["team"]} for row in tickets())
    assert ledger.submit("outside", answers, panel="d").raw_accuracy == 1
    assert ledger.add_truth(polars.DataFrame({"id": ["T1"], "team": ["billing"]}), dataset="d").changed == 1
    ledger.update(tickets(3, start=31), dataset="d")
    assert len(ledger.cases("d-002", holdout=True)) == 33


def test_a_table_that_cannot_be_read_says_why(project, tmp_path):
    polars.DataFrame(tickets()).write_parquet(cut := tmp_path / "cut.parquet")
    cut.write_bytes(cut.read_bytes()[:-40])
    for source, problem in [
        (cut, "cut.parquet: the Parquet file is damaged"),
        (pandas.DataFrame(columns=["text", "team"]), "the data frame: there are no rows"),
        (pandas.DataFrame([[1, 2]], columns=["text", "text"]), "the data frame: cannot be read.*'text'"),
        (polars.DataFrame({"txt": ["a"]}), 'the data frame: there is no column "text". Did you mean "txt"'),
        ([*tickets(2), {"id": "T1", "text": "Other", "team": "a"}], "the list, item 3: id .T1. repeats"),
        ([*tickets(2), "more.csv"], "both dicts and files"),
        ({"text": ["a"], "team": ["b"]}, 'None of these is a file: "text", "team".*DataFrame'),
        (pandas.Series(["a long text " * 40, "short"]), "None of these is a file"),
    ]:
        with pytest.raises(InputError, match=problem):
            Ledger(project.root).import_cases(source, **FLAGS)


def test_cases_are_dev_ones_unless_a_look_is_taken(ledger):
    def looks():
        return next(row.holdout_looks for row in ledger.leaderboard().groups[0].rows if not row.control)

    ledger.submit("outside", [{"id": row["id"], "answer": "login"} for row in tickets()], panel="d")
    dev = ledger.cases("d")
    assert dev == ledger.cases("d-dev")
    assert {case["split"] for case in dev} == {"dev"}
    assert all(case["truth"] == by_keyword(case) for case in dev)
    with pytest.raises(InputError, match="holdout=True"):
        ledger.cases("d-holdout")
    assert looks() == 1
    assert len(ledger.cases("d-holdout", holdout=True)) == 30 - len(dev)
    assert looks() == 2
    assert ledger.validate().ok


def test_a_plain_function_is_tried_on_dev_cases_and_leaves_no_trace(ledger, project):
    seen, before = [], project.snapshot()

    def predict(case):
        seen.append(case["input"])
        return {"answer": numpy.str_(by_keyword(case)), "confidence": numpy.float32(0.5)}

    card = ledger.try_strategy(predict, panel="d")
    assert (card.raw_accuracy, card.blinding) == (1, "unenforced")
    assert sorted(seen) == sorted(case["input"] for case in ledger.cases("d"))
    assert project.snapshot() == before
    with pytest.raises(Incomplete, match="KeyError: 'truth'"):
        ledger.try_strategy(lambda case: case["truth"], panel="d")


def test_results_show_as_tables_in_which_text_stays_text(project):
    ledger, name = Ledger(project.root), "<img src=x onerror=alert(1)>&amp;"
    rows = tickets(6)
    rows[0]["id"] = name
    ledger.import_cases(rows, **FLAGS)
    good = ledger.submit("good", [{"id": row["id"], "answer": row["team"]} for row in rows], panel="d")
    bad = ledger.submit("bad", [{"id": row["id"], "answer": name} for row in rows], panel="d")
    comparison = ledger.compare("good", "bad")
    ledger.retract(bad.run, reason=name)
    for result, expected in [(comparison, name), (ledger.leaderboard(), name), (good, "100")]:
        parser, tags, texts = HTMLParser(), set(), []
        parser.handle_starttag, parser.handle_data = lambda tag, _, tags=tags: tags.add(tag), texts.append
        parser.feed(result._repr_html_())
        assert "table" in tags
        assert "img" not in tags
        assert expected in "".join(texts)
