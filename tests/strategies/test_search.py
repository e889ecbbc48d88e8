import csv

import msgspec
import pytest

from blindtest.errors import InputError
from blindtest.records.answers import Question
from blindtest.strategies.search import SearchEngine, SearchSettings

from support.engines import build, drive

RUNBOOK = "# Disk full\nDelete the old logs.\n\n# Slow queries\nAdd the missing index.\n"
ROWS = """text,label
my card is lost,lost
I lost my card on the bus,lost
card was stolen or lost,stolen
refund for my order,refund
nothing to learn from,
"""


def ask(folder, text, files, settings=None, **more):
    engine = build(
        SearchEngine, folder, settings, files={f"knowledge/{n}": t for n, t in files.items()}, **more
    )
    return drive(engine, [Question("q", text)]).results["q"]


def test_the_best_section_is_the_answer(tmp_path):
    answer = ask(tmp_path, "Our queries are slow", {"runbook.md": RUNBOOK})
    assert answer.answer == "# Slow queries\nAdd the missing index."
    assert answer.cited == ("knowledge/runbook.md:4-5",)
    assert "runbook.md:4-5" in answer.chain[-1]


def test_the_heading_is_the_answer_where_a_label_is_wanted(tmp_path):
    assert ask(tmp_path, "too many logs", {"runbook.md": RUNBOOK}, task="verdict").answer == "Disk full"


@pytest.mark.parametrize("files", [{"runbook.md": RUNBOOK}, {"rows.csv": ROWS}])
@pytest.mark.parametrize("text", ["zebra", "what about the weather?", "???"])
def test_it_abstains_when_nothing_of_substance_matches(tmp_path, files, text):
    assert ask(tmp_path, text, files).abstain


def test_the_nearest_rows_vote_and_the_winners_are_cited(tmp_path):
    notes = []
    answer = ask(tmp_path, "lost card", {"rows.csv": ROWS}, note=notes.append)
    assert (answer.answer, answer.cited) == ("lost", ("knowledge/rows.csv:2", "knowledge/rows.csv:3"))
    assert "2 of the nearest 3" in answer.chain[-1]
    assert "left out 1 of 5 rows" in notes[0]


def test_confidence_falls_with_dissent_and_with_words_that_no_winner_has(tmp_path):
    texts = ("refund my order", "lost card", "refund the penguin's passport photo")
    sure, disputed, faint = (ask(tmp_path, text, {"rows.csv": ROWS}).confidence for text in texts)
    assert sure == 1
    assert disputed < 0.8
    assert faint < 0.6


def test_columns_are_guessed_only_when_there_is_no_doubt(tmp_path):
    files = {"rows.csv": "title,body,team\nVPN,cannot connect,network\nPay,charged twice,billing\n"}
    with pytest.raises(InputError, match=r'rows\.csv: cannot tell .* "title", "body", "team"'):
        ask(tmp_path, "VPN", files)
    with pytest.raises(InputError, match='Did you mean "team"'):
        ask(tmp_path, "VPN", files, {"text": "body", "answer": "teams"})
    assert ask(tmp_path, "VPN", files, {"text": ["title", "body"], "answer": "team"}).answer == "network"


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({}, {}, "no text to search"),
        ({"a.md": "text"}, {"answer": "label"}, "holds no table"),
        ({"a.csv": "text,label\nx,\n"}, {}, "no row has both"),
        ({"a.md": "text"}, {"model": "some/model"}, "for retrieval only"),
    ],
)
def test_knowledge_that_cannot_answer_is_refused(tmp_path, files, settings, message):
    with pytest.raises(InputError, match=message):
        ask(tmp_path, "text", files, settings)


@pytest.mark.parametrize("task", ["diagnosis", "verdict"])
@pytest.mark.parametrize("settings", [{}, {"text": ["a, b", "c"], "answer": "d"}])
def test_the_scaffold_runs_as_it_is_and_keeps_to_the_knowledge_folder(tmp_path, task, settings):
    files = msgspec.convert(settings, SearchSettings).scaffold(task)
    engine = build(SearchEngine, tmp_path, settings, files=files, task=task)
    assert drive(engine, [Question("q", "cannot sign in")]).results["q"].answer
    assert all(path.startswith("knowledge/") for path in files)


def test_banking77_scores_81_percent_and_its_confident_half_far_more(tmp_path, data):
    with (data / "banking77" / "test.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    files = {"knowledge/train.csv": (data / "banking77" / "train.csv").read_text(encoding="utf-8")}
    engine = build(SearchEngine, tmp_path, files=files, task="verdict")
    answers = drive(engine, [Question(str(n), row["text"]) for n, row in enumerate(rows)]).results
    surest_first = sorted(answers, key=lambda id: -(answers[id].confidence or 0))
    right = [answers[id].answer == rows[int(id)]["category"] for id in surest_first]
    assert sum(right) / 3080 >= 0.81
    assert sum(right[:1540]) / 1540 >= 0.97
