from collections import Counter
from itertools import product

import pytest

from support.imports import noted, read, write_csv

ASKED = "Nightly backup of the orders database fails with a timeout since the upgrade on Monday."


def quality_of(tmp_path, asked, truth, task="diagnosis"):
    path = write_csv(tmp_path / "a.csv", ("input", "truth"), (asked, truth), ("Down", "Disk full"))
    return read(path, task=task).truths[0].quality


@pytest.mark.parametrize(
    ("truth", "quality"),
    [
        (ASKED, "echo"),
        (
            f"Ticket closed automatically. Original message: {ASKED} Category: storage, jobs, reliability.",
            "echo",
        ),
        ("Customer says their overnight backups time out after upgrading.", "echo"),
        ("Since Monday's upgrade, the orders database backup keeps timing out each night.", "echo"),
        (f'"{ASKED}" The cause was an expired certificate.', "strong"),
        (f"Customer reported: {ASKED} A stale NFS mount held the archive directory.", "strong"),
        ("The nightly backup of the orders database fails because the disk is full.", "strong"),
        ("The proxy closed the connection after ten minutes of inactivity.", "strong"),
        (f"We are sorry to hear that: {ASKED} We apologise for any inconvenience caused.", "echo"),
        (
            f"{ASKED} No root cause identified. Status changed to Solved.\n\nKind regards,\nExample Care",
            "echo",
        ),
        ("The customer reached out because the orders backup times out nightly.", "echo"),
        (f"<p>Your request was closed by Jordan Lee.</p><blockquote>{ASKED}</blockquote>", "echo"),
        (f"Hi Kim, {ASKED}", "echo"),
        (f"We will archive this now.\n\nRegards,\nExample Care\n\n{ASKED}", "echo"),
        (f"{ASKED} -> Corrupt snapshot.", "strong"),
        ("The nightly backup of the orders database goes over NFS.", "strong"),
        ("Set the backup timeout of the orders database to `none_at_all`.", "strong"),
        ("No response from the customer.", "weak"),
        ("Issue resolved after investigation, customer informed.", "weak"),
        ("ORA-01555", "strong"),
        ("Fixed by reindexing.", "strong"),
        ("+1", "weak"),
        ("LGTM, thanks!", "weak"),
        ("fixed by X-12", "weak"),
        ("Duplicate of #441", "weak"),
        ("See https://github.com/o/r/pull/12", "weak"),
        ("Closed due to inactivity.", "weak"),
        ("N/A", "unavailable"),
        ("", "unavailable"),
    ],
)
def test_a_written_resolution_is_classed_by_what_it_adds(tmp_path, truth, quality):
    assert quality_of(tmp_path, ASKED, truth) == quality


def test_short_answers_and_labels_that_share_words_with_the_input_are_no_echo(tmp_path):
    assert quality_of(tmp_path, "is new york city or los angeles larger", "New York City") == "strong"
    assert quality_of(tmp_path, 'File "a/core/db/util.py" fails', "a/core/db/util.py") == "strong"
    assert quality_of(tmp_path, "card not working", "card not working", "verdict") == "strong"
    assert quality_of(tmp_path, "Please add this", "Done", "verdict") == "strong"


def test_an_answer_in_a_full_sentence_is_no_echo_and_a_title_under_a_status_is(tmp_path):
    assert quality_of(tmp_path, "which port does the agent use", "The agent does use port 8125.") == "strong"
    assert quality_of(tmp_path, "The eu replica lags a lot.", "The eu replica lags in Frankfurt.") == "strong"
    assert (
        quality_of(tmp_path, "Replica lag\n\nDashboards are an hour old.", "Closed - Replica lag") == "echo"
    )


def test_a_copy_is_an_echo_though_only_the_input_loses_its_ticket_numbers(tmp_path):
    asked = "Export hangs at ninety percent like in ticket 4411 and OPS-12, says dana@example.org"
    assert quality_of(tmp_path, asked, f"Summary: {asked}") == "echo"


def test_12_findings_188_echoes_and_44_blanks_are_told_apart(tmp_path):
    things = ["billing replica", "search index", "login service", "export job", "audit table", "mail queue"]
    troubles = [
        ("times out under load", "keeps timing out when busy"),
        ("returns duplicate rows", "gives back rows twice"),
        ("crashes at startup", "dies as it starts"),
        ("uses all its memory", "runs out of memory"),
        ("rejects valid requests", "refuses requests that are valid"),
        ("lags by several hours", "is hours behind"),
    ]
    times = [
        "since Monday",
        "every night",
        "after the deploy",
        "in production",
        "on weekends",
        "at noon",
        "again",
    ]
    echoes = [
        "{asked}",
        "Auto-closed after 14 days with no reply. Customer wrote: {asked}",
        "Thanks from Example Desk, where quality drives everything. {asked} Survey follows.",
        "The user reports that their {thing} {reworded}.",
        "{thing} {reworded} {time}",
    ]
    findings = [
        "An expired certificate broke the handshake; we renewed it.",
        "{asked} Root cause: a leaked file handle.",
        "The {thing} shared its volume with verbose debug logs, which filled it.",
    ]
    rows = []
    for n, (time, thing, (trouble, reworded)) in enumerate(list(product(times, things, troubles))[:244]):
        asked = f"Our {thing} {trouble} {time}. Can you help?"
        form = findings[n % 3] if n < 12 else echoes[n % 5] if n < 200 else ""
        rows.append((asked, form.format(asked=asked, thing=thing, reworded=reworded, time=time)))
    batch = read(write_csv(tmp_path / "a.csv", ("input", "truth"), *rows))
    assert [truth.quality for truth in batch.truths] == ["strong"] * 12 + ["echo"] * 188 + [
        "unavailable"
    ] * 44
    assert noted(batch, "Only 12 of 244", "plausibility")


