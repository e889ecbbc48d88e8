"""Where each thing lies in a ledger. Paths are relative to its root and use forward slashes."""

from typing import Literal, NamedTuple

CONFIG = "blindtest.toml"
LOCAL_CONFIG = "blindtest.local.toml"
STATE = ".blindtest"
REPORT = "report.html"
TRANSCRIPTS, LOCAL_TRANSCRIPTS = TRANSCRIPT_FOLDERS = ("transcripts", f"{STATE}/transcripts")
BOARD_JSON = "scoreboard/leaderboard.json"
BOARD_MARKDOWN = "scoreboard/leaderboard.md"
THRESHOLDS = "scoreboard/thresholds"

RECORDED = ("datasets", "panels", "strategies", "judges", "distillers", "attempts", "runs", "events", "seals")
GENERATED = ("scoreboard", "schemas")
FROZEN_AS_FOLDERS = ("strategies", "judges", "distillers", "attempts", "runs")

Role = Literal["strategy", "judge", "distiller"]
FOLDER_OF: dict[Role, str] = {"strategy": "strategies", "judge": "judges", "distiller": "distillers"}


class RunName(NamedTuple):
    """The parts of a run's id."""

    strategy: str
    panel: str
    number: int
    judge: str
    truth: str

    @property
    def attempt(self) -> str:
        return f"{self.strategy}__{self.panel}__{self.number}"

    @classmethod
    def parse(cls, run: str) -> "RunName":
        strategy, panel, number, judge, truth = run.split("__")
        return cls(strategy, panel, int(number), judge, truth)


def strategy_of(id: str) -> str:
    """The strategy in the id of an attempt or a run. A strategy's own id is returned as it is."""
    return id.partition("__")[0]


def dataset(id: str) -> str:
    return f"datasets/{id}/dataset.json"


def cases(dataset: str, batch: str) -> str:
    return f"datasets/{dataset}/{batch}/cases.json"


def resolutions(dataset: str, batch: str, version: str) -> str:
    return f"datasets/{dataset}/{batch}/resolutions-{version}.json"


def panel(id: str) -> str:
    return f"panels/{id}.json"


def folder(role: Role, id: str) -> str:
    return f"{FOLDER_OF[role]}/{id}"


def manifest(role: Role, id: str) -> str:
    return f"{folder(role, id)}/{role}.json"


def attempt(id: str) -> str:
    return f"attempts/{id}/attempt.json"


def predictions(attempt: str) -> str:
    return f"attempts/{attempt}/predictions.json"


def run(id: str) -> str:
    return f"runs/{id}/run.json"


def grades(run: str) -> str:
    return f"runs/{run}/grades.json"


def control(run: str) -> str:
    return f"runs/{run}/control.json"


def scorecard(run: str) -> str:
    return f"runs/{run}/scorecard.json"


def thresholds(strategy: str) -> str:
    return f"{THRESHOLDS}/{strategy}.json"


def is_generated(path: str) -> bool:
    parts = path.split("/")
    return parts[0] in GENERATED or (parts[0] == "runs" and parts[2:] == ["scorecard.json"])


def unit(path: str) -> str:
    """What is frozen along with a file: the whole folder, where there is one for each id, else the file."""
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] in FROZEN_AS_FOLDERS else path


def seal(path: str) -> str:
    """The seal that covers a file or a unit."""
    return f"seals/{unit(path)}.json" if path.startswith(FROZEN_AS_FOLDERS) else f"seals/{path}"


def sealed_unit(seal: str) -> str:
    """The unit that a seal covers."""
    path = seal.removeprefix("seals/")
    return path.removesuffix(".json") if path.startswith(FROZEN_AS_FOLDERS) else path
