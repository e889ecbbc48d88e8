"""What a strategy's answers took, and which strategies are worth their cost."""

from collections.abc import Sequence
from typing import get_args

from blindtest.records.answers import Answer, Navigation, total
from blindtest.records.scores import CostBasis, Efficiency, Scorecard
from blindtest.scoring.evidence import Evidence
from blindtest.stats.rounding import rounded

WORDS_A_MINUTE = 250


def efficiency(evidence: Evidence) -> Efficiency:
    usage = total(prediction.usage for prediction in evidence.predictions)
    tokens = [part for part in (usage.input_tokens, usage.output_tokens) if part is not None]
    answers = [p.outcome for p in evidence.predictions if isinstance(p.outcome, Answer)]
    return Efficiency(
        compute_seconds=usage.seconds,
        tokens=sum(tokens) if tokens else None,
        cost=usage.cost,
        navigation=_navigation([answer.navigation for answer in answers if answer.navigation]),
        size_bytes=None if evidence.strategy.engine == "external" else evidence.size_bytes,
        human_follow_seconds=_follow_seconds([answer.chain for answer in answers if answer.chain]),
    )


def best_trade_offs(cards: Sequence[Scorecard]) -> tuple[CostBasis | None, set[str]]:
    """The kind of cost that was compared, and the runs that no other beats on both it and raw accuracy.

    Money is compared where two runs or more measured it, and otherwise compute time.
    """
    for basis in get_args(CostBasis):
        costs = {card.run: getattr(card.efficiency, basis) for card in cards}
        offers = {c.run: (c.raw_accuracy, costs[c.run]) for c in cards if costs[c.run] is not None}
        if len(offers) > 1:
            return basis, {
                run for run, offer in offers.items() if not any(_beats(o, offer) for o in offers.values())
            }
    return None, set()


def _beats(offer: tuple[float, float], other: tuple[float, float]) -> bool:
    return offer != other and offer[0] >= other[0] and offer[1] <= other[1]


def _navigation(walks: Sequence[Navigation]) -> Navigation | None:
    if not walks:
        return None
    return Navigation(
        charts_opened=sum(walk.charts_opened for walk in walks),
        nodes_visited=sum(walk.nodes_visited for walk in walks),
        decisions_made=sum(walk.decisions_made for walk in walks),
    )


def _follow_seconds(chains: Sequence[Sequence[str]]) -> float | None:
    words = sum(len(step.split()) for chain in chains for step in chain)
    return rounded(60 * words / (WORDS_A_MINUTE * len(chains))) if chains else None
