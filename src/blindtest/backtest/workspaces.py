"""Which commit each case's workspace is at, and whether a mount shows later ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from blindtest.backtest.access import exports, require_grants
from blindtest.backtest.engines import LoadedManifest
from blindtest.backtest.options import Options
from blindtest.errors import InputError, some
from blindtest.ledger import layout
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt, LaterCommits, Prediction, Predictions
from blindtest.records.cases import Case
from blindtest.records.dependencies import Dependencies, newest_commits
from blindtest.runtime.workspace.repository import Repository


@dataclass(frozen=True)
class Workspaces:
    """A strategy's repository, and the cases of a panel that are not erased."""

    store: Store
    strategy: str
    repository: Repository
    cases: Sequence[Case]

    @cached_property
    def commits(self) -> dict[str, str]:
        """By case: its own commit, or else the last before the day it was opened. Some may have neither."""
        named = self.repository.find({case.commit for case in self.cases if case.commit})
        found = {
            case.id: named.get(case.commit)
            if case.commit
            else case.date and self.repository.last_before(case.date)
            for case in self.cases
        }
        return {case: commit for case, commit in found.items() if commit}

    def checked_commits(self) -> dict[str, str]:
        """As `commits`, once every case is known to have one that is fit to be shown."""
        if problem := next(self._problems(), None):
            raise InputError(f"{self.strategy}: {problem}")
        if later := self.later_than_opening({c.id: self.commits[c.id] for c in self.cases if c.commit}):
            self.store.note(
                f"Warning: the commit of {some(later)} is from after the day the case was opened. "
                "If it is the fix, import its parent as the commit."
            )
        return self.commits

    def moved(self, predictions: Sequence[Prediction]) -> list[str]:
        """The cases that were answered at another commit than they would be now."""
        asked = {case.id for case in self.cases}
        return [p.case for p in predictions if p.case in asked and p.commit != self.commits.get(p.case)]

    def later_than_opening(self, commits: Mapping[str, str]) -> list[str]:
        """The cases whose commit among these has history from after the day they were opened."""
        present = self.repository.find(set(commits.values()))
        days = self.repository.newest_days(present.values())
        return [
            c.id
            for c in self.cases
            if c.date and days.get(present.get(commits.get(c.id, ""), ""), "") > c.date
        ]

    def _problems(self) -> Iterator[str]:
        folder, lacking = self.repository.folder, [case for case in self.cases if case.id not in self.commits]
        if unknown := [case for case in lacking if case.commit]:
            yield (
                f'{folder} has no commit "{unknown[0].commit}", so there is no workspace for '
                f'{some([case.id for case in unknown])}. Fetch it, or correct "workspace".'
            )
        if undated := [case.id for case in lacking if not case.date]:
            yield (
                f'"workspace" needs a commit or a date, and there is neither for {some(undated)}. '
                "Import the cases with `--commit COLUMN` or `--date COLUMN`."
            )
        if lacking:
            yield (
                f"HEAD of {folder} has no commit from before {some([case.id for case in lacking])} opened. "
                "Fetch its whole history, or draw a panel of later cases with `blindtest panel --since`."
            )
        commits = set(self.commits.values())
        if commit := self.repository.first_to_hold(commits, layout.CONFIG, exports(self.store)):
            yield (
                f"the workspace could give the truth away: commit {commit[:12]} of {folder} holds a ledger "
                "or an export. Keep those in another repository, or draw a panel of earlier cases."
            )


def open_workspaces(
    store: Store, strategy: LoadedManifest, panel: StoredPanel, options: Options
) -> Workspaces | None:
    """None if the strategy does not have the setting. To read the repository needs the owner's grant."""
    if not (name := strategy.settings.repository()):
        return None
    path, erased = strategy.folder.path, panel.dataset.erased
    require_grants(store, path, [f"workspace:{name}"], options)
    try:
        repository = Repository.open(name, store.root)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Workspaces(store, path, repository, [case for case in panel.cases if case.id not in erased])


def moved_since(store: Store, strategy: LoadedManifest, attempt: Attempt, options: Options) -> list[str]:
    """A phrase, if any case would now get another commit than it was answered at."""
    used_one = strategy.settings.repository() and attempt.blinding != "attested"
    if not (
        workspaces := used_one and open_workspaces(store, strategy, load_panel(store, attempt.panel), options)
    ):
        return []
    moved = workspaces.moved(store.read(layout.predictions(attempt.id), Predictions).predictions)
    return [f"the workspace is at another commit for {some(moved)}"] if moved else []


def later_commits(dependencies: Dependencies, cases: Sequence[Case]) -> LaterCommits | None:
    """The mount that may hold the most fixes. A case that names a commit and has no date counts too."""
    if not (days := newest_commits(dependencies)):
        return None
    mount, day = max(days.items(), key=lambda pair: pair[1])
    earlier = sum(case.date <= day if case.date else bool(case.commit) for case in cases)
    return LaterCommits(mount, day, earlier) if earlier else None
