"""`--comments` joins a second file to the cases."""

from pathlib import Path

import pytest

from blindtest.errors import InputError
from blindtest.records.truth import Turn

from support.imports import noted, read, write_csv, write_json
from support.project import Project

SALESFORCE = Path(__file__).parents[2] / "fixtures/trackers/salesforce.csv"
FINDING = "The temp volume was full; we raised the quota and the export finishes."
THREAD = (Turn("other", FINDING), Turn("reporter", "That was it."))
DAYS = [f"2026-03-0{day}T10:00:00Z" for day in (1, 2, 3)]


def test_salesforces_comments_and_mails_are_one_thread_in_the_order_of_time(tmp_path):
    mails = write_csv(
        tmp_path / "mails.csv",
        ("ID", "PARENTID", "TEXTBODY", "INCOMING", "MESSAGEDATE"),
        ("m1", "500A000000", "That was it.", "true", DAYS[2]),
    )
    header = ("Id", "ParentId", "CommentBody", "IsPublished", "CreatedDate")
    rows = [
        ("c1", "500A000000", FINDING, "false", DAYS[1]),
        ("c2", "500B", "Of another case.", "true", DAYS[1]),
    ]
    notes = write_csv(tmp_path / "notes.csv", header, *rows)
    batch = read(SALESFORCE, comments=(str(mails), str(notes)))
    first = batch.truths[0]
    assert (first.thread, first.quality, first.closed) == (THREAD, "strong", "2026-03-02")
    assert noted(batch, "Left out 1 comment of", "notes.csv, row 3")

    project = Project.start(tmp_path)
    imported = project.json("import", SALESFORCE, "--dataset", "d", "--comments", notes)
    assert imported["truth"]["strong"] == 1 and imported["mapping"]["truth"] == "the thread in notes.csv"
    assert "notes.csv" in (project.root / "blindtest.local.toml").read_text()  # So strategies cannot read it.
    assert (
        project.json("truth", SALESFORCE, "--dataset", "d", "--comments", notes, "--comments", mails)[
            "changed"
        ]
        == 1
    )


def said(text, by, day, **more):
    return {"body": text, "author_id": by, "created_at": DAYS[day]} | more


def note(text, by, day, **more):
    return {"body": text, "author": {"username": by}, "created_at": DAYS[day], "noteable_iid": 7} | more


@pytest.mark.parametrize(
    ("preset", "case", "comments"),
    [
        (
            "zendesk",
            {"Id": 7, "Subject": "Export hangs", "Status": "Solved", "Requester id": 5},
            [
                {
                    "ticket_id": 7,
                    "comments": [said("At 40%.", 5, 0), said(FINDING, 9, 1), said("That was it.", 5, 2)],
                }
            ],
        ),
        (
            "gitlab",
            {
                "Issue ID": 7,
                "Title": "Export hangs",
                "Description": "At 40%.",
                "State": "Closed",
                "Author Username": "ann",
            },
            [
                note("That was it.", "ann", 2),
                note("changed the title", "bo", 1, system=True),
                note(FINDING, "bo", 1),
            ],
        ),
        (
            None,
            {"id": "007", "input": "Export hangs\n\nAt 40%.", "category": "db", "reporter": "ann"},
            [said(FINDING, "bo", 0, id=1, case_id=7), said("That was it.", "ann", 1, id=7, case_id=7)],
        ),
    ],
)
def test_comments_find_their_case(tmp_path, preset, case, comments):
    export = write_csv(tmp_path / "a.csv", case, case.values())
    batch = read(export, comments=(str(write_json(tmp_path / "b.json", comments)),))
    assert (batch.mapping.get("preset"), batch.cases[0].input) == (preset, "Export hangs\n\nAt 40%.")
    assert batch.truths[0].thread == THREAD


def test_an_agents_first_comment_is_never_the_input(tmp_path):
    export = write_csv(
        tmp_path / "a.csv", ("id", "subject", "status", "requester_id"), (7, "Hang", "solved", 5)
    )
    comments = write_json(tmp_path / "b.json", [said(FINDING, 9, 0, ticket_id=7)])
    batch = read(export, comments=(str(comments),))
    assert (batch.cases[0].input, batch.truths[0].answers) == ("Hang", (FINDING,))


