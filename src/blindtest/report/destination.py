"""Where a report or an export may be written."""

from pathlib import Path

from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.store import Store


def prepare(store: Store, path: Path, suffixes: tuple[str, ...]) -> Path:
    """The real file to write, with its folder made. A slip of the hand must not cost another kind of file."""
    target = path.resolve()
    example = f"Name a file that ends in {suffixes[0]}."
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not an ordinary file. {example}")
    for folder in (*layout.RECORDED, *layout.GENERATED):
        if target.is_relative_to(store.root / folder):
            raise InputError(
                f"{path} would lie among the ledger's own files in {folder}/. Write it elsewhere."
            )
    if target.exists() and target.stat().st_size and target.suffix.lower() not in suffixes:
        raise InputError(f"{path} exists and is another kind of file, so it is not replaced. {example}")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target
