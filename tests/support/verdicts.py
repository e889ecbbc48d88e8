"""Small verdict ledgers whose every answer is chosen by the test."""

from typing import NamedTuple


class Judged(NamedTuple):
    """A case with its truth, the answer that it gets, and any other columns of the export."""

    truth: str
    answer: dict
    split: str = "dev"
    columns: dict = {}


def said(label, confidence=0.9, **fields):
    return {"answer": label, "confidence": confidence, **fields}


def right(n, label="spam", confidence=0.9, split="dev", **columns):
    return [Judged(label, said(label, confidence), split, columns)] * n


def wrong(n, label="spam", confidence=0.9, split="dev", **columns):
    """Cases that are answered with `label`, and are really "ham"."""
    return [Judged("ham", said(label, confidence), split, columns)] * n


def record(project, cases, *flags, panels=None, dataset="mail"):
    """Import the cases as C0, C1, …, and submit their answers as the strategy `gate` on each split."""
    rows = [
        {"id": f"C{n}", "text": f"Message number {n}", "team": case.truth, "side": case.split, **case.columns}
        for n, case in enumerate(cases)
    ]
    columns = dict.fromkeys((name for row in rows for name in row), "")
    project.import_tickets([columns | row for row in rows], "--split", "side", *flags, dataset=dataset)
    for panel in panels or sorted({f"{dataset}-{case.split}" for case in cases}):
        submit(project, "gate", cases, panel)


def submit(project, strategy, cases, panel, *flags):
    ids = project.read(f"panels/{panel}.json")["cases"]
    project.submit(strategy, {id: cases[int(id[1:])].answer for id in ids}, *flags, panel=panel)
