"""The command line. Each command parses its arguments, calls one function and prints the result.

At its top, a module here imports only click, the standard library and its neighbours, so `--help` is quick.
"""

import gc
import sys
from importlib import import_module
from pkgutil import iter_modules

from blindtest.cli.app import cli

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")  # Each adds its commands to `cli`.


def main() -> None:
    # A command makes many small records and few cycles, so the collector's usual pace only costs time.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="blindtest")
    finally:
        gc.freeze()  # Else Python would search them all for cycles once more as it exits.
