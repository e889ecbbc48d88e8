"""Computed values that are kept outside git, each under a key of all that it was computed from."""

from typing import TypeVar

import msgspec

from blindtest.ledger import atomic
from blindtest.ledger.files import Files

T = TypeVar("T")


def read_cached(files: Files, name: str, key: str, kind: type[T]) -> T | None:
    try:
        found, _, value = (files.cache / name).read_bytes().partition(b"\n")
        return msgspec.msgpack.decode(value, type=kind) if found == key.encode() else None
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def write_cached(files: Files, name: str, key: str, value: object) -> None:
    path = files.cache / name
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic.write_one(path, b"%b\n%b" % (key.encode(), msgspec.msgpack.encode(value)))
