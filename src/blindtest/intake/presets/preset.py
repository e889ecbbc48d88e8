"""What a preset says, and reading one from its TOML file. docs/trackers.md describes each key."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from blindtest.errors import InputError, suggest
from blindtest.intake.cases.layout import present
from blindtest.records.base import Record
from blindtest.tables import Row, Table
from blindtest.tables.reading import open_input

NO_PRESET = "none"

Names = tuple[str, ...]
"""The spellings of one column. The first that the file has is used, unless a field says otherwise."""
Condition = dict[str, str]
"""Regular expressions by column. It holds for a row if any of them matches its whole cell, in any case."""

_SPEAKERS = ("author", "user", "from", "sender", "by", "author_id", "user_id", "role")
_ROLES = dict.fromkeys(_SPEAKERS, "reporter|requester|customer|user")
_BOTS = {"isMinimized": "true", "author.is_bot": "true", "author.type": "bot", "user.type": "bot"}


class Comments(Record):
    """How a tracker writes comments. The defaults are the usual names."""

    columns: Names = ()
    """All the export's columns that hold them."""
    header: str = ""
    """For comments in plain text: what starts each one. It may have the groups `author` and `date`."""
    remove: str = ""
    newest_first: bool = False
    first_is_body: bool = False
    count: Names = ()
    """The export's column that says how many a ticket has."""
    join: dict[str, str | Names] = {}
    """For a file of comments: its column that names the ticket, and the export's column with that name."""
    join_length: int | None = None
    """Only so many characters of those names count."""
    text: Annotated[Names, msgspec.Meta(min_length=1)] = ("body", "text", "content", "message", "comment")
    author: Names = _SPEAKERS
    date: Names = ("date", "created_at", "created", "timestamp", "time")
    from_reporter: Condition = msgspec.field(default_factory=_ROLES.copy)
    automatic: Condition = msgspec.field(default_factory=_BOTS.copy)

    def __post_init__(self) -> None:
        _check(self.header, self.remove, *self.from_reporter.values(), *self.automatic.values())


class MergedFix(Record):
    """A fix was merged if the resolution matches, and so does either a comment or the row."""

    resolution: str = ""
    comment: str = ""
    row: Condition = {}

    def __post_init__(self) -> None:
        _check(self.resolution, self.comment, *self.row.values())


class Preset(Record):
    recognise: tuple[Names, ...] = ()
    """A file is this tracker's if it has one column of each list, and none of `unless`."""
    unless: Names = ()
    advice: str = "Export tickets that have ended"
    page_sizes: tuple[int, ...] = ()
    help_desk: bool = False

    id: Names = ()
    title: Names = ()
    body: Names = ()
    remove: str = ""
    opened: Names = ()
    closed: Names = ()
    """The first that is filled is used."""
    reporter: Names = ()
    """All are used."""
    owner: Names = ()
    labels: Names = ()
    project: dict[str, str] = {}
    """By column, a regular expression whose first group is what the id is unique within."""

    resolution: Names = ()
    rename: dict[str, str] = {}
    lower_case: bool = False
    finding: Names = ()
    open: Condition = {}
    ended: Condition = {}
    """Where the file has any of these columns, every other row is open."""
    closed_by_bot: Condition = {}
    pull_request: Condition = {}
    merged_fix: MergedFix = msgspec.field(default_factory=MergedFix)
    comments: Comments = msgspec.field(default_factory=Comments)

    def __post_init__(self) -> None:
        conditions = (self.project, self.open, self.ended, self.closed_by_bot, self.pull_request)
        _check(self.remove, *(pattern for condition in conditions for pattern in condition.values()))
        if not all(re.compile(pattern).groups for pattern in self.project.values()):
            raise ValueError("Each regular expression under `project` needs a group")

    @property
    def headers(self) -> Iterator[str]:
        """The names by which the header is found under any title rows."""
        for names in (*self.recognise, self.id, self.title, self.body, self.resolution, self.finding):
            yield from names

    def fits(self, table: Table) -> bool:
        return bool(self.recognise) and all(table.find(*names) for names in self.recognise)


def holds(condition: Condition, table: Table) -> Callable[[Row], bool]:
    """The condition as a test of the table's rows."""
    tests = [
        (column, re.compile(pattern, re.IGNORECASE | re.DOTALL))
        for name, pattern in condition.items()
        for column in present(table, name)
    ]
    return lambda row: any(pattern.fullmatch(column.id(row)) for column, pattern in tests)


@cache
def built_in() -> Mapping[str, Preset]:
    return {path.stem: _read(path) for path in sorted(Path(__file__).with_name("trackers").glob("*.toml"))}


def load_preset(name: str) -> Preset:
    """A built-in preset by its name, or the user's own by its path."""
    if name.lower().endswith(".toml"):
        return _read(Path(name))
    if name not in built_in():
        hint = suggest(name, [*built_in(), NO_PRESET])
        raise InputError(f'There is no preset "{name}". {hint} A preset of your own is a .toml file.')
    return built_in()[name]


def _read(path: Path) -> Preset:
    text = open_input(path).text
    try:
        return msgspec.convert(_with_lists(tomllib.loads(text), Preset()), Preset)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}. Correct the preset; docs/trackers.md lists its keys.") from None


def _with_lists(value: Any, default: object) -> Any:
    """One name may stand for a list of one."""
    if isinstance(value, dict) and isinstance(default, Record):
        return {key: _with_lists(item, getattr(default, key, None)) for key, item in value.items()}
    return [value] if isinstance(value, str) and isinstance(default, tuple) else value


def _check(*patterns: str) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"'{pattern}' is not a regular expression ({error})") from None
