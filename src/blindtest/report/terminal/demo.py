"""What `demo` says of the ledger that it built, on one screen."""

import shlex
from collections.abc import Iterator

from blindtest.demo import PANEL, Demo
from blindtest.records.leaderboard import Group, Row
from blindtest.report.terminal.checks import validation_blocks
from blindtest.report.terminal.document import Block, Table, Verbatim
from blindtest.scoring.wording import NOTHING, points, ranks, with_span

_JUDGE = "reference-v1"


def demo_blocks(demo: Demo) -> Iterator[Block]:
    groups = {
        group.truth: group for group in demo.board.groups if (group.panel, group.judge) == (PANEL, _JUDGE)
    }
    threads, findings = groups["r1"], groups["r2"]
    # An earlier release's demo has findings that were not distilled.
    source = "the finding distilled from each" if findings.findings else "what engineers found"
    yield (
        f"Strategies diagnosed {findings.n} model-written database tickets, with the outcomes hidden. "
        f"The same answers were graded twice: against the tracker's raw threads, and against {source}."
    )
    yield _standings(threads, findings)
    if findings.changes:
        yield findings.changes.sentence
    yield findings.sentence
    if not demo.validation.ok:
        yield from validation_blocks(demo.validation)
    command = f"blindtest -C {shlex.quote(str(demo.folder))}"
    steps = (f"board --panel {PANEL}", "show runbook DB-4113", "compare runbook charts")
    yield Verbatim(f"Open {demo.report}, or try:", "\n".join(f"{command} {step}" for step in steps))


def _standings(threads: Group, findings: Group) -> Table:
    """Each strategy's raw accuracy under both truths, beside the ranks that it could hold."""
    earlier = {row.name: row for row in threads.rows}
    rows = []
    for row in (row for row in findings.rows if not row.control):
        before = earlier.get(row.name)
        change = points(row.raw_accuracy - before.raw_accuracy) if before else NOTHING
        rows.append([row.name, *_standing(before), *_standing(row), change])
    return Table(["Strategy", "On threads (95%)", "Rank", "On findings (95%)", "Rank", "Change"], rows)


def _standing(row: Row | None) -> tuple[str, str]:
    return (
        (with_span(row.raw_accuracy, row.raw_interval), ranks(row.rank_range)) if row else (NOTHING, NOTHING)
    )
