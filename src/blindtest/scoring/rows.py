"""A group's rows: their order, and all that is known of each."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from blindtest.records.leaderboard import Row, Standings
from blindtest.records.manifests import RankBy
from blindtest.records.scores import Corrected, Scorecard
from blindtest.scoring.contest import Contest
from blindtest.scoring.controls import Control
from blindtest.scoring.history import History, flips
from blindtest.scoring.notes import marks
from blindtest.scoring.scorecard import Scored

_FROM_CARD = set(Row.__struct_fields__).intersection(Scorecard.__struct_fields__) - {"contaminated"}


def in_rank_order(runs: Sequence[Scored], rank_by: RankBy) -> list[Scored]:
    def key(run: Scored) -> tuple[object, ...]:
        rates = run.unerased or run.card
        merits = [rates.raw_accuracy] if rank_by == "raw" else []
        merits += [-1 if rate is None else rate for rate in (rates.accuracy_on_gradable, rates.defensibility)]
        return [-merit for merit in merits], rates.abstention_rate, run.card.strategy, run.number

    return sorted(runs, key=key)


def run_row(
    run: Scored, name: str, history: History, corrected: Corrected | None, best_trade_off: bool
) -> Row:
    """A run's row, not yet ranked."""
    card = run.card
    row = Row(
        **{field: getattr(card, field) for field in _FROM_CARD},
        contaminated=len(history.contaminated(run)),
        name=name,
        retracted=history.retracted.get(card.run),
        in_sample=history.in_sample(run),
        holdout_looks=history.looks(run).total,
        best_trade_off=best_trade_off,
        flips=flips(f"strategies/{card.strategy}", card.panel, history.events),
        corrected=corrected,
        forward=history.forward.score(run),
    )
    return replace(row, marks=tuple(marks(row, run, history)))


def ranked_rows(
    ranked: Sequence[Scored],
    rows: Mapping[str, Row],
    overall: Standings,
    control: Control | None,
    history: History,
) -> list[Row]:
    """The rows of `ranked`, each with its ranks. The control is tested outside the correction."""
    if not ranked:
        return []
    contest = Contest.on_panel_of(ranked[0])
    raw, gradable = _ranks(ranked, "raw"), _ranks(ranked, "gradable")
    ranges = {standing.run: standing.rank_range for standing in overall.rows}
    return [
        replace(
            rows[run.card.run],
            rank=rank,
            raw_rank=raw[run.card.run],
            gradable_rank=gradable[run.card.run],
            rank_range=ranges[run.card.run],
            beats_control=contest.beats(run.weights, control.weights) if control else None,
            corrected_gap=history.labels.difference(ranked[0], run, contest) if rank > 1 else None,
        )
        for rank, run in enumerate(ranked, 1)
    ]


def control_row(control: Control) -> Row:
    figures = asdict(control.figures)
    return Row(**figures, strategy=control.id, name=control.name, control=True, marks=("control",))


def _ranks(runs: Sequence[Scored], rank_by: RankBy) -> dict[str, int]:
    return {run.card.run: rank for rank, run in enumerate(in_rank_order(runs, rank_by), 1)}
