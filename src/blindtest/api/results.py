"""Results: `status`, `board`, `show`, `compare`, `report`, `export` and `validate`.

Only `board` changes the ledger, and any method that is asked for a look at the holdout.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import msgspec

from blindtest.api.arguments import CaseId, File, Names, as_names, checked
from blindtest.api.base import Commands
from blindtest.api.options import DEFAULT_OPTIONS, Options
from blindtest.ledger.runs import find_run, run_ids
from blindtest.ledger.store import Store
from blindtest.records.events import Event
from blindtest.records.manifests import RankBy

if TYPE_CHECKING:
    from blindtest.records.comparisons import Comparison
    from blindtest.records.leaderboard import Leaderboard
    from blindtest.records.scores import Scorecard
    from blindtest.scoring.evidence import Evidence
    from blindtest.studies.results.details import CaseDetails, RunDetails
    from blindtest.studies.upkeep.status import Status
    from blindtest.validation.problems import Validation


class ResultCommands(Commands):
    @checked
    def status(self) -> Status:
        """What the ledger holds, what is stale, unfinished or uncommitted, and what to do next."""
        from blindtest.studies.upkeep.status import status

        return status(self._store())

    @checked
    def board(
        self, *, rank_by: RankBy | None = None, panel: str | None = None, by: str | None = None
    ) -> Leaderboard:
        """Write every generated file anew, and return the leaderboard, or one `panel`'s groups.

        `by` is a tag's column or "month", and gives each group its standings for every value.
        """
        from blindtest.studies.results.breakdown import rebuild_board

        return rebuild_board(self._store(), rank_by, panel, by)

    @checked
    def leaderboard(
        self, *, rank_by: RankBy | None = None, panel: str | None = None, by: str | None = None
    ) -> Leaderboard:
        """The leaderboard as `board` gives it, without writing the generated files."""
        from blindtest.studies.results.breakdown import board_of

        return board_of(self._store(), rank_by, panel, by)

    @checked
    def runs(self) -> list[str]:
        """The id of every run."""
        return run_ids(self._store())

    @checked
    def scorecard(self, run: str) -> Scorecard:
        """How a run came out, with people's overrides applied."""
        from blindtest.scoring.scorecard import score

        store = self._store()
        return score(_evidence(store, [run])[0], store.live(Event)).card

    @overload
    def show(
        self, run: str, case: None = None, *, holdout: bool = False, identifier_pattern: str | None = None
    ) -> RunDetails: ...

    @overload
    def show(self, run: str, case: CaseId, *, holdout: bool = False) -> CaseDetails: ...

    @checked
    def show(
        self,
        run: str,
        case: CaseId | None = None,
        *,
        holdout: bool = False,
        identifier_pattern: str | None = None,
    ) -> RunDetails | CaseDetails:
        """A run's scorecard, cases and errors, or one case in full. `holdout` is recorded as a look.

        `identifier_pattern` tells a retrieval run's identifier-phrased questions from the others.
        """
        from blindtest.studies.results.details import case_details, run_details

        store = self._store()
        [evidence] = _evidence(store, [run])
        if case is None:
            return run_details(store, evidence, holdout=holdout, pattern=identifier_pattern)
        return case_details(store, evidence, str(case), holdout=holdout)

    @checked
    def compare(self, a: str, b: str, *, rule: str | None = None) -> Comparison:
        """Pair two runs by case. `better` counts the cases where `a` beats `b`."""
        from blindtest.backtest.score import cached_scores
        from blindtest.scoring.compare import compare

        store = self._store()
        first, second = _evidence(store, [a, b])
        return compare(
            first, second, store.live(Event), rule=rule, scored=cached_scores(store, run_ids(store))
        )

    @checked
    def report(self, file: File | None = None, *, summary: bool = False, holdout: bool = False) -> Path:
        """Write one HTML file, by default report.html in the ledger's folder, and return its path.

        `summary` leaves out all case text. `holdout` adds the holdout's, and is recorded as a look.
        """
        from blindtest.api.html_report import write_report

        return write_report(self._store(), None if file is None else Path(file), summary, holdout)

    @checked
    def export(
        self,
        runs: Names = (),
        *,
        format: Literal["csv", "jsonl"] | None = None,
        output: File | None = None,
        holdout: bool = False,
    ) -> str:
        """Each case's result in these runs, or in all that are not retracted, as CSV or JSON Lines.

        The text is returned, and written to `output` if that is given. `holdout` is recorded as a look.
        """
        from blindtest.api.exports import export_text, write_export

        if output is None:
            return export_text(self._store(), as_names(runs), format or "csv", holdout)
        return write_export(self._store(), as_names(runs), Path(output), format, holdout)

    @checked
    def rows(self, runs: Names | None = None) -> list[dict[str, Any]]:
        """One plain row for each case of these runs, or of all, ready for `pandas.DataFrame` or Polars."""
        from blindtest.backtest.results import case_results

        store = self._store()
        loaded = _evidence(store, run_ids(store) if runs is None else as_names(runs))
        rows = [row for evidence in loaded for row in case_results(evidence, store.live(Event))]
        return msgspec.json.decode(msgspec.json.encode(rows), type=list[dict[str, Any]])

    @checked
    def validate(
        self,
        *,
        base: str | None = None,
        replay: bool = False,
        require_replay: bool = False,
        options: Options | None = DEFAULT_OPTIONS,
    ) -> Validation:
        """Check the ledger, and its history against the git ref `base`. Read `.ok` and `.problems`."""
        from blindtest.validation import validate

        store = Store(self.root, self._watcher)
        return validate(
            store, options or DEFAULT_OPTIONS, base=base, replay=replay, require_replay=require_replay
        )


def _evidence(store: Store, runs: Sequence[str]) -> list[Evidence]:
    from blindtest.backtest.evidence import EvidenceLoader

    loader = EvidenceLoader(store)
    return [loader.evidence(find_run(store, run)) for run in runs]
