"""The errors that a user is meant to read. Each says where, what, and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class BlindtestError(Exception):
    """A failure that is explained in full by its message."""

    exit_code = 2


class InputError(BlindtestError):
    """Bad usage or a bad file. The ledger is unchanged."""


class CheckFailed(BlindtestError):
    """A check or gate did not pass, or a frozen file is not what was recorded."""

    exit_code = 1


class Incomplete(BlindtestError):
    """Some work is unfinished. What was finished is kept, and the same command resumes it."""

    exit_code = 3


def some(names: Iterable[str], limit: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    listed = list(names)
    shown = ", ".join(f'"{name if len(name) <= 80 else name[:79] + "…"}"' for name in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit} more"


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "no such thing": the nearest name, or else the choices."""
    choices = list(known)
    if near := get_close_matches(name, choices, n=1):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from {some(choices, 12)}." if choices else "There are none yet."
