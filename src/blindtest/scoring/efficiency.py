"""What a strategy's answers took, and which strategies are worth their cost."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from blindtest.records.answers import Answer, Prediction, Usage, total, total_navigation
from blindtest.records.leaderboard import CostBasis
from blindtest.records.scores import Efficiency, Scorecard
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


_REPORTED: dict[CostBasis, Callable[[Usage], bool]] = {
    "cost": lambda usage: usage.cost is not None,
    "tokens": lambda usage: usage.input_tokens is not None or usage.output_tokens is not None,
    "compute_seconds": lambda usage: usage.seconds is not None,
}


def efficiency(evidence: Evidence, erased: Collection[int] = ()) -> Efficiency:
    """`erased` holds the places of the cases that a strategy may never have been asked."""
    usage = total(prediction.usage for prediction in evidence.predictions)
    tokens = [part for part in (usage.input_tokens, usage.output_tokens) if part is not None]
    answers = [p.outcome for p in evidence.predictions if isinstance(p.outcome, Answer)]
    totals = Efficiency(
        compute_seconds=usage.seconds,
        tokens=sum(tokens) if tokens else None,
        cost=usage.cost,
        navigation=total_navigation(answer.navigation for answer in answers),
        size_bytes=None if evidence.strategy.engine == "external" else evidence.size_bytes,
        human_follow_seconds=_follow_seconds([answer.chain for answer in answers if answer.chain]),
    )
    asked = [one for at, one in enumerate(evidence.predictions) if at not in erased]
    partly: dict[str, int] = {
        basis: cases
        for basis in _REPORTED
        if getattr(totals, basis) is not None and (cases := _partly_reported(asked, basis)) is not None
    }
    return replace(totals, **dict.fromkeys(partly), partly_measured=partly)


def partly_measured(card: Scorecard) -> str:
    """In words, the totals that are not given."""
    partly = card.efficiency.partly_measured
    return ", ".join(f"{BASES[b]} on {partly[b]:,} of {card.n:,} cases" for b in _REPORTED if b in partly)


def _partly_reported(predictions: Sequence[Prediction], basis: CostBasis) -> int | None:
    """How many cases reported a figure, if some left it out. A cascade's stage may be free throughout."""
    reported = list(map(_REPORTED[basis], [one.usage for one in predictions]))
    if all(reported):
        return None
    stages = [one.outcome.component if isinstance(one.outcome, Answer) else None for one in predictions]
    mixed = len(set(zip(stages, reported, strict=True))) > len(set(stages))
    return sum(reported) if mixed else None


def best_trade_offs(cards: Sequence[Scorecard]) -> tuple[CostBasis | None, set[str]]:
    """The first kind of cost in which runs differ, and those that no other beats on both it and accuracy."""
    for basis in BASES:
        costs = {card.run: _rounded_cost(card, basis) for card in cards}
        offers = {c.run: (c.raw_accuracy, cost) for c in cards if (cost := costs[c.run]) is not None}
        if len({cost for _, cost in offers.values()}) > 1:
            return basis, {
                run for run, offer in offers.items() if not any(_beats(o, offer) for o in offers.values())
            }
    return None, set()


def _rounded_cost(card: Scorecard, basis: CostBasis) -> float | None:
    """Times go in steps that someone would notice, so that a few milliseconds of noise decide nothing."""
    cost: float | None = getattr(card.efficiency, basis)
    step = {"compute_seconds": COMPUTE_STEP * card.n, "human_follow_seconds": READING_STEP}.get(basis)
    return round(rounded(cost / step)) if cost and step else cost


def _beats(offer: tuple[float, float], other: tuple[float, float]) -> bool:
    return offer != other and offer[0] >= other[0] and offer[1] <= other[1]


def _follow_seconds(chains: Sequence[Sequence[str]]) -> float | None:
    words = sum(len(step.split()) for chain in chains for step in chain)
    return rounded(60 * words / (WORDS_A_MINUTE * len(chains))) if chains else None
