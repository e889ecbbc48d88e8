"""Numbers, flags and lists, from JSON values or from the text that a spreadsheet holds for them.

Each function raises `ValueError`, whose message the caller puts after the cell's place.
"""

import ast
import json
import math
import re
import unicodedata
import warnings
from typing import Any

from blindtest.errors import some
from blindtest.tables.decoding import tidy
from blindtest.tables.table import Column, Row, as_text
from blindtest.text.label_sets import labels_in

_MISSING = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null"}
FORMULA_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!"})
"""What a spreadsheet shows where a formula found nothing."""
_TRUE = {"true", "t", "yes", "y", "1", "1.0", "on", "x", "wahr", "vrai", "verdadero", "ja", "oui", "sí"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "off", "falsch", "faux", "falso", "nein", "non"}
_AROUND_DIGITS = re.compile(r"[\s$€£'’]|usd|eur")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?")
_LONGEST_LITERAL = 100_000


def is_missing(value: object) -> bool:
    """For a cell that should hold a number or a flag. In a cell of text, "None" and "NA" are text."""
    return value is None or as_text(value).lower() in _MISSING


def read_flag(value: object) -> bool:
    text = as_text(value).lower()
    if text not in _TRUE and text not in _FALSE:
        raise ValueError(f"{some([as_text(value)])} is neither true nor false")
    return text in _TRUE


def read_number(value: object) -> float:
    """Also with a decimal comma, a percent or currency sign, or grouped thousands."""
    text = _AROUND_DIGITS.sub("", unicodedata.normalize("NFKC", as_text(value)).lower()).replace("−", "-")
    digits = text.removesuffix("%")
    if (grouped := _GROUPED.fullmatch(digits)) and digits.count(",") + digits.count(".") > 1:
        digits = digits.replace(grouped["mark"], "")
    elif grouped and grouped["mark"] == ",":
        whole, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise ValueError(f'"{digits}" could be {whole} or {decimal}: write one of those')
    try:
        # Moving the point is exact, where 1.1 / 100 is not 0.011.
        number = float(digits.replace(",", ".") + ("e-2" if text.endswith("%") else ""))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{some([as_text(value)])} is not a number")
    return number


def list_in(text: str) -> list[Any] | None:
    """The list that a cell spells as JSON, or as pandas writes one. None for any other text."""
    text = text.strip()
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        # Through JSON once more, so that only JSON's types come out, and no text that cannot be stored.
        items = json.loads(tidy(json.dumps(_literal(text), ensure_ascii=False)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return items if isinstance(items, list) else None


def object_in(text: str) -> dict[str, Any] | None:
    """As `list_in`, for a cell that spells an object."""
    items = list_in(f"[{text}]") if text.lstrip().startswith("{") else None
    return items[0] if items and len(items) == 1 and isinstance(items[0], dict) else None


def texts_in(text: str) -> list[str]:
    """The texts that a cell lists, or else the cell's own text: "[1]" and "[urgent]" are not lists."""
    items = list_in(text)
    if items is None or not all(isinstance(item, str) for item in items):
        items = [text]
    return [tidy(item).strip() for item in items if item.strip()]


def labels_listed(column: Column, row: Row) -> list[str]:
    """A set of labels: a list, written out or not, objects with a name, or text with separators."""
    items = column.values(row)
    if isinstance(text := column.raw(row), str):
        is_braced = text.startswith("{") and text.endswith("}")  # As Python prints a set.
        listed = [] if text == "set()" else list_in(f"[{text[1:-1]}]" if is_braced else text)
        items = list(labels_in(text.strip("[]{} "))) if listed is None else listed
    named = (item.get("name", item) if isinstance(item, dict) else item for item in items)
    return list(dict.fromkeys(filter(None, (as_text(item) for item in named if item is not None))))


def _literal(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        if len(text) > _LONGEST_LITERAL:
            raise
    with warnings.catch_warnings(action="ignore"):  # about backslashes in the user's text
        return ast.literal_eval(text)
