"""Telling a password from the other things that follow the word: a setting, a complaint, a variable.

The less plainly a value is assigned, the more it must look like a password.
"""

import re
from itertools import takewhile

from blindtest.intake.masking.rules import SPACELESS, Rule, text_before
from blindtest.text.patterns import lazy_pattern

HINTS = (
    *(
        "pass",
        "pw",
        "p/w",
        "psw",
        "contrase",
        "clave",
        "senha",
        "kennwort",
        "wachtwoord",
        "mot de passe",
        "mdp",
    ),
    *("salasana", "heslo", "hasło", "lösenord", "adgangskode", "jelszó", "parol", "şifre", "sifre", "sandi"),
    *("mật khẩu", "парол", "κωδικός", "סיסמ", "المرور", "पासवर्ड", "รหัสผ่าน", "密码", "密碼", "口令"),
    *("パスワード", "暗証番号", "비밀번호", "비번"),
)
LONG_LABEL = (
    r"passw(?:or)?[dt]|passord|pass[ _-]?(?:phrase|code)|contrase(?:ña|na|nya)|kennwort|wachtwoord"
    r"|mot de passe|salasana|hasło|lösenord(?:et)?|adgangskode|jelszó|şifrem?|(?<=kata )sandi|mật khẩu"
    r"|парол[ьяе]м?|κωδικός(?: πρόσβασης)?|סיסמ[הא]|المرور|पासवर्ड|รหัสผ่าน|密[码碼]|口令|パスワード|暗証番号"
    r"|비밀번호|비번|(?<![a-z])(?:senha|heslo|parol[aă]|sifre)"
)
_LABEL = rf"{LONG_LABEL}|(?P<short>(?<![a-z])(?:pass|pw|clave|mdp)|p/w|pwd|pswd?|(?-i:(?<=[a-z])Pass))"
"""The short ones have other meanings too."""
_MARKUP = (
    r"""(?:[ \t\u00a0*"'`\])}]|\\["']|(?<=[:a-z])_(?!\w)|__|"""
    r"""\{(?:color|code|noformat)[:#\w]{0,20}\}|\([a-z ]{3,20}\)"""
    r"""|</?(?:b|i|em|strong|code|span|td|th|p|tt)>|&nbsp;)"""
)
_IS = (
    r"(?:is|was|to|as|es|era|é|è|ist|lautet|war|est|är|er|je|jest|on|adalah|là|это)(?: (?:now|still))?\b"
    r"|(?:(?:has been|was|is) )?(?:re)?set to|(?:was )?changed to"
)
_VALUE = (
    rf"""(?:(?-i:[^\s"'`<>|\\,;&{{{SPACELESS}“”«»])|\{{(?![a-z]+\}})"""
    rf"""|[&,;](?![\s"'<]|$|[\w ]{{1,30}}+=|\w+;)){{3,128}}"""
)
_VALUE_END = r"(?<![.:)\]}])"

