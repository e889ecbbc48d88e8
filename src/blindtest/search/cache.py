"""Where indexes and vectors are kept, and for how long."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

KEPT_SECONDS = 14 * 24 * 3600
"""Since the last use. Every edit to a corpus makes a new index, so without an end they would pile up."""


def place_in(cache: Path, texts: Iterable[str], *recipe: object) -> Path:
    """The path for what is made from these texts in this way. To ask for it counts as a use."""
    key = hashlib.sha256(repr(recipe).encode())
    for text in texts:
        key.update(text.encode() + b"\xff")
    place = cache / "search" / key.hexdigest()[:32]
    place.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # It is yet to be made.
        os.utime(place)
    _remove_unused(place.parent)
    return place


def _remove_unused(folder: Path) -> None:
    for entry in folder.iterdir():
        with suppress(OSError):  # Another process is removing it too.
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                (shutil.rmtree if entry.is_dir() else os.remove)(entry)