@pytest.mark.parametrize(
    ("closed", "weak"),
    [("2024-03-01 09:0{n}:30", 6), ("2024-03-01", 0), ("2024-03-01T00:00:00Z", 0), ("2024-03-01 1{n}:15", 0)],
)
def test_a_bulk_sweep_needs_many_closings_in_the_same_minutes(tmp_path, closed, weak):
    rows = [(f"t{n}", "Fixed", closed.format(n=n)) for n in range(6)] + [("t", "Fixed", "2024-05-01 10:20")]
    batch = read(write_csv(tmp_path / "a.csv", ("input", "truth", "closed_at"), *rows))
    assert sum(truth.quality == "weak" and "sweep" in truth.basis for truth in batch.truths) == weak


def test_a_busy_desks_ordinary_pace_is_no_sweep(tmp_path):
    rows = [(f"t{n}", "Fixed", f"2024-03-01 {8 + n // 120:02}:{n // 2 % 60:02}") for n in range(1200)]
    batch = read(write_csv(tmp_path / "a.csv", ("input", "truth", "closed_at"), *rows))
    assert Counter(truth.quality for truth in batch.truths) == {"strong": 1200}


def test_the_user_can_supply_quality_and_basis(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", ("input", "truth", "q", "why"), ("Slow", "+1", "Strong", "a reviewer")
    )
    (truth,) = read(path, quality="q", basis="why").truths
    assert (truth.quality, truth.basis) == ("strong", "a reviewer")


@pytest.mark.parametrize(
    ("asked", "truth"),
    [
        ("Alerts are not sent to the on-call phone", "Alerts to the on-call phone were muted."),
        ("Il sito è lento dopo il rilascio", "Il sito è lento per un indice mancante."),
        ("Is the timeout in seconds or milliseconds?", "The timeout is in milliseconds."),
        ("Does the library support async handlers?", "The library does not support async handlers."),
        ("The site shows the old logo", "Stale version."),
        ("Changes are not on the server", "Commit was never pushed."),
    ],
)
def test_a_terse_finding_is_strong(tmp_path, asked, truth):
    assert quality_of(tmp_path, asked, truth) == "strong"


def test_a_doubtful_truth_is_an_echo_only_among_echoes_and_a_named_fault_never(tmp_path):
    rows = [
        ("Images do not load on the product page", "Product page images fail to render."),
        ("The backup job is slow", "The backup job is throttled."),
    ]
    for others, qualities in (([], ["strong", "strong"]), ([(ASKED, ASKED)], ["echo", "strong", "echo"])):
        batch = read(write_csv(tmp_path / "a.csv", ("input", "truth"), *rows, *others), task="diagnosis")
        assert [truth.quality for truth in batch.truths] == qualities


@pytest.mark.parametrize("part", ["disk", "router"])
def test_the_name_of_a_part_added_to_the_input_is_no_finding_among_echoes(tmp_path, part):
    path = write_csv(tmp_path / "a.csv", ("input", "truth"), (ASKED, f"{ASKED} {part}"), (ASKED, ASKED))
    assert [truth.quality for truth in read(path, task="diagnosis").truths] == ["echo", "echo"]


def test_a_few_causes_that_fill_one_frame_are_not_the_desks_wrapping(tmp_path):
    causes = ["a full disk", "noisy neighbours", "cold starts"]
    rows = [
        (f"High latency on cluster {n}", f"High latency on cluster {n} from {causes[n % 3]}")
        for n in range(30)
    ]
    batch = read(write_csv(tmp_path / "a.csv", ("input", "truth"), *rows))
    assert {truth.quality for truth in batch.truths} == {"strong"}


@pytest.mark.parametrize(
    ("labels", "closed", "weak"),
    [
        ("aaaaaaaa", "09:0{n}", 8),
        ("abcabcab", "09:0{n}", 0),
        ("aaaaaaab", "09:00", 0),
        ("aaaaaaaa", "09:00", 8),
    ],
)
def test_verdicts_of_one_meeting_or_with_the_exports_stamp_are_no_sweep(tmp_path, labels, closed, weak):
    rows = [(f"t{n}", label, f"2024-03-01 {closed.format(n=n // 2)}") for n, label in enumerate(labels)]
    batch = read(write_csv(tmp_path / "a.csv", ("input", "truth", "closed_at"), *rows))
    assert sum(truth.quality == "weak" for truth in batch.truths) == weak
    assert noted(batch, "8 truths are weak only because") == bool(weak)