@pytest.mark.parametrize(
    ("header", "case", "flags", "message"),
    [
        (("ParentId", "CommentBody"), "500B", {}, "no comment belongs to a case"),
        (("Who", "CommentBody"), "500A000000", {}, 'a column such as "ParentId"'),
        (("ParentId", "Remark"), "500A000000", {}, "no column is plainly the comment's text"),
        (("ParentId", "CommentBody"), "500A000000", {"truth": "Reason"}, "would not be read"),
    ],
)
def test_comments_that_would_be_lost_are_refused(tmp_path, header, case, flags, message):
    comments = write_csv(tmp_path / "b.csv", header, (case, FINDING))
    with pytest.raises(InputError, match=message):
        read(SALESFORCE, comments=(str(comments),), **flags)


@pytest.mark.parametrize(
    ("preset", "export", "comments"),
    [
        (
            "github",
            [
                {
                    "number": 7,
                    "title": "Hang",
                    "body": "",
                    "comments": 1,
                    "url": "https://x.invalid/o/a/issues/7",
                }
            ],
            [{"issue_url": "https://x.invalid/o/a/issues/7", "user": {"login": "bo"}, "body": FINDING}],
        ),
        (
            "gitlab",
            [{"id": 90, "iid": 7, "project_id": 1, "title": "Hang", "state": "closed"}],
            [{"id": "a1", "notes": [note(FINDING, "bo", 1, noteable_id=90)]}],
        ),
        (
            "zendesk",
            {"tickets": [{"id": 7, "subject": "Hang", "description": "", "status": "solved", "via": {}}]},
            {
                "ticket_events": [
                    {"ticket_id": 7, "child_events": [{"status": "solved"}, said(FINDING, 9, 1)]}
                ]
            },
        ),
        (
            "freshdesk",
            {"results": [{"id": 7, "subject": "Hang", "status": 4, "responder_id": 9}]},
            [{"id": 1, "ticket_id": 7, "body": "<p>…</p>", "body_text": FINDING, "private": True}],
        ),
        (
            "servicenow",
            {"result": [{"number": "INC7", "sys_id": "a1", "short_description": "Hang", "state": "6"}]},
            {"result": [{"element_id": "a1", "value": FINDING, "sys_created_by": "bo"}]},
        ),
        (
            "salesforce",
            [{"Case ID": "500A00000000001", "Case Number": 7, "Subject": "Hang", "Status": "Closed"}],
            {"result": {"records": [{"ParentId": "500A00000000001IAC", "CommentBody": FINDING}]}},
        ),
    ],
)
def test_each_api_is_joined_as_it_replies(tmp_path, preset, export, comments):
    files = [write_json(tmp_path / f"{name}.json", rows) for name, rows in (("a", export), ("b", comments))]
    batch = read(files[0], comments=(str(files[1]),))
    assert (batch.mapping["preset"], batch.truths[0].thread) == (preset, THREAD[:1])
    assert batch.truths[0].quality == "strong"


def test_an_update_without_the_comments_or_the_no_mask_of_the_import_is_refused(project):
    rows = [{"id": f"T{n}", "text": f"Export {n} fails", "resolution": ""} for n in range(3)]
    notes = project.table("notes.csv", [{"ticket": row["id"], "text": FINDING} for row in rows])
    flags = ("--dataset", "d", "--comments", notes)
    project.run("import", project.table("first.csv", rows[:2]), *flags, "--no-mask", "--task", "diagnosis")
    later = project.table("later.csv", rows)
    assert "--comments" in project.refuses("update", later, "--dataset", "d", "--no-mask")
    assert "--no-mask" in project.refuses("update", later, *flags)
    assert project.json("update", later, *flags, "--mask")["added"] == 1
    assert project.json("update", later, *flags)["added"] == 0
