"""A strategy's current thresholds, as production code reads and applies them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from blindtest.errors import InputError
from blindtest.records.base import Fraction, Result, decode
from blindtest.text.labels import verdict_key

Tags = Mapping[str, str | Iterable[str]] | Iterable[str]
"""A case's tags: by column, or each as `COLUMN=VALUE`."""
Label = str | float | None
"""An answer's label. A model's classes may be numbers or booleans, which are read as they print."""


class ThresholdRule(Result):
    rule: str
    threshold: Fraction | None
    status: Literal["act", "review-only"]
    reason: str
    label: str | None
    """The rule covers only this answer, and only cases with `tag`. Null stands for any."""
    tag: str | None

    def accepts(self, label: Label, confidence: float | None, tags: Tags = ()) -> bool:
        """Whether the rule covers an answer at this confidence, be it allowed to act or not."""
        if self.threshold is None or confidence is None or not (text := _as_text(label)):
            return False
        return (
            self.threshold <= confidence <= 1
            and (self.label is None or verdict_key(self.label) == verdict_key(text))
            and (self.tag is None or self.tag in _spelled_out(tags))
        )


class CurrentThresholds(Result):
    """`scoreboard/thresholds/STRATEGY.json`: the newest decision that `tune --write` recorded."""

    strategy: str
    dataset: str
    decision: str
    """The path of the event, which holds the evidence."""
    floor: Fraction
    rules: tuple[ThresholdRule, ...]

    def acts(self, label: Label, confidence: float | None, tags: Tags = ()) -> bool:
        """Whether this answer may be acted on with no review."""
        spelled = _spelled_out(tags)
        return any(rule.status == "act" and rule.accepts(label, confidence, spelled) for rule in self.rules)

    def acting(self, probabilities: Mapping[str, float], tags: Tags = ()) -> list[str]:
        """For multi-label answers: the labels that may be acted on with no review."""
        spelled = _spelled_out(tags)
        return [label for label, chance in probabilities.items() if self.acts(label, chance, spelled)]


def load_thresholds(path: str | os.PathLike[str]) -> CurrentThresholds:
    """Read a thresholds file. It needs no ledger around it."""
    advice = "`blindtest tune --write` makes it, as scoreboard/thresholds/STRATEGY.json."
    try:
        return decode(Path(path).read_bytes(), CurrentThresholds, os.fspath(path))
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: {error.strerror}. {advice}") from None
    except InputError as error:
        raise InputError(f"{error} This is no thresholds file: {advice}") from None


def _as_text(label: Label) -> str:
    """Empty for None, and for the NaN that stands for it in a data frame."""
    if isinstance(label, str):
        return label.strip()
    return "" if label is None or label != label else str(label)


def _spelled_out(tags: Tags) -> set[str]:
    """As `import` stores them."""
    if isinstance(tags, Mapping):
        tags = [f"{column}={str(value).strip()}" for column, cell in tags.items() for value in _listed(cell)]
    return {normalize("NFC", tag) for tag in _listed(tags)}


def _listed(values: str | Iterable[str]) -> Iterable[str]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
