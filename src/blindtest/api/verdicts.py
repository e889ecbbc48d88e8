"""Verdicts: `triage`, `amend`, `tune` and `shadow`."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from blindtest.api.arguments import ArgumentError, CaseId, checked
from blindtest.api.base import Commands
from blindtest.api.notebook import show_as_tables

if TYPE_CHECKING:
    from blindtest.studies.verdicts.amend import AmendedStrategy
    from blindtest.studies.verdicts.shadow import Shadow
    from blindtest.studies.verdicts.triage import Mistake, TriageResult
    from blindtest.studies.verdicts.tune import Tuning


class VerdictCommands(Commands):
    @overload
    def triage(self, run: str, *, holdout: bool = False) -> TriageResult: ...

    @overload
    def triage(
        self,
        run: str,
        case: CaseId,
        bucket: str | None = None,
        *,
        note: str = "",
        amendment: str = "",
        live_gap: bool = False,
        holdout: bool = False,
    ) -> Mistake: ...

    @checked
    def triage(
        self,
        run: str,
        case: CaseId | None = None,
        bucket: str | None = None,
        *,
        note: str = "",
        amendment: str = "",
        live_gap: bool = False,
        holdout: bool = False,
    ) -> TriageResult | Mistake:
        """List a run's errors with a proposed bucket each, or confirm the bucket of one `case`.

        `bucket` is "era", "weak-truth" or "miss", and by default the proposed one. `holdout` is a look.
        """
        from blindtest.studies.verdicts.triage import confirm, list_errors

        if case is not None:
            return confirm(
                self._store(),
                run,
                str(case),
                bucket,
                note,
                amendment=amendment,
                live_gap=live_gap,
                holdout=holdout,
            )
        if bucket or note or amendment or live_gap:
            raise ArgumentError(
                "triage(): bucket, note, amendment and live_gap are about one error. Add case=."
            )
        return list_errors(self._store(), run, holdout=holdout)

    @checked
    def amend(self, run: str, *, fork: str | None = None, holdout: bool = False) -> AmendedStrategy:
        """Fork a run's strategy under the id `fork`, with the amendments from its triage in the prompt."""
        from blindtest.studies.verdicts.amend import amend

        return amend(self._store(), run, fork=fork, holdout=holdout)

    @checked
    def tune(
        self,
        dev_run: str,
        *,
        floor: float = 0.8,
        margin: float = 0.0,
        by: str | None = None,
        positive: str | None = None,
        holdout: str | None = None,
        write: bool = False,
        accept_no_skill: str | None = None,
    ) -> Tuning:
        """Find the confidence at which each rule may act alone, with a precision of at least `floor`.

        `holdout` is a run to prove the thresholds on, which is a look. `write` records the decision.
        `accept_no_skill` is a reason, recorded with it, to let rules act that do not beat their base rate.
        """
        from blindtest.studies.verdicts.tune import Tuning, tune

        show_as_tables(Tuning)
        return tune(
            self._store(),
            dev_run,
            floor=floor,
            margin=margin,
            by=by,
            positive=positive,
            holdout=holdout,
            write=write,
            accept_no_skill=accept_no_skill,
        )

    @checked
    def shadow(self, strategy: str) -> Shadow:
        """Test a strategy's recorded thresholds on forward cases. It may be asked every day.

        `passed` is false when an acting rule is shown to be under its floor.
        """
        from blindtest.studies.verdicts.shadow import Shadow, shadow

        show_as_tables(Shadow)
        return shadow(self._store(), strategy)
