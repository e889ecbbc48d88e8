"""Reading and checking what a researcher handed back. All of it is untrusted text."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from blindtest.errors import InputError
from blindtest.records.base import decode
from blindtest.records.research import Claim, Findings, Source
from blindtest.text.plurals import count

_OPENING = re.compile(r'\{\s*+"(?:findings|contrary_search|by)"')
_CLOSING_FENCE = re.compile(r"^[ \t]*+```", re.MULTILINE)
_WEB = re.compile(r"https?://[^\s<>]++|(?:[a-z0-9-]++\.)++[a-z]{2,}+/[^\s<>]*+", re.IGNORECASE)
_SHARED_ENDING = re.compile(r"(?:ac|com?|edu|gov?|ne|net|org?)\.[a-z]{2}")


def read_findings(text: str, place: str, min_sources: int) -> Findings:
    """The checked result in some text, or an `InputError` that says what is wrong at `place`."""
    findings = decode(_without_chatter(text).encode(errors="replace"), Findings, place)
    if (found := independent(sources_of(findings))) < min_sources:
        raise InputError(
            f"{place}: it cites {count(found, 'independent source')}, and {min_sources} are needed. "
            "Pages of one site count as one, and so do all sources without a web address."
        )
    return findings


def _without_chatter(text: str) -> str:
    """Agents put a sentence or a fence around their JSON. Its lines keep their numbers, for messages."""
    if not (opening := _OPENING.search(text)):
        return text
    start = opening.start()
    fence = _CLOSING_FENCE.search(text, start)
    end = text.rfind("}", start, fence.start() if fence else len(text)) + 1
    return "\n" * text.count("\n", 0, start) + text[start : end or None]


def claims_of(findings: Findings) -> Iterator[Claim]:
    for finding in findings.findings:
        yield from (finding, *finding.contrary)


def sources_of(findings: Findings) -> list[Source]:
    """Each source once. It was opened if any mention of it says so."""
    mentions = [source for claim in claims_of(findings) for source in claim.sources]
    once = {source.url: source for source in mentions}
    return list((once | {source.url: source for source in mentions if source.opened}).values())


def independent(sources: Iterable[Source]) -> int:
    return len({site(source.url) for source in sources})


def site(url: str) -> str | None:
    """The domain that someone registered, so that `docs.example.org` and `www.example.org` are one."""
    if not _WEB.fullmatch(url := url.strip()):
        return None
    try:
        host = (urlsplit(url if "://" in url else f"//{url}").hostname or "").rstrip(".")
    except ValueError:
        return None
    labels = host.split(".")
    if labels[-1].isdecimal():
        return host
    return ".".join(labels[-3 if _SHARED_ENDING.fullmatch(".".join(labels[-2:])) else -2 :]) or None
