import json

import pytest

from blindtest.intake.audit.findings import audit
from blindtest.intake.audit.leaks import unjustified
from blindtest.records.base import to_json
from blindtest.records.cases import Case, Dataset
from blindtest.records.truth import Target, Truth
from blindtest.report.terminal.audit import audit_blocks


def arguments(rows, task="verdict"):
    """Each row is (id, input, truth), and perhaps more fields of the case."""
    cases = [Case(case, text, **{"split": "dev", **dict(*more)}) for case, text, _, *more in rows]
    return Dataset("d", task), cases, {row[0]: Truth(row[0], "strong", (row[2],)) for row in rows}


def found(report):
    return [(leak.case, leak.term) for leak in report.leaks]


def test_a_status_tag_comes_before_a_technical_use():
    rows = [
        ("a", "The connection closed early", "x"),
        ("b", "All done here", "x"),
        ("c", "[Solved] Hang", "x"),
    ]
    assert found(audit(*arguments(rows))) == [("c", "solved"), ("b", "done"), ("a", "closed")]


def test_labels_the_users_words_and_ids_count_in_any_case_but_only_as_whole_words():
    rows = [
        ("a", "It is NOT  planned", "not_planned"),
        ("b", "An “escalated” one, 已解决", "no"),
        ("wontfix12", "No abandoned or undisclosed things", "no"),
    ]
    report = audit(*arguments(rows), outcome_words=["Escalated", "已解决", "?"])
    assert set(found(report)) == {
        ("a", "not_planned"),
        ("b", "escalated"),
        ("b", "已解决"),
        ("wontfix12", "wontfix"),
    }


def test_an_input_that_holds_its_resolution_leaks_and_an_echo_does_not():
    rows = [
        ("a", "Slow. Later: the INDEX was  missing!", "The index was missing."),
        ("b", "Slow search\n\nSince Monday.", "Slow search"),
        ("c", "The reindexing is slow", "index"),
    ]
    assert found(audit(*arguments(rows, "diagnosis"))) == [("a", "resolution")]


def test_a_justified_leak_goes_last_and_is_not_counted():
    given = arguments([("a", "[SOLVED] Hang", "x"), ("b", "Socket closed, closed again", "x")])
    report = audit(*given, justified=[("a", "SOLVED")])
    assert [(leak.case, leak.justified) for leak in report.leaks] == [("b", False), ("a", True)]
    assert report.unjustified == unjustified(*given, justified=[("a", "SOLVED")]) == 1
    assert unjustified(*given) == 2


@pytest.mark.parametrize(("size", "expected"), [(60, {("input", "zq"), ("tag", "queue=b")}), (4, set())])
def test_what_predicts_a_label_beyond_chance_is_found(size, expected):
    rows = [
        (
            f"c{n}",
            f"report w{n % 7} {'zq' * (n % 3 == 0)}",
            "no" if n % 3 else "yes",
            {"tags": ("queue=b",) * (n % 3 == 0)},
        )
        for n in range(size)
    ]
    assert {(each.field, each.value) for each in audit(*arguments(rows)).predictors} == expected


def test_duplicates_and_families_that_cross_the_split_are_shown():
    long = " ".join(f"word{n}" for n in range(60))
    rows = [
        ("a", "Card  lost", "x", {"family": "f", "tags": ("t=1",)}),
        ("b", "card lost", "y", {"family": "f", "split": "holdout"}),
        ("c", long, "x"),
        ("d", f"{long} thanks", "x"),
        ("e", long[:150], "x"),
    ]
    report = json.loads(to_json(audit(*arguments(rows))))
    assert report["duplicates"] == [
        {"cases": ["a", "b"], "exact": True, "both_sides": True, "truths_differ": True},
        {"cases": ["c", "d"], "exact": False, "both_sides": False, "truths_differ": False},
    ]
    assert report["both_sides"] == {"families": ["f"], "sources": [], "texts": 1}
    assert report["truth"] == {"strong": 5, "echo": 0, "weak": 0, "unavailable": 0}
    assert report["balance"]["splits"] == {"dev": {"x": 4}, "holdout": {"(other)": 1}}
    assert report["balance"]["tags"] == {"t=1": {"dev": {"x": 1}}}


def test_a_query_leaks_by_naming_its_document_and_not_by_an_outcome_word():
    cases = [Case("a", "has any work been done", "dev"), Case("b", "what is in docs/keys.md", "dev")]
    truths = {case.id: Truth(case.id, "strong", targets=(Target("docs/keys.md"),)) for case in cases}
    assert found(audit(Dataset("d", "retrieval"), cases, truths)) == [("b", "resolution")]


def test_a_truth_that_copies_the_first_message_does_not_bury_a_real_leak():
    cases = [Case("a", "Slow\n\nSearch is slow.", "dev"), Case("b", "Slow\n\nEdit: no index.", "dev")]
    truths = {"a": Truth("a", "echo", ("Search is slow.",)), "b": Truth("b", "echo", ("No index.",))}
    assert [leak.case for leak in audit(Dataset("d", "diagnosis"), cases, truths).leaks] == ["b", "a"]


def test_what_may_be_a_secret_is_listed_by_place_and_never_printed():
    random = "a1B2c3" * 4
    rows = [
        ("a", f"It fails with {random}", "x"),
        ("b", "[Solved] Login\nPassword: open4me!", "x"),
        ("c", "My password, as I told you, remains Tulip#77", "x"),
        ("d", "Fine", "Set password=open4me!", {"split": "holdout"}),
        ("e", f"Password: [password] since 2031, request id: {random}", "x"),
    ]
    report = audit(*arguments(rows, "diagnosis"))
    assert [(each.case, each.where, each.line, each.likely) for each in report.secrets] == [
        ("b", "input", 2, True),
        ("d", "truth", None, True),
        ("a", "input", 1, False),
        ("c", "input", 1, False),
    ]
    assert ("b", "solved") in found(report)
    shown = f"{to_json(report)} {list(audit_blocks(report, details=True, in_full=True))}"
    assert "input, line 2" in shown
    assert not any(value in shown for value in (random, "open4me", "Tulip"))


def test_a_split_that_the_user_gave_is_not_called_lopsided():
    halves = [(f"c{n}", f"Case {n}", "x", {"split": "holdout" if n % 2 else "dev"}) for n in range(40)]
    assert not any("lopsided" in warning for warning in audit(*arguments(halves)).warnings)


def test_rows_of_numbers_are_duplicates_only_where_they_are_equal():
    rows = [("a", "0 0 1 1 0 1", "x"), ("b", "1 0 0 1 1 0", "y"), ("c", "0 0  1 1 0 1", "x")]
    assert [group.cases for group in audit(*arguments(rows)).duplicates] == [("a", "c")]
