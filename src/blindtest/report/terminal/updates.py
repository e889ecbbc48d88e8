"""What `update` has made, and the standing after it."""

from collections.abc import Iterator, Mapping

from blindtest.records.leaderboard import Forward, Group
from blindtest.report.terminal.boards import row_marks
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, Verbatim
from blindtest.report.terminal.estimates import estimate_blocks
from blindtest.scoring.notes import how_to_settle
from blindtest.scoring.wording import NOTHING, listed, percent, with_span
from blindtest.studies.upkeep.update import Movement, Update
from blindtest.text.plurals import count


def update_blocks(done: Update, *, dry_run: bool) -> Iterator[Block]:
    read = (
        done.distillation.threads - (0 if dry_run else done.distillation.unfinished)
        if done.distillation
        else 0
    )
    news = {
        count(done.added, "new case"): done.added,
        count(done.changed, "changed outcome"): done.changed,
        f"details for {count(done.annotated, 'case')}": done.annotated,
        count(read, "distilled thread"): read,
        count(len(done.runs), "run"): done.runs,
    }
    state = f"panel {done.panel} and truth {done.truth}"
    if parts := [text for text, any_ in news.items() if any_]:
        cost = f" The calls cost {done.cost:,.4f}." if done.cost else ""
        yield f"{'Would record' if dry_run else 'Recorded'} {listed(parts)}, for {state}.{cost}"
    else:
        yield f'Nothing is new: "{done.dataset}" stays at {state}.'
    if done.estimates:
        yield from estimate_blocks(done.estimates)
    for group in done.groups:
        if len(done.groups) > 1:
            yield Heading(f"Judge {group.judge}")
        yield from _standing(group, {move.run: move for move in done.movements})
    for item in done.todo:
        yield Verbatim(item.text, item.command)


def _standing(group: Group, moves: Mapping[str, Movement]) -> Iterator[Block]:
    """Who leads, and each score before, now and on forward cases. The board has the other figures."""
    yield group.sentence
    ranked = [(row, moves[row.run]) for row in group.rows if row.run and row.run in moves]
    columns = {
        "Before": [_score(move.before, move.n_before) for _, move in ranked],
        "Now": [_score(move.after, move.n) for _, move in ranked],
        "On forward cases": [_forward(row.forward) for row, _ in ranked],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) - {NOTHING}}
    if filled:
        rows = zip((row.name for row, _ in ranked), *filled.values(), strict=True)
        yield Table([group.metric or "Raw accuracy", *filled], [list(row) for row in rows])
    yield Bullets([*row_marks(group.rows), *group.warnings, *how_to_settle(group.doubts)])
    board = f"`blindtest board --panel {group.panel}`"
    if missing := group.truth_quality.get("unavailable"):
        yield f"These scores leave out {count(missing, 'case')} with no truth, which {board} counts as 0."
    else:
        yield f"For all the figures: {board}."


def _score(accuracy: float | None, n: int) -> str:
    return f"{percent(accuracy)} of {n:,}" if n else NOTHING


def _forward(forward: Forward | None) -> str:
    return f"{with_span(forward.raw_accuracy, forward.raw_interval)} of {forward.n:,}" if forward else NOTHING
