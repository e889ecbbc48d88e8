"""The text of a file that should hold a table, or the reason why it is refused."""

import re

from blindtest.errors import InputError
from blindtest.text.decoding import Decoded, decode, with_lf
from blindtest.text.plurals import count

_NOT_TEXT = {
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it first",
    b"\xfd7zXZ": "compressed with xz. Unpack it first",
    b"%PDF-": "a PDF. Export the table as CSV",
    b"SQLite format 3\0": "an SQLite database. Export the table as CSV",
}
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def checked_text(name: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text of a file, and notes on it."""
    for start, what in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{name}: this file is {what}.")
    decoded = _strictly_decoded(name, data, encoding)
    if not decoded or len(_CONTROL.findall(sample := decoded.text[:_SAMPLE])) > 4 + len(sample) // 20:
        raise InputError(f"{name}: this is not a text file or a workbook. Save it as CSV, JSON or xlsx.")
    notes = []
    if decoded.guessed and not encoding:
        _refuse_damaged_utf8(name, data)
        notes.append(
            f"{name}: not UTF-8, so read as {decoded.encoding}. If letters look wrong, use --encoding."
        )
    if nuls := decoded.text.count("\0"):
        notes.append(f"{name}: left out {count(nuls, 'NUL character')}.")
    # DOS programs end a file with Ctrl-Z.
    text = tidy(decoded.text.removesuffix("\x1a"))
    if not text or text.isspace():
        raise InputError(f"{name}: the file is empty. Export it again.")
    return text, notes


def tidy(text: str) -> str:
    """Text that any later step can store: LF line ends, no NUL, and no half of a surrogate pair."""
    if "\r" in text or "\0" in text:
        text = with_lf(text.replace("\0", ""))
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _strictly_decoded(name: str, data: bytes, encoding: str | None) -> Decoded | None:
    try:
        # Programs that cut text to a length leave half an emoji behind; `tidy` replaces it.
        return decode(data, encoding, "surrogatepass")
    except UnicodeDecodeError as error:
        codec = (encoding or "cp1252") if error.encoding == "charmap" else error.encoding
        line = error.object[: error.start].decode(codec, "replace").count("\n") + 1
        raise InputError(
            f"{name}, line {line}: the byte 0x{error.object[error.start]:02X} is not valid {codec}. The file "
            "is damaged or in another encoding: save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f'"{encoding}" is not an encoding of text. '
            "Give --encoding one such as utf-8, cp1252 or shift_jis."
        ) from None


def _refuse_damaged_utf8(name: str, data: bytes) -> None:
    """One bad byte must not get every other letter of a UTF-8 file recorded wrongly, and for good."""
    text = data.decode("utf-8", "replace")
    if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        _strictly_decoded(name, data, "utf-8")
