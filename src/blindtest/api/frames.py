"""Taking a data frame or a list of dicts wherever a method takes a file."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from blindtest.api.arguments import ArgumentError, File
from blindtest.errors import some


@runtime_checkable
class DataFrame(Protocol):
    """A frame of pandas, Polars or Arrow."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def columns(self) -> Sized: ...


Data = File | DataFrame | Iterable[Mapping[str, object]]
DataOrFiles = File | DataFrame | Iterable[File | Mapping[str, object]]


@contextmanager
def as_files(data: DataOrFiles) -> Iterator[list[Path]]:
    """The files that are named, or else a temporary one of the rows, so that all go through one reader."""
    from blindtest.runtime.temporary_folders import private_folder
    from blindtest.tables.frames import frame_rows, rows_as_json

    if isinstance(data, DataFrame):
        name, rows = "the data frame", frame_rows("the data frame", data)
    else:
        items: list[Any] = [data] if isinstance(data, str | PathLike) else list(data)
        if not (dicts := sum(isinstance(item, Mapping) for item in items)):
            if len(items) > 1 and not any(map(exists, items)):
                raise ArgumentError(
                    f"None of these is a file: {some(map(str, items), 3)}. Check the paths. "
                    "A series or a dict of columns must go through pandas.DataFrame first."
                )
            yield [Path(item) for item in items]
            return
        if dicts < len(items):
            raise ArgumentError("The list holds both dicts and files. Give one kind at a time.")
        name, rows = "the list", items
    with private_folder() as folder:
        (folder / name).write_bytes(rows_as_json(name, rows))
        yield [folder / name]
