"""The stock phrases of trackers and help desks, which say nothing about a cause. English, in the main."""

import re

from blindtest.text import key_terms

# Each names the ticket or has no subject: "the socket was closed after inactivity" is a finding.
CLOSING_NOTICE = re.compile(
    r"\b(?:auto[- ]?(?:closed|closing|close|solved|resolved)\b(?! (?:the|of|on)\b)"
    r"|(?:issue|ticket|case|thread|conversation)\b[\w ]{1,30}\b(?:(?:is|as) stale"
    r"|automatically (?:closed|solved|resolved|marked)|(?:closed|solved|resolved) automatically)"
    r"|(?<!\w )(?:automatically (?:closed|resolved)|(?:closed|resolved) automatically)"
    r"|(?:(?<!\w )|(?:issue|ticket|case|thread|this|we|i)\b[\w' ]{0,20} )clos(?:ed|ing|e)"
    r"(?: this| the| your| issue| ticket| out| now){0,3}+"
    r"(?: (?:due|because|for|after|as|by|since|if)\b| ?[,:(-])"
    r"[^.\n]{0,60}\b(?:inactiv|stale\b|no (?:recent |further |customer )?(?:activity|re[ps]))"
    r"|(?:not|n't) heard (?:back )?from you|bulk[- ]clos)",
    re.I,
)
_FINDING = re.compile(
    r"\b(?:because|caused?|due to|turn(?:ed|s) out|culprit|traced|found|workaround|solution"
    r"|fix(?=:| is| was)|(?:fixed|resolved|solved) (?:by|with|after)|misconfigured|expired|outdated"
    r"|(?:add|chang|clear|correct|delet|disabl|enabl|increas|kill|lower|patch|rais|recreat|reduc|remov"
    r"|renew|replac|restart|revert|rotat|switch|updat|upgrad)(?:ed|ing)|dropped|rebuilt|rolled back)\b",
    re.I,
)

# Approvals, pointers and bare statuses.
_GESTURES = key_terms(
    """
    thank thanks thx ty cheers appreciate appreciated lgtm approve approved ack bump ping cc fyi duplicate dup
    dupe fix fixed resolve resolved solved close closed closing committed commit pushed merged merge landed
    released shipped see tracked tracking moved superseded addressed completed wontfix obsolete stale patch
    attached uploaded rebased works worked working confirmed review reviewed looks
    """
)
_PLEASANTRIES = key_terms(
    """
    hi hello hey dear ok okay yes yep yeah sure good great nice cool awesome perfect fine lot lots sorry glad
    happy welcome help helped helpful quick reply response report reporting reaching contacting patience team
    everyone guys makes sense know need needed question questions feel free reopen hope try tried issue ticket
    problem bug pr pull request jira master main trunk branch version release latest next upstream via link
    mark marking marked day regards best take test tests attach precommit trigger oops
    """
)
_FRAMES = key_terms(
    """
    customer user client requester reporter reported reports says said states stated wrote writes describes
    described mentioned asked asks contacted complained complains experiencing regarding original message
    summary subject description details note resolution status case support auto automatic automatically
    automated inactivity inactive activity days hours weeks received follow followup recent heard back assume
    assuming considered persists continues assistance action taken policy system opened open new bulk
    """
)
BOILERPLATE = _GESTURES | _PLEASANTRIES | _FRAMES

_POINTER = re.compile(
    r"\bhttps?://\S++|\[link-\w{5}\]|#\d++|(?<!\S)[+-]1\b|[👍✅🎉]|\b(?i:done|same here|me too)\b"
)
_NAMES = re.compile(
    r"(?<!\w)@[\w-]++|\[~[^\]\n]{1,80}+\]|\b[A-Z][A-Z0-9]{0,15}+-\d++|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b"
    r"|\[redacted\]|\[[a-z]{3,6}-[0-9a-f]{5}\]|\b[vr]?\d[\d.x]*+"
    r"|\b(?i:hi|hello|hey|dear|thanks|thank you),? [A-Z]\w++"
)
_THANKS = re.compile(
    r"\W{0,8}(?:hi|hello|hey|dear|thanks?|thx|many thanks|cheers|let (?:me|us) know)\b", re.I
)
_THANKS_FOR = re.compile(r"\W{0,8}(?:many )?thank(?:s| you)[\w ]{0,12} for [\w' ]{1,60}\W{0,8}$", re.I)
_CHINESE_THANKS = re.compile("好的|非常|感谢|谢谢|多谢|已解决|解决了")
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[\n。！？])")


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    return _SENTENCE_END.split(text)


def substance(text: str) -> frozenset[str]:
    """The key terms, apart from manners, bookkeeping, links, names, ticket numbers and versions."""
    return key_terms(_NAMES.sub(" ", _POINTER.sub(" ", _CHINESE_THANKS.sub(" ", text)))) - BOILERPLATE


def finding_cues(text: str) -> list[str]:
    """The words with which a text names a cause or a repair."""
    return _FINDING.findall(CLOSING_NOTICE.sub(" ", text))


def is_notice(text: str) -> bool:
    """Whether a text announces an automatic closure, and little besides."""
    return bool(CLOSING_NOTICE.search(text)) and len(substance(text)) < (2 if finding_cues(text) else 6)


def is_gesture(text: str) -> bool:
    """Whether a text only approves, states a status or points elsewhere: "+1", "Done", "fixed by X-12"."""
    return bool(key_terms(text) & _GESTURES or _POINTER.search(text)) and not substance(text)


def is_courtesy(sentence: str) -> bool:
    """Whether a sentence only greets, thanks or gives notice of closing."""
    if CLOSING_NOTICE.search(sentence):
        return len(substance(sentence)) < 3
    return bool(_THANKS_FOR.match(sentence) or (_THANKS.match(sentence) and not substance(sentence)))
