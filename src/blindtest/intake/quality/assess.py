"""How far each truth can be trusted, and on what basis."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import time, timedelta
from functools import partial
from itertools import chain
from typing import NamedTuple

from blindtest.intake.cases.chunks import map_chunks
from blindtest.intake.cases.entries import Entry
from blindtest.intake.quality.boilerplate import Boilerplate, stock_notes
from blindtest.intake.quality.echoes import Look, find_echoes, first_look
from blindtest.intake.quality.evidence import SHORT_THREAD, may_explain, opening_prose, states_finding
from blindtest.intake.quality.stock_phrases import is_gesture, is_notice
from blindtest.intake.quality.thread_text import ThreadText, clean_thread
from blindtest.records.base import Task
from blindtest.records.tasks import TASKS
from blindtest.records.truth import QUALITIES, Quality, Truth
from blindtest.text.language import is_english
from blindtest.text.plurals import agreeing, count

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

STILL_OPEN = "still open"
WITHHELD = "withheld at import"
SUPPLIED = "supplied by the user"
WRITTEN = "a written resolution"
SWEPT = "closed in a bulk sweep, with many others in the same minutes"
_STOCK = "a stock note that many cases have"
_UNREAD = "a reply in a language that the rules cannot read"


class _Reading(NamedTuple):
    """What one entry's text shows, before it is compared with the others."""

    looks: list[Look]
    """At each answer that could be an echo."""
    doubt: str | None
    backing: str


def draw_answers(
    entries: Sequence[Entry], stored: Mapping[str, Truth], advance: Callable[[], None] = lambda: None
) -> None:
    """Clean each masked thread. The `stored` ones also count towards what is boilerplate."""
    threads = {entry.id or at: entry.thread for at, entry in enumerate(entries) if entry.thread}
    if threads and all(entry.id for entry in entries):  # Else a stored thread could be counted twice.
        threads = {case: truth.thread for case, truth in stored.items() if truth.thread} | threads
    boilerplate = Boilerplate(threads.values())
    threads_read = chain.from_iterable(map_chunks(partial(_cleaned, boilerplate), entries, advance))
    for cleaned, entry in zip(threads_read, entries, strict=True):
        entry.cleaned = cleaned
        if not (entry.thread and entry.ticket):
            continue
        if entry.ticket.finding:
            entry.answers = (entry.thread[-1].text,)
        elif cleaned:
            text = cleaned.text or (entry.ticket.resolution if cleaned.ends_in_notice else "")
            entry.answers = (text,) if text else ()
    _mark_stock_notes(entries, stored)


def _cleaned(boilerplate: Boilerplate, entries: Sequence[Entry]) -> list[ThreadText | None]:
    def cleaned(entry: Entry) -> ThreadText | None:
        ticket = entry.ticket
        if not (entry.is_from_tracker and ticket and ticket.thread) or (entry.thread and ticket.finding):
            return None
        turns = entry.thread or ticket.thread.turns
        return clean_thread(entry.input, turns, boilerplate, ticket.thread.last_notice)

    return list(map(cleaned, entries))


def _mark_stock_notes(entries: Sequence[Entry], stored: Mapping[str, Truth]) -> None:
    written = [entry for entry in entries if len(entry.answers) == 1 and not entry.cleaned]
    notes = {entry.id or at: entry.answers[0] for at, entry in enumerate(written)}
    if notes and all(entry.id for entry in written):
        kept = (truth for truth in stored.values() if truth.basis in (WRITTEN, _STOCK) and truth.answers)
        notes = {truth.case: truth.answers[0] for truth in kept} | notes
    stock = stock_notes(list(notes.values()))
    for entry in written:
        entry.is_stock = entry.answers[0] in stock and not may_explain(entry.answers[0], entry.input)


def assess(entries: Sequence[Entry], task: Task, advance: Callable[[], None] = lambda: None) -> None:
    """Give each entry its quality and basis. What the user supplied wins."""
    swept = _swept(entries, task)
    readings = list(chain.from_iterable(map_chunks(partial(_read, task), entries, advance)))
    echoed = _echoed(readings)
    for index, (entry, reading) in enumerate(zip(entries, readings, strict=True)):
        if entry.quality and entry.answers:
            basis = SUPPLIED
        else:
            entry.quality, basis = _found(entry, task, reading, index in echoed, index in swept)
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
    few = f"Only {counts['strong']:,}" if counts["strong"] else "None"
    have = agreeing(counts["strong"], "has", "have")
    return (
        f"{few} of {count(len(truths), 'case')} {have} a strong truth, so a score will show "
        f"plausibility, not proven accuracy.{mirror} Add better outcomes with `blindtest truth`, "
        "or draw a panel with `--quality strong`."
    )


def sweep_note(truths: Iterable[Truth]) -> str | None:
    """The times of closing are read unasked, so what they decided is said."""
    if not (swept := sum(truth.basis == SWEPT for truth in truths)):
        return None
    return (
        f"{count(swept, 'truth is', 'truths are')} weak only because many cases were closed in the same "
        "minutes. If each was decided on its merits, say so in a column named with --quality."
    )


def thread_notes(entries: Sequence[Entry]) -> Iterator[str]:
    """What the rules made of the threads and the closing notes."""
    threads = [entry for entry in entries if entry.thread]
    if repeating := sum(entry.cleaned.has_boilerplate for entry in threads if entry.cleaned):
        yield f"Left text that many threads repeat out of {count(repeating, 'truth')}."
    if stock := sum(entry.basis == _STOCK for entry in entries):
        yield (
            f"{count(stock, 'truth is', 'truths are')} weak, since many cases have the same note and it "
            "shows no cause or fix. If it is a real finding, say so in a column named with --quality."
        )
    if unread := sum(entry.basis == _UNREAD for entry in threads):
        yield (
            f"{count(unread, 'thread does', 'threads do')} not seem to be in English. Such a thread counts "
            "as strong if something was said, since the rules cannot tell a cause from small talk there."
        )


