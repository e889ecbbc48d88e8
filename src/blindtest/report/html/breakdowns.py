"""Each group's standings by month and by tag, as `board --by` gives them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from blindtest.records.leaderboard import Leaderboard
from blindtest.report.html.contents import Audience, Breakdown
from blindtest.scoring.board import Parts
from blindtest.scoring.evidence import Evidence
from blindtest.studies.holdout.disclosure import withheld_columns
from blindtest.studies.results.breakdown import MAX_PARTS, MONTH, divide

_MOST = 6
"""For one panel. Each takes a test of every pair of runs on every part."""


def breakdowns(
    runs: Mapping[str, Evidence], audience: Audience, board: Callable[[Parts], Leaderboard]
) -> dict[str, list[Breakdown]]:
    """By the first run of each group. `board` builds the board with each panel divided as it is told."""
    panels = {run.panel.id: run for run in runs.values()}
    guarded: defaultdict[str, set[str]] = defaultdict(set)
    if not (audience.holdout or audience.summary):
        for run in {(run.panel.id, run.run.truth): run for run in runs.values()}.values():
            guarded[run.dataset.id] |= withheld_columns(run)
    divided: defaultdict[str, dict[str, Mapping[str, Sequence[int]]]] = defaultdict(dict)
    for id, run in panels.items():
        tags = () if audience.summary else (tag for case in run.cases for tag in case.tags if "=" in tag)
        columns = [MONTH, *sorted({tag.partition("=")[0] for tag in tags} - {MONTH})]
        drawn = ((by, _parts(run, by, dev_only=by in guarded[run.dataset.id])) for by in columns)
        for by, parts in islice(((by, parts) for by, parts in drawn if 1 < len(parts) <= MAX_PARTS), _MOST):
            divided[by][id] = parts
    found = defaultdict(list)
    for by, parts_of in divided.items():
        for group in board(defaultdict(dict, parts_of).__getitem__).groups:
            if group.by and (first := group.rows[0].run):
                found[first].append(
                    Breakdown(None if by == MONTH else by, by in guarded[group.dataset], group.by)
                )
    return found


def _parts(run: Evidence, by: str, dev_only: bool) -> dict[str, list[int]]:
    places = [at for at, case in enumerate(run.cases) if not dev_only or case.split == "dev"]
    parts = divide([run.cases[at] for at in places], by)
    return {name: [places[at] for at in part] for name, part in parts.items()}
