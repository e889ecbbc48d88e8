"""Keys and tokens: by their vendor's form, by their label, or by looking random."""

import re
from functools import cache

from blindtest.intake.masking.rules import Rule, in_long_words
from blindtest.text.patterns import lazy_pattern

HINTS = (
    *("key", "token", "secret", "auth", "credential", "sig", "session", "schlüssel", "clé", "clave", "chave"),
    *("chiave", "jeton", "ключ", "токен", "密钥", "令牌", "キー", "トークン", "토큰", "api 키"),
)
_OWNED = "".join(
    rf"|(?<={owner}[ _.-])key|(?<={owner})key"
    for owner in ("api", "access", "secret", "private", "account", "licen[sc]e", "subscription", "encryption")
)
_LABEL = (
    rf"(?P<sure>token|secret{_OWNED}|(?<=[?&])(?:key|sig)|(?<=api[ -])schlüssel"
    r"|jeton|токен|密钥|令牌|トークン|토큰"
    r"|(?:clé|clave|chave|chiave|ключ) (?:d'|de |da )?api|(?<=api)キー|(?<=api[ -])ключ|api 키)"
    r"|(?<!duplicate )(?<!primary )(?<!foreign )(?<!cache )key|auth|credentials?|signature|session_?id"
    r"|schlüssel|clé|clave|chave|chiave|ключ|キー"
)
_BETWEEN = (
    r"""(?:[ \t\u00a0*"'`>|:=：「是はが{]|\\"|(?<=:)-|</?(?:b|strong|code)>|\b(?:is|es|ist|est|lautet)\b)"""
)
_NAME = lazy_pattern(r"(?:[a-z]++[-_./]){2,}+(?:v?\d{1,4}|[a-z]++\d?)|(?:[A-Z]++_){2,}+(?:\d{1,4}|[A-Z]++)")
_DIGIT_RUN = lazy_pattern(r"\d+")
_WORDS = lazy_pattern(r"[a-z]{7}|(?:[A-Z][a-z]{3,6}){3}")
_SYLLABLE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PREFIXED = lazy_pattern(
    r"(?:gh[pousr]|hf|npm|lin_api|whsec|shp[a-z]{2}|dop_v1|[srp]k_(?:live|test))_[A-Za-z0-9]{16}"
    r"|(?:github_pat_|glpat-|xox[a-z]-|xapp-|ya29\.|hv[sb]\.|AIza|sk-(?=[a-z_-]{0,80}+[A-Z0-9]))[\w-]{16}"
    r"|(?:key-|dapi)[0-9a-f]{32}\b"
)
"""Vendors that detect-secrets lacks, or knows at only one of their lengths."""
_DETECTORS = (
    *("aws.AWSKeyDetector", "discord.DiscordBotTokenDetector", "gitlab_token.GitLabTokenDetector"),
    *("jwt.JwtTokenDetector", "mailchimp.MailchimpDetector", "pypi_token.PypiTokenDetector"),
    *("sendgrid.SendGridDetector", "square_oauth.SquareOAuthDetector", "twilio.TwilioKeyDetector"),
    "telegram_token.TelegramBotTokenDetector",
)
_MAY_BE_A_VENDORS = lazy_pattern(
    r"[A-Z\d]{20}$|gl\w+-|GR\d|eyJ|pypi-|SG\.|sq0|(?:AC|SK)[a-z\d]|[MNO][\w-]+\.[\w-]{6}\.|\d{8,10}:|\w{32}-us"
)
"""Loading detect-secrets takes a fifth of a second, which an export with nothing like a key is spared."""


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    """Only the detectors' patterns are used. Their own methods may send a key to its vendor, to verify it."""
    from pkgutil import resolve_name

    return [each for name in _DETECTORS for each in resolve_name(f"detect_secrets.plugins.{name}").denylist]


