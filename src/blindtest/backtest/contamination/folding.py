"""Text as a search for copies sees it: without case, spacing, punctuation or escapes.

The work is done on bytes, where one table folds a megabyte in a millisecond.
"""

import html
import re
import unicodedata
from string import ascii_lowercase, digits

from blindtest.text.decoding import text_of
from blindtest.text.patterns import lazy_pattern
from blindtest.text.tokens import UNSPACED

_ESCAPE = lazy_pattern(r"\\++(?:u([0-9a-fA-F]{4})|[nrtNRT])?")
_SIGN = lazy_pattern(r"[^\x00-\x7f](?<!\w)")
_READABLE = re.compile(rb"(?:[\t\n\r -~]|[\xc2-\xf4][\x80-\xbf]{1,3}+){8,}+")
_EDGES = b'\n\r\t",:;|=<>{}[]`'
_KEPT = (ascii_lowercase + digits).encode() + bytes(range(128, 256))
_TABLE = bytes(
    byte if byte in _KEPT else ord("\n") if byte in _EDGES else ord(" ") for byte in bytes(range(256)).lower()
)
_DROPPED = bytes(byte for byte in range(256) if _TABLE[byte] not in _KEPT)

# What programs print or read: a runbook quotes the same lines as the cases, without having seen one of them.
_QUOTED = lazy_pattern(
    r"""
      ``` (?:[^`]++|`(?!``))*+ ```
    | ^ (?: \ {4} | \t ) .*+
    | ^ [ >]*+ (?:at\ \S++\ ?(?:\(|$) | File\ " | Traceback | Caused\ by: | \[?\d{4}-\d\d-) .*+
    | (?:ERROR|FATAL|PANIC|WARN|WARNING|DETAIL|HINT|Error|Exception) [:\]] .*+
    | ["“`] [^"”`\n]{20,200}+ ["”`]
    | https?:// \S++
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_text(data: bytes) -> str:
    """A file's text in any usual encoding. Of a binary file, such as a database, the readable runs."""
    text = text_of(data)
    if text is not None and "\0" not in text:
        return text
    return "\n".join((text or "", b"\n".join(_READABLE.findall(data)).decode(errors="ignore")))


def prose_of(text: str) -> str:
    """What a person wrote: the text without code, stack traces, log lines, quoted messages and links."""
    return _QUOTED.sub("\n", text)


def fold(text: str) -> bytes:
    """Words parted by spaces, with a newline wherever a line, a cell or a quoted string may end."""
    quoted = _plain(text).replace(b" '", b"\n").replace(b"',", b"\n")
    return quoted.replace(b", ", b" ").replace(b" - ", b"\n").translate(_TABLE)


def squash(text: str) -> bytes:
    """The folded words with nothing between them."""
    return _plain(text).translate(_TABLE, _DROPPED)


def _plain(text: str) -> bytes:
    # Cases and files lose their escapes alike, so `C:\new` still meets `C:\\new`.
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\n", text)
    if "&" in text:
        text = re.sub(r"&#?\w{2,7};", lambda found: html.unescape(found[0]), text)
    if not text.isascii():
        text = _SIGN.sub(" ", unicodedata.normalize("NFKC", text).casefold())
        text = UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)
    return text.encode()
