"""What is private in a ticket: the patterns that masking applies.

Every pattern starts at a word's edge and repeats a bounded number of times, or without backtracking,
so the time is linear in the text.
"""

import ipaddress
import re

from blindtest.intake.masking import keys, passwords, phone_numbers
from blindtest.intake.masking.rules import SPACELESS, Rule, in_words_with, with_many_digits

_TRACKER_HOST = re.compile(
    r"(?:^|\.)(?:atlassian\.net|linear\.app|(?:zendesk|freshdesk|service-now|sharepoint)\.com)$|^jira\."
)
_TRACKER_PATH = re.compile(
    r"/(?:browse/[A-Z][A-Z0-9_]{1,15}-\d|secure/attachment/|show_bug\.cgi|commits?/[0-9a-f]{7}"
    r"|(?:issues?|pulls?|pull-requests|merge_requests|discussions|tickets?|hc/[\w-]{2,6}/requests)/\d)"
    r"|slack\.com/(?:archives|services)/"
)
_PRIVATE_NAME = re.compile(r"\.(?:lan|local|localdomain|home\.arpa)$|(?:^|[.-])(?:internal|intranet|corp)\b")
_WELL_KNOWN = re.compile(
    r"(?:host|gateway)\.(?:docker|containers|minikube)\.internal|metadata\.google\.internal"
    r"|(?:(?:kubernetes\.default\.)?svc\.)?cluster\.local|172\.16\.0\.0|192\.168\.0\.0"
)
"""The same on every network, and often the very answer."""
_PACKAGE = re.compile(r"(?:com|org|net|io|javax?|jdk|sun|kotlinx?|scala|androidx?|self|this)\.")
_MAILBOX = r"A-Za-z0-9_\u00c0-\u0dff\u1e00-\u1eff.%+\-"
_DOMAIN = (
    r"(?!\d+x\.|\d+\.\d)(?:[^\W_][\w-]{0,62}+\.){1,8}" rf"(?:[^\W\d_{SPACELESS}]{{2,24}}+|[^\W\d_]{{2,6}}+)"
)
_LINK_END = r"""(?:[^\s<>"'`|()\[\]{}]{0,2000}[\w/=])?"""


def _is_private(host: str) -> bool:
    if _WELL_KNOWN.fullmatch(host):
        return False
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return bool(_PRIVATE_NAME.search(host))
    return address.is_private and not (address.is_loopback or address.is_unspecified)


def _is_hidden_link(match: re.Match[str]) -> bool:
    host = match["host"].lower().rstrip(".")
    is_web = match[0][:4].lower() == "http"
    on_the_intranet = is_web and host.replace("-", "").isalnum() and host != "localhost"
    return bool(
        on_the_intranet or _is_private(host) or _TRACKER_HOST.search(host) or _TRACKER_PATH.search(match[0])
    )


def _is_machine(match: re.Match[str]) -> bool:
    """As against a package or a setting, such as jdk.internal or threading.local."""
    name, before = match["value"], match.string[max(0, match.start() - 8) : match.start()]
    if _PACKAGE.match(name) or _WELL_KNOWN.fullmatch(name) or before.endswith(("import ", "package ")):
        return False
    return name.count(".") > 1 or not name.replace(".", "").isalpha() or not name.endswith(".local")


def _is_private_address(match: re.Match[str]) -> bool:
    """An address that starts with 10 could be a version, unless it has a port or is called a host."""
    before = match.string[max(0, match.start() - 20) : match.start()]
    is_plain = not match["value"].startswith("10.") or match["port"] or _HOST_CUE.search(before)
    return bool(is_plain) and _is_private(match["value"])


_HOST_CUE = re.compile(r"(?:\b(?:host|ip|address|addr|ssh|ping|connect\w{0,3} to)[ :=(]{1,3}|@)$", re.I)

