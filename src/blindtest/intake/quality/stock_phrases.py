"""The stock phrases of trackers and help desks, which say nothing about a cause. English, in the main."""

import re
from operator import add

from blindtest.intake.quality.filler_words import BOILERPLATE, DESK_TALK, GESTURES
from blindtest.text import key_terms
from blindtest.text.patterns import lazy_pattern
from blindtest.text.substrings import Substrings

# Each names the ticket or has no subject: "the socket was closed after inactivity" is a finding.
_CLOSING_NOTICE = lazy_pattern(
    r"\b(?:auto[- ]?(?:closed|closing|close|solved|resolved)\b(?! (?:the|of|on)\b)"
    r"|(?:issue|ticket|case|thread|conversation)\b[\w ]{1,30}\b(?:(?:is|as) stale"
    r"|automatically (?:closed|solved|resolved|marked)|(?:closed|solved|resolved) automatically)"
    r"|(?<!\w )(?:automatically (?:closed|resolved)|(?:closed|resolved) automatically)"
    r"|(?:(?<!\w )|(?:issue|ticket|case|thread|this|we|i)\b[\w' ]{0,20} )clos(?:ed|ing|e)"
    r"(?: this| the| your| issue| ticket| out| now){0,3}+"
    r"(?: (?:due|because|for|after|as|by|since|if)\b| ?[,:(-])"
    r"[^.\n]{0,60}\b(?:inactiv|stale\b|no (?:recent |further |customer )?(?:activity|re[ps]))"
    r"|(?:not|n't) heard (?:back )?from you|bulk[- ]clos"
    r"|clos(?:ed|ing) (?:all |out )?(?:old|stale|inactive) (?:issue|ticket|bug)s|backlog clean[- ]?up"
    r"|(?:issue|ticket|case|request) has been (?:idle|inactive)"
    r"|no (?:further )?(?:response|reply|feedback) from (?:the )?(?:customer|user|reporter|requester)"
    r"|(?:customer|user|reporter|requester) (?:did not|didn't|never|has not|hasn't) re(?:spond|pl))",
    re.I,
)
_NOTICE_HINTS = Substrings(
    ("auto", "stale", "clos", "heard", "respon", "repl", "feedback", "backlog", "has been i")
)
_NOTICE_WORDS = Substrings(
    (
        *(f"auto{gap}{verb}" for gap in ("", "-", " ") for verb in ("clos", "solv", "resolv")),
        *("automatically", "activ", "stale", "heard ", "bulk", "backlog", "has been i", "old i", "old t"),
        *("old b", "no re", "never re", "further re", "customer re", "t res", "t rep", "feedback from"),
    )
)
"""A notice has one of the hints, and one of these in lower case. Both tests are quicker than the pattern."""
_FINDING = lazy_pattern(
    r"\b(?<!status )(?<!ticket )(?:because|since(?= [^.\n]{1,40} (?:is|are|was|were|ha[sd]) )"
    r"|caused?|due to|turn(?:ed|s) out|culprit|traced|found|workaround|solution"
    r"|fix(?=:| is| was)|(?:fixed|resolved|solved) (?:by|with|after)|misconfigured|(?<!period )expired"
    r"|you (?:(?:need|have) to|should|must|can(?:not|'t)?|could|don't)"
    r"|(?<=, )so|hence|make sure|instead|default"
    r"|(?:^|(?<=please )|(?<=try ))"
    r"(?:add|set|use|run|pass|install|enable|disable|remove|restart|upgrade|downgrade)"
    r"|(?:add|chang|clear|correct|delet|disabl|enabl|increas|kill|lower|patch|rais|recreat|reduc|remov"
    r"|renew|replac|restart|revert|rotat|switch|updat|upgrad)(?:ed|ing)|dropped|rebuilt|rolled back)\b",
    re.I,
)
_SIGNATURE = lazy_pattern(
    r"^(?:-- |Sent from my \w{1,20}|(?i:(?:(?:best|kind|warm|with) )?regards|sincerely|best wishes),?)"
    r"[ \t]*+$|^(?i:thanks|thank you|cheers|best),[ \t]*+"
    r"(?=(?:\n[ \t]*+[A-Z][\w .,'|&-]{0,40}+){1,3}+\s*+\Z)",
    re.M,
)
_SIGNATURE_HINTS = Substrings(
    ("-- ", "sent from", "regards", "sincerely", "best wishes", "thanks,", "thank you,", "cheers,", "best,")
)

