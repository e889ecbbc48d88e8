"""The leaderboard and comparisons, for a terminal."""

from collections.abc import Iterator, Sequence

from blindtest.records.scores import Comparison, Contrast, Group, Leaderboard, Row, Scorecard
from blindtest.report.document import Block, Bullets, Heading, Table, Verbatim
from blindtest.scoring.words import NOTHING, percent, points, ranks, with_span

_FLIPS_SHOWN = 20


def board_blocks(groups: Sequence[Group]) -> Iterator[Block]:
    if not groups:
        yield "No runs yet. `blindtest run STRATEGY --panel PANEL` records the first."
    for group in groups:
        yield Heading(group.title)
        yield group.sentence
        header = [
            "#",
            "Could be",
            "Strategy",
            "Raw (95%)",
            "On gradable",
            "Defensible",
            "Abstained",
            "Gradable/n",
            "Blinding",
        ]
        yield Table(header, [_cells(row) for row in group.rows])
        yield Bullets([*filter(None, map(_marks, group.rows)), *group.warnings, group.judge_check.sentence])
        for standings in filter(None, (group.strong_only, group.by_case)):
            yield f"{standings.title}. {standings.sentence}"
            rows = [
                [ranks(r.rank_range), r.name, with_span(r.raw_accuracy, r.raw_interval)]
                for r in standings.rows
            ]
            yield Table(["Could be", "Strategy", "Raw (95%)"], rows)
        if changes := group.changes:
            yield f"{changes.title}. {changes.sentence}"
            rows = [[r.name, percent(r.before), percent(r.after), points(r.difference)] for r in changes.rows]
            yield Table(["Strategy", "Before", "After", "Points"], rows)
        yield _metrics(group)
        yield _efficiency(group)


def recorded_blocks(cards: Sequence[Scorecard], board: Leaderboard) -> Iterator[Block]:
    """The runs that a command arrived at, and the groups that they stand in."""
    runs = [card.run for card in cards]
    yield from board_blocks([group for group in board.groups if any(row.run in runs for row in group.rows)])
    yield Verbatim("Runs:", "\n".join(runs))


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    yield Table(
        ["", "Run", "Raw accuracy"],
        [
            ["A", comparison.a, percent(comparison.a_accuracy)],
            ["B", comparison.b, percent(comparison.b_accuracy)],
        ],
    )
    yield comparison.sentence
    parts = {"all" if comparison.rule is None else comparison.rule: comparison}
    contrasts: dict[str, Contrast] = {
        **parts,
        **({"all, case by case": comparison.by_case} if comparison.by_case else {}),
    }
    contrasts |= {f"tag {tag}": contrast for tag, contrast in comparison.by_tag.items()}
    header = ["Cases", "n", "A better", "A worse", "Tied", "A − B in points (95%)", "p"]
    yield Table(header, [[name, *_contrast(contrast)] for name, contrast in contrasts.items()])
    yield Bullets([f"Test: {comparison.test}.", *comparison.warnings])
    yield Table(["Flipped case", "A", "B"], [[f.case, f.a, f.b] for f in comparison.flipped[:_FLIPS_SHOWN]])
    if len(comparison.flipped) > _FLIPS_SHOWN:
        yield f"--json lists all {len(comparison.flipped):,} flipped cases."


def _cells(row: Row) -> list[str]:
    return [
        str(row.rank or NOTHING),
        ranks(row.rank_range),
        row.name,
        with_span(row.raw_accuracy, row.raw_interval),
        percent(row.accuracy_on_gradable),
        percent(row.defensibility),
        percent(row.abstention_rate),
        f"{row.gradable:,}/{row.n:,}",
        row.blinding or NOTHING,
    ]


def _marks(row: Row) -> str:
    marks = [] if row.control else list(row.marks)
    if row.escalation_rate:
        marks.append(f"escalated {with_span(row.escalation_rate, row.escalation_interval)}")
    if fixed := row.corrected:
        marks.append(
            f"corrected by {fixed.labels:,} labels to {with_span(fixed.raw_accuracy, fixed.raw_interval)}"
        )
    return f"{row.name}: {'; '.join(marks)}" if marks else ""


def _metrics(group: Group) -> Table:
    names = sorted({name for row in group.rows for name in row.metrics})
    rows = [
        [row.name, *(figure(row.metrics.get(name), ".4f") for name in names)]
        for row in group.rows
        if row.metrics
    ]
    return Table(["Strategy", *names], rows)


def _efficiency(group: Group) -> Table:
    """Worth its space only when there are costs or reading times to weigh against each other."""
    measured = [(row, row.efficiency) for row in group.rows if row.efficiency]
    if len(measured) < 2 or not any(cost.cost or cost.human_follow_seconds for _, cost in measured):
        return Table([], [])
    rows = [
        [
            row.name,
            percent(row.raw_accuracy),
            figure(cost.cost, ",.4f"),
            figure(cost.compute_seconds, ",.3f"),
            figure(cost.human_follow_seconds, ",.0f"),
        ]
        for row, cost in measured
    ]
    return Table(["Strategy", "Raw", "Cost", "Compute (s)", "Reading, per case (s)"], rows)


def _contrast(contrast: Contrast) -> list[str]:
    low, high = contrast.interval
    counts = (contrast.n, contrast.better, contrast.worse, contrast.tied)
    difference = f"{points(contrast.difference)} ({points(low)} to {points(high)})"
    return [*(f"{count:,}" for count in counts), difference, f"{contrast.p:.4f}"]


def figure(value: float | None, form: str = ",") -> str:
    return NOTHING if value is None else format(value, form)
