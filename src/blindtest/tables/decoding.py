"""From bytes to text with LF line ends, saying what had to be guessed."""

import codecs
import re

from blindtest.errors import InputError

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it first",
    b"\xfd7zXZ": "compressed with xz. Unpack it first",
    b"%PDF-": "a PDF. Export the table as CSV",
    b"PAR1\x15": "Parquet. Export it as CSV or JSON Lines",
    b"SQLite format 3\0": "an SQLite database. Export the table as CSV",
}
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")


def decode(name: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text of a file, and notes on it."""
    for start, what in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{name}: this file is {what}.")
    notes = []
    # A byte-order mark outranks --encoding, which may be meant for another file of the same command.
    known = next((codec for mark, codec in _MARKS if data.startswith(mark)), encoding)
    codec = known or _guess(data)
    if not known and codec != "utf-8":
        notes.append(f"{name}: not UTF-8, so read as {codec}. If letters look wrong, use --encoding.")
    text = _decode_as(name, data, codec).lstrip("\ufeff")
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 4 + len(sample) // 20:
        raise InputError(f"{name}: this is not a text file or a workbook. Save it as CSV, JSON or xlsx.")
    if nuls := text.count("\0"):
        notes.append(f"{name}: left out {nuls:,} NUL character(s).")
    # DOS programs end a file with Ctrl-Z.
    text = tidy(text.removesuffix("\x1a"))
    if not text or text.isspace():
        raise InputError(f"{name}: the file is empty. Export it again.")
    return text, notes


def tidy(text: str) -> str:
    """Text that any later step can store: LF line ends, no NUL, and no half of a surrogate pair."""
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:
        # Python's csv module writes CR CR LF on Windows unless it is told not to.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _decode_as(name: str, data: bytes, codec: str) -> str:
    try:
        # Programs that cut text to a length leave half an emoji behind; `tidy` replaces it.
        return data.decode(codec, "surrogatepass")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(codec, "replace").count("\n") + 1
        raise InputError(
            f"{name}, line {line}: the byte 0x{error.object[error.start]:02X} is not valid {codec}. The file "
            "is damaged or in another encoding: save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f'"{codec}" is not an encoding of text. Give --encoding one such as utf-8, cp1252 or shift_jis.'
        ) from None


def _guess(data: bytes) -> str:
    head = data[:1024]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if _fits(data, "utf-8") or _is_damaged_utf8(data):
        return "utf-8"
    lines = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    if _is_latin(lines) and _fits(data, "cp1252"):
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(lines.rpartition(b"\n")[0] or lines).best()
    return best.encoding if best else "cp1252"


def _fits(data: bytes, codec: str) -> bool:
    try:
        data.decode(codec, "surrogatepass")
    except UnicodeDecodeError:
        return False
    return True


def _is_damaged_utf8(data: bytes) -> bool:
    """Other encodings seldom form valid UTF-8 by chance, so a file that mostly does is UTF-8."""
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - invalid >= invalid


def _is_latin(data: bytes) -> bool:
    """Accents come one or two at a time, while other scripts fill whole words.

    Detectors often take short Western text for another Latin code page, so they are not asked about it.
    """
    runs = [len(run) for run in _HIGH_BYTES.findall(data)]
    return sum(run for run in runs if run > 2) <= sum(runs) / 3
