"""The panel, judge and truth that a command works with."""

from dataclasses import dataclass, field
from functools import cache, cached_property

from blindtest.backtest.contamination import Squash, find_contamination
from blindtest.backtest.contamination.folding import squash
from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.past_cases import PastCases
from blindtest.errors import Incomplete
from blindtest.judges.ranking import RankingSettings
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.store import Store
from blindtest.records.runs import Contamination
from blindtest.records.tasks import TASKS
from blindtest.text.plurals import count


@dataclass(frozen=True)
class Group:
    """What runs must share to be ranked together."""

    panel: StoredPanel
    judge: LoadedManifest
    truth: str
    _searched: dict[str, tuple[Contamination, ...]] = field(default_factory=dict, init=False)
    _squashed: Squash = field(default_factory=lambda: cache(squash), init=False)

    @property
    def depth(self) -> int | None:
        """Retrieval: how many results the judge looks at."""
        settings = self.judge.settings
        return settings.depth if isinstance(settings, RankingSettings) else getattr(settings, "k", None)

    @cached_property
    def past_cases(self) -> PastCases:
        """Strategies are shown the truth that they are graded against."""
        return PastCases.current(self.panel.dataset, self.truth)

    def has_run(self, attempt: str) -> bool:
        return self.panel.dataset.store.exists(layout.run(self.run_id(attempt)))

    def run_id(self, attempt: str) -> str:
        return f"{attempt}__{self.judge.id}__{self.truth}"

    def require_nothing_erased(self) -> None:
        """Stop if another command has erased a case since the panel was read."""
        dataset, erased = self.panel.dataset, self.panel.dataset.erased
        with dataset.store.transaction():
            if StoredDataset(dataset.store, dataset.id).erased != erased:
                raise Incomplete(
                    "A case was erased in the meantime, so nothing was recorded. Give the command again."
                )

    def contamination(self, strategy: LoadedManifest) -> tuple[Contamination, ...]:
        """The panel's own text in a strategy's files. They are searched once, and the user is told."""
        panel, folder = self.panel, strategy.folder
        if strategy.id not in self._searched:
            found = find_contamination(
                folder.contents, panel.cases, panel.truths(self.truth), panel.dataset.task, self._squashed
            )
            for finding in found:
                what = finding.found.replace("-", " ")
                panel.dataset.store.note(
                    f"Contamination: {folder.path}/{finding.file} holds the {what} of "
                    f"{len(finding.cases):,} of the panel's {count(len(panel.cases), 'case')}. "
                    "The board will show it."
                )
            self._searched[strategy.id] = found
        return self._searched[strategy.id]


def load_group(store: Store, panel: str, judge: str | None, truth: str | None) -> Group:
    """The panel, with the judge that fits its task and the newest truth unless others are named."""
    stored = load_panel(store, panel)
    task = stored.dataset.task
    manifest = load_manifest(store, "judge", judge or TASKS[task].default_judge, task)
    return Group(stored, manifest, stored.dataset.version(truth))
