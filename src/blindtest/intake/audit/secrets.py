"""Where stored text still looks as if it holds a secret. The value itself is never kept or shown."""

import re
from collections.abc import Iterator, Mapping, Sequence

from blindtest.intake.masking import keys, passwords
from blindtest.intake.masking.masker import PLACEHOLDER
from blindtest.intake.masking.rules import Rule, Rules, in_long_words, text_before
from blindtest.intake.masking.secret_patterns import RULES
from blindtest.records.base import Result
from blindtest.records.cases import Case
from blindtest.records.truth import Truth

_NAMES = {"password": "a password", "key": "a key or token", "card": "a card number"}
_WORD = re.compile(r"""[^\s"'`*|<>()\[\]{},;:=/\\]+(?<![.])""")
_CALLED_AN_ID = re.compile(r"(?:\bid|_id|Id|ID)\W{1,5}$")


class PossibleSecret(Result):
    case: str
    where: str
    """One of input, truth and thread."""
    line: int | None
    """None in a holdout case's outcome, of which nothing more is told."""
    why: str
    likely: bool
    """Today's masking would take it. So the text was stored unmasked, or by an earlier release."""


def _has_odd_word(match: re.Match[str]) -> bool:
    if "[password]" in match["value"]:
        return False
    words = _WORD.findall(PLACEHOLDER.sub(" ", match["value"]))
    return any(passwords.looks_like_password(word) and not re.search(r"\w[.$]\w", word) for word in words)


def _looks_random(match: re.Match[str]) -> bool:
    value = match["value"]
    is_name = len(re.findall("[-_/]", value)) > len(value) / 8 or value.startswith(("_Z", "call_"))
    is_id = _CALLED_AN_ID.search(text_before(match, 12))
    return keys.is_random(value) and keys.is_scrambled(value) and not (is_name or is_id)


_DOUBTFUL = {
    "an odd word soon after the word for a password": Rule(
        "password",
        passwords.HINTS,
        rf"(?i)(?:{passwords.LONG_LABEL})(?![a-z]|\])(?P<value>[^\n]{{1,50}}+\S{{0,40}})",
        _has_odd_word,
        starts_at_hint=True,
    ),
    "a word that looks random": Rule(
        "key",
        (),
        r"""(?a)(?<![^\s"'`(])(?P<value>[\w+/-]{20,200}+)={0,2}(?![^\s"'`),.])""",
        _looks_random,
        where=in_long_words(20, "_+/-"),
    ),
}
"""Too unsure to destroy text for, but worth a person's look."""
_WHY = {rule: _NAMES[rule.kind] for rule in RULES if rule.kind in _NAMES}
_WHY |= {rule: why for why, rule in _DOUBTFUL.items()}
_RULES = Rules(_WHY)


def find_secrets(cases: Sequence[Case], truths: Mapping[str, Truth]) -> tuple[PossibleSecret, ...]:
    """The likely ones first."""
    found = []
    for case in cases:
        truth = truths[case.id]
        thread = "\n".join(turn.text for turn in truth.thread)
        for where, text in (("input", case.input), ("truth", "\n".join(truth.answers)), ("thread", thread)):
            lines = _by_line(text) if text else {}
            if lines and where != "input" and case.split == "holdout":
                likely = any(likely for _, likely in lines.values())
                found.append(PossibleSecret(case.id, where, None, "not told of a holdout outcome", likely))
            else:
                found += [PossibleSecret(case.id, where, line, *lines[line]) for line in sorted(lines)]
    return tuple(sorted(found, key=lambda secret: not secret.likely))


def _by_line(text: str) -> dict[int, tuple[str, bool]]:
    lines: dict[int, tuple[str, bool]] = {}
    line, counted = 1, 0
    for start, why, likely in sorted(_suspects(text)):
        line, counted = line + text.count("\n", counted, start), start
        if line not in lines or likely > lines[line][1]:
            lines[line] = why, likely
    return lines


def _suspects(text: str) -> Iterator[tuple[int, str, bool]]:
    for rule, hints in _RULES.worth_trying(text):
        for match in rule.matches(text, hints):
            yield match.start("value"), _WHY[rule], _WHY[rule] not in _DOUBTFUL
