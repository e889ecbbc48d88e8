"""Dates as trackers and spreadsheets spell them. The whole column decides between day and month."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

from blindtest.errors import InputError, some

Order = Literal["dmy", "mdy"]

_LONGEST = 80
_NO_DATE = {"", "-", "n/a", "na", "nan", "nat", "none", "null"}
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # French June and July
}
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?)?\s*(?:z\b|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?:\s*\([^()]*\))?"
)
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|de)\b"
    r"|(?<=\d)(?:st|nd|rd|th|er|t)\b|[年月日]"
)
_PART = re.compile(r"\d+|[^\W\d_]+")
_EPOCH = re.compile(r"\d{9,10}(?:\.\d+)?|(?P<milliseconds>\d{12,13})(?:\.0)?")
_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")


def read_dates(cells: Sequence[tuple[str, str]], *, order: Order | None = None) -> list[datetime | None]:
    """The moment in each (place, text) cell, or None for an empty one.

    All have a time zone, so they compare: the one written, or else UTC. `.date()` is the day as written.
    """
    readings = [_readings(place, text) for place, text in cells]
    order = order or _decide(cells, readings)
    moments = []
    for (place, text), reading in zip(cells, readings, strict=True):
        if isinstance(reading, dict) and order not in reading:
            raise InputError(f'{place}: "{text}" is not a date in the order {order}. Check --date-order.')
        moments.append(reading[order] if isinstance(reading, dict) else reading)
    return moments


_Reading = datetime | dict[Order, datetime] | None
"""One moment, or the moment for each order in which the numbers make a date."""


def _decide(cells: Sequence[tuple[str, str]], readings: list[_Reading]) -> Order:
    proofs: dict[Order, tuple[str, str]] = {}
    doubt = None
    for cell, reading in zip(cells, readings, strict=True):
        if not isinstance(reading, dict):
            continue
        if len(reading) == 1:
            proofs.setdefault(next(iter(reading)), cell)
        elif reading["dmy"] != reading["mdy"]:
            doubt = doubt or cell
    if len(proofs) > 1:
        (place, text), (other_place, other_text) = proofs["dmy"], proofs["mdy"]
        raise InputError(
            f'{place}: "{text}" has the day first, but "{other_text}" ({other_place}) has the month '
            "first. Write the dates one way, such as 2024-03-31."
        )
    if doubt and not proofs:
        raise InputError(
            f'{doubt[0]}: "{doubt[1]}" could have the day or the month first, and no other date settles it. '
            "Give --date-order dmy or --date-order mdy."
        )
    return next(iter(proofs), "dmy")


def _readings(place: str, text: str) -> _Reading:
    text = text.strip()
    if text.lower() in _NO_DATE:
        return None
    try:
        if len(text) <= _LONGEST and (reading := _standard(text) or _spelled(text.lower())):
            return reading
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{place}: {some([text])} is not a date. Write it as 2024-03-31 or 2024-03-31 14:05.")


def _standard(text: str) -> datetime | None:
    """ISO 8601, Unix time, or the count of days that a spreadsheet shows for an unformatted date."""
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if epoch["milliseconds"] else 1), UTC)
    if _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=seconds)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _spelled(text: str) -> _Reading:
    clock = _CLOCK.search(text)
    parts = _PART.findall(_FILLER.sub(" ", text.replace(clock[0], " ") if clock else text))
    time = _time(clock) if clock else "00:00Z"
    numbers = [part for part in parts if part.isdecimal()]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return None
    if months:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return _moment(year, months[0], day, time)
    first, second, third = numbers
    if len(first) == 4:
        return _moment(first, int(second), third, time)
    both: dict[Order, datetime | None] = {
        "dmy": _moment(third, int(second), first, time),
        "mdy": _moment(third, int(first), second, time),
    }
    return {order: moment for order, moment in both.items() if moment}


def _time(clock: re.Match[str]) -> str:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = f"{clock['sign']}{clock['hours']:0>2}:{clock['minutes'] or '00'}" if clock["sign"] else "Z"
    return f"{hour:02}:{clock['minute']}:{clock['second'] or '00'}{zone}"


def _moment(year: str, month: int, day: str, time: str) -> datetime | None:
    if len(year) == 2:  # the POSIX rule
        year = ("19" if int(year) >= 69 else "20") + year
    try:
        return datetime.fromisoformat(f"{year}-{month:02}-{day:0>2}T{time}")
    except ValueError:
        return None
