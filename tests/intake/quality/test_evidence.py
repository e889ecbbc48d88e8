"""Without a distiller, a thread is strong only where something shows that it states a cause or a fix."""

from pathlib import Path

import pytest

from blindtest.intake.cases.batch import read_truths
from blindtest.intake.cases.columns import Columns
from blindtest.intake.masking.masker import Masker

from support.imports import noted, read, truths_of, write_json

SAMPLES = Path(__file__).parents[2] / "fixtures/threads"
PARTS = ["volume", "certificate", "mailbox", "licence", "index", "token"]


def strong(batch):
    return [truth.case for truth in batch.truths if truth.quality == "strong"]


def export(path, *threads, asked="The export hangs"):
    rows = [{"id": at, "input": asked, "comments": thread} for at, thread in enumerate(threads)]
    return write_json(path, rows)


@pytest.mark.parametrize(
    ("sample", "cases"),
    [
        ("no-finding.json", ["6"]),
        ("bulk-notice.csv", []),
        ("zendesk-merges.ndjson", []),
        ("gh-human-names.json", ["1", "2", "3", "4"]),
    ],
)
def test_only_a_stated_finding_is_strong(sample, cases):
    batch = read(SAMPLES / sample)
    assert strong(batch) == cases
    assert "accountid" not in repr(batch)


@pytest.mark.parametrize(
    ("said", "is_strong"),
    [
        (
            "The export still hangs, and the ledger page, the charts and the payroll mail have gone too.",
            False,
        ),
        ("It hangs because the spool volume is full.", True),
        ("The export job holds the ledger lock while the payroll batch wants the spool.", True),
    ],
)
def test_a_reporter_may_find_the_cause_but_a_second_complaint_is_none(tmp_path, said, is_strong):
    path = export(tmp_path / "a.json", [{"role": "customer", "text": said}])
    assert bool(strong(read(path))) == is_strong


@pytest.mark.parametrize(
    "notice",
    [
        "Vielen Dank. Ihre Anfrage {} wurde an die Fachabteilung weitergeleitet.",
        "您的工单{}已转交相关部门处理。",
    ],
)
def test_what_many_threads_repeat_is_left_out_of_the_truth_also_in_a_later_export(tmp_path, notice):
    findings = [f"The {part} expired." for part in PARTS]
    threads = [[f"{notice.format(at)}\n{finding}"] for at, finding in enumerate(findings)]
    batch = read(export(tmp_path / "a.json", *threads, [notice.format(99)]))
    assert [truth.answers for truth in batch.truths] == [*((finding,) for finding in findings), ()]
    assert batch.truths[-1].thread and noted(batch, "many threads repeat", "7 truth")

    later = [export(tmp_path / "b.json", threads[0])]
    stored = {"cases": batch.cases, "previous": truths_of(batch)}
    assert read_truths(later, Columns(), task="diagnosis", masker=Masker(), **stored).changed == 0


def test_one_cause_behind_many_tickets_is_no_boilerplate(tmp_path):
    threads = [["The export stalled because the spool volume was full."]] * 6
    assert len(strong(read(export(tmp_path / "a.json", *threads)))) == 6


def test_a_thread_in_another_language_stays_strong_and_the_import_says_why(tmp_path):
    threads = [["Das Zertifikat war abgelaufen, wir haben es erneuert."], ["证书过期了，已经更新。"]]
    batch = read(export(tmp_path / "a.json", *threads))
    assert strong(batch) == ["0", "1"]
    assert noted(batch, "2 threads do not seem to be in English")


@pytest.mark.parametrize(
    ("note", "own_notes", "quality"),
    [
        ("Closed before close notes were made mandatory", PARTS, "weak"),
        ("Ticket im Rahmen der Migration geschlossen", PARTS, "weak"),
        ("Der Export lief in ein altes Zeitlimit", PARTS, "strong"),
        ("It failed because the password had expired", PARTS, "strong"),
        ("Zertifikat abgelaufen, wurde erneuert", [], "strong"),
    ],
)
def test_a_stock_note_among_written_resolutions_is_weak(tmp_path, note, own_notes, quality):
    notes = [*[note] * 5, *(f"The {part} had run out, so we renewed it." for part in own_notes)]
    rows = [{"id": at, "input": f"Export {at} hangs", "resolution": text} for at, text in enumerate(notes)]
    batch = read(write_json(tmp_path / "notes.json", rows), task="diagnosis")
    assert [truth.quality for truth in batch.truths] == [quality] * 5 + ["strong"] * len(own_notes)
