"""The leaderboard: every run, ranked with its like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict, replace

from blindtest.records.checks import Label
from blindtest.records.events import Event, Override
from blindtest.records.manifests import RankBy
from blindtest.records.scores import Figures, Group, Leaderboard, Row, Scorecard
from blindtest.scoring import history, notes
from blindtest.scoring.changes import changes
from blindtest.scoring.controls import Control
from blindtest.scoring.corrected import corrected_scores
from blindtest.scoring.efficiency import best_trade_offs
from blindtest.scoring.scorecard import Scored, truth_caveat
from blindtest.scoring.standings import by_case, name_runs, standings, strong_only
from blindtest.scoring.words import count
from blindtest.stats.paired import Series, p_value
from blindtest.stats.rounding import significant

_FROM_CARD = [name for name in Row.__struct_fields__ if name in Scorecard.__struct_fields__]


@dataclass(frozen=True)
class _Facts:
    """What the whole ledger knows, beyond one group."""

    scored: Sequence[Scored]
    events: Mapping[str, Event]
    history: Mapping[str, Event]
    """Without the labels and overrides, which may be thousands and say nothing of a row's past."""
    retracted: Mapping[str, str]

    def standing(self, runs: Sequence[Scored]) -> list[Scored]:
        return [run for run in runs if run.card.run not in self.retracted]

    def looks(self, run: Scored) -> history.Looks:
        return history.holdout_looks(run.lineage, run.card.dataset, self.scored, self.history)

    def holdout_worn(self, run: Scored) -> bool:
        return run.holdout and self.looks(run).repeated


def build_board(
    scored: Sequence[Scored], events: Mapping[str, Event], rank_by: RankBy = "raw"
) -> Leaderboard:
    """The board of these runs. `events` holds the live events by id. The order of neither matters."""
    past = {id: event for id, event in events.items() if not isinstance(event, Label | Override)}
    facts = _Facts(scored, events, past, history.retractions(past))
    groups = _like_with_like(scored)
    return Leaderboard(
        rank_by, tuple(_group(runs, groups[:index], facts, rank_by) for index, runs in enumerate(groups))
    )


def _like_with_like(scored: Sequence[Scored]) -> list[list[Scored]]:
    """The groups by panel, then truth, then age. In each, the earliest run comes first."""
    groups: dict[object, list[Scored]] = defaultdict(list)
    for run in sorted(scored, key=lambda run: (run.recorded, run.card.run)):
        groups[run.card.panel, run.card.judge, run.card.truth, frozenset(run.corpora.items())].append(run)
    return sorted(groups.values(), key=lambda runs: (runs[0].card.panel, int(runs[0].card.truth[1:])))


def _order(runs: Sequence[Scored], rank_by: RankBy) -> list[Scored]:
    def merits(card: Figures) -> list[float]:
        rates = [card.accuracy_on_gradable, card.defensibility, -card.abstention_rate]
        return [1 if rate is None else -rate for rate in [card.raw_accuracy] * (rank_by == "raw") + rates]

    return sorted(runs, key=lambda run: (merits(run.card), run.card.strategy, run.number))


def _group(
    runs: Sequence[Scored], earlier: Sequence[Sequence[Scored]], facts: _Facts, rank_by: RankBy
) -> Group:
    first, names = runs[0], name_runs(runs)
    ranked = _order(facts.standing(runs), rank_by)
    control = next((run.control for run in runs if run.control), None)
    series = [Series(run.weights, run.families) for run in ranked]
    overall, alone = standings("", ranked, series, names), by_case(ranked, names)
    cost_basis, bargains = best_trade_offs([run.card for run in ranked])
    corrected = corrected_scores(runs, facts.events)
    rank_ranges = {row.run: row.rank_range for row in overall.rows}
    beats_control = dict(zip((run.card.run for run in ranked), _beat(series, control), strict=True))
    ranks = {"raw": _ranks(ranked, "raw"), "gradable": _ranks(ranked, "gradable")}

    def row(run: Scored) -> Row:
        id = run.card.run
        unmarked = Row(
            **{name: getattr(run.card, name) for name in _FROM_CARD},
            rank=ranks[rank_by].get(id),
            raw_rank=ranks["raw"].get(id),
            gradable_rank=ranks["gradable"].get(id),
            rank_range=rank_ranges.get(id),
            name=names[id],
            retracted=facts.retracted.get(id),
            in_sample=history.in_sample(run, facts.history),
            holdout_looks=facts.looks(run).total,
            beats_control=beats_control.get(id),
            best_trade_off=id in bargains,
            flips=history.flips(f"strategies/{run.card.strategy}", run.card.panel, facts.history),
            corrected=corrected.get(id),
        )
        return replace(unmarked, marks=tuple(notes.marks(unmarked, run, facts.holdout_worn(run))))

    rows, control_row = [row(run) for run in ranked], _control_row(control)
    retracted = [row(run) for run in runs if run.card.run in facts.retracted]
    worn = sorted({run.card.strategy for run in ranked if facts.holdout_worn(run)})
    card = first.card
    warnings = [
        truth_caveat(card.truth_quality),
        alone and _few_families(card),
        *notes.exposure_warnings(rows, worn),
        *notes.control_warnings(rows, control_row),
        *notes.order_warning(rows, rank_by),
    ]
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
        warnings=tuple(filter(None, warnings)),
        judge_check=history.judge_check(first, facts.history),
        cost_basis=cost_basis,
        rows=(*rows, *retracted, *filter(None, [control_row])),
        strong_only=strong_only(ranked, names),
        by_case=alone,
        changes=changes(ranked, [facts.standing(group) for group in earlier], names),
    )


def _ranks(runs: Sequence[Scored], rank_by: RankBy) -> dict[str, int]:
    return {run.card.run: rank for rank, run in enumerate(_order(runs, rank_by), 1)}


def _beat(series: Sequence[Series], control: Control | None) -> list[bool | None]:
    """Each is tested against the control by itself, outside the correction."""
    if control is None or not series:
        return [None] * len(series)
    baseline = Series(control.weights, series[0].families)
    return [own.total > baseline.total and significant(p_value(own, baseline)) for own in series]


def _control_row(control: Control | None) -> Row | None:
    if control is None:
        return None
    return Row(
        **asdict(control.figures), strategy=control.id, name=control.name, control=True, marks=("control",)
    )


def _few_families(card: Scorecard) -> str:
    return (
        f"The cases come in {count(card.families or 0, 'family', 'families')}, too few to say much. "
        "The result by case is shown too, but it overstates the certainty."
    )


def _title(run: Scored) -> str:
    card = run.card
    corpora = "".join(f", {name} at {version[:19]}" for name, version in sorted(run.corpora.items()))
    return f"Panel {card.panel} ({count(card.n, 'case')}), judge {card.judge}, truth {card.truth}{corpora}"
