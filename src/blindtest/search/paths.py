"""The one key on which paths are compared."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import PurePosixPath
from unicodedata import normalize


@lru_cache(maxsize=1 << 16)
def path_key(path: str) -> str:
    """Lower case, forward slashes, no leading `./` and no trailing `.md`: `./FOO.MD` is `foo`."""
    # macOS lists names with their accents decomposed, while people type them composed.
    parts = normalize("NFC", path).lower().replace("\\", "/").split("/")
    start = next((place for place, part in enumerate(parts) if part != "."), 0)
    return "/".join(parts[start:]).removesuffix(".md")


def bare_name(path: str) -> str:
    """`part/184.txt` is the document `184`."""
    return path_key(PurePosixPath(path).stem)


def has_id(path: str, id: str) -> bool:
    """Whether a result is the document with this id, or a file that is named after it."""
    *_, name = path.replace("\\", "/").split("/")
    stem, _, ending = name.rpartition(".")
    return path == id or (stem == id and ending.isalpha())


def by_key(paths: Iterable[str], key: Callable[[str], str] = path_key) -> dict[str, list[str]]:
    """The paths under each key. More than one is a collision: no result can tell them apart."""
    grouped = defaultdict(list)
    for path in paths:
        grouped[key(path)].append(path)
    return dict(grouped)
