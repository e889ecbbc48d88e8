"""What people wrote in a tracker's thread, without bots, quotations and signatures."""

import re
from collections.abc import Iterable

from msgspec import Struct

from blindtest.intake.quality.stock_phrases import announces_closing, sentences, unsigned
from blindtest.records.truth import Turn
from blindtest.text.patterns import lazy_pattern
from blindtest.text.substrings import Substrings

_MACHINE_WORD = (
    r"(?:(?:ro)?bot|ci|qa|automation|system|for|jira|github|actions|jenkins|build|release|triage|stale|lock"
    # `gh` leaves the "[bot]" off an app's name.
    r"|codecov|dependabot|renovate|linear|netlify|vercel|dosu|coderabbitai|mergify|sonarcloud|changeset)"
)
_BOT_NAME = lazy_pattern(rf".*\[bot\]|(?:{_MACHINE_WORD}[ _-]?){{1,4}}|sentry-io", re.I)
"""The whole name must be a machine's: "jenkins-ci" is one, and "mark-jenkins" is not."""
_BOT_TEXT = lazy_pattern(
    r"this (?:message|comment|e-?mail) (?:is|was|has been) (?:automatically |auto-)generated"
    r"|this is an automat(?:ed|ic) (?:message|reply|response|comment|notification)|\bI(?: am|'m) a bot\b"
    r"|here are the results of testing the latest attachment|\b(?:SUCCESS|FAILURE|ABORTED): Integrated in\b",
    re.I,
)
_BOT_HINTS = Substrings(("automat", "auto-gen", " a bot", "results of testing", "integrated in"))
_REPLY_STARTS = lazy_pattern(
    r"^(?:On .{5,200}\n?.{0,200}wrote:|-{2,20} ?Original(?: Message)? ?-{2,20}"
    r"|From: .{1,200}\n(?:Sent|Date): .*)[ \t]*+$",
    re.M,
)
_REPLY_HINTS = Substrings(("wrote:", "Original", "From: "))
_HIDDEN = lazy_pattern(r"<!--(?:[^-]|-(?!->)){0,2000}+-->")
_QUOTED_LINE = lazy_pattern(r"\s{0,8}(?:>|&gt;|bq\. )")
_FENCE = lazy_pattern(r"(```|\{code(?::[^{}\n]{0,80})?\}|\{noformat\})")


class Comment(Struct, frozen=True, gc=False):
    text: str
    author: str = ""
    is_bot: bool = False
    """The tracker itself says so. Bots are also known by their names and their wording."""


class Thread(Struct, frozen=True, gc=False):
    turns: tuple[Turn, ...]
    speakers: frozenset[str]
    """Their accounts, in lower case. These are only used to find mentions, and are never stored."""
    last_notice: int | None
    """How many turns there were up to the last notice of an automatic closing, if there is one."""


def read_thread(comments: Iterable[Comment], *reporter: str) -> Thread:
    """`reporter` is each name by which the export knows whoever opened the case."""
    turns: list[Turn] = []
    speakers = set(reporter)
    last_notice = None
    for comment in comments:
        text = _own_words(comment.text)
        if text and not _is_automatic(comment, text):
            speakers.add(comment.author)
            turns.append(Turn("reporter" if comment.author and comment.author in reporter else "other", text))
        if announces_closing(text):
            last_notice = len(turns)
    return Thread(tuple(turns), frozenset(map(str.casefold, speakers)), last_notice)


def pieces(text: str) -> list[tuple[str, bool]]:
    """The sentences and the fenced code that join back into a comment, and whether each is prose."""
    return [
        (piece, is_prose)
        for part, is_prose in _parts(text)
        for piece in (sentences(part) if is_prose else [part])
    ]


def _is_automatic(comment: Comment, text: str) -> bool:
    if comment.is_bot or _BOT_NAME.fullmatch(comment.author):
        return True
    return bool(_BOT_HINTS.found_in(text.lower()) and _BOT_TEXT.search(text))


def _parts(text: str) -> Iterable[tuple[str, bool]]:
    """Each stretch of a comment, and whether it is prose rather than fenced code."""
    if "```" not in text and "{code" not in text and "{noformat" not in text:
        return [(text, True)]
    return ((part, index % 4 == 0) for index, part in enumerate(_FENCE.split(text)))


def _own_words(text: str) -> str:
    """Without the e-mail that it replies to, its signature, and what it quotes."""
    text = unsigned(text)
    if _REPLY_HINTS.found_in(text) and (reply := _REPLY_STARTS.search(text)):
        text = text[: reply.start()]
    if text.count("{quote}") % 2 == 0:
        text = "".join(text.split("{quote}")[::2])
    return "".join(_unquoted(part) if is_prose else part for part, is_prose in _parts(text)).strip()


def _unquoted(prose: str) -> str:
    if ">" not in prose and "&gt;" not in prose and "bq. " not in prose:
        return prose
    lines = _HIDDEN.sub("", prose).splitlines(keepends=True)
    return "".join(line for line in lines if not _QUOTED_LINE.match(line))
