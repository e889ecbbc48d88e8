"""The board's tables as plain text, for Markdown and the terminal alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from blindtest.records.leaderboard import Change, Changes, Forward, Group, Row, Standing, Standings
from blindtest.records.scores import Corrected, Efficiency
from blindtest.scoring.efficiency import BASES
from blindtest.scoring.wording import NOTHING, figure, gap_with_span, percent, points, ranks, with_span

T = TypeVar("T")

_Columns = dict[str, Callable[[T], str]]


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Section(NamedTuple):
    """A table that follows a group's scores."""

    title: str
    sentence: str
    table: Grid
    detail: bool = False
    """A terminal prints it only on request."""


def score_table(group: Group, *, narrow: bool) -> Grid:
    """A row for each run. The narrow form fits 100 columns, and leaves marks to the caller."""
    return _headed(_grid(group.rows, _NARROW if narrow else _wide(group)), group)


def sections(group: Group) -> Iterator[Section]:
    return (section._replace(table=_headed(section.table, group)) for section in _sections(group))


def _headed(grid: Grid, group: Group) -> Grid:
    """A retrieval score is headed by its metric's name."""
    header = [(group.metric or name) if name in ("Raw accuracy", "Raw") else name for name in grid.header]
    return grid._replace(header=header)


def _sections(group: Group) -> Iterator[Section]:
    if forward := [(row, row.forward) for row in group.rows if row.forward]:
        yield _forward(forward)
    if corrected := [row for row in group.rows if row.corrected or row.corrected_gap]:
        yield _corrected(corrected, group.rows[0])
    if measured := [row for row in group.rows if row.metrics]:
        yield _metrics(measured)
    if group.strong_only:
        yield _standings(group.strong_only)._replace(detail=group.strong_only.leader == group.leader)
    if group.by_case:
        yield _standings(group.by_case)
    if group.changes:
        yield _changes(group.changes)
    yield from _efficiency(group)


def _grid(rows: Sequence[T], columns: Mapping[str, Callable[[T], str]]) -> Grid:
    return Grid(list(columns), [[cell(row) for cell in columns.values()] for row in rows])


def _raw(row: Row | Standing | Corrected | Forward) -> str:
    return with_span(row.raw_accuracy, row.raw_interval)


_NARROW: _Columns[Row] = {
    "#": lambda row: figure(row.rank),
    "Could be": lambda row: ranks(row.rank_range),
    "Strategy": lambda row: row.name,
    "Raw accuracy": _raw,
    "On gradable": lambda row: f"{percent(row.accuracy_on_gradable)} of {row.gradable:,}",
    "Defensible": lambda row: percent(row.defensibility),
    "Abstention": lambda row: percent(row.abstention_rate),
    "Blinding": lambda row: "control" if row.control else row.blinding or NOTHING,
}


def _wide(group: Group) -> _Columns[Row]:
    columns: _Columns[Row] = {
        "Rank": lambda row: figure(row.rank),
        "Could be": lambda row: ranks(row.rank_range),
        "Strategy": _described,
        "Raw accuracy": _raw,
        "On gradable": lambda row: with_span(row.accuracy_on_gradable, row.gradable_interval),
        "Defensibility": lambda row: with_span(row.defensibility, row.defensibility_interval),
        "Abstention": lambda row: with_span(row.abstention_rate, row.abstention_interval),
    }
    if any(row.escalation_rate for row in group.rows):
        columns["Escalated"] = lambda row: with_span(row.escalation_rate, row.escalation_interval)
    if any(row.raw_rank != row.gradable_rank for row in group.rows):
        columns["Rank raw / gradable"] = lambda row: (
            f"{row.raw_rank} / {row.gradable_rank}" if row.rank else NOTHING
        )
    return columns | {
        "Gradable / n": lambda row: f"{row.gradable:,} / {row.n:,}",
        "Blinding": lambda row: row.blinding or NOTHING,
        "Marks": lambda row: "; ".join(row.marks),
    }


def _described(row: Row) -> str:
    about = [text for text in (row.title, row.kind) if text and text != row.strategy]
    return f"{row.name}: {', '.join(about)}" if about else row.name


