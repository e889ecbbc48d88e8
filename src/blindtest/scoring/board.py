"""The leaderboard: every run, ranked with its like."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from blindtest.records.events import Event
from blindtest.records.leaderboard import Group, Leaderboard
from blindtest.records.manifests import RankBy
from blindtest.records.truth import version_number
from blindtest.scoring.changes import changes
from blindtest.scoring.checks import findings_check, judge_check
from blindtest.scoring.doubts import provisional
from blindtest.scoring.efficiency import best_trade_offs
from blindtest.scoring.history import History
from blindtest.scoring.notes import control_warnings, exposure_warnings, order_warning
from blindtest.scoring.rows import control_row, in_rank_order, ranked_rows, run_row
from blindtest.scoring.scorecard import Scored, truth_caveat
from blindtest.scoring.standings import GroupStandings, name_runs
from blindtest.scoring.wording import few_families
from blindtest.text.plurals import count
from blindtest.version import release_stamp

_VERSION_SHOWN = len("sha256:") + 12


Parts = Callable[[str], Mapping[str, Sequence[int]]]
"""Divides a panel, given its id: each part's name, and its places on the panel."""


def build_board(
    scored: Sequence[Scored], events: Mapping[str, Event], rank_by: RankBy, parts: Parts | None = None
) -> Leaderboard:
    """The board of these runs. `events` holds the live events by id. The order of neither matters."""
    history, groups = History(scored, events), _comparable_groups(scored)
    standing = [history.standing(runs) for runs in groups]
    by_age = sorted(groups, key=lambda runs: _age(runs, history))
    newest = {runs[0].card.dataset: runs for runs in by_age}
    built = (
        replace(
            _group(runs, standing[:index], history, rank_by, parts),
            newest=runs is newest[runs[0].card.dataset],
        )
        for index, runs in enumerate(groups)
    )
    return Leaderboard(rank_by, tuple(built), release_stamp())


def _age(runs: Sequence[Scored], history: History) -> tuple[object, ...]:
    """A group dates from its first run, so a rerun on an old panel does not make that the newest."""
    first = runs[0]
    return bool(history.standing(runs)), version_number(first.card.truth), first.recorded, first.card.n


def _comparable_groups(scored: Sequence[Scored]) -> list[list[Scored]]:
    """The groups by panel, then truth, then age. In each, the earliest run comes first."""
    groups: dict[object, list[Scored]] = defaultdict(list)
    for run in sorted(scored, key=lambda run: (run.recorded, run.card.run)):
        groups[run.group].append(run)
    return sorted(groups.values(), key=lambda runs: (runs[0].card.panel, version_number(runs[0].card.truth)))


def _group(
    runs: Sequence[Scored],
    earlier: Sequence[Sequence[Scored]],
    history: History,
    rank_by: RankBy,
    parts: Parts | None,
) -> Group:
    first, card = runs[0], runs[0].card
    control = next((run.control for run in runs if run.control), None)
    runs = [run for run in runs if not history.extended(run)]
    names = name_runs(runs)
    standing = history.standing(runs)
    contaminated = [run for run in standing if history.mostly_contaminated(run)]
    ranked = in_rank_order([run for run in standing if not history.mostly_contaminated(run)], rank_by)
    standings = GroupStandings(ranked, contaminated, names, history, control)
    (overall, doubts), alone = standings.overall(), standings.by_case()
    cost_basis, trade_offs = best_trade_offs([run.card for run in ranked])
    corrected = history.labels.scores(standing)
    unranked = {
        id: run_row(run, name, history, corrected.get(id), id in trade_offs)
        for run, (id, name) in zip(runs, names.items(), strict=True)
    }
    rows = ranked_rows(ranked, unranked, overall, control, history)
    in_rank = {row.run for row in rows}
    controls = [control_row(control)] if control else []
    worn = sorted({run.card.strategy for run in ranked if history.holdout_worn(run)})
    return Group(
        panel=card.panel,
        judge=card.judge,
        truth=card.truth,
        corpora=first.corpora,
        dataset=card.dataset,
        task=card.task,
        title=_title(first),
        n=card.n,
        truth_quality=card.truth_quality,
        families=card.families,
        leader=overall.leader,
        sentence=overall.sentence,
        warnings=(
            *_panel_warnings(first, shown_by_case=alone is not None),
            *(warning for run in ranked for warning in run.set_up_warnings),
            *exposure_warnings(rows, worn),
            *(warning for row in controls for warning in control_warnings(rows, row)),
            *order_warning(rows, rank_by),
        ),
        judge_check=judge_check(first, history),
        metric=card.metric,
        cost_basis=cost_basis,
        rows=(*rows, *(row for id, row in unranked.items() if id not in in_rank), *controls),
        strong_only=standings.strong_only(),
        by_case=alone,
        changes=changes(ranked, earlier, names),
        doubts=doubts,
        provisional=provisional(doubts),
        findings=findings_check(first, history),
        by=standings.by_part(parts(card.panel)) if parts else (),
    )


def _panel_warnings(run: Scored, shown_by_case: bool) -> Iterator[str]:
    card = run.card
    if caveat := truth_caveat(card.truth_quality):
        yield caveat
    if shown_by_case and card.families:
        yield f"{few_families(card.families)} The result by case is shown too, but it overstates certainty."
    if run.erased:
        yield (
            f"The order and every test leave out {count(len(run.erased), 'erased case')}. Scores cover the "
            "whole panel, where a run that came after an erasure gets nothing for that case."
        )


def _title(run: Scored) -> str:
    card = run.card
    corpora = "".join(f", {name} at {run.corpora[name][:_VERSION_SHOWN]}" for name in sorted(run.corpora))
    return f"Panel {card.panel} ({count(card.n, 'case')}), judge {card.judge}, truth {card.truth}{corpora}"
