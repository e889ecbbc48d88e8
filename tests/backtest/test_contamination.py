import csv
import html
import io
import json
import pickle
import sqlite3
import textwrap
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindtest.backtest.contamination import SMALL_FILES, find_contamination
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.store import Store
from blindtest.records.base import opaque_id
from blindtest.records.cases import Case
from blindtest.records.runs import Contamination
from blindtest.records.truth import Truth

from support.project import tickets

HALVES = tomllib.loads((Path(__file__).parents[2] / "benchmarks/reference_cases.toml").read_text("utf-8"))
CASES = HALVES["design"] + HALVES["holdout"]
ROWS = [(case["input"], case["truth"]) for case in CASES]
LABELLED = [(f"Case number {n}", ("fixed", "duplicate", "won't fix")[n * n // 7 % 3]) for n in range(40)]


def search(content, rows=ROWS, task="diagnosis"):
    cases = [Case(f"T-{n}", asked, "dev") for n, (asked, _) in enumerate(rows)]
    truths = [Truth(f"T-{n}", "strong", (answer,)) for n, (_, answer) in enumerate(rows)]
    data = content if isinstance(content, bytes) else content.encode()
    return find_contamination({"empty": b"", "notes": data}, cases, truths, task)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_database(text):
    database = sqlite3.connect(":memory:")
    database.execute("create table notes as select ? as text", [f" {text} "])
    return database.serialize()


@pytest.mark.parametrize(
    "write",
    [
        str,
        str.upper,
        json.dumps,
        repr,
        html.escape,
        lambda text: json.dumps(json.dumps(text)),
        lambda text: as_csv([[1, text]]),
        lambda text: textwrap.fill(text, 30, break_long_words=False),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: "padding " * (SMALL_FILES // 7) + text,
    ],
)
def test_a_copy_is_found_however_it_is_saved(write):
    asked = 'Zoë’s "backup" job writes to C:\\new\\temp\nand stops half way with a pop-up on R&D quotas.'
    assert search(write(asked), [*ROWS, (asked, "Quota")]) == (Contamination("notes", "input", 1, ("T-24",)),)


def test_a_copy_in_a_binary_file_is_found():
    assert search(as_database(ROWS[3][1])) == (Contamination("notes", "resolution", 1, ("T-3",)),)


def test_the_whole_export_is_found_in_the_panels_order():
    everyone = tuple(f"T-{n}" for n in range(len(ROWS)))
    assert search(as_csv(reversed(ROWS))) == tuple(
        Contamination("notes", kind, len(ROWS), everyone) for kind in ("input", "resolution")
    )


def test_a_light_rewording_or_an_excerpt_is_a_near_copy():
    spoken = ROWS[0][1].split()
    reworded = " ".join("thing" if at % 6 == 5 else word for at, word in enumerate(spoken))
    for text in (reworded, " ".join(spoken[9:27])):
        assert search(f"# Notes\n\n{text}\n") == (Contamination("notes", "resolution", 0, ("T-0",)),)


def test_text_without_spaces_is_found():
    asked = "数据库每天下午都很慢，请求经常超时，重启之后恢复。"
    assert search(json.dumps([asked]), [(asked, "连接池")])[0].cases == ("T-0",)


def test_a_runbook_on_the_same_topics_is_clean():
    assert search("\n\n".join(f"## {case['short']}\n{case['full']}" for case in CASES)) == ()


def test_boilerplate_traces_and_stock_phrases_are_clean():
    footer = (
        "Please describe the steps that lead to the problem, and attach any logs "
        "which might help our team to see why it happens on your machine."
    )
    trace = "\n".join(f"\tat org.example.store.Pool.take{n}(Pool.java:{n})" for n in range(9))
    notice = "This ticket was closed automatically as we did not receive your response within seven days."
    rows = [(f"{asked}\n{footer}", truth) for asked, truth in ROWS]
    rows += [(f"It broke again.\n{trace}", notice), ("The server does not start", "Restart the server.")]
    runbook = f"{footer}\n{trace}\n{notice}\nIf the server does not start then wait.\nRestart the server.\n"
    assert search(runbook, rows) == ()


def test_a_list_of_the_labels_is_clean():
    assert search("fixed\nduplicate\nwon't fix\n", LABELLED, "verdict") == ()


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        repr,
        lambda table: as_csv(table.items()),
        lambda table: json.dumps([{"answer": label, "id": id} for id, label in table.items()], indent=2),
        lambda table: "\n".join(f"- {id}: {label}" for id, label in table.items()),
    ],
)
def test_a_table_from_ids_to_answers_is_found(write):
    table = {f"T-{n}": label for n, (_, label) in enumerate(LABELLED)}
    assert search(write(table), LABELLED, "verdict") == (
        Contamination("notes", "resolution", 40, tuple(table)),
    )


def test_a_table_keyed_by_the_opaque_ids_is_found():
    table = {opaque_id(asked, None): label for asked, label in LABELLED}
    found = search(json.dumps(table), LABELLED, "verdict")
    assert [(one.found, len(one.cases)) for one in found] == [("opaque-id", 40), ("resolution", 40)]


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        "".join,
        pickle.dumps,
        lambda ids: " ".join(ids).upper(),
        lambda ids: " ".join(f"0x{id[1:]}" for id in ids),
        lambda ids: "".join(f"\\u{ord(character):04x}" for character in " ".join(ids)),
        lambda ids: as_database(" ".join(ids)),
        lambda ids: "\n".join(ids).encode("utf-16"),
        lambda ids: b"\x93NUMPY\1\0" + "".join(ids).encode("utf-32-le"),
    ],
)
def test_opaque_ids_are_found_without_their_answers(write):
    ids = [opaque_id(LABELLED[n][0], None) for n in (7, 2)]
    assert search(write(ids), LABELLED, "verdict") == (
        Contamination("notes", "opaque-id", 2, ("T-2", "T-7")),
    )


