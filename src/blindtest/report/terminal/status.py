"""`status`, for a terminal."""

from collections.abc import Iterator

from blindtest.report.terminal.document import Block, Table, Verbatim, with_details
from blindtest.studies.upkeep.status import Status


def status_blocks(status: Status, *, details: bool) -> Iterator[Block]:
    yield Table(
        ["Dataset", "Task", "Cases", "Batches", "Truth", "Strong", "Newest panel"],
        [
            [
                d.id,
                d.task,
                f"{d.cases:,}",
                f"{d.batches:,}",
                d.truth,
                f"{d.truth_quality['strong']:,}",
                d.panel,
            ]
            for d in status.datasets
        ],
    )
    for role, folders in (("Strategy", status.strategies), ("Judge", status.judges)):
        yield Table(
            [role, "Engine", "State", "Runs"], [[f.id, f.engine, f.state, f"{f.runs:,}"] for f in folders]
        )
    yield Table(["Distiller", "Engine", "State"], [[f.id, f.engine, f.state] for f in status.distillers])
    for item in status.todo:
        if item.kind == "conflict":
            yield Verbatim("There is a merge conflict.", item.text)
            return
        yield Verbatim(item.text, item.command)
    yield Verbatim("Some evidence is not committed. To keep it, from the ledger's folder:", status.keep or "")
    if details:
        yield Verbatim("To undo it (`git stash pop` brings it back):", status.undo or "")
    elif status.undo:
        yield with_details("the command that undoes it")
    if status.next != status.keep:
        yield f"Next: {status.next}"
