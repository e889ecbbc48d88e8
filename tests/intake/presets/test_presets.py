import pytest

from blindtest.errors import InputError

from support.imports import noted, read, truths_of, write_csv, write_json

FINDING = "The pool leaks a connection on the error path."
STALE = "This issue has been automatically marked as stale because it has not had recent activity."


def issue(number, *comments, **fields):
    thread = [{"author": {"login": author}, "body": body} for author, body in comments]
    usual = {"title": f"Crash {number}", "body": "At start.", "state": "CLOSED", "stateReason": "COMPLETED"}
    return {"number": number, "comments": thread} | usual | fields


@pytest.fixture
def jira(tmp_path):
    header = (
        "Summary",
        "Issue key",
        "Resolution",
        "Created",
        "Description",
        "Fix Version/s",
        *["Comment"] * 3,
    )
    said = "21/Oct/26 9:30 AM;{};{};;;".format
    return write_csv(
        tmp_path / "jira.csv",
        header,
        ("Hang", "OPS-1", "Fixed", "21/Oct/26 9:12 AM", "As OPS-9.", "2.1", said("jenkins", "Job went red"),
         said("dev", "It waits; the lock order is reversed."), said("dev", "Committed to master.")),
        ("Crash", "OPS-2", "Duplicate", "", "", "", said("dev", "Duplicate of OPS-1"), "", ""),
        ("Slow", "OPS-3", "Unresolved", "", "", "", "", "", ""),
    )  # fmt: skip


def test_jira_gives_the_thread_for_diagnosis_and_the_resolution_for_verdict(jira):
    batch = read(jira)
    assert (batch.cases[0].input, batch.cases[0].date) == ("Hang\n\nAs [redacted].", "2026-10-21")
    assert batch.truths[0].answers == ("It waits; the lock order is reversed.",)
    assert batch.truths[0].basis == "backed by a merged fix"
    assert [truth.quality for truth in batch.truths] == ["strong", "weak", "unavailable"]
    assert [truth.answers for truth in read(jira, task="verdict").truths] == [("Fixed",), ("Duplicate",), ()]


def test_a_flag_overrides_one_part_of_a_preset(jira):
    batch = read(jira, input=("Summary",))
    assert (batch.cases[0].id, batch.cases[0].input) == ("OPS-1", "Hang")
    assert read(jira, truth="Comment").truths == read(jira).truths
    with pytest.raises(InputError, match="holds the truth"):
        read(jira, input=("Summary", "Comment"))


def test_a_thread_loses_bots_quotes_replies_and_thanks_but_keeps_the_reporters_own_fix(tmp_path):
    comments = [
        ("helper[bot]", "Please fill in the template fields."),
        ("dev", f"> At start.\n\nThanks for the detailed write-up! {FINDING}\n```\n>>> pool.size\n```"),
        ("reporter", "Setting pool_size to 4 avoids it.\n\nOn Monday, dev wrote:\nold text about pools"),
        ("reporter", "That worked, thank you!"),
    ]
    (truth,) = read(write_json(tmp_path / "a.json", [issue(1, *comments)])).truths
    assert truth.answers == (f"{FINDING}\n```\n>>> pool.size\n```\n\nSetting pool_size to 4 avoids it.",)


@pytest.mark.parametrize(
    ("author", "comment", "quality"),
    [
        ("dev", "Could you share a minimal reproduction?", "weak"),
        ("dev", "Assigning to Sam. Escalated to tier 2.", "weak"),
        ("dev", 'This request was closed and merged into request #7 "Export hangs".', "weak"),
        ("dev", "Closing old issues in a backlog cleanup.", "weak"),
        ("dev", "<!-- triage marker -->\nDuplicate of #1", "weak"),
        ("triage-robot", "The project lacks enough contributors.", "weak"),
        ("dev", "DNS.", "strong"),
        ("dev", "Update the driver.", "strong"),
        ("dev", "Have you tried a smaller pool?", "weak"),
    ],
)
def test_a_thread_is_strong_only_with_a_finding(tmp_path, author, comment, quality):
    path = write_json(tmp_path / "a.json", [issue(1, ("reporter", "+1"), (author, comment))])
    assert read(path).truths[0].quality == quality


def test_a_jira_issue_can_be_done_with_no_resolution(tmp_path):
    header = ("Summary", "Issue key", "Status", "Resolution", "Comment")
    path = write_csv(tmp_path / "a.csv", header, *(("Hang", s, s, "", FINDING) for s in ("Done", "To Do")))
    assert [truth.quality for truth in read(path).truths] == ["strong", "weak"]


