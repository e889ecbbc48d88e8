"""The next version of a strategy: a fork whose prompt says what its backtest taught."""

import re
from collections.abc import Sequence

from blindtest.backtest.authoring import new
from blindtest.backtest.board import record_event
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.store import Store, now
from blindtest.records.base import MAX_ID_LENGTH, Result
from blindtest.records.decisions import Amendment, Triage
from blindtest.studies.holdout.looks import open_cases
from blindtest.studies.verdicts.triage import confirmed, is_error
from blindtest.studies.verdicts.verdict_run import load_verdicts
from blindtest.text.plurals import count

MARK = "backtest amendment"
_HEADING = "## Amendments"


class AmendedStrategy(Result):
    """A fork, and what went into it."""

    run: str
    strategy: str
    forked_from: str
    prompt: str
    """Its path in the ledger."""
    amendments: tuple[str, ...]
    cases: tuple[str, ...]
    """Later runs on these are in-sample."""
    notes: tuple[str, ...]


def amend(store: Store, run: str, *, fork: str | None = None, holdout: bool = False) -> AmendedStrategy:
    """Fork a run's strategy, and add to its prompt what people wrote about its misses, and nothing else."""
    with store.transaction():
        evidence, rows = load_verdicts(EvidenceLoader(store), run)
        run, parent = evidence.run.id, evidence.attempt.strategy
        triaged = confirmed(store, run, rows)
        allowed = {row.case for row in rows if holdout or row.split == "dev"}
        taken = [event for event in triaged.values() if teaches(event) and event.case in allowed]
        notes = _left_out(list(triaged.values()), len(taken), sum(map(is_error, rows)))
        if not taken:
            how = f"Confirm one with `blindtest triage {run} CASE miss --note TEXT --amendment TEXT`."
            raise InputError(" ".join([f"{run} has no confirmed miss to learn from.", *notes, how]))
        cases, texts = tuple(event.case for event in taken), tuple(dict.fromkeys(map(lesson, taken)))
        if fork is None:
            _refuse_repeat(store, run, cases, texts)
            fork = next_fork_id(parent, folder_ids(store, "strategy"))
        new(store, "strategy", fork, forked_from=parent)
        prompt = f"{layout.folder('strategy', fork)}/prompt.md"
        if (before := store.bytes_of(prompt)) is None:
            notes.append(
                f"{parent} has no prompt.md, so the fork got a new one with the amendments alone. "
                f"The {evidence.strategy.engine} engine does not read that file by itself: carry them into "
                "the fork's code, knowledge or service before you run it."
            )
        store.write(prompt, _with_amendments(before or b"", texts, prompt))
        open_cases(store, evidence, cases, holdout=holdout)
        record_event(store, Amendment(run, fork, evidence.dataset.id, cases, texts))
    if unworded := sum(not event.amendment for event in taken):
        notes.append(f"For {count(unworded, 'case')} no --amendment was given, so the note stands in for it.")
    return AmendedStrategy(run, fork, parent, prompt, texts, cases, tuple(notes))


def teaches(triage: Triage) -> bool:
    return triage.bucket == "miss" or triage.live_gap


def lesson(triage: Triage) -> str:
    """The amendment as one line, or else the note."""
    return " ".join((triage.amendment or triage.why).split())


def next_fork_id(id: str, taken: Sequence[str]) -> str:
    """`gate` and `gate-v1` are followed by `gate-v2`, or by the first later version that is free."""
    versioned = re.fullmatch(r"((?:.*[-._])?v)(\d{1,6})", id)
    stem, number = (versioned[1], int(versioned[2]) + 1) if versioned else (f"{id}-v", 2)
    while f"{stem}{number}" in taken:
        number += 1
    if len(fork := f"{stem}{number}") > MAX_ID_LENGTH:
        raise InputError(f'"{fork}" is too long for an id. Name the fork with --as.')
    return fork


def _left_out(triaged: Sequence[Triage], taken: int, errors: int) -> list[str]:
    eras = sum(event.bucket == "era" and not event.live_gap for event in triaged)
    reasons = [
        (sum(map(teaches, triaged)) - taken, "holdout case", "--holdout takes them in, and counts as a look"),
        (eras, "era artifact", "not confirmed with --live-gap"),
        (errors - len(triaged), "error", "not triaged"),
    ]
    return [f"Left out {count(n, what)}: {why}." for n, what, why in reasons if n]


def _refuse_repeat(store: Store, run: str, cases: tuple[str, ...], texts: tuple[str, ...]) -> None:
    for event in store.live(Amendment).values():
        same = (event.run, event.cases, event.texts) == (run, cases, texts)
        if same and store.exists(layout.manifest("strategy", event.strategy)):
            raise InputError(
                f"{layout.folder('strategy', event.strategy)} has these amendments already. "
                "Run that strategy, or name another fork with --as."
            )


def _with_amendments(prompt: bytes, texts: Sequence[str], place: str) -> bytes:
    try:
        old = prompt.decode()
    except UnicodeDecodeError:
        raise InputError(f"{place} would not be UTF-8 text. Fork the strategy, and save it so.") from None
    headings = [line.rstrip() for line in old.splitlines() if line.startswith("#")]
    opening = [] if headings[-1:] == [_HEADING] else [*([""] if old else []), _HEADING, ""]
    lines = [*opening, *(f"- {text} ({MARK}, {now()[:10]})" for text in texts)]
    end = "\r\n" if "\r\n" in old else "\n"
    kept = old if old.endswith("\n") or not old else old + end
    return (kept + "".join(line + end for line in lines)).encode()
