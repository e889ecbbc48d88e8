"""An export that overlaps a stored dataset finds its cases, whatever masked and cleaned them then."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from blindtest.intake.cases.batch import read_cases, read_truths
from blindtest.intake.cases.columns import Columns
from blindtest.intake.masking import masker
from blindtest.intake.masking.masker import Masker
from blindtest.records.cases import Dataset
from blindtest.records.truth import Truth

from support.imports import noted, read, truths_of, write_csv
from support.project import Project

FIXTURES = Path(__file__).parents[2] / "fixtures"
EXPORT = FIXTURES / "format-1-tracker-export.csv"
ROWS = [
    ("id", "input", "truth", "customer"),
    ("1", "Acme is down. Teléfono: 91 000 00 01", "Acme lost its lease. Tel: 555 0132", "ann@example.org"),
    ("2", "Acme is down. Teléfono: 91 000 00 02", "The disk was full", "bob@example.org"),
    ("3", "Login fails with password=x1y2z3", "The account was locked", "acme"),
    ("4", "Login fails with password=a4b5c6", "The clock was wrong", "acme"),
]
MASKERS = {"none": Masker(enabled=False), "usual": Masker(), "more": Masker(["acme"])}


def onto(batch):
    return {"dataset": Dataset("d", batch.task), "existing": batch.cases, "previous": truths_of(batch)}


@pytest.mark.parametrize("id", ["id", ""])
@pytest.mark.parametrize(("then", "now"), [("none", "usual"), ("usual", "none"), ("more", "usual")])
def test_cases_are_found_again_after_the_masking_has_changed(tmp_path, id, then, now):
    columns = Columns(id=id, family="customer", tags=("customer",))
    first = read_cases([write_csv(tmp_path / "a.csv", *ROWS)], columns, masker=MASKERS[then])
    new = ("5", "Acme is down. Teléfono: 91 000 00 03", "The disk was full", "bob@example.org")
    later = [write_csv(tmp_path / "b.csv", ROWS[0], new, *reversed(ROWS[1:]))]

    more = read_cases(later, columns, masker=MASKERS[now], **onto(first))
    assert [case.input for case in more.cases] == [MASKERS[now].mask_input(new[1])]
    assert noted(more, "Skipped 4") and not noted(more, "differs now")

    revision = read_truths(
        later, columns, task=first.task, cases=first.cases, previous=truths_of(first), masker=MASKERS[now]
    )
    assert revision.truths == first.truths and noted(revision, "Left out 1")


def test_a_ticket_without_an_id_is_found_although_its_thread_was_cleaned_otherwise():
    first = read(EXPORT, id="")
    older = {case.id: Truth(case.id, "strong", ("As it was cleaned then",)) for case in first.cases}
    assert read(EXPORT, id="", append=onto(first) | {"previous": older}).cases == ()


def test_a_date_that_could_not_be_read_then_is_no_change():
    first = read(EXPORT)
    undated = [replace(case, date=None) for case in first.cases]
    assert read(EXPORT, append=onto(first) | {"existing": undated}).cases == ()


@pytest.mark.parametrize("rules", [masker.RULES, masker.RULES[::2], ()], ids=["today's", "half", "none"])
def test_a_released_ledger_takes_its_export_again_under_any_rules(tmp_path, monkeypatch, rules):
    monkeypatch.setattr(masker, "RULES", rules)
    project = Project(shutil.copytree(FIXTURES / "format-1-tracker", tmp_path / "ledger"))
    project.git("init")
    appended = project.run("import", EXPORT, "--dataset", "ops", "--tag", "Component/s", "--append")
    assert "Skipped 23 rows" in appended.output  # The 24th was erased, and stays so.
    assert not (project.root / "datasets/ops/002").exists()

    assert "lack their threads" in appended.output

    revised = project.run("truth", EXPORT, "--dataset", "ops", "--id", "")
    assert "blindtest distil ops --by ID" in revised.output
    assert "Left out 1 row that matches no case" in revised.output
    again = project.run("import", EXPORT, "--dataset", "ops", "--tag", "Component/s", "--append")
    assert "lack their thread" not in again.output
    project.run("validate")