def _forward(rows: Sequence[tuple[Row, Forward]]) -> Section:
    sentence = "Those whose truth entered the ledger after the strategy was frozen."
    if any(forward.reaches_outside for _, forward in rows):
        sentence += " A star marks one that uses files or a service which the freeze does not cover."
    cells = [[row.name, _raw(forward), figure(forward.n), _unfitted_from(forward)] for row, forward in rows]
    return Section(
        "Forward cases", sentence, Grid(["Strategy", "Raw accuracy", "n", "Not fittable from"], cells)
    )


def _unfitted_from(forward: Forward) -> str:
    if forward.unfitted_from == "tracker":
        source = "the ledger or the tracker"
    elif forward.closed_after_freeze:
        source = f"the ledger, nor the tracker on {forward.closed_after_freeze:,}"
    else:
        source = "the ledger"
    return source + " *" * forward.reaches_outside


def _corrected(rows: Sequence[Row], first: Row) -> Section:
    columns: _Columns[Row] = {
        "Strategy": lambda row: row.name,
        "Raw accuracy": _raw,
        "Corrected": lambda row: _raw(row.corrected) if row.corrected else NOTHING,
        "Labels": lambda row: figure(row.corrected.labels if row.corrected else None),
    }
    sentence = "Raw accuracy as people would have graded it, estimated from a random sample."
    if any(row.corrected_gap for row in rows):
        sentence += f" The gap is how far people put {first.name} ahead, in points."
        columns["Gap"] = lambda row: (
            gap_with_span(gap.difference, gap.interval) if (gap := row.corrected_gap) else NOTHING
        )
    return Section("Corrected by labels", sentence, _grid(rows, columns))


def _metrics(rows: Sequence[Row]) -> Section:
    names = sorted({name for row in rows for name in row.metrics})
    cells = [[row.name, *(figure(row.metrics.get(name), ".4f") for name in names)] for row in rows]
    return Section("Metrics", "Means over the whole panel.", Grid(["Strategy", *names], cells))


def _standings(standings: Standings) -> Section:
    columns: _Columns[Standing] = {
        "Could be": lambda row: ranks(row.rank_range),
        "Strategy": lambda row: row.name,
        "Raw accuracy": _raw,
    }
    return Section(standings.title, standings.sentence, _grid(standings.rows, columns))


def _changes(changes: Changes) -> Section:
    columns: _Columns[Change] = {
        "Strategy": lambda row: row.name,
        "Before": lambda row: percent(row.before),
        "After": lambda row: percent(row.after),
        "Change in points": lambda row: points(row.difference),
    }
    return Section(changes.title, changes.sentence, _grid(changes.rows, columns))


def _efficiency(group: Group) -> Iterator[Section]:
    measured = [(row, _costs(row.efficiency)) for row in group.rows if row.efficiency]
    shown = [name for name in measured[0][1] if any(costs[name] != NOTHING for _, costs in measured)]
    if not shown:
        return
    sentence = "Totals over the panel, except for reading, which is the time to follow one answer."
    if group.cost_basis:
        sentence += f" A star marks a best trade-off between accuracy and {BASES[group.cost_basis]}."
    cells = [
        [row.name + " *" * row.best_trade_off, percent(row.raw_accuracy), *(costs[name] for name in shown)]
        for row, costs in measured
    ]
    is_free = not any(row.efficiency and row.efficiency.cost for row in group.rows)
    yield Section("Efficiency", sentence, Grid(["Strategy", "Raw", *shown], cells), detail=is_free)


def _costs(efficiency: Efficiency) -> dict[str, str]:
    walk = efficiency.navigation
    steps = f"{walk.charts_opened:,} / {walk.nodes_visited:,} / {walk.decisions_made:,}" if walk else NOTHING
    return {
        "Cost": figure(efficiency.cost, ",.4f"),
        "Tokens": figure(efficiency.tokens),
        "Compute (s)": figure(efficiency.compute_seconds, ",.3f"),
        "Reading (s)": figure(efficiency.human_follow_seconds, ",.1f"),
        "Charts / nodes / decisions": steps,
        "Bytes": figure(efficiency.size_bytes),
    }
