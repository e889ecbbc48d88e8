"""Who beats whom in a group, and the one sentence that says so."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from blindtest.records.leaderboard import Standing, Standings
from blindtest.records.scores import Doubt
from blindtest.scoring.contest import Contest
from blindtest.scoring.controls import Control
from blindtest.scoring.doubts import blocked, doubts, provisional, qualified
from blindtest.scoring.doubts.lead import Lead, NoLead
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import listed
from blindtest.stats.families import too_few
from blindtest.stats.intervals import rate_interval
from blindtest.stats.ranks import rank_ranges, victories
from blindtest.stats.rounding import rounded
from blindtest.text.plurals import count

Names = dict[str, str]
"""What each run of a group is called."""


def name_runs(runs: Sequence[Scored]) -> Names:
    attempts = Counter(run.card.strategy for run in runs)
    suffixes = [f" (attempt {run.number})" if attempts[run.card.strategy] > 1 else "" for run in runs]
    return {run.card.run: run.card.strategy + suffix for run, suffix in zip(runs, suffixes, strict=True)}


class _Conclusion(NamedTuple):
    leader: str | None
    claim: str
    doubts: tuple[Doubt, ...]


@dataclass(frozen=True)
class GroupStandings:
    """The runs of one group, to be tested against each other."""

    ranked: Sequence[Scored]
    """In the board's order, which settles ties."""
    contaminated: Sequence[Scored]
    """Those that stand, but hold too much of the panel to be ranked."""
    names: Names
    history: History
    control: Control | None
    tables: int = 1
    """How many tables of standings are read together, and so share the chance of a false victory."""

    def overall(self) -> tuple[Standings, tuple[Doubt, ...]]:
        """The standings on the whole panel, and the doubts that their sentence gives."""
        if not self.ranked:
            found = doubts(NoLead(self.contaminated), self.history)
            claim = "Nothing is ranked." if found else "Every run here was retracted, so nothing is ranked."
            return Standings("Overall", 0, None, qualified(claim, found), ()), found
        first = self.ranked[0]
        rows, result = self._test(Contest(range(first.card.n), first.families))
        sentence = qualified(result.claim, result.doubts)
        return Standings("Overall", first.card.n, result.leader, sentence, rows), result.doubts

    def strong_only(self) -> Standings | None:
        if not self.ranked or not any(strong := self.ranked[0].strong) or all(strong):
            return None
        cases = Contest([at for at, flag in enumerate(strong) if flag], self.ranked[0].families)
        return self._side_table(f"On the {count(sum(strong), 'case')} with strong truth", cases)

    def by_case(self) -> Standings | None:
        if not self.ranked or not too_few(self.ranked[0].families, math.comb(len(self.ranked), 2)):
            return None
        return self._side_table("If every case stood alone", Contest(range(self.ranked[0].card.n), None))

    def by_part(self, parts: Mapping[str, Sequence[int]]) -> tuple[Standings, ...]:
        """The standings on each named set of places, without erased cases, which later runs cannot answer."""
        if not self.ranked:
            return ()
        families, erased = self.ranked[0].families, set(self.ranked[0].erased)
        contests = {name: Contest(places, families).without(erased) for name, places in parts.items()}
        left = {name: contest for name, contest in contests.items() if contest.places}
        divided = replace(self, tables=len(left))
        return tuple(divided._side_table(name, contest) for name, contest in left.items())

    def _side_table(self, title: str, cases: Contest) -> Standings:
        """The group's own sentence gives the provisional doubts, so this one only says that it is so."""
        rows, result = self._test(cases)
        blocking = [doubt for doubt in result.doubts if doubt.blocks]
        opening = "Provisional. " if provisional(result.doubts) else ""
        return Standings(
            title, len(cases.places), result.leader, opening + qualified(result.claim, blocking), rows
        )

    def _test(self, cases: Contest) -> tuple[tuple[Standing, ...], _Conclusion]:
        """Figures are over all of `cases`, and every pair is tested on those that are not erased."""
        contest = cases.without(set(self.ranked[0].erased))
        tested = sorted(
            ((run, contest.series(run.weights)) for run in self.ranked), key=lambda one: -one[1].total
        )
        beaten = victories([series for _, series in tested], self.tables)
        rows = []
        for (run, series), rank_range in zip(tested, rank_ranges(beaten), strict=True):
            weights = series.weights if contest is cases else cases.series(run.weights).weights
            accuracy, interval = rounded(fmean(weights)), rate_interval(weights, cases.families)
            id, strategy = run.card.run, run.card.strategy
            rows.append(Standing(id, strategy, self.names[id], accuracy, interval, rank_range))
        return tuple(rows), self._conclude([run for run, _ in tested], beaten, contest)

    def _conclude(self, runs: Sequence[Scored], beaten: Sequence[set[int]], contest: Contest) -> _Conclusion:
        """The best run need not beat its own strategy's other attempts."""
        top, only = runs[0].card.strategy, "ranked strategy" if self.contaminated else "strategy"
        rivals = {index: run for index, run in enumerate(runs) if run.card.strategy != top}
        close = list(
            dict.fromkeys(run.card.strategy for index, run in rivals.items() if index not in beaten[0])
        )
        if rivals and not close:
            found = doubts(Lead(runs[0], list(rivals.values()), contest, self.control), self.history)
            if blocked(found):
                return _Conclusion(None, f"No leader, though {top} scores highest.", found)
            claim = f"{top} leads: it beats every other {only} by more than chance would explain."
            return _Conclusion(top, claim + self._unranked(), found)
        if not rivals:
            claim = f"{top} is the only {only} here, so there is nothing to rank it against."
        elif not any(beaten):
            claim = "These strategies cannot be told apart on this panel."
        else:
            claim = f"No single leader: {top} cannot be told apart from {listed(close)} on this panel."
        return _Conclusion(None, claim, doubts(NoLead([*runs, *self.contaminated]), self.history))

    def _unranked(self) -> str:
        names = [self.names[run.card.run] for run in self.contaminated]
        return f" Contaminated on most of the panel, and unranked: {listed(names)}." if names else ""
