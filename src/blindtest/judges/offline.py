"""What the built-in judges of text share: a pinned revision, and one ruling per item."""

from abc import abstractmethod

from blindtest.records.runs import Item, Ruling
from blindtest.runtime.engine import Engine, Settings
from blindtest.runtime.work import Work, run_inline

REVISION = 1

NO_ANSWER = Ruling("wrong", "The answer is empty.")
ADDS_NOTHING = Ruling("unverifiable", "The truth adds nothing to the input.", undecided="truth")


class OfflineSettings(Settings, kw_only=True, omit_defaults=False):
    revision: int = REVISION
    """The version of the algorithm. One revision gives the same grades in every release."""

    def __post_init__(self) -> None:
        if self.revision != REVISION:
            raise ValueError(
                f"this release has no revision {self.revision} of the judge. "
                f"Upgrade blindtest, or use revision {REVISION}"
            )


class OfflineJudge(Engine[OfflineSettings, Item, Ruling]):
    """A judge whose grade depends on the one item and on nothing else."""

    settings_type = OfflineSettings
    tasks = ("diagnosis", "verdict")

    def run(self, work: Work[Item, Ruling]) -> None:
        run_inline(work, self.rule)

    @abstractmethod
    def rule(self, item: Item) -> Ruling:
        """Grade one answer."""


def answer_text(item: Item) -> str:
    """The answer without surrounding space. A ranked list is no text, so it counts as empty."""
    return item.answer.strip() if isinstance(item.answer, str) else ""