def is_key(value: str) -> bool:
    """Letters with digits, or one long run of either. An identifier's words are not."""
    is_one_run = len(value) >= 16 and (value.isdigit() or (value.isalpha() and value.islower()))
    return is_one_run or (any(map(str.isdigit, value)) and any(map(str.isalpha, value)))


def is_random(value: str) -> bool:
    """Both cases and scattered digits, with no words. So a commit's hash is not, nor a class's name."""
    is_mixed = not (value.islower() or value.isupper()) and len(_DIGIT_RUN.findall(value)) > 2
    return is_mixed and not _WORDS.search(value)


def is_scrambled(value: str) -> bool:
    return len(_SYLLABLE.findall(value)) > len(value) / 3


def _is_vendors(match: re.Match[str]) -> bool:
    value = match["value"]
    if _PREFIXED.match(value):
        return True
    is_candidate = _MAY_BE_A_VENDORS.match(value) and (
        is_key(value) or value.isupper() or is_scrambled(value)
    )
    return bool(is_candidate) and any(pattern.match(value) for pattern in _vendor_patterns())


def _is_labelled_key(match: re.Match[str]) -> bool:
    value, between = match["value"], match["between"]
    if match.string.startswith("(", match.end()):
        return False
    if match["sure"] and between.strip(" ") and not (set(between) <= set(" {`*") and _WORDS.search(value)):
        # After a colon may come an error's code or a secret's name: "token: ERR_EXPIRED_401".
        goes_on = match.string.startswith(" ", match.end()) or value.isupper()
        is_name = goes_on and _NAME.fullmatch(value) and not {"=", '"', "'"} & set(between)
        is_path = value.startswith(("/", "./", "~/")) and not is_scrambled(value)
        return (is_key(value) or is_scrambled(value)) and not (is_name or is_path)
    # The other labels name other things too, so the value must be longer, and all of one piece.
    return (
        bool(re.match(r"[A-Za-z0-9]{20}", value)) and len(_DIGIT_RUN.findall(value)) > 1 and "." not in value
    )


_IN_LONG_WORDS = in_long_words(19, "_-")
RULES = (
    Rule(
        "key",
        ("private key",),
        r"(?P<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?:(?:[^-]|-(?!----)){0,16000}+-----END [A-Z ]{1,40}-----|(?:\s++[\w+/=]{16,}+)*+))",
    ),
    Rule(
        "key",
        (),
        r"(?a)(?<![\w-])(?:bot(?=\d))?(?P<value>(?:\d{8,10}:|(?:SG|ya29|hv[sb])\.|eyJ[\w-]{8,}+\.)?[\w-]{19,}+"
        r"(?:\.[\w-]{6,}+){0,2}+)",
        _is_vendors,
        where=_IN_LONG_WORDS,
    ),
    Rule(
        "key",
        ("bearer", "authorization"),
        r"(?ai)\b(?:bearer|authorization[\"']?: [\"']?(?:basic|token)) (?P<value>[\w.~+/=-]{11,}[\w=])",
        lambda match: not match["value"][1:].islower() or is_key(match["value"]),
        starts_at_hint=True,
    ),
    Rule(
        "key",
        HINTS,
        rf"(?i)(?:{_LABEL})(?P<between>{_BETWEEN}{{1,8}}+)"
        r"(?a:(?P<value>[\w.~+/=%-](?:[\w.~+/=%-]|[!#$@^*](?=[\w!#$@^*])){10,}[\w=]))",
        _is_labelled_key,
        starts_at_hint=True,
    ),
    Rule("key", ("/webhooks/",), r"(?a)/webhooks/\d{6,20}/(?P<value>[\w-]{32,}+)", starts_at_hint=True),
    Rule(
        "key",
        (),
        r"(?P<value>[A-Za-z0-9]{32,}+)",
        lambda match: is_random(match[0]) and not match.string.startswith("_Z", match.start() - 1),  # C++
        where=_IN_LONG_WORDS,
    ),
)