def test_linear_may_have_no_cell_for_its_last_column_and_dates_as_javascript_writes_them(tmp_path):
    day = "Tue May 14 2024 08:53:33 GMT+0000 (GMT)"
    header = ("ID", "Team", "Title", "Status", "Created", "Completed", "Roadmaps")
    (case,) = read(write_csv(tmp_path / "a.csv", header, ("ENG-1", "Eng", "Hang", "Done", day, day))).cases
    assert case.date == "2024-05-14"


def test_whole_ids_and_names_are_the_same_however_they_are_spelled(tmp_path):
    rows = [
        {"id": 1.0, "input": "a", "truth": "Login", "who": "Müller"},
        {"id": 2.0, "input": "b", "truth": "ｌogin.", "who": "Mu\u0308ller"},
    ]
    batch = read(write_json(tmp_path / "a.json", rows), task="verdict", family="who")
    assert [(case.id, case.family) for case in batch.cases] == [("1", "Müller"), ("2", "Müller")]
    assert {truth.answers for truth in batch.truths} == {("Login",)}


def test_github_truths_that_nobody_decided_are_weak(tmp_path):
    issues = [
        issue(1, ("dev", FINDING), ("github-actions", STALE)),
        issue(2, ("github-actions", STALE), ("dev", FINDING)),
        issue(3, labels=[{"name": "stale"}]),
        issue(4, createdAt="2020-01-01T10:00:00Z", closedAt="2023-01-01T10:00:00Z"),
        issue(5, closedByPullRequestsReferences=[{"number": 6}]),
        issue(7, ("dev", FINDING), state="OPEN", stateReason=""),
    ]
    path = write_json(tmp_path / "a.json", issues)
    verdicts = read(path, task="verdict").truths
    assert [truth.quality for truth in verdicts] == [
        "weak",
        "strong",
        "weak",
        "weak",
        "strong",
        "unavailable",
    ]
    assert "bot" in verdicts[0].basis and "merged fix" in verdicts[4].basis
    assert "still open" in read(path).truths[5].basis


def test_github_ids_name_the_repository_only_where_there_are_several(tmp_path):
    issues = [issue(1, url=f"https://github.com/o/{name}/issues/1") for name in "ab"]
    issues.append(issue(2, url="https://github.com/o/a/pull/2"))
    batch = read(write_json(tmp_path / "a.json", issues), task="verdict")
    assert [case.id for case in batch.cases] == ["o/a#1", "o/b#1"]
    assert noted(batch, "Left out 1 pull request.")
    assert read(write_json(tmp_path / "a.json", issues[:1]), task="verdict").cases[0].id == "1"


def test_zendesk_reads_private_notes_and_passes_over_the_first_message_and_rules(tmp_path):
    comments = [
        {"body": "Exports hang at ninety percent.", "public": True},
        {"body": FINDING, "public": False},
        {"body": "Rate our service in a short survey.", "public": True, "via": {"channel": "rule"}},
    ]
    ticket = {"id": 5, "subject": "Hang", "status": "closed", "comments": comments}
    for export in (ticket, ticket | {"description": comments[0]["body"]}):
        batch = read(write_json(tmp_path / "a.json", [export]))
        assert batch.mapping["preset"] == "zendesk"
        assert batch.cases[0].input == "Hang\n\nExports hang at ninety percent."
        assert (batch.truths[0].quality, batch.truths[0].answers) == ("strong", (FINDING,))


def test_linear_gives_its_final_status_and_drops_the_formula_guard(tmp_path):
    path = write_csv(
        tmp_path / "a.csv",
        ("ID", "Team", "Title", "Description", "Status", "Completed", "Canceled"),
        ("ENG-1", "Eng", "'=SUM fails", "'- one", "Shipped", "2024-03-01T10:00:00Z", ""),
        ("ENG-2", "Eng", "'Save' hangs", "", "In Progress", "", ""),
    )
    batch = read(path)
    assert [case.input for case in batch.cases] == ["=SUM fails\n\n- one", "'Save' hangs"]
    assert (batch.task, [truth.answers for truth in batch.truths]) == ("verdict", [("Shipped",), ()])
    assert truths_of(read(path, task="diagnosis"))["ENG-1"].basis == "a status alone, with no finding"
