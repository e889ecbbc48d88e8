"""Reading a table as a preset describes it."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from blindtest.intake.cases.comment_lists import Message, ThreadColumn, accounts_in
from blindtest.intake.cases.layout import Layout, Ticket, Tracker, cell, present
from blindtest.intake.presets.preset import Preset, holds
from blindtest.intake.quality.stock_phrases import is_finding
from blindtest.intake.quality.threads import Comment, Thread, read_thread
from blindtest.records.truth import Turn
from blindtest.tables import Column, Row, Table


def preset_layout(preset: Preset, table: Table, threads: ThreadColumn | None) -> Layout:
    body = table.find(*preset.body)
    if not body and threads and preset.comments.first_is_body:
        body = _requests(table, threads, present(table, *preset.reporter))
    return Layout(
        id=table.find(*preset.id),
        input=tuple(filter(None, (table.find(*preset.title), body))),
        date=table.find(*preset.opened),
        closed=present(table, *preset.closed),
        tracker=tracker(preset, table, threads, body),
        unescape=lambda text: re.sub(preset.remove, "", text) if preset.remove else text,
    )


def tracker(
    preset: Preset, table: Table, threads: ThreadColumn | None, body: Column | None = None
) -> Tracker:
    resolution, finding = table.find(*preset.resolution), table.find(*preset.finding)
    labels, reporters = table.find(*preset.labels), present(table, *preset.reporter)
    owner = table.find(*preset.owner)
    is_open, project = _openness(preset, table), _project(preset, table)
    by_bot, is_pull_request = holds(preset.closed_by_bot, table), holds(preset.pull_request, table)
    fix, names_fix = preset.merged_fix, holds(preset.merged_fix.row, table)
    renamed = {name.casefold(): label for name, label in preset.rename.items()}

    def thread_of(row: Row) -> Thread | None:
        if not threads:
            return None
        messages = threads.messages(row)
        staff = set(accounts_in(owner, row))
        reporter = [name for column in reporters for name in accounts_in(column, row) if name not in staff]
        if preset.comments.first_is_body:
            reporter = reporter[:1]  # The others only filed it in that one's name.
            if messages and messages[0].text.split() == cell(body, row).split():
                messages, reporter = messages[1:], reporter or list(messages[0].accounts)
        return _thread(messages, reporter)

    def read(row: Row) -> Ticket:
        outcome = resolution.id(row) if resolution and not is_open(row) else ""
        outcome = renamed.get(outcome.casefold(), outcome)
        is_left_out = is_pull_request(row)
        thread, written = _with_finding(None if is_left_out else thread_of(row), cell(finding, row))
        said = (turn.text for turn in thread.turns) if thread and fix.comment else ()
        return Ticket(
            resolution=outcome.lower() if preset.lower_case else outcome,
            finding=written,
            thread=thread,
            is_open=is_open(row),
            labels=tuple(label.replace("_", "-") for label in labels.texts(row)) if labels else (),
            is_from_customer=preset.help_desk,
            closed_by_bot=by_bot(row),
            has_merged_fix=bool(outcome and re.fullmatch(fix.resolution, outcome, re.I))
            and (names_fix(row) or any(re.search(fix.comment, text, re.I) for text in said)),
            is_pull_request=is_left_out,
            repository=project(row),
        )

    return Tracker(read, resolution, threads, preset.advice, finding)


def _requests(table: Table, threads: ThreadColumn, reporters: Sequence[Column]) -> Column:
    """Each first comment that the reporter wrote. Anyone else's could be the answer."""
    firsts = {
        id(row): [first]
        for row in table.rows
        for first in threads.messages(row)[:1]
        if any(name in first.accounts for column in reporters for name in accounts_in(column, row))
    }
    return ThreadColumn(f"the reporter's first comment in {threads.name}", (), firsts)


def _thread(messages: Sequence[Message], reporter: list[str]) -> Thread:
    reporter = [*reporter, *(m.author for m in messages if m.is_from_reporter)]
    comments = (
        Comment(m.text, next((name for name in m.accounts if name in reporter), m.author), m.is_automatic)
        for m in messages
    )
    return read_thread(comments, *reporter)


def _with_finding(thread: Thread | None, written: str) -> tuple[Thread | None, str]:
    """A closing note ends the thread. It is the truth, unless it says nothing and there are comments."""
    if not written:
        return thread, ""
    if not thread or not thread.turns:
        return None, written
    ended = replace(thread, turns=(*thread.turns, Turn("other", written)))
    return ended, written if is_finding(written) else ""


def _openness(preset: Preset, table: Table) -> Callable[[Row], bool]:
    is_open, has_ended = holds(preset.open, table), holds(preset.ended, table)
    return (lambda row: is_open(row) or not has_ended(row)) if table.find(*preset.ended) else is_open


def _project(preset: Preset, table: Table) -> Callable[[Row], str]:
    name = next((name for name in preset.project if table.find(name)), None)
    if name is None:
        return lambda row: ""
    column, pattern = table.column(name), re.compile(preset.project[name])
    return lambda row: found[1] or "" if (found := pattern.search(column.text(row))) else ""
