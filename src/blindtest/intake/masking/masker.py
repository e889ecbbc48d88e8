"""Taking personal details and secrets out of text before it is stored in git."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from blindtest.errors import InputError
from blindtest.intake.masking.embedded_json import replace_values, split_at_json
from blindtest.intake.masking.mentions import MENTION, is_account
from blindtest.intake.masking.rules import Rule, Rules, lower
from blindtest.intake.masking.secret_patterns import RULES
from blindtest.intake.masking.ticket_numbers import redact_tickets
from blindtest.records.base import sha256

_KINDS = {
    "email": "e-mail address",
    "phone": "phone number",
    "user": "account mention",
    "key": "key or token",
    "password": "password",
    "card": "card number",
    "link": "tracker or private link",
    "host": "private host",
    "masked": "your patterns",
    "redacted": "ticket number",
}
PLACEHOLDER = re.compile(rf"(\[(?:{'|'.join(_KINDS)})(?:-[0-9a-f]{{5}})?\])")
_LABEL = re.compile(r"[\w .-]{1,80}")
_QUOTE = re.compile(r"""["'\\]""")
_RULES = Rules(RULES)


class Masker:
    """Replaces private values with placeholders, and counts them.

    A placeholder ends in 20 bits of its value's hash. That keeps it the same in every import with no
    table of values to guard, and is too little to read the value back from. A password or a card
    number gets no hash, since there are few enough likely ones to try them all.
    """

    def __init__(self, patterns: Iterable[str] = (), enabled: bool = True) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._enabled = enabled
        self.counts: Counter[str] = Counter()

    def mask(self, text: str) -> str:
        return self._by_value(text, self._mask_text)

    def mask_mentions(self, text: str, speakers: Collection[str]) -> str:
        """Mask each `@name` in a tracker's text. Elsewhere that sign may mean anything."""
        if not self._enabled or "@" not in text:
            return text
        return self._apply(Rule("user", (), MENTION, lambda match: is_account(match, speakers)), text)

    def mask_input(self, text: str, projects: Collection[str] = ()) -> str:
        """Mask an input. It also loses its ticket numbers, by which an answer could be looked up."""

        def masked(part: str) -> str:
            part, count = redact_tickets(self._mask_text(part), projects)
            self.counts["redacted"] += count
            return part

        return self._by_value(text, masked)

    def placeholder_by_name(self, name: str, value: str) -> str | None:
        """What stands for a value that only its name shows to be private, as in a column "password"."""
        if not (self._enabled and (label := _as_label(name))):
            return None
        rules = Masker()
        [masked] = json.loads(rules.mask(json.dumps({label: value}, ensure_ascii=False))).values()
        if not PLACEHOLDER.fullmatch(masked) or masked == rules.mask(value):
            return None
        self.counts[masked.strip("[]").partition("-")[0]] += 1
        return str(masked)

    @contextmanager
    def counted_apart(self) -> Iterator[Counter[str]]:
        """What is masked meanwhile goes into these counts, and not into the masker's own."""
        counts, self.counts = self.counts, Counter()
        yield self.counts
        self.counts = counts

    def notes(self) -> list[str]:
        """What was masked, by kind and never by value."""
        if not self._enabled:
            return ["Masking is off: the text is stored as it is, with any addresses and secrets in it."]
        found = [f"{name} ({self.counts[kind]:,})" for kind, name in _KINDS.items() if self.counts[kind]]
        return [f"Masked: {', '.join(found)}."] if found else []

    def lapses(self, recorded: Iterable[str], ids: Iterable[str] = ()) -> list[str]:
        """What stays unmasked though the user may not expect it. `recorded` are the dataset's inputs."""
        notes = []
        if self._enabled and not self._patterns and any("[masked-" in text for text in recorded):
            notes.append(
                "This dataset was imported with mask patterns that this machine does not have. Repeat "
                "--mask-pattern, or keep them as mask_patterns in blindtest.toml."
            )
        if self._enabled and any("@" in case and Masker().mask(case) != case for case in ids):
            notes.append('Some ids are e-mail addresses, and no id is masked. For hashes, give --id "".')
        return notes

    def _by_value(self, text: str, masked: Callable[[str], str]) -> str:
        """Mask a text, and any JSON in it value by value: a rule would take an escape for part of a word."""

        in_key = False

        def member(name: str | None, value: str) -> str:
            nonlocal in_key
            if name is None:
                in_key = False
                return self._mask_text(value)
            if in_key:  # A notebook or a log keeps a private key as a list of its lines.
                in_key = "-----END " not in value
                return "[key]"
            in_key = "PRIVATE KEY" in value and "-----BEGIN " in value and "-----END " not in value
            # The rules see the name as the value's label, unless they would mask the name too.
            if _LABEL.fullmatch(name) and len(value) <= 256 and "\n" not in value:
                counts, label, plain = dict(self.counts), f'{name}: "', _QUOTE.sub("_", value)
                labelled = masked(f'{label}{plain}"')
                if labelled.startswith(label) and labelled.endswith('"'):
                    inner = labelled[len(label) : -1]
                    if plain == value or inner == "[password]":
                        return inner
                self.counts.clear()
                self.counts.update(counts)
            return masked(value)

        if not self._enabled:
            return text
        if '"' not in text:
            return masked(text)
        pieces = split_at_json(text)
        pieces[::2] = map(masked, pieces[::2])
        pieces[1::2] = [self._mask_own(replace_values(piece, member)) for piece in pieces[1::2]]
        return "".join(pieces)

    def _mask_text(self, text: str) -> str:
        left = _RULES.worth_trying(text)
        while left:
            rule, hints = left.pop(0)
            if (masked := self._apply(rule, text, hints)) is not text:
                text, left = masked, _RULES.worth_trying(masked, after=rule)
        return self._mask_own(text)

    def _mask_own(self, text: str) -> str:
        for pattern in self._patterns:
            pieces = PLACEHOLDER.split(text)
            pieces[::2] = [pattern.sub(self._replace_own, piece) for piece in pieces[::2]]
            text = "".join(pieces)
        return text

    def _apply(self, rule: Rule, text: str, hints: Iterable[str] = ()) -> str:
        pieces: list[str] = []
        taken = 0
        for match in rule.matches(text, hints):
            pieces += (text[taken : match.start("value")], self._placeholder(rule.kind, match["value"]))
            taken = match.end("value")
        return "".join([*pieces, text[taken:]]) if pieces else text

    def _replace_own(self, match: re.Match[str]) -> str:
        return self._placeholder("masked", match[0]) if match[0] else ""

    def _placeholder(self, kind: str, value: str) -> str:
        self.counts[kind] += 1
        return placeholder(kind, value)


def placeholder(kind: str, value: str) -> str:
    """What stands for a value. Stored cases are recognised by it, so a kind's hash must never change."""
    if kind in ("password", "card"):
        return f"[{kind}]"
    spelling = re.sub(r"\D", "", value)[-10:] if kind == "phone" else value.casefold()
    return f"[{kind}-{sha256(spelling.encode())[:5]}]"


@lru_cache(4096)
def _as_label(name: str) -> str | None:
    """A column's name in plain words, if it holds one that a rule looks for."""
    label = " ".join(re.findall(r"\w+", name))[-80:]
    hints = (hint.strip() for rule in RULES for hint in rule.hints if any(map(str.isalpha, hint)))
    return label if any(map(lower(label).__contains__, hints)) else None


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise InputError(
            f'The mask pattern "{pattern}" is not a regular expression: {error}. '
            "Put a backslash before a sign that stands for itself."
        ) from None