_POINTER = lazy_pattern(
    r"\b(?:https?://\S++|(?i:done|same here|me too)\b|merged into request\b[^\n]*+)"
    r"|\[link-\w{5}\]|#\d++|[+-](?<!\S.)1\b|[👍✅🎉]"
)
_POINTER_HINTS = Substrings(
    ("://", "done", "ame here", "me too", "merged into", "[link-", "#", "+1", "-1", *"👍✅🎉")
)
_NAMES = lazy_pattern(
    # The first two tests only save time: most places fail them at once.
    r"(?=[A-Z\d@\[<&a-fhrtv])(?:\b(?=[A-Z\d]|[a-fvr]{1,39}+\d|h[ie]|dear|than|by |rea|as|es|fo|tr)"
    r"(?:[A-Z][A-Z0-9]{0,15}+-\d++|(?=[a-f]{0,39}+\d)[0-9a-f]{7,40}\b|[vr]?\d[\d.x]*+"
    r"|(?i:hi|hello|hey|dear|thanks|thank you),? [A-Z]\w++|by [A-Z][a-z]++ [A-Z][a-z]++\b"
    r"|(?i:(?:re)?assign|escalat|forward|transferr)(?:ed|ing)(?: this| it)? to(?: the)? \w++)"
    r"|@(?<!\w@)[\w-]++|\[~[^\]\n]{1,80}+\]|\[redacted\]|\[[a-z]{3,6}-[0-9a-f]{5}\]"
    r"|</?(?:p|br|div|span|b|i|em|strong|ul|li|blockquote) ?/?>|&[a-z]{2,6};)"
)
_THANKS = lazy_pattern(
    r"\W{0,8}(?:hi|hello|hey|dear|thanks?|thx|many thanks|cheers|let (?:me|us) know)\b", re.I
)
_THANKS_FOR = lazy_pattern(r"\W{0,8}(?:many )?thank(?:s| you)[\w ]{0,12} for [\w' ]{1,60}\W{0,8}$", re.I)
_ASKS_FOR_DETAILS = lazy_pattern(
    r"\b(?:(?:can|could|would) you(?: please| also| kindly){0,2}|please) "
    r"(?:share|send|provide|attach|post|paste|upload|tell (?:me|us)|give (?:me|us))\b"
    r"(?= (?:me|us|a|an|some|more|which|what|how|full)\b|[^\n]{0,300}\?|[\w ]{0,30} (?:logs?|details)\b)",
    re.I,
)
_LAPSE = lazy_pattern(
    r"\b(?:stale|obsolete)(?: \w++)? (?:version|branch|client|link|record|commit|patch|tests?|data)\b"
    r"|(?:\bnot|\bnever|n't)(?: yet| been)? (?:committed|pushed|merged|released|shipped|attached|uploaded)\b",
    re.I,
)
_CHINESE_THANKS = lazy_pattern("好的|非常|感谢|谢谢|多谢|已解决|解决了")
_SPECIFIC = lazy_pattern(r"`[^`\n]{1,200}+`|\b(?:[A-Z][A-Z\d]++\b|[a-z]++[A-Z_]\w++|\w{2,}+\.[a-z_]{2,}+)")
_OPENING = 100
_SENTENCE_END = lazy_pattern(r"(\. |! |\? |\n|。|！|？)")


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    parts = _SENTENCE_END.split(text)
    return [*map(add, parts[::2], parts[1::2]), parts[-1]]


def substance(text: str) -> frozenset[str]:
    """The key terms, apart from manners, bookkeeping, links, names, ticket numbers and versions."""
    if not text.isascii():
        text = _CHINESE_THANKS.sub(" ", text)
    if _POINTER_HINTS.found_in(text.lower()):
        text = _POINTER.sub(" ", text)
    return key_terms(_NAMES.sub(" ", text)) - BOILERPLATE


def specifics(text: str) -> frozenset[str]:
    """The key terms of the code, identifiers and acronyms in a text."""
    return key_terms(" ".join(_SPECIFIC.findall(text)))


def unsigned(text: str) -> str:
    """A message without its sign-off and what follows that."""
    is_possible = "\n" in text and _SIGNATURE_HINTS.found_in(text.lower())
    signature = _SIGNATURE.search(text) if is_possible else None
    return text[: signature.start()] if signature else text


def announces_closing(text: str) -> bool:
    """Whether a text says that its ticket is closed automatically, or for want of a reply."""
    lowered = text.lower()
    may_announce = _NOTICE_WORDS.found_in(lowered) and _NOTICE_HINTS.found_in(lowered)
    return bool(may_announce and _CLOSING_NOTICE.search(text))


def finding_cues(text: str) -> list[str]:
    """The words with which a text names a cause, a repair or a piece of advice."""
    return _FINDING.findall((_CLOSING_NOTICE.sub(" ", text) if announces_closing(text) else text).lstrip())


def is_notice(text: str) -> bool:
    """Whether a text announces an automatic closure, and little besides."""
    return announces_closing(text) and len(_beyond_desk_talk(text)) < (2 if finding_cues(text) else 3)


def is_gesture(text: str) -> bool:
    """Whether a text only approves, states a status or points elsewhere: "+1", "Done", "fixed by X-12"."""
    has_gesture = bool(key_terms(text) & GESTURES or _POINTER.search(text))
    # "Stale branch" and "never pushed" are causes, though made of a status's words.
    return has_gesture and not _beyond_desk_talk(text) and not _LAPSE.search(text)


def is_finding(text: str) -> bool:
    """Whether a comment says something that manners and a desk's routine do not."""
    if len(text) > _OPENING and len(_beyond_desk_talk(text[:_OPENING].rpartition(" ")[0])) > 2:
        return True  # The opening settles most comments, and far sooner.
    terms = substance(text)
    return not terms <= DESK_TALK and (len(terms) > 1 or bool(terms & specifics(text)))


def is_courtesy(sentence: str) -> bool:
    """Whether a sentence only greets, thanks, asks for details or gives notice of closing."""
    lowered = sentence.lower()
    if ("you" in lowered or "please" in lowered) and _ASKS_FOR_DETAILS.search(sentence):
        return not finding_cues(sentence)
    if announces_closing(sentence):
        return len(_beyond_desk_talk(sentence)) < 2
    return bool(_THANKS.match(sentence) and (_THANKS_FOR.match(sentence) or not substance(sentence)))


def _beyond_desk_talk(text: str) -> frozenset[str]:
    return substance(unsigned(text)) - DESK_TALK
