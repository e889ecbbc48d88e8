"""From threads to the next truth version, by each kind of distiller. The threads are model-written."""

import json

import pytest
from msgspec.structs import replace

from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.backtest.opening import open_store
from blindtest.ledger.datasets import StoredDataset

from support.model_server import ModelServer
from support.releases import released_ledger

THREADS = {
    "A": [
        "Cause: maybe the disk?",
        "No. Cause: the pool\nwas sized for one worker.",
        "Fix: raised it to 20.",
    ],
    "B": ["Is anyone up for lunch?", "Closing this one."],
    "C": ["Cause: the certificate had expired."],
    "D": [],
}
EXPIRED = "the certificate had expired"


def export(project, threads):
    rows = [
        {"id": id, "text": f"Service {id} is down", "split": "holdout" if id == "C" else "dev"}
        | {"comments": [{"author": "kim", "body": text} for text in texts]}
        for id, texts in threads.items()
    ]
    return project.table("export.jsonl", rows)


@pytest.fixture
def threads(project):
    project.run("import", export(project, THREADS), "--dataset", "d", "--input", "text", "--split", "split")
    return project


def truths(project, version=None):
    dataset = StoredDataset(open_store(project.root), "d")
    return dataset.truths(dataset.version(version))


def record(project, truths):
    store = open_store(project.root)
    with store.transaction():
        record_truth(dataset := StoredDataset(store, "d"), next_version(dataset), truths)


def last_cause(call):
    quotes = [line.strip() for line in call.block("thread").splitlines() if "Cause:" in line][-1:]
    return {"finding": f"Found. {quotes[0]}" if quotes else None, "quotes": quotes}


def test_a_command_makes_the_next_truth_and_is_frozen(threads):
    threads.run("new", "distiller", "labels", "--engine", "command")
    done = threads.json("distil", "d", "--by", "labels")
    assert (done["version"], done["findings"], done["no_finding"]) == ("r2", 2, 1)
    a, b, _, d = truths(threads).values()
    assert (a.quality, a.answers) == ("strong", ("Cause: the pool Fix: raised it to 20.",))
    assert (a.distilled.by, a.distilled.quotes) == ("labels", ("Cause: the pool", "Fix: raised it to 20."))
    assert (b.quality, b.answers, b.distilled.by) == ("unavailable", (), "labels")
    assert a.thread == truths(threads, "r1")["A"].thread
    assert d == truths(threads, "r1")["D"]
    threads.run("erase", "d", "C", "--reason", "Asked.")
    assert not [path for path, data in threads.snapshot().items() if EXPIRED.encode() in data]
    assert not threads.json("distil", "d", "--by", "labels")["new"]
    threads.run("validate")
    threads.write("distillers/labels/distiller.py", "print()")
    assert "has changed since it was frozen" in threads.run("validate", code=1).output


def test_a_distiller_that_finds_little_is_pointed_out_and_another_reads_the_threads_again(threads):
    for id in ("blind", "labels"):
        threads.run("new", "distiller", id, "--engine", "command")
    threads.write("distillers/blind/distiller.py", """print('{"finding": null, "quotes": []}')""")
    assert "Most threads gave no finding" in threads.run("distil", "d", "--by", "blind").stdout
    said = threads.run("distil", "d", "--by", "labels").stdout
    assert "2 with a finding" in said
    assert "Most threads" not in said
    assert "the board" not in said  # There is no run yet.
    later = export(threads, THREADS | {"B": ["Cause: a full queue."]})
    assert "the board" not in threads.run("truth", later, "--dataset", "d", "--input", "text").stdout
    assert "--corpus-version" not in threads.run("distil", "--corpus-version", "db=1", "--help").stdout


def test_a_command_that_invents_a_quote_records_nothing(threads):
    threads.run("new", "distiller", "liar", "--engine", "command")
    threads.write(
        "distillers/liar/distiller.py", """print('{"finding": "DNS.", "quotes": ["It was DNS"]}')"""
    )
    before = threads.snapshot()
    error = threads.run("distil", "d", "--by", "liar", "--partial", code=3).stderr
    assert "3 of 3 threads have no valid reply" in error
    assert "quote 1 of 1 is not in the thread" in error
    assert threads.snapshot() == before


def test_a_model_resumes_within_its_budget_and_later_reads_only_what_is_new(threads):
    threads.submit("mine", dict.fromkeys(THREADS, "The answer of a strategy."), panel="d")
    with ModelServer(last_cause) as server:
        flags = server.flags(input_price=10_000, output_price=0)  # So that a call costs 1.
        threads.run("new", "distiller", "m", "--engine", "llm", *flags)
        before = threads.snapshot()
        estimate = threads.json("distil", "d", "--by", "m", "--dry-run")["estimate"]
        assert (estimate["calls"], server.calls) == (3, [])
        assert estimate["cost"] > 0
        assert (
            "--max-cost 2 is reached"
            in threads.run("distil", "d", "--by", "m", "--max-cost", 2, code=3).stderr
        )
        assert (len(server.calls), threads.snapshot()) == (2, before)
        assert threads.json("distil", "d", "--by", "m")["cost"] == len(server.calls) == 3
        assert not [call for call in server.calls if "of a strategy" in call.text or "kim" in call.user]

        later = THREADS | {"B": [*THREADS["B"], "Cause: a full queue."]}
        threads.run("truth", export(threads, later), "--dataset", "d", "--input", "text")
        done = threads.json("distil", "d", "--by", "m")
        assert (done["version"], done["threads"], done["unchanged"], len(server.calls)) == ("r4", 1, 2, 4)
        assert truths(threads)["B"].answers == ("Found. Cause: a full queue.",)


