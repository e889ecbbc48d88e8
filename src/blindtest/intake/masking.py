"""Taking personal details and secrets out of text before it is stored in git.

Every pattern starts at a word's edge and repeats a bounded number of times, or without backtracking,
so the time is linear in the text.
"""

import ipaddress
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from blindtest.errors import InputError
from blindtest.intake.tickets import redact_tickets
from blindtest.records.base import sha256

_KINDS = {
    "email": "e-mail address",
    "phone": "phone number",
    "key": "key or token",
    "password": "password",
    "link": "tracker or private link",
    "host": "private host",
    "masked": "your patterns",
    "redacted": "ticket number",
}
PLACEHOLDER = re.compile(rf"(\[(?:{'|'.join(_KINDS)})(?:-[0-9a-f]{{5}})?\])")

_TRACKER_HOST = re.compile(r"(?:^|\.)(?:atlassian\.net|zendesk\.com|linear\.app)$|^jira\.")
_TRACKER_PATH = re.compile(
    r"/(?:browse/[A-Z][A-Z0-9_]{1,15}-\d|secure/attachment/|show_bug\.cgi|commits?/[0-9a-f]{7}"
    r"|(?:issues?|pulls?|pull-requests|merge_requests|discussions|tickets?)/\d)"
)
_PRIVATE_ENDINGS = (".internal", ".intranet", ".corp", ".lan", ".local", ".localdomain", ".home.arpa")
_NO_SECRET = re.compile(
    r"[\[<{$%*].*|x+|none|null|nil|true|false|yes|no|password|.*[(\[].*|(?:self|this|os|args)\..*", re.I
)


