"""The `label` judge: the answer is one of the acceptable labels, however it is written, or the true set."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from blindtest.errors import some
from blindtest.judges.offline import (
    ADDS_NOTHING,
    NO_ANSWER,
    OfflineJudge,
    OfflineSettings,
    Revisions,
    answer_text,
)
from blindtest.records.runs import Item, Ruling
from blindtest.stats.rounding import rounded
from blindtest.text.label_sets import labels_in, written_set
from blindtest.text.labels import normalise, same_label

MATCH = Ruling("correct", "The answer is an acceptable label.")
MISMATCH = Ruling("wrong", "The answer is not an acceptable label.")

_IDENTIFIER = re.compile(r"[a-z_-]++|[A-Z_-]++|[A-Za-z_]++")


def _grade(same: Callable[[str, str], bool], item: Item) -> Ruling:
    answer, labels = answer_text(item), item.truth
    if item.quality == "echo":
        from blindtest.judges.reading import additions, terms

        added = {label: new for label in labels if (new := additions(label, item.input))}
        if not added:
            return ADDS_NOTHING
        if terms(answer) in added.values():
            return MATCH
        labels = tuple(added)
    if not answer:
        return NO_ANSWER
    return MATCH if any(same(answer, label) for label in labels) else MISMATCH


def _same_in_revision_1(answer: str, label: str) -> bool:
    """Spaces count, unless one of the two runs its words together."""
    (ours, our_joined), (theirs, their_joined) = _form(answer), _form(label)
    if our_joined or their_joined:
        return ours.replace(" ", "") == theirs.replace(" ", "")
    return ours == theirs


@lru_cache(maxsize=1 << 12)
def _form(label: str) -> tuple[str, bool]:
    """A label's normal form, and whether it runs its words together, like `needs-info` or `WONTFIX`."""
    return normalise(label), bool(_IDENTIFIER.fullmatch(label))


def _grade_in_revision_2(item: Item) -> Ruling:
    truth = written_set(item.truth[0]) if len(item.truth) == 1 else None
    if truth is None or not (answer := answer_text(item)):
        return _grade(same_label, item)
    given = labels_in(answer)
    missed, extra = _not_among(truth, given), _not_among(given, truth)
    if not (missed or extra):
        return Ruling("correct", "The answer has exactly the true labels.", metrics={"case_f1": 1.0})
    faults = {"It lacks": missed, "It should not have": extra}
    reason = " ".join(f"{fault} {some(labels)}." for fault, labels in faults.items() if labels)
    found = len(truth) - len(missed)
    return Ruling(
        "wrong", reason, metrics={"case_f1": rounded(2 * found / (found + len(truth) + len(extra)))}
    )


def _not_among(labels: Sequence[str], others: Sequence[str]) -> list[str]:
    return [label for label in labels if not any(same_label(label, other) for other in others)]


REVISIONS: Revisions = {1: partial(_grade, _same_in_revision_1), 2: _grade_in_revision_2}


class LabelSettings(OfflineSettings, frozen=True, kw_only=True):
    revisions = REVISIONS
    revision: int = max(REVISIONS)


class LabelJudge(OfflineJudge):
    settings_type = LabelSettings
