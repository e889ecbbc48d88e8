"""How good one ranked list is, by the definitions of trec_eval."""

import math
from collections.abc import Sequence


def measures(ranks: Sequence[int | None], gains: Sequence[int], k: int) -> dict[str, float]:
    """Each measure at `k`, and the uncut `mrr` and `map`.

    `ranks` and `gains` have an entry for each relevant target: where it was found, if it was, and its
    grade. Targets may share a rank, as two anchors in one chunk do.
    """
    found = sorted((rank, -gain) for rank, gain in zip(ranks, gains, strict=True) if rank is not None)
    everywhere = [rank for rank, _ in found]
    served = [rank for rank in everywhere if rank <= k]
    # The nth target found counts as no higher than nth, so that sharing a rank cannot beat the ideal.
    earned = [(max(rank, nth), -loss) for nth, (rank, loss) in enumerate(found[:k], start=1) if rank <= k]
    ideal = list(enumerate(sorted(gains, reverse=True)[:k], start=1))
    return {
        f"hit@{k}": float(bool(served)),
        f"recall@{k}": len(served) / len(ranks),
        f"precision@{k}": len(set(served)) / k,
        f"mrr@{k}": 1 / served[0] if served else 0.0,
        f"map@{k}": _summed_precision(served) / len(ranks),
        f"ndcg@{k}": _discounted(earned) / _discounted(ideal),
        "mrr": 1 / everywhere[0] if everywhere else 0.0,
        "map": _summed_precision(everywhere) / len(ranks),
    }


def _summed_precision(ranks: Sequence[int]) -> float:
    useful_results = {rank: count for count, rank in enumerate(dict.fromkeys(ranks), start=1)}
    return math.fsum(useful_results[rank] / rank for rank in ranks)


def _discounted(gains_by_rank: Sequence[tuple[int, int]]) -> float:
    return math.fsum(gain / math.log2(rank + 1) for rank, gain in gains_by_rank)
