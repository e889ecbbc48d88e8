"""What a strategy's answers took, and which strategies are worth their cost."""

from collections.abc import Sequence

from blindtest.records.answers import Answer, total, total_navigation
from blindtest.records.scores import CostBasis, Efficiency, Scorecard
from blindtest.scoring.evidence import Evidence
from blindtest.stats.rounding import rounded

WORDS_A_MINUTE = 250
COMPUTE_STEP, READING_STEP = 0.1, 5
"""In seconds a case."""

BASES: dict[CostBasis, str] = {
    "cost": "cost",
    "tokens": "tokens",
    "compute_seconds": "compute time",
    "human_follow_seconds": "reading time",
}
"""What accuracy is traded against, from the most telling to the least."""


def efficiency(evidence: Evidence) -> Efficiency:
    usage = total(prediction.usage for prediction in evidence.predictions)
    tokens = [part for part in (usage.input_tokens, usage.output_tokens) if part is not None]
    answers = [p.outcome for p in evidence.predictions if isinstance(p.outcome, Answer)]
    return Efficiency(
        compute_seconds=usage.seconds,
        tokens=sum(tokens) if tokens else None,
        cost=usage.cost,
        navigation=total_navigation(answer.navigation for answer in answers),
        size_bytes=None if evidence.strategy.engine == "external" else evidence.size_bytes,
        human_follow_seconds=_follow_seconds([answer.chain for answer in answers if answer.chain]),
    )


def best_trade_offs(cards: Sequence[Scorecard]) -> tuple[CostBasis | None, set[str]]:
    """The first kind of cost in which runs differ, and those that no other beats on both it and accuracy."""
    for basis in BASES:
        costs = {card.run: _felt_cost(card, basis) for card in cards}
        offers = {c.run: (c.raw_accuracy, cost) for c in cards if (cost := costs[c.run]) is not None}
        if len({cost for _, cost in offers.values()}) > 1:
            return basis, {
                run for run, offer in offers.items() if not any(_beats(o, offer) for o in offers.values())
            }
    return None, set()


def _felt_cost(card: Scorecard, basis: CostBasis) -> float | None:
    """Times go in steps that someone would notice, so that a few milliseconds of noise decide nothing."""
    cost: float | None = getattr(card.efficiency, basis)
    step = {"compute_seconds": COMPUTE_STEP * card.n, "human_follow_seconds": READING_STEP}.get(basis)
    return round(rounded(cost / step)) if cost and step else cost


def _beats(offer: tuple[float, float], other: tuple[float, float]) -> bool:
    return offer != other and offer[0] >= other[0] and offer[1] <= other[1]


def _follow_seconds(chains: Sequence[Sequence[str]]) -> float | None:
    words = sum(len(step.split()) for chain in chains for step in chain)
    return rounded(60 * words / (WORDS_A_MINUTE * len(chains))) if chains else None