def test_no_distiller_replaces_what_someone_wrote(threads):
    for id in ("first", "second"):
        threads.run("new", "distiller", id, "--engine", "command")
    threads.run("distil", "d", "--by", "first")
    supplied = threads.table("own.csv", [{"id": "B", "finding": "The queue was full."}])
    threads.run("truth", supplied, "--dataset", "d", "--truth", "finding")
    edited = truths(threads)
    revised = replace(edited["A"].distilled, revised=True)
    edited["A"] = replace(edited["A"], answers=("The pool was too small.",), distilled=revised)
    record(threads, edited)
    done = threads.json("distil", "d", "--by", "second")
    assert (done["threads"], done["edited"]) == (1, 2)
    now = truths(threads)
    assert (now["A"], now["B"], now["C"].distilled.by) == (edited["A"], edited["B"], "second")


def test_an_outside_reader_works_from_a_pack_and_sends_again_what_was_invalid(threads, tmp_path):
    threads.run("new", "distiller", "out", "--engine", "external")
    assert "pack DIR --dataset d --distiller out" in threads.refuses("distil", "d", "--by", "out")
    threads.submit("mine", dict.fromkeys(THREADS, "The answer of a strategy."), panel="d")

    def pack(name):
        said = threads.run("pack", tmp_path / name, "--dataset", "d", "--distiller", "out")
        texts = {path.stem: path.read_text() for path in (tmp_path / name / "threads").iterdir()}
        assert said.stdout.startswith(f"Packed {len(texts)} thread")
        return {text.split()[2]: id for id, text in texts.items()}, said.stderr

    def send(*replies, flags=(), code=0):
        rows = [dict(zip(("id", "finding", "quotes"), reply, strict=True)) for reply in replies]
        file = threads.table("findings.jsonl", rows)
        return threads.run("distil", "d", "--by", "out", "--findings", file, *flags, code=code)

    ids, said = pack("one")
    assert sorted(ids) == ["A", "B", "C"]
    assert "The last word wins" in (tmp_path / "one/README.md").read_text()
    assert "how 1 holdout case ended, which is recorded as a look" in said
    assert "1 attempt, 1 pack or review" in threads.run("show", "mine", "C", "--holdout").stderr.replace(
        "1 opening, ", ""
    )
    replies = [
        (ids["A"], "The pool was too small.", ["the pool was sized for one worker", "It was DNS"]),
        (ids["B"], None, []),
        (ids["C"], "An expired certificate.", [EXPIRED]),
    ]
    checked = json.loads(send(*replies, flags=("--dry-run", "--json")).stdout)["file"]
    assert [checked[key] for key in ("replies", "valid_replies", "quotes", "valid_quotes")] == [3, 2, 3, 2]
    error = send(*replies, code=3).stderr
    assert "Valid: 2 of 3 replies, and 2 of 3 quotes." in error
    assert "findings.jsonl, line 1" in error
    assert "quote 2 of 2 is not in the thread" in error
    again, said = pack("two")
    assert again == {"A": ids["A"]}
    assert "look" not in said
    assert "no id names a thread" in send(("nobody", None, []), code=2).stderr
    assert "repeats" in send(("A", None, []), ("A", None, []), code=2).stderr
    assert "no quote" in send(("A", "The pool.", []), code=3).stderr
    said = threads.run("distil", "d", "--by", "out", "--partial").stdout  # The replies that were kept.
    assert "1 without a valid reply" in said
    assert "To bring the board up to date" in said
    assert truths(threads)["A"] == truths(threads, "r1")["A"]
    send(("A", "The pool was too small.", ["the pool was sized for one worker"]))
    assert truths(threads, "r3")["A"].distilled.quotes == ("the pool\nwas sized for one worker",)


def test_a_copy_of_the_thread_still_contaminates_and_a_forged_quote_fails_validation(project):
    said = "The nightly export holds its lock for an hour, because the upload runs inside its transaction."
    project.run("import", export(project, {"A": [said]}), "--dataset", "d", "--input", "text")
    project.run("new", "distiller", "out", "--engine", "external")
    reply = {"id": "A", "finding": "A slow upload keeps a lock.", "quotes": '["holds its lock"]'}
    project.run("distil", "d", "--by", "out", "--findings", project.table("findings.csv", [reply]))
    notes = project.outside("notes.md", f"# Locks\n{said}")
    project.run("new", "strategy", "crib", "--engine", "search", "--knowledge", notes)
    assert "Contamination" in project.run("run", "crib", "--panel", "d", "--truth", "r2").stderr

    truth = truths(project)["A"]
    record(project, {"A": replace(truth, distilled=replace(truth.distilled, quotes=("It was DNS",)))})
    assert "not in its thread" in project.run("validate", code=1).output


def test_a_ledger_of_format_1_gets_its_git_rules_and_its_plain_outcomes_are_read(tmp_path):
    project = released_ledger("format-1", tmp_path)
    project.run("new", "distiller", "labels", "--engine", "command")
    assert "Only a diagnosis" in project.refuses("distil", "tickets", "--by", "labels")
    rows = [{"id": "A", "text": "It is down.", "outcome": f"Hello. Cause: {EXPIRED}."}]
    project.run(
        "import", project.table("d.csv", rows), "--dataset", "d", "--input", "text", "--truth", "outcome"
    )
    project.run("distil", "d", "--by", "labels")
    assert truths(project)["A"].answers == (f"Cause: {EXPIRED}.",)
    assert project.git("check-attr", "text", "distillers/labels/distiller.py").endswith("unset")
    project.run("validate", "--base", "HEAD")