_PLACEHOLDER = lazy_pattern(
    r"\[.*\]?|[<{].*|[$%][{(].*|\$[a-z_]+|%\w+%|%[sd]|(?:\.{0,2}|~)/.*|--?[a-z-]*|(\D)\1*|.*\[[a-z]+(?:-\w{5})?"
    r"|[\w.:]+[(\[].*|\w+://.*|[a-z_]+(?:(?:\.|->|::)[a-z_]+)+|[a-z_-]*(?:passw(?:or)?d|pwd)[a-z_-]*|pass",
    re.I,
)
"""A variable, a call, a path, a row of stars, or what has been masked."""
_STATE = lazy_pattern(
    r"none|null|nil|undefined|true|false|yes|no|n/a|off|(?:en|dis)abled?|(?:dis)?allow(?:ed)?|den(?:y|ied)"
    r"|always|never|auto|default|required|optional|(?:un|re)?set|(?:un)?changed|empty|blank|missing|unknown"
    r"|(?:in)?valid|(?:in)?correct|wrong|expired|failed|rejected|forgot(?:ten)?|locked|hidden|redacted"
    r"|removed|masked|omitted|same|str|string|text|bool(?:ean)?|bytes|any|char"
    r"|(?:in)?correct[aoe]|(?:in)?v[aá]lid[aoe]|incorret[ao]|errad[ao]|errat[ao]|sbagliata|erron\w+"
    r"|olvidada|caducada|expirada|bloqueada|requerida|obligatori[ao]|obrigatóri[ao]|esquecida|scaduta"
    r"|dimenticata|oubli[eé]|expiré|refusé|obligatoire|requis|vergessen|falsch|abgelaufen|ungültig"
    r"|gesperrt|erforderlich|unbekannt|vergeten|onjuist|ongeldig|verlopen",
    re.I,
)
_TERM = lazy_pattern(
    r"(?:sha|md|aes|rsa|utf|pbkdf|argon|base|oauth|saml|tls|ssl|ntlm|fido|scram|win(?:dows)?|ios|android"
    r"|macos|office|ubuntu|rhel|java|python|https?|error|v)[-_v]?(?:sha-?)?[\d.]+(?:id)?[!?]?"
    r"|[\d.,/:-]+(?:-?(?:ms|s|min|h|x|%|th|(?:char|digit|day|bit|byte)\w*))?|[a-z-]+(?:'s)?[!?]*"
    r"|(?-i:[A-Z]{2,10}-\d+|[A-Z]+(?:_[A-Z]+)+\w*)|0x[\da-f]+|[\w/-]+\.[a-z]{2,5}(?::\d+)?|#\d+|@[\w.-]+|.*=.+",
    re.I,
)
"""A word, a product, a quantity, an error's code or a file."""
_SETTING = lazy_pattern(r"(?:\b|_)(?:allow|require|use|has|is|show|min|max|ask|prompt)[a-z_.-]{0,20}$", re.I)
_FROM_SIGN_TO_END = lazy_pattern(r"""[*"'`}]*[ \t]*(?:\r?\n|\Z|</|<br)""")
_DESCRIBES = lazy_pattern(r"^\(|^\w*\d\w*-[a-z]+$")
"""Such as "(v2)" and "base64-encoded"."""
_PARTS = lazy_pattern(" |<td>")
_ONE_KIND = lazy_pattern(r"[^\W\d]+(?:[-/.'’][^\W\d]+)*[!?]*")


def looks_like_password(value: str) -> bool:
    """Letters with digits or signs among them, and nothing else that is written so."""
    is_mixed = len(value) >= 6 and any(map(str.isalpha, value)) and not _ONE_KIND.fullmatch(value)
    has_sign = re.search(r"[\d!@#$%^&+]", value)
    return bool(is_mixed and has_sign) and is_filled_in(value) and not _TERM.fullmatch(value)


def is_filled_in(value: str) -> bool:
    return not (_PLACEHOLDER.fullmatch(value) or _STATE.fullmatch(value))


def _is_password(match: re.Match[str]) -> bool:
    value, sign = match["quoted"] or match["value"], match["sign"] or ""
    if looks_like_password(value) and " " not in value:
        is_step = match["short"] == "pass" and value.isalnum() and value.islower()  # "second pass - step2b"
        if not sign.startswith((":", "：", "=", "|")) and (is_step or _DESCRIBES.search(value)):
            return False
        # With nothing between them, it may be the next word of a sentence, or the rest of a name.
        return bool(sign or (_PARTS.search(match["gap"]) and not match["short"] and not match["owner"]))
    if not sign or "\n" in match["opening"] or not is_filled_in(value):
        return False
    is_assigned = sign[0] in ":：=" and not match["owner"]
    if match["short"] and not (sign == "=" and match["short"].lower() != "clave"):
        return bool(match["quoted"]) and is_assigned and match["short"].lower() != "clave"
    ends_line = bool(_FROM_SIGN_TO_END.match(match.string, match.end()))
    if value.isdigit():
        is_setting = (match["short"] or "").lower() == "pass" or _SETTING.search(text_before(match, 24))
        return len(value) >= 4 and not is_setting and (is_assigned or ends_line or len(value) >= 6)
    if match["quoted"]:
        return (is_assigned or sign.strip(" :").isalpha()) and not _is_message(value)
    return is_assigned and (sign == "=" or ends_line) and value.isascii()


def _is_message(value: str) -> bool:
    """Such as a form's label or complaint: "password": "This field is required"."""
    words = re.findall(r"\w+", value)
    is_about_one = any(_STATE.fullmatch(word) or word.lower().startswith("passw") for word in words[1:])
    return is_about_one or (len(words) > 2 and value[0].isupper() and value.endswith("."))


