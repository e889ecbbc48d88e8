"""Telling ticket numbers (HIVE-12, #345, PR 67) from error codes, standards and stack frames."""

import re
from collections.abc import Collection, Iterable

from blindtest.text.patterns import lazy_pattern
from blindtest.text.substrings import Substrings

REDACTED = "[redacted]"

_KEY = lazy_pattern(r"([A-Z](?<![A-Za-z0-9].)[A-Z0-9_]{0,15}+)-\d{1,8}+(?![A-Za-z0-9])")
_BROWSED = lazy_pattern(r"/browse/([A-Z][A-Z0-9_]{0,15}+)-\d")
_HASH = lazy_pattern(r"#\d{1,8}+(?![\w-]|\.\d)")
_NAMED = lazy_pattern(
    r"(?=[tipmbcTIPMBCR])\b(?!(?i:issue|bug): \d{1,3} \w)"  # "Issue: 502 Bad Gateway" describes one.
    r"((?i:ticket|issue|pull request|merge request|bug)(?i: (?:no\.?|number|id))?:? (?=\d\d)"
    r"|PR(?:[ -]|(?=\d\d))|MR !?|(?i:case(?: no\.?| number| id)?:? )(?=\d{5})|(?:INC|RITM)(?=\d{7}))"
    r"\d{1,10}+(?![\w%-]|[.,:/]\d| (?:times|days|hours|minutes|seconds)\b)"
)
_NAME_ENDINGS = ("ticket", "issue", "request", "bug", "case", " no", " no.", " number", " id")
_BEFORE_A_NUMBER = (
    *(f"{name}{gap}" for name in _NAME_ENDINGS for gap in (" ", ": ")),
    *("pr", "pr ", "pr-", "mr ", "mr !", "inc", "ritm"),
)
_NAMED_HINTS = Substrings(f"{before}{digit}" for before in _BEFORE_A_NUMBER for digit in range(10))
_USUAL_PROJECTS = {"BUG", "CASE", "ENG", "GH", "INC", "ISSUE", "JIRA", "PROJ", "SUP", "TICKET", "TKT", "ZD"}

_TICKET_CUE = lazy_pattern(
    r"\b(?:ticket|issue|jira|bug|pr|case|see|see also|ref|dup(?:e|licate)? of|duplicates|fixes|closes"
    r"|(?:fixed|tracked|introduced|reported) (?:by|in|as)|related to|blocked by|follow-?up (?:to|of|on)"
    r"|same as|similar to|part of|refs|resolves|cf\.?|per)"
    r"[ :#(\[]{1,3}$",
    re.I,
)
_CODES = re.compile(r"CVE|CWE|ORA|TNS|PLS|E|ERR\w*|\w+ERR(?:OR)?|SQL\w*|HTTP|UTF|SHA|AES|ISO|RFC|PEP|TLS|GPT")
_COUNTED = lazy_pattern(
    r"(?:\b(?:error|errno|code|status|http|line|row|column|step|attempt|retry|try|thread|worker|frame|build|version|item"
    r"|option|node|task|stage|rank|gpu|cpu|core|argument|parameter|smp|order|invoice|rule|room|model)\W{0,2}"
    r"|(?:color|background|fill|stroke)\W{1,3}|[\w&#\"'=])$",
    re.I,
)
_REPOSITORY = lazy_pattern(r"(?:[\w-]/[a-z][\w.-]{0,40}|\b(?:PR|GH|issue|ticket|bug))$", re.I)
_FRAME = lazy_pattern(
    r" {1,8}(?:0x|/\w|\{main\}|prio=|daemon |\d+\.\d+ |[\w:.>\\-]{1,200}+(?:\(| \(.{0,200}\) at ))"
)


def projects_in(ids: Iterable[str], texts: Iterable[str]) -> set[str]:
    """The tracker's project keys, as its own ids and its links show them."""
    projects = {match[1] for case in ids if (match := _KEY.fullmatch(case))}
    projects.update(key for text in texts if "/browse/" in text for key in _BROWSED.findall(text))
    return projects


def redact_tickets(text: str, projects: Collection[str] = ()) -> tuple[str, int]:
    """The text without its ticket and pull-request numbers, and how many there were."""

    def key(match: re.Match[str]) -> str:
        is_cued = _TICKET_CUE.search(_before(match)) and not _CODES.fullmatch(match[1])
        return REDACTED if match[1] in projects or match[1] in _USUAL_PROJECTS or is_cued else match[0]

    already = text.count(REDACTED)
    if "-" in text:
        text = _KEY.sub(key, text)
    if "#" in text:
        text = _HASH.sub(lambda match: REDACTED if _is_ticket(match) else match[0], text)
    if _NAMED_HINTS.found_in(text.lower()):
        text = _NAMED.sub(rf"\1{REDACTED}", text)
    return text, text.count(REDACTED) - already


def _is_ticket(number: re.Match[str]) -> bool:
    before = _before(number)
    if _REPOSITORY.search(before):
        return True
    # With nothing to say otherwise, #2 is the second of something.
    is_ordinal = len(number[0]) == 2 and not _TICKET_CUE.search(before) and not before.endswith("(")
    is_frame = _FRAME.match(number.string, number.end())
    return not (is_ordinal or is_frame or number[0].startswith("#0") or _COUNTED.search(before))


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 48) : match.start()]