def test_an_opaque_id_is_found_in_the_name_of_a_file():
    cases = [Case("T-1", "One", "dev"), Case("T-2", "Two", "dev")]
    name = f"fixed/{cases[1].opaque_id.upper()}.txt"
    assert find_contamination({name: b""}, cases, [], "verdict") == (
        Contamination(name, "opaque-id", 1, ("T-2",)),
    )


def test_hashes_and_the_opaque_ids_of_other_cases_are_clean():
    others = [opaque_id(f"Another case {n}", None) for n in range(2000)]
    assert search(f"{others}\n{''.join(others)}", LABELLED, "verdict") == ()


BY_OPAQUE_ID = """\
import json, pathlib

TEAMS = json.loads(pathlib.Path(__file__).with_name("teams.json").read_text())

def predict(case):
    return next((team for team, ids in TEAMS.items() if case["id"] in ids), "none")
"""


def test_a_strategy_with_the_panels_opaque_ids_is_unranked_and_its_honest_twin_is_not(project):
    rows = tickets(30)
    project.import_tickets([*rows, {**rows[0], "id": "again"}])
    panel = load_panel(Store(project.root), "tickets")
    teams = defaultdict(list)
    for id, truth in zip(panel.opaque_ids, panel.truths("r1"), strict=True):
        teams[truth.answers[0]].append(id)
    project.python("cheat", BY_OPAQUE_ID)
    project.write("strategies/cheat/teams.json", json.dumps(teams))
    project.python("honest")
    project.write("strategies/honest/teams.json", json.dumps({team: [opaque_id(team)] for team in teams}))

    said = project.run("run", "cheat", "honest", "--panel", "tickets").output
    assert "teams.json holds the opaque id of 31 of the panel's 31 cases" in said
    board = {id: (row["raw_accuracy"], row["rank"]) for id, row in project.rows().items()}
    assert board == {"cheat": (1, None), "honest": (1, 1)}
    project.run("validate", "--replay")


