import pytest
from msgspec.structs import replace

from blindtest.errors import InputError
from blindtest.intake.cases.split import split_of
from blindtest.records.cases import Dataset

from support.imports import noted, read, truths_of, write_csv, write_json

HEADER = ("id", "input", "truth")


@pytest.fixture
def file(tmp_path):
    return lambda *rows: write_csv(tmp_path / "cases.csv", *rows)


def onto(batch, **settings):
    return {
        "dataset": Dataset("d", batch.task, **settings),
        "existing": batch.cases,
        "previous": truths_of(batch),
    }


def test_columns_with_obvious_names_need_no_flags(file):
    batch = read(
        file(("ID", "Subject", "Body", "Resolution", "Owner"), ("007", "Slow", "Very.", "No index", "x"))
    )
    assert batch.task == "diagnosis"
    assert [(case.id, case.input) for case in batch.cases] == [("007", "Slow\n\nVery.")]
    assert batch.truths[0].answers == ("No index",)
    assert batch.mapping == {"id": "ID", "input": "Subject + Body", "truth": "Resolution"}


def test_every_part_can_be_named_by_a_dotted_path(tmp_path):
    row = {"k": 1, "f": {"text": "Slow", "cause": "No index", "team": "a", "at": "21/Oct/26 9:12 AM"}}
    path = write_json(tmp_path / "a.json", [row | {"labels": [{"name": "db"}], "part": "Test"}])
    flags = {"family": "f.team", "date": "f.at", "tags": ("labels",), "split": "part"}
    (case,) = read(path, id="k", input=("f.text",), truth="f.cause", **flags).cases
    assert (case.family, case.date, case.tags, case.split) == ("a", "2026-10-21", ("labels=db",), "holdout")
    with pytest.raises(InputError, match="holds the truth"):
        read(path, input=("f",), truth="f.cause")


def test_short_repeated_labels_make_a_verdict_task_with_one_spelling_each(file):
    batch = read(
        file(HEADER, *((n, f"t{n}", label) for n, label in enumerate(["bug", "Bug", "Bug", "None"])))
    )
    assert batch.task == "verdict"
    assert [truth.answers[0] for truth in batch.truths] == ["Bug", "Bug", "Bug", "None"]
    assert noted(batch, "verdict") and noted(batch, "only in case")


@pytest.mark.parametrize(
    ("cell", "answers"),
    [('["a b", 7]', ("a b", "7")), ("['a', \"b's\"]", ("a", "b's")), ("[db] No index", ("[db] No index",))],
)
def test_a_list_in_a_truth_cell_is_several_answers(file, cell, answers):
    assert read(file(HEADER, ("1", "Slow", cell))).truths[0].answers == answers


def test_ids_from_the_content_keep_twins_and_ignore_order_and_truth(file):
    rows = [("Slow", "a"), ("Slow", "b"), ("Down", "a"), ("Slow", "a")]
    batch = read(file(HEADER[1:], *rows))
    first, twin, other = (case.id for case in batch.cases)
    assert twin == f"{first}-2"
    assert noted(batch, "Collapsed 1", "row 5")
    assert [case.id for case in read(file(HEADER[1:], ("Down", "c"), ("Slow", "d"))).cases] == [other, first]


def test_text_is_masked_but_ids_and_labels_are_not(file):
    path = file(
        (*HEADER, "who"), ("a@example.org", "From a@example.org, #123", "b@example.org", "a@example.org")
    )
    verdict, diagnosis = (read(path, task=task, family="who") for task in ("verdict", "diagnosis"))
    (case,) = verdict.cases
    assert (case.id, verdict.truths[0].answers) == ("a@example.org", ("b@example.org",))
    assert case.input == f"From {case.family}, [redacted]" and "@" not in case.input
    assert "@" not in diagnosis.truths[0].answers[0]
    assert noted(verdict, "Masked: e-mail address (2), ticket number (1)")


def test_a_family_is_split_as_one(file):
    batch = read(
        file((*HEADER, "f"), *((n, f"t{n}", "x", f"case-{n % 2 * 4 + 1}") for n in range(8))), family="f"
    )
    assert {(case.family, case.split) for case in batch.cases} == {("case-1", "dev"), ("case-5", "holdout")}
    assert noted(batch, "lopsided")


