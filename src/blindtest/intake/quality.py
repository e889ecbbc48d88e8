"""How far each truth can be trusted, and on what basis."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, time, timedelta

from blindtest.intake.echoes import find_echoes
from blindtest.intake.entries import Entry
from blindtest.intake.phrases import is_gesture, is_notice
from blindtest.records.base import Task
from blindtest.records.truth import QUALITIES, Quality, Truth

_SWEEP_SECONDS = 300
_SWEEP_CASES = 5
_STALE_AFTER = timedelta(days=365)
_STALE = re.compile(r"\b(?:stale|abandoned|inactive|auto[- ]?closed|no[- ]response)\b", re.I)
_NOTHING = re.compile(
    r"\W*+(?:n/?a|none|null|nan|tbd|unknown|unresolved|not (?:available|recorded)"
    r"|no resolution(?: recorded| provided| available)?)?\W*+",
    re.I,
)
_STOCK_PHRASE_LENGTH = 600
_BY_A_BOT = "closed by a bot or an automatic notice"

SUPPLIED = "supplied by the user"


def assess(entries: Sequence[Entry], task: Task) -> None:
    """Give each entry its quality and basis. What the user supplied wins."""
    swept = _sweeps([entry.closed for entry in entries])
    echoed = _echoed(entries) if task == "diagnosis" else set()
    for index, entry in enumerate(entries):
        if entry.quality and entry.answers:
            basis = SUPPLIED
        else:
            entry.quality, basis = _found(entry, task, index in echoed, entry.closed in swept)
        entry.basis = entry.basis or basis
        if entry.quality == "unavailable":
            entry.answers = ()


def count_qualities(truths: Iterable[Truth]) -> dict[str, int]:
    counts = Counter(truth.quality for truth in truths)
    return {quality: counts[quality] for quality in QUALITIES}


def few_strong(truths: Collection[Truth]) -> str | None:
    """A warning, if under half of the truths are strong."""
    counts = count_qualities(truths)
    if counts["strong"] >= len(truths) / 2:
        return None
    mirror = " A strategy that repeats its input will look good against echoes." if counts["echo"] else ""
    return (
        f"Only {counts['strong']:,} of {len(truths):,} cases have a strong truth, so a score will show "
        f"plausibility, not proven accuracy.{mirror} Add better outcomes with `blindtest truth`, "
        "or draw a panel with `--quality strong`."
    )


def _echoed(entries: Sequence[Entry]) -> set[int]:
    """The positions of the entries whose every answer is an echo."""
    owners = [index for index, entry in enumerate(entries) for _ in entry.answers]
    echoes = find_echoes((entry.input, answer) for entry in entries for answer in entry.answers)
    return set(owners) - {index for index, is_echo in zip(owners, echoes, strict=True) if not is_echo}


def _found(entry: Entry, task: Task, is_echo: bool, is_swept: bool) -> tuple[Quality, str]:
    if not entry.answers or (task == "diagnosis" and all(map(_NOTHING.fullmatch, entry.answers))):
        return "unavailable", "still open" if entry.ticket and entry.ticket.is_open else "no outcome recorded"
    if is_echo:
        return "echo", "repeats the input and adds no finding"
    if task == "diagnosis" and (doubt := _empty_words(entry)):
        return "weak", doubt
    if entry.ticket and entry.ticket.has_merged_fix:
        return "strong", "backed by a merged fix"
    if is_swept:
        return "weak", "closed in a bulk sweep, with many others in the same minutes"
    if doubt := _unattended(entry):
        return "weak", doubt
    return "strong", _backing(entry, task)


def _empty_words(entry: Entry) -> str | None:
    """Why a free-text truth names no cause, if it names none."""
    if entry.ticket and entry.is_from_tracker:
        if not (thread := entry.ticket.thread):
            return "a status alone, with no finding"
        if thread.findings:
            return None
        return _BY_A_BOT if thread.ends_in_notice else "the thread only approves or points elsewhere"
    if any(len(answer) > _STOCK_PHRASE_LENGTH for answer in entry.answers):
        return None
    if all(map(is_notice, entry.answers)):
        return "an automatic closing notice"
    return "only approves or points elsewhere" if all(map(is_gesture, entry.answers)) else None


def _unattended(entry: Entry) -> str | None:
    """The sign that nobody decided this ticket, if there is one."""
    if not (ticket := entry.ticket) or not entry.is_from_tracker:
        return None
    if ticket.is_open:
        return "still open: the thread has no conclusion"
    if ticket.closed_by_bot or (ticket.thread and ticket.thread.ends_in_notice):
        return _BY_A_BOT
    if any(map(_STALE.search, (ticket.resolution, *ticket.labels))):
        return "closed as stale"
    is_silent = ticket.thread and not (ticket.thread.findings or ticket.thread.remarks)
    if is_silent and entry.opened and entry.closed and entry.closed - entry.opened > _STALE_AFTER:
        return "stale: closed after more than a year, with no comment"
    return None


def _backing(entry: Entry, task: Task) -> str:
    thread = entry.ticket.thread if entry.ticket and entry.is_from_tracker else None
    if task == "diagnosis":
        return "findings in the thread" if thread else "a written resolution"
    if thread and thread.findings:
        return "a status, backed by a person's comments"
    return "a status alone" if entry.is_from_tracker else "a label alone"


def _sweeps(closings: Sequence[datetime | None]) -> set[datetime]:
    """The moments at which far more cases were closed than this tracker's usual pace explains."""
    moments = sorted(moment for moment in closings if moment and moment.time() != time.min)
    # Days that were given one fixed hour, by a time zone or an export, have no time of day either.
    if len({moment.time() for moment in moments}) == 1 and len(set(moments)) > 1:
        return set()
    seconds = [moment.timestamp() for moment in moments]
    span = max(seconds[-1] - seconds[0], 86_400) if seconds else 86_400
    many = max(_SWEEP_CASES, 10 * len(seconds) * _SWEEP_SECONDS / span)
    swept: set[datetime] = set()
    covered = 0
    for first, start in enumerate(seconds):
        end = bisect_right(seconds, start + _SWEEP_SECONDS)
        if end - first >= many:
            swept.update(moments[max(first, covered) : end])
            covered = end
    return swept