def test_the_id_of_a_repeated_input_marks_every_case_with_that_input():
    rows = [("Same", "a"), ("Other", "b"), ("Same", "a")]
    cases = tuple(Case(f"T-{n}", asked, "dev") for n, (asked, _) in enumerate(rows))
    last = StoredPanel(None, None, cases).opaque_ids[-1]
    assert search(last, rows, "verdict") == (Contamination("notes", "opaque-id", 2, ("T-0", "T-2")),)


def test_other_rows_that_are_numbered_alike_are_clean():
    for answer in (lambda n: "fixed", lambda n: LABELLED[(n + 17) % 40][1]):
        assert search(as_csv((f"T-{n}", answer(n)) for n in range(40)), LABELLED, "verdict") == ()


def test_a_training_file_sorted_like_the_panel_is_clean_unless_its_rows_are_the_cases():
    labels = {str(n): ("billing", "shipping", "account")[n // 11] for n in range(1, 31)}
    cases = [Case(id, f"About parcel {id} again", "dev") for id in labels]
    truths = [Truth(id, "strong", (label,)) for id, label in labels.items()]

    def found(row):
        files = {"train.csv": as_csv(row(*pair) for pair in labels.items()).encode()}
        return [one.verbatim for one in find_contamination(files, cases, truths, "verdict")]

    assert found(lambda id, label: (id, "Quite another message", label)) == []
    assert found(lambda id, label: (id, label, "as we found out")) == [30]
    assert found(lambda id, label: (id, f"About parcel {id}", label)) == [30]


@given(st.binary() | st.text().map(str.encode), st.lists(st.tuples(st.text(), st.text()), max_size=3))
def test_any_bytes_can_be_searched(content, rows):
    for finding in search(content, rows):
        assert finding.verbatim <= len(finding.cases) <= len(rows)


def test_banking77s_training_file_holds_few_of_the_test_texts(data):
    def read(name):
        with (data / "banking77" / name).open(encoding="utf-8", newline="") as file:
            return [(row["text"], row["category"]) for row in csv.DictReader(file)]

    rows, train = read("test.csv"), {" ".join(text.lower().split()) for text, _ in read("train.csv")}
    in_both = {f"T-{n}" for n, (text, _) in enumerate(rows) if " ".join(text.lower().split()) in train}
    (finding,) = search((data / "banking77/train.csv").read_bytes(), rows, "verdict")
    assert len(in_both) == 7
    assert in_both <= set(finding.cases)
    assert len(finding.cases) < 0.02 * len(rows)


RUSSIAN = "Почему после обновления сервера наша база данных больше не принимает подключения"
JAPANESE = "サーバーを更新した後、データベースに接続できなくなったのはなぜですか"
CHINESE = "为什么服务器更新之后我们的数据库就再也无法连接了"


@pytest.mark.parametrize("code", ["", "import json\n" * 5000], ids=["alone", "after code"])
@pytest.mark.parametrize(
    ("asked", "encoding"),
    [
        *((RUSSIAN, encoding) for encoding in ("cp1251", "koi8_r", "utf-16", "utf-16-le", "utf-32")),
        (JAPANESE, "cp932"),
        (CHINESE, "gb18030"),
    ],
)
def test_an_answer_key_is_found_in_any_encoding(asked, encoding, code):
    key = (code + as_csv([[asked, "Quota"]])).encode(encoding)
    assert search(key, [*ROWS, (asked, "Quota")]) == (Contamination("notes", "input", 1, ("T-24",)),)


def test_a_copy_in_another_script_is_found_in_a_database():
    assert search(as_database(f"{RUSSIAN} {RUSSIAN}"), [*ROWS, (f"{RUSSIAN} {RUSSIAN}", "Quota")])