def _read(task: Task, entries: Sequence[Entry]) -> list[_Reading]:
    def read(entry: Entry) -> _Reading:
        if not (TASKS[task].free_text and entry.answers):
            return _Reading([], None, _backing(entry, task))
        is_brief = not entry.cleaned or len(entry.cleaned.said) <= SHORT_THREAD  # Else it is never an echo.
        looks = [first_look(entry.input, answer) for answer in entry.answers if is_brief]
        return _Reading(looks, _empty_words(entry), _backing(entry, task))

    return list(map(read, entries))


def _echoed(readings: Sequence[_Reading]) -> set[int]:
    """The positions of the entries whose every answer is an echo."""
    owners = [index for index, reading in enumerate(readings) for _ in reading.looks]
    echoes = find_echoes([look for reading in readings for look in reading.looks])
    return set(owners) - {index for index, is_echo in zip(owners, echoes, strict=True) if not is_echo}


def _found(entry: Entry, task: Task, reading: _Reading, is_echo: bool, is_swept: bool) -> tuple[Quality, str]:
    if not entry.answers and entry.cleaned and entry.cleaned.has_boilerplate and TASKS[task].free_text:
        return "unavailable", "the thread only has text that many threads repeat"
    if not entry.answers or (TASKS[task].free_text and all(map(_NOTHING.fullmatch, entry.answers))):
        return "unavailable", STILL_OPEN if entry.ticket and entry.ticket.is_open else "no outcome recorded"
    if is_echo:
        return "echo", "repeats the input and adds no finding"
    if reading.doubt:
        return "weak", reading.doubt
    if entry.ticket and entry.ticket.has_merged_fix:
        return "strong", "backed by a merged fix"
    if is_swept:
        return "weak", SWEPT
    if doubt := _unattended(entry):
        return "weak", doubt
    return "strong", reading.backing


def _empty_words(entry: Entry) -> str | None:
    """Why a free-text truth names no cause, if it names none."""
    if entry.ticket and entry.is_from_tracker and not entry.ticket.finding:
        if not (thread := entry.cleaned):
            return "a status alone, with no finding"
        if thread.said:
            is_stated = states_finding(entry.input, thread.said, by_customer=entry.ticket.is_from_customer)
            return None if is_stated else "the thread shows no cause or fix"
        return _BY_A_BOT if thread.ends_in_notice else "the thread only approves or points elsewhere"
    if all(len(answer) <= _STOCK_PHRASE_LENGTH for answer in entry.answers):
        if all(map(is_notice, entry.answers)):
            return "an automatic closing notice"
        if all(map(is_gesture, entry.answers)):
            return "only approves or points elsewhere"
    return _STOCK if entry.is_stock else None


def _unattended(entry: Entry) -> str | None:
    """The sign that nobody decided this ticket, if there is one."""
    if not (ticket := entry.ticket) or not entry.is_from_tracker:
        return None
    if ticket.is_open:
        return f"{STILL_OPEN}: the thread has no conclusion"
    if ticket.closed_by_bot or (entry.cleaned and entry.cleaned.ends_in_notice):
        return _BY_A_BOT
    if any(map(_STALE.search, (ticket.resolution, *ticket.labels))):
        return "closed as stale"
    is_silent = entry.cleaned and not entry.cleaned.text
    if is_silent and entry.opened and entry.closed and entry.closed - entry.opened > _STALE_AFTER:
        return "stale: closed after more than a year, with no comment"
    return None


def _backing(entry: Entry, task: Task) -> str:
    thread = entry.cleaned
    if TASKS[task].free_text and thread:
        return "findings in the thread" if is_english(opening_prose(thread.said)) else _UNREAD
    if TASKS[task].free_text:
        return WRITTEN
    if thread and thread.said:
        return "a status, backed by a person's comments"
    return "a status alone" if entry.is_from_tracker else "a label alone"


def _swept(entries: Sequence[Entry], task: Task) -> set[int]:
    """The positions of the entries that were closed far faster than this tracker's usual pace explains."""
    closings = {
        at: one.closed for at, one in enumerate(entries) if one.closed and one.closed.time() != time.min
    }
    # One fixed hour, from a time zone or an export, is no time of day, unless all ended at once and alike.
    is_fixed_hour = len({moment.time() for moment in closings.values()}) == 1
    if not closings or (is_fixed_hour and len({(closings[at], entries[at].answers) for at in closings}) > 1):
        return set()
    span = max((max(closings.values()) - min(closings.values())).total_seconds(), 86_400)
    many = max(_SWEEP_CASES, 10 * len(closings) * _SWEEP_SECONDS / span)
    # A sweep gives all its cases one verdict, where a meeting gives each its own.
    alike: defaultdict[tuple[str, ...], list[tuple[float, int]]] = defaultdict(list)
    for at, moment in closings.items():
        alike[entries[at].answers if TASKS[task].labelled else ()].append((moment.timestamp(), at))
    return {at for group in alike.values() for at in _bursts(sorted(group), many)}


def _bursts(closings: Sequence[tuple[float, int]], many: float) -> Iterator[int]:
    seconds = [second for second, _ in closings]
    covered = 0
    for first, start in enumerate(seconds):
        end = bisect_right(seconds, start + _SWEEP_SECONDS)
        if end - first >= many:
            yield from (at for _, at in closings[max(first, covered) : end])
            covered = end
