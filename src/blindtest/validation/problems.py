"""What validation found."""

from collections.abc import Iterator
from contextlib import contextmanager

from blindtest.errors import InputError
from blindtest.ledger.files import Damaged
from blindtest.records.base import Result


class Problem(Result):
    file: str
    problem: str
    fix: str


class Remark(Result):
    """Something for a reviewer to know, which fails nothing."""

    file: str
    remark: str


class Validation(Result):
    ok: bool
    runs: int
    problems: tuple[Problem, ...]
    on_trust: tuple[Remark, ...]
    """Under `--base`: what is new and cannot be checked by a machine."""
    replayed: tuple[str, ...]
    not_replayed: tuple[Remark, ...]


class ValidationLog:
    """Gathers problems, so that one does not hide the next."""

    def __init__(self) -> None:
        self._problems: dict[tuple[str, str], Problem] = {}
        self.on_trust: list[Remark] = []
        self.replayed: list[str] = []
        self.not_replayed: list[Remark] = []
        self.from_other_releases: dict[str, str] = {}
        """The generated files that were compared by their figures alone, and the release that each names."""

    def add(self, damage: Damaged) -> None:
        self._problems[damage.file, damage.problem] = Problem(damage.file, damage.problem, damage.fix)

    def first(self, problem: str) -> Problem | None:
        return next((found for _, found in sorted(self._problems.items()) if found.problem == problem), None)

    @contextmanager
    def about(self, file: str) -> Iterator[None]:
        """Note what goes wrong inside, and carry on."""
        try:
            yield
        except Damaged as damage:
            self.add(damage)
        except InputError as error:
            self.add(Damaged(file, str(error).removeprefix(file).lstrip(":, "), "Then validate again."))
        except OSError as error:
            self.add(Damaged(file, f"cannot be checked: {error.strerror} ({error.filename or file})."))

    def result(self, runs: int) -> Validation:
        return Validation(
            ok=not self._problems,
            runs=runs,
            problems=tuple(problem for _, problem in sorted(self._problems.items())),
            on_trust=tuple(self.on_trust),
            replayed=tuple(self.replayed),
            not_replayed=tuple(self.not_replayed),
        )
