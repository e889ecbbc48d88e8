"""Shuffling by hash: the same seed gives the same order on any machine and release."""

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def draw(seed: int | str, key: str) -> float:
    """A number from 0 to 1: the first 8 bytes of the SHA-256 of `SEED:KEY`."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8], "big") / 2**64


def shuffled(items: Iterable[T], seed: int | str, key: Callable[[T], str] = str) -> list[T]:
    """The items in an order that depends only on the seed and their keys. New items move no old one."""
    # The prefix keeps this order apart from the split, which draws on the same seeds and keys.
    return sorted(items, key=lambda item: draw(f"shuffle:{seed}", key(item)))
