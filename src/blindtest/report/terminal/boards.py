"""The leaderboard and comparisons, for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from blindtest.records.comparisons import Comparison, Contrast
from blindtest.records.leaderboard import Group, Leaderboard, Row
from blindtest.records.scores import Scorecard
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, Verbatim, with_details
from blindtest.scoring.notes import (
    BEST_TRADE_OFF,
    ENFORCED_LEAVES_OPEN,
    group_notes,
    how_to_settle,
)
from blindtest.scoring.tables import score_table, sections
from blindtest.scoring.wording import NOTHING, gap_with_span, listed, percent, with_span
from blindtest.text.plurals import count

_FLIPS_SHOWN = 20
_NOTABLE_SHARE = 0.1
_KEY = (
    "Could be: the ranks that the row could hold on more cases like these.",
    "{score}: over all cases, with its 95% interval.",
    "Abstention: cases with no grade, because the strategy gave no answer or the truth cannot decide.",
    "On gradable: the score on the other cases. Defensible: the share of them that was not wrong.",
    ENFORCED_LEAVES_OPEN,
)


def board_blocks(groups: Sequence[Group], *, details: bool = False) -> Iterator[Block]:
    """Each group's standings and what qualifies them. `details` adds the other tables, and a key."""
    for group in groups:
        yield Heading(group.title)
        yield group.sentence
        yield Table(*score_table(group, narrow=True))
        yield Bullets([*row_marks(group.rows), *_ceiling(group), *group_notes(group)])
        for section in sections(group):
            if details or not section.detail:
                yield f"{section.title}. {section.sentence}"
                yield Table(*section.table)
        yield from _parts(group)
    if not groups:
        yield "No runs yet. `blindtest run STRATEGY --panel PANEL` records the first."
    elif details:
        score = "The score" if any(group.metric for group in groups) else "Raw accuracy"
        yield Verbatim("Key:", "\n".join(_KEY).format(score=score))
    else:
        panels = {group.panel for group in groups}
        panel = f" --panel {panels.pop()}" if len(panels) == 1 else ""
        yield (
            "Blinding cannot show that a strategy's author never read the truth. "
            f"For a key and more tables: `blindtest board{panel} --details`."
        )


def panel_blocks(groups: Sequence[Group], *, details: bool) -> Iterator[Block]:
    """One panel's groups, the newest first. One in which nothing is ranked goes last."""
    oldest_first = sorted(groups, key=lambda group: (group.newest, any(row.rank for row in group.rows)))
    return board_blocks(oldest_first[::-1], details=details)


def newest_blocks(groups: Sequence[Group], *, details: bool) -> Iterator[Block]:
    """Each dataset's newest group in full, and the others by name."""
    yield from board_blocks([group for group in groups if group.newest], details=details)
    if others := [group for group in groups if not group.newest]:
        panels = listed(list(dict.fromkeys(group.panel for group in reversed(others))))
        yield f"{count(len(others), 'more group')}, on {panels}: `blindtest board --panel PANEL`."


def recorded_blocks(cards: Sequence[Scorecard], board: Leaderboard) -> Iterator[Block]:
    """The runs that a command arrived at, and the groups that they stand in."""
    runs = [card.run for card in cards]
    yield from board_blocks([group for group in board.groups if any(row.run in runs for row in group.rows)])
    yield Verbatim("Runs:", "\n".join(runs))


def comparison_blocks(comparison: Comparison, *, details: bool) -> Iterator[Block]:
    """`details` adds the tags that show no difference, and the cases on which the runs differ."""
    yield comparison.sentence
    if people := comparison.corrected:
        gap = gap_with_span(people.difference, people.interval)
        yield f"By people's labels on {count(people.labels, 'case')}, A − B is {gap} points."
    yield Table(
        ["", "Run", comparison.metric or "Raw accuracy"],
        [
            ["A", comparison.a, percent(comparison.a_accuracy)],
            ["B", comparison.b, percent(comparison.b_accuracy)],
        ],
    )
    contrasts: dict[str, Contrast] = {comparison.rule or "all": comparison}
    if comparison.by_case:
        contrasts["case by case"] = comparison.by_case
    tags = {f"tag {tag}": one for tag, one in comparison.by_tag.items() if details or one.significant}
    header = ["Cases", "n", "A better", "A worse", "Tied", "A − B in points (95%)", "p"]
    yield Table(header, [[name, *_contrast(contrast)] for name, contrast in (contrasts | tags).items()])
    yield Bullets([f"Test: {comparison.test}.", *comparison.warnings, *how_to_settle(comparison.doubts)])
    if not details:
        quiet = len(comparison.by_tag) - len(tags)
        yield with_details(
            "the cases on which the runs differ" if comparison.flipped else "",
            f"{count(quiet, 'tag')} with no clear difference" if quiet else "",
        )
        return
    flips = [[f.case, f.a, f.b, f"{f.difference:+.3g}"] for f in comparison.flipped[:_FLIPS_SHOWN]]
    yield Table(["Flipped case", "A", "B", "A − B"], flips)
    if len(comparison.flipped) > _FLIPS_SHOWN:
        yield f"--json lists all {len(comparison.flipped):,} flipped cases."


def _parts(group: Group) -> Iterator[Block]:
    if not group.by:
        return
    names = [row.name for row in group.rows if row.rank]
    lines = []
    for part in group.by:
        scores = {row.name: with_span(row.raw_accuracy, row.raw_interval) for row in part.rows}
        lines.append([part.title, f"{part.n:,}", *(scores[name] for name in names), part.leader or NOTHING])
    score = group.metric or "Raw accuracy"
    yield f"{score} in each part. A lead must be more than chance would give in any of the parts."
    yield Table(["Part", "n", *names, "Leader"], lines)


def _ceiling(group: Group) -> Iterator[str]:
    """Open cases, and threads without a finding, can make every strategy look poor."""
    missing = group.truth_quality.get("unavailable", 0)
    if missing > _NOTABLE_SHARE * group.n:
        yield (
            f"A case with no truth scores 0 and counts as an abstention, so the most that a strategy can "
            f"score here is {percent(1 - missing / group.n)}."
        )


def row_marks(rows: Sequence[Row]) -> Iterator[str]:
    """What the narrow table has no column for, said once for the rows that share it."""
    runs, names = [row for row in rows if not row.control], defaultdict(list)
    for row in runs:
        # A trade-off is shown beside the costs that it weighs.
        for mark in (mark for mark in row.marks if mark != BEST_TRADE_OFF):
            names[mark].append(row.name)
        if row.escalation_rate:
            names[f"escalated {with_span(row.escalation_rate, row.escalation_interval)}"].append(row.name)
    for mark, marked in names.items():
        yield f"{'Every strategy' if 1 < len(marked) == len(runs) else ', '.join(marked)}: {mark}"


def _contrast(contrast: Contrast) -> list[str]:
    counts = (contrast.n, contrast.better, contrast.worse, contrast.tied)
    return [
        *(f"{cases:,}" for cases in counts),
        gap_with_span(contrast.difference, contrast.interval),
        "<0.0001" if contrast.p < 0.0001 else f"{contrast.p:.4f}",
    ]