def test_a_few_rows_with_no_input_are_left_out_by_name(file):
    batch = read(file(HEADER, ("1", "Slow", "x"), ("2", " ", "y"), ("3", "Down", "")))
    assert [truth.quality for truth in batch.truths] == ["strong", "unavailable"]
    assert noted(batch, "empty input", "cases.csv, row 3")


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([HEADER, ("A", "x", "y"), ("A", "z", "y")], {}, 'row 3: id "A" repeats cases.csv, row 2'),
        ([HEADER, ("A", "x", "y"), ("A", "x", "z")], {}, "different truth"),
        ([HEADER, ("A", "x", "y")], {"truth": "truht"}, 'Did you mean "truth"'),
        ([HEADER, ("A", "x", "")], {}, "empty in every row"),
        ([HEADER, ("A", "x", "y")], {"input": ("input", "Truth"), "truth": "truth"}, "holds the truth"),
        ([HEADER, ("", "x", "y")], {}, "row 2: the id"),
        ([HEADER, ("A", "", "y")], {}, "input is empty"),
        ([HEADER], {}, "no rows"),
        ([("a", "b"), ("x", "y")], {}, "Name it with --input"),
        ([HEADER, ("A", "x", "y")], {"preset": "jria"}, 'Did you mean "jira"'),
        ([(*HEADER, "s"), ("A", "x", "y", "later")], {"split": "s"}, "not a split"),
        ([(*HEADER, "d"), ("A", "x", "y", "01/02/2024")], {"date": "d"}, "--date-order"),
    ],
)
def test_bad_input_names_its_place_and_fix(file, rows, flags, message):
    with pytest.raises(InputError, match=message):
        read(file(*rows), **flags)


def test_appending_skips_known_rows_and_keeps_the_datasets_split_and_spelling(file):
    first = read(file(HEADER, ("1", "Slow", "Bug")), task="verdict")
    rows = [("1", "Slow", "Idea"), *((n, f"t{n}", "BUG") for n in range(2, 30))]
    more = read(file(HEADER, *rows), append=onto(first, seed=7, dev_share=0.5))
    assert [(case.id, case.split) for case in more.cases] == [
        (str(n), split_of(str(n), 7, 0.5)) for n in range(2, 30)
    ]
    assert {truth.answers for truth in more.truths} == {("Bug",)}
    assert noted(more, "Skipped 1") and noted(more, 'differs now for "1"')


def test_appending_refuses_a_changed_case_or_another_task(file):
    first = read(file(HEADER, ("1", "Slow", "x")))
    with pytest.raises(InputError, match='case "1" is recorded already, with a different input'):
        read(file(HEADER, ("1", "Slower", "x")), append=onto(first))
    with pytest.raises(InputError, match="is a diagnosis dataset"):
        read(file(HEADER, ("2", "Down", "x")), task="verdict", append=onto(first))


def test_appending_without_ids_adds_only_what_is_new(file):
    first = read(file(HEADER[1:], ("Slow", "a")))
    more = read(file(HEADER[1:], ("Slow", "b"), ("Slow", "a")), append=onto(first))
    assert [(truth.case, truth.answers) for truth in more.truths] == [(f"{first.cases[0].id}-2", ("b",))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_cases(file, tmp_path, encoding):
    clean = read(file(HEADER[1:], ("Café is slow\nat noon", "No index"), ("Down", "Disk full")))
    saved = tmp_path / "saved.csv"
    text = "Export of May;\r\n;\r\n INPUT ;Truth\r\n"
    text += '"Café is slow\r\nat noon";No index\r\n;\r\nDown ;Disk full\r\n'
    saved.write_bytes(text.encode(encoding))
    assert read(saved).cases == tuple(replace(case, columns=("INPUT",)) for case in clean.cases)
    assert read(saved).truths == clean.truths


def test_masking_says_when_it_makes_inputs_equal_or_takes_a_whole_truth(tmp_path):
    rows = [
        ("a", "Same as #123", "Disk full"),
        ("b", "Same as #456", "192.168.1.9"),
        ("c", "Same as #123", "DNS"),
    ]
    batch = read(write_csv(tmp_path / "a.csv", ("id", "input", "truth"), *rows))
    assert noted(batch, "made 1 input equal", "row 3")
    assert noted(batch, "the whole of 1 truth", "row 3")


def test_ids_that_were_saved_as_decimals_are_kept_and_named(tmp_path):
    def read_ids(*ids):
        return read(write_csv(tmp_path / "a.csv", ["id", "input", "truth"], *([id, id, "x"] for id in ids)))

    decimals = read_ids("7.0", "8.0")
    assert [case.id for case in decimals.cases] == ["7.0", "8.0"]
    assert noted(decimals, '"7.0" and "7" would be two cases')
    assert not noted(read_ids("7.0", "7.1"), "two cases")