def _is_given(match: re.Match[str]) -> bool:
    return is_filled_in(match["value"])


def _is_in_password_column(match: re.Match[str]) -> bool:
    if not looks_like_password(match["value"]):
        return False
    *above, row = text_before(match, 4000).replace("||", "|").split("\n")
    column, table = row.count("|") + 1, list(takewhile(lambda line: "|" in line, reversed(above)))
    header = table[-1].split("|") if table else []
    return column < len(header) and bool(re.fullmatch(rf"(?i)\W*(?:\w+ )?(?:{_LABEL})s?\W*", header[column]))


_IN_QUOTES = r"""(?<=["'])(?<!\\.)(?<=[ :=>]["'])(?P<quoted>[^\s"',;+][^\n"']{2,127}+)(?=["'](?!\w))"""
_LABELLED = (
    rf"(?i)(?!(?<=\[)(?<!\w.)password\])(?:{_LABEL})(?![a-z])(?:\d|_confirm\w{{0,5}})?"
    rf"(?P<owner> (?:for|of|de|del|para|für|pour|для) [^\s:]{{1,60}}+(?: [\w-]{{1,20}}){{0,3}}?"
    r"(?=:| (?:is|was|es|ist|est|lautet|é) ))?"
    rf"(?P<gap>{_MARKUP}{{0,6}}+)"
    rf"(?P<sign>=>|:=|:-|[:：]|=(?!=)|-{{1,2}}>|→|[-–—](?= )|-(?=\S{{0,40}}[!@#$])"
    rf"|(?<= )(?:{_IS}) ?:?|\|{{1,2}}|[是为為は는은]:?|คือ)?"
    rf"(?P<opening>(?:{_MARKUP}|\{{\{{|[「“«]|\r?\n|<br ?/?>){{0,8}}+)"
    rf"(?P<value>{_IN_QUOTES}|{_VALUE}{_VALUE_END}(?<!\*\*)(?<!\*(?=\*)))"
)
_WORD = r"""(?P<value>[^\s"'`<\\]{3,128})(?<!;)"""

RULES = (
    Rule("password", HINTS, _LABELLED, _is_password, starts_at_hint=True),
    Rule(
        "password",
        ("pass",),
        # A name with its value beside it, in XML or YAML, and an option or an SQL clause.
        r"(?i)(?:(?:passw(?:or)?d|passphrase)"
        r"""(?:</(?:name|key)>\s{0,40}+<(?:value|string)>|" value="|\s{1,40}+value: ["']?)"""
        r"""|(?<![/\w])password>|(?:(?<=--)password|(?<=-store)pass|(?<=-key)pass|(?<=ssh)pass -p) ["']?"""
        rf"""|password '(?=[^\s']++'(?:;|$))){_WORD}""",
        _is_given,
        starts_at_hint=True,
    ),
    Rule(
        "password",
        ("curl ", "mysql", "identified ", "redis-cli ", "docker login "),
        r"(?:curl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,80}+:"
        r"|mysql(?:dump|admin)? [^\n]{0,200}?(?<= )-p(?!ort\b)'?"
        r"|(?i:identified (?:with \w+ )?by) ['\"]|IDENTIFIED BY |redis-cli [^\n]{0,200}?-a "
        rf"|docker login [^\n]{{0,200}}?(?<= )-p ){_WORD}",
        _is_given,
        starts_at_hint=True,
    ),
    Rule(
        "password",
        ("credentials", "creds", "login"),
        r"(?i)(?:credentials|creds|login)(?: are| is|:)[ *]{1,3}[^\s/]{2,60}+ ?/ ?"
        rf"(?P<value>{_VALUE}{_VALUE_END})",
        lambda match: looks_like_password(match["value"]) and "/" not in match["value"],
        starts_at_hint=True,
    ),
    Rule(
        "password",
        ("pin:", "pin ", "pin*", "pin=", 'pin"'),
        r"""(?i)\bpin(?: code)?[*"]{0,2} ?(?:[:=]|is)[ *"]{0,4}(?P<value>\d{4,8}+)(?![\w-]|\.\d)""",
        starts_at_hint=True,
    ),
    Rule(
        "password",
        ("|",),
        r"\|[ `*]{0,40}+(?P<value>[^\s|`*]{6,128}+)(?=[ `*]{0,40}+\|)",
        _is_in_password_column,
    ),
)
