"""Blind backtests of competing strategies, with the evidence kept in git.

The names below are the public interface. They are imported when first used, so the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from blindtest.version import __version__

if TYPE_CHECKING:
    from blindtest.api import Ledger, Options, Watcher
    from blindtest.errors import BlindtestError, CheckFailed, Incomplete, InputError

__all__ = [
    "BlindtestError",
    "CheckFailed",
    "Incomplete",
    "InputError",
    "Ledger",
    "Options",
    "Watcher",
    "__version__",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'blindtest' has no attribute {name!r}")
    errors = import_module("blindtest.errors")
    return getattr(errors if hasattr(errors, name) else import_module("blindtest.api"), name)