_PLACES = (
    Rule(
        "link",
        ("://",),
        r"\b(?P<value>[a-zA-Z][a-zA-Z0-9+]{1,15}+://(?:[^\s/@]{1,300}+@)?"
        rf"(?P<host>[\w.-]{{1,255}}+|\[[\da-fA-F:]{{2,45}}\]){_LINK_END})",
        _is_hidden_link,
        where=in_words_with("://"),
    ),
    Rule(
        "link",
        (".com/", ".net/", ".org/", ".io/", ".app/"),
        rf"(?<![\w./@-])(?P<value>(?P<host>(?:[a-z0-9-]{{1,63}}+\.){{1,8}}[a-z]{{2,3}})/{_LINK_END})",
        _is_hidden_link,
        where=in_words_with("/"),
    ),
    Rule(
        "email",
        ("@",),
        rf"(?<![{_MAILBOX}])(?<!://)(?!git@)(?P<value>[{_MAILBOX}][{_MAILBOX}']{{0,63}}+@{_DOMAIN})(?![0-9_(])",
        where=in_words_with("@"),
    ),
    Rule(
        "email", ("@",), rf"(?P<value>[{SPACELESS}](?<!\w.)\w{{0,20}}+@{_DOMAIN})", where=in_words_with("@")
    ),
    Rule("email", ("%40",), rf"(?<![\w.+-])(?P<value>[\w.+-]{{1,64}}+%40{_DOMAIN})"),
    Rule(
        "host",
        (".internal", ".intranet", ".corp", ".lan", ".local"),
        r"(?<![\w./-])(?P<value>(?:[a-z0-9-]{1,63}+\.){1,8}"
        r"(?:lan|local|(?:internal|intranet|corp)(?:\.[a-z0-9-]{1,63}+\.(?:com|net|org|io))?))"
        r"(?![\w(-]|\.\w)",
        _is_machine,
    ),
    Rule(
        "host",
        ("10.", "172.", "192.168."),
        r"(?P<value>1(?<![\w.-]1)(?:0|72|92)(?:\.\d{1,3}+){3})(?![\w-]|\.\w)(?=(?P<port>:\d\d)?)",
        _is_private_address,
    ),
)

_STANDS_FOR_ONE = re.compile(r"password|<\w+>|\$\{\w+\}|\*+|\[password\]", re.I)
_CREDENTIALS_IN_LINKS = (
    Rule(
        "password",
        ("://",),
        r"://[^\s/:@]{0,128}+:(?P<value>[^\s/]{1,256})@",
        lambda match: not _STANDS_FOR_ONE.fullmatch(match["value"]),
    ),
    Rule("key", ("://",), r"://(?P<value>[\w-]{20,256}+)@", lambda match: keys.is_key(match["value"])),
)

_PHONES = (
    Rule("phone", ("tel:",), phone_numbers.LINK_TEXT, phone_numbers.is_number),
    Rule("phone", phone_numbers.LABELS, phone_numbers.LABELLED, phone_numbers.is_number, starts_at_hint=True),
    Rule("phone", ("+",), phone_numbers.INTERNATIONAL, phone_numbers.is_international),
    Rule("phone", (), phone_numbers.GROUPED, phone_numbers.is_grouped_as_one, where=with_many_digits),
)

_ID_CUE = re.compile(r"(?:\bid|_id|order|trace|tracking|serial|imei|offset)\W{1,4}$", re.I)


def _is_card(match: re.Match[str]) -> bool:
    """Its check digit is right, as one in ten other numbers' is too."""
    digits = [int(digit) for digit in reversed(match["value"]) if digit.isdigit()]
    checksum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return checksum % 10 == 0 and not _ID_CUE.search(match.string, max(0, match.start() - 12), match.start())


_CARD = Rule(
    "card",
    (),
    r"(?a)(?P<value>[2-6](?<![\w./-].)(?:(?<=[4-6])\d{3}|(?<=2)[2-7]\d\d|(?<=3)[47]\d\d)"
    r"(?P<gap>[ -]?)(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|(?<=3...)\d{11}|\d{6}[ -]\d{5}))(?![\w-]|\.\d)",
    _is_card,
    where=with_many_digits,
)

_JIRA_MENTION = Rule("user", ("[~",), r"(?P<value>\[~(?<![\w\])]\[~)\w[\w.:@+ -]{0,127}+\])")

# The order matters: the password in a link would otherwise pass for an e-mail address.
RULES = (_JIRA_MENTION, *_CREDENTIALS_IN_LINKS, *_PLACES, *keys.RULES, *passwords.RULES, _CARD, *_PHONES)
