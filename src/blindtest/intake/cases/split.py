"""Dev or holdout: decided for each case alone, so that adding cases never moves an old one."""

import math
from collections.abc import Sequence
from typing import get_args

from blindtest.records.cases import Case, Dataset, Part, Split
from blindtest.stats.shuffle import draw

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("dev", "development", "train", "training", "validation", "valid", "val"), "dev"),
    **dict.fromkeys(("holdout", "hold-out", "heldout", "held-out", "test", "testing"), "holdout"),
}
"""What an imported split column may say."""
PART_NAMES: dict[str, Part] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
}


def split_of(key: str, seed: int = 0, dev_share: float = 0.8) -> Split:
    """The split of a case, whose key is its family if it has one, and else its id."""
    return "dev" if draw(seed, key) < dev_share else "holdout"


def follows_the_draw(cases: Sequence[Case], dataset: Dataset) -> bool:
    """Whether the split is the drawn one. One that the user gave soon departs from that."""
    return all(
        case.split == split_of(case.family or case.id, dataset.seed, dataset.dev_share)
        for case in cases[:200]
    )


def parts_of(cases: Sequence[Case]) -> dict[Part, list[Case]]:
    """The source's train and validation cases, unless that would be all of dev again."""
    dev = [case for case in cases if case.split == "dev"]
    parts = {part: [case for case in dev if case.part == part] for part in get_args(Part)}
    return {part: held for part, held in parts.items() if 0 < len(held) < len(dev)}


def lopsided(cases: Sequence[Case], dev_share: float, *, is_given: bool = False) -> str | None:
    """A warning, if one side is empty or holds under half or over one and a half times its share.

    A split that the user gave has no share to meet.
    """
    holdout = sum(case.split == "holdout" for case in cases)
    dev = len(cases) - holdout
    smaller, share = (holdout, 1 - dev_share) if dev_share >= 0.5 else (dev, dev_share)
    expected = share * len(cases)
    is_near = is_given or math.isclose(smaller, expected, abs_tol=expected / 2)
    if not expected or (dev and holdout and is_near):
        return None
    families = {case.family for case in cases if case.family}
    cause = f" A family stays on one side, and they number {len(families):,}." if families else ""
    return (
        f"The split is lopsided: {dev:,} dev and {holdout:,} holdout, "
        f"against a target of {dev_share:.0%} dev.{cause}"
    )