def _is_private(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.endswith(_PRIVATE_ENDINGS) or any(f"{end}." in host for end in _PRIVATE_ENDINGS[:3])
    return address.is_private and not (address.is_loopback or address.is_unspecified)


def _is_hidden_link(match: re.Match[str]) -> bool:
    host = match["host"].lower().rstrip(".")
    on_the_intranet = match["scheme"].lower() in ("http", "https") and "." not in host and host != "localhost"
    return bool(
        on_the_intranet or _is_private(host) or _TRACKER_HOST.search(host) or _TRACKER_PATH.search(match[0])
    )


def _is_password(match: re.Match[str]) -> bool:
    """After a colon, a plain word is more likely prose, as in "password: authentication failed"."""
    value = match["value"]
    is_prose = match["sign"] != "=" and not match["quote"] and value.isalpha()
    return not is_prose and not _NO_SECRET.fullmatch(value)


def _is_random(match: re.Match[str]) -> bool:
    return any(map(str.isdigit, match["value"])) and any(map(str.isalpha, match["value"]))


def _is_phone(match: re.Match[str]) -> bool:
    value = match["value"]
    return 8 <= sum(map(str.isdigit, value)) <= 15 and not re.match(r"\d{4}-\d\d-\d\d|\+?\d+\.\d+$", value)


@dataclass(frozen=True)
class _Rule:
    kind: str
    hints: tuple[str, ...]
    """A match holds one of these, in lower case. Looking for them is far quicker than the pattern."""
    pattern: re.Pattern[str]
    """Its group `value` is what is replaced."""
    applies: Callable[[re.Match[str]], bool] = bool


_ASSIGNED = r"""["']?[ \t]{0,3}(?P<sign>=>|[:=]|\bis\b)[ \t]{0,3}(?P<quote>["']?)"""
_PHONE_END = r"(?![\w-]|[.:]\d)"

# The order matters: the password in a link would otherwise pass for an e-mail address.
_RULES = (
    _Rule(
        "key",
        ("private key",),
        re.compile(
            r"(?P<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
            r"(?:(?:[^-]|-(?!----)){0,16000}+-----END [A-Z ]{1,40}-----|(?:\s++[\w+/=]{16,}+)*+))"
        ),
    ),
    _Rule("password", ("://",), re.compile(r"://[^\s/:@]{0,128}+:(?P<value>[^\s/]{1,256})@")),
    _Rule(
        "link",
        ("://",),
        re.compile(
            r"\b(?P<value>(?P<scheme>[a-zA-Z][a-zA-Z0-9+]{1,15}+)://(?:[^\s/@]{1,300}+@)?"
            r"(?P<host>[\w.-]{1,255}+)(?:[^\s<>\"'`|()\[\]{}]{0,2000}[\w/=])?)"
        ),
        _is_hidden_link,
    ),
    _Rule(
        "email",
        ("@",),
        re.compile(
            r"(?<![\w.%+-])(?<!://)(?!git@)(?P<value>[\w.%+-][\w.%+'-]{0,63}+@(?!\d+x\.|\d+\.\d)"
            r"(?:[^\W_][\w-]{0,62}+\.){1,8}[^\W\d_]{2,24}+)(?![\w(])"
        ),
    ),
    _Rule(
        "host",
        (".internal", ".intranet", ".corp", ".lan", ".local"),
        # A digit or a hyphen tells a machine's name from a package's, such as jdk.internal.
        re.compile(
            r"(?<![\w./-])(?=[a-z.]{1,100}+[\d-])(?P<value>(?:[a-z0-9-]{1,63}+\.){1,8}"
            r"(?:internal|intranet|corp|lan|local))(?![\w(-]|\.\w)"
        ),
    ),
    _Rule(
        "key",
        ("akia", "asia", "aiza", "eyj", "xox", "sk-", "glpat-", "_"),
        re.compile(
            r"(?<![\w-])(?P<value>A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}+|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
            r"|(?:gh[pousr]|hf|npm|lin_api|whsec|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{16,}+"
            r"|(?:github_pat_|glpat-|xox[a-z]-|sk-(?=[a-z_-]{0,80}+[A-Z0-9]))[\w-]{16,}+)"
        ),
    ),
    _Rule(
        "key",
        ("bearer", "authorization"),
        re.compile(r"\b(?:bearer|authorization: (?:basic|token)) (?P<value>[\w.~+/=-]{11,}[\w=])", re.I),
        lambda match: not match["value"].islower() or _is_random(match),
    ),
    _Rule(
        "key",
        ("key", "token", "secret", "sig"),
        re.compile(
            rf"(?:(?:api|access|secret|private|account|license)[ _.-]?key|token|secret|[?&](?:key|sig))"
            rf"{_ASSIGNED}(?P<value>[\w.~+/=%-]{{11,}}[\w=])",
            re.I,
        ),
        _is_random,
    ),
    _Rule(
        "password",
        ("passw", "pwd", "passphrase"),
        re.compile(
            rf"(?:passw(?:or)?d|passphrase|;pwd){_ASSIGNED}(?P<value>[^\s\"'`,;&)]{{2,127}}[^\s\"'`,;&).])",
            re.I,
        ),
        _is_password,
    ),
    _Rule(
        "phone",
        ("+",),
        re.compile(rf"(?<![\w+.:/=-])(?P<value>\+[1-9](?:[ .()-]{{0,2}}\d){{7,14}}){_PHONE_END}"),
        _is_phone,
    ),
    _Rule(
        "phone",
        ("phone", "tel", "mobile", "cell", "fax", "call", "whatsapp"),
        re.compile(
            r"\b(?:(?:tele)?phone|tel|mobile|cell|fax|call (?:me|us)|whatsapp)\b"
            r"(?:[ .:#]|number|back|no|is|on|at){1,8}+"
            rf"(?P<value>\(?\d(?:[ ./()-]{{0,2}}\d){{7,14}}){_PHONE_END}",
            re.I,
        ),
        _is_phone,
    ),
    _Rule(
        "phone",
        tuple("0123456789"),
        re.compile(
            r"(?=[\d(])(?<![\w.:/-])(?P<value>(?:1[ -])?\([2-9]\d\d\) ?\d{3}[ .-]\d{4}"
            r"|(?:1-)?[2-9]\d\d(?P<gap>[.-])\d{3}(?P=gap)\d{4}"
            rf"|(?<!\d )0[1-9]\d{{1,2}} \d{{3,4}} \d{{4}}(?! \d)){_PHONE_END}"
        ),
    ),
)


class Masker:
    """Replaces private values with placeholders, and counts them.

    A placeholder ends in 20 bits of its value's hash. That keeps it the same in every import with no
    table of values to guard, and is too little to read the value back from. A password gets no hash,
    since a common one could be picked from a list.
    """

    def __init__(self, patterns: Iterable[str] = (), enabled: bool = True) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._enabled = enabled
        self.counts: Counter[str] = Counter()

    def mask(self, text: str) -> str:
        if not self._enabled:
            return text
        lowered = text.lower()
        for rule in _RULES:
            if any(map(lowered.__contains__, rule.hints)):
                text = self._apply(rule, text)
        for pattern in self._patterns:
            pieces = PLACEHOLDER.split(text)
            pieces[::2] = [pattern.sub(self._replace_own, piece) for piece in pieces[::2]]
            text = "".join(pieces)
        return text

    def mask_input(self, text: str, projects: Collection[str] = ()) -> str:
        """Mask an input. It also loses its ticket numbers, by which an answer could be looked up."""
        if not self._enabled:
            return text
        text, count = redact_tickets(self.mask(text), projects)
        self.counts["redacted"] += count
        return text

    def notes(self) -> list[str]:
        """What was masked, by kind and never by value."""
        if not self._enabled:
            return ["Masking is off: the text is stored as it is, with any addresses and secrets in it."]
        found = [f"{name} ({self.counts[kind]:,})" for kind, name in _KINDS.items() if self.counts[kind]]
        return [f"Masked: {', '.join(found)}."] if found else []

    def _apply(self, rule: _Rule, text: str) -> str:
        def replace(match: re.Match[str]) -> str:
            if not rule.applies(match):
                return match[0]
            before, after = text[match.start() : match.start("value")], text[match.end("value") : match.end()]
            return before + self._placeholder(rule.kind, match["value"]) + after

        return rule.pattern.sub(replace, text)

    def _replace_own(self, match: re.Match[str]) -> str:
        return self._placeholder("masked", match[0]) if match[0] else ""

    def _placeholder(self, kind: str, value: str) -> str:
        self.counts[kind] += 1
        if kind == "password":
            return "[password]"
        spelling = re.sub(r"\D", "", value)[-10:] if kind == "phone" else value.casefold()
        return f"[{kind}-{sha256(spelling.encode())[:5]}]"


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise InputError(
            f'The mask pattern "{pattern}" is not a regular expression: {error}. '
            "Put a backslash before a sign that stands for itself."
        ) from None
