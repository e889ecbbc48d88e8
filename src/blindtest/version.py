"""The release of the tool, and the version of the files that it writes."""

from functools import cache
from pathlib import Path

__version__ = "0.2.0"

FORMAT = 2

_SHAPES_GENERATED_FILES = (
    "errors.py",
    "records/*.py",
    "schemas/*.json",
    "scoring/**/*.py",
    "stats/*.py",
    "text/*.py",
)


@cache
def release_stamp() -> str:
    """What a generated file names as its writer: the version, and a hash of the code that shapes such files.

    blindtest is installed from git, where commits share a version. With the hash, two copies have the same
    stamp only if they write the same bytes.
    """
    import hashlib

    package, hashed = Path(__file__).parent, hashlib.sha256()
    for pattern in _SHAPES_GENERATED_FILES:
        for path in sorted(package.glob(pattern)):
            hashed.update(path.read_bytes())
    return f"{__version__}+{hashed.hexdigest()[:8]}"
