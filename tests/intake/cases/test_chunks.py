from blindtest.intake.cases import chunks

from support.imports import read, write_json


def issue(number):
    replies = [
        f"@dana The cause is a stale lock in the export's queue {number}. Write to ops{number}@example.org.",
        "This issue was triaged by the team, and we will be in touch as soon as we can.",
    ]
    return {
        "number": number,
        "title": f"Export {number} hangs",
        "body": f"It stops at row {number} and never ends, see #{number + 900}. " * 12,
        "state": "closed",
        "comments": [{"body": body, "user": {"login": "lee"}} for body in replies[number % 3 == 0 :]],
    }


def test_threads_that_are_shared_among_processes_give_the_same_cases_and_notes(tmp_path, monkeypatch):
    export = write_json(tmp_path / "issues.json", [issue(number) for number in range(1, 130)])
    alone = read(export, preset="github")
    used, shared_out = [], chunks.map_on_cores
    monkeypatch.setattr(chunks, "CHARACTERS_A_PROCESS", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(chunks, "map_on_cores", lambda *given: used.append(given[-1]) or shared_out(*given))

    assert read(export, preset="github") == alone
    assert used == [2, 2, 2]
    assert {truth.quality for truth in alone.truths} == {"strong", "unavailable"}
    assert any(note.startswith("Masked: e-mail address (86)") for note in alone.notes)
