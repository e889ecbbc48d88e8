"""What the page shows of each group, for the readers that it is meant for."""

from collections.abc import Sequence
from functools import cached_property
from urllib.parse import urlencode

from msgspec.structs import replace

from blindtest.backtest.results import CaseResult, case_results
from blindtest.records.base import digest
from blindtest.records.decisions import Thresholds
from blindtest.records.leaderboard import Group, Row, Standings
from blindtest.records.parity import Misses
from blindtest.records.tasks import TASKS
from blindtest.records.thresholds import CurrentThresholds
from blindtest.records.truth import version_number
from blindtest.report.html import charts, trust, verdicts
from blindtest.report.html.contents import Audience, Breakdown, Contents
from blindtest.scoring.controls import CONSTANT
from blindtest.scoring.forward import ForwardCases
from blindtest.scoring.history import retractions
from blindtest.scoring.thresholds import in_force, newest_decisions
from blindtest.studies.holdout.disclosure import telling_tags
from blindtest.studies.results.ancestry import Ancestor
from blindtest.studies.verdicts.confidence import ConfidenceCalibration
from blindtest.text import printable

_UNNAMED_CONSTANT = "always the commonest label"
_WITH_REASONS = ("retracted:", "retired:")


class Section:
    """One group, with all that the templates draw of it."""

    def __init__(self, contents: Contents, group: Group) -> None:
        self.contents, self.audience = contents, contents.audience
        self.group = _without_quotes(group, self.audience)
        self.ranked = [row for row in self.group.rows if row.rank]
        self.runs = [(row, contents.evidence[row.run]) for row in self.group.rows if row.run]
        """The ranked runs, then the unranked ones."""
        self.checks = trust.checks(self.group, self.ranked)
        self.warnings = trust.other_warnings(self.group, self.checks)
        self.mark_meanings = trust.mark_meanings(self.group)
        self.trade_offs = charts.trade_offs(self.group, self.ranked)

    @property
    def key(self) -> str:
        return group_key(self.group)

    def link(self, **filters: object) -> str | None:
        """To the cases that pass these filters of static/cases.js. A summary has none to go to."""
        place = {"view": "cases", "group": self.key} | {
            name: printable(str(one)) for name, one in filters.items() if one
        }
        return None if self.audience.summary else f"#{urlencode(place)}"

    @property
    def description(self) -> str:
        return self.runs[0][1].dataset.description

    @cached_property
    def successor(self) -> Group | None:
        """The latest group that grades all these cases again, with any others of their kind."""
        own = self.runs[0][1]
        ids, splits = set(own.panel.cases), {case.split for case in own.cases}

        def covers(group: Group) -> bool:
            other = self.contents.evidence[group.rows[0].run or ""]
            alike = own.panel.drawn == other.panel.drawn or splits == {case.split for case in other.cases}
            return alike and ids.issubset(other.panel.cases)

        def age(group: Group) -> tuple[int, str, int, bool]:
            started = min(self.contents.scored[row.run].recorded for row in group.rows if row.run)
            return version_number(group.truth), started, group.n, group.newest

        others = (
            one for one in self.contents.groups if one.dataset == self.group.dataset and one.rows[0].rank
        )
        return max(
            (one for one in others if age(one) > age(self.group) and covers(one)), key=age, default=None
        )

    @cached_property
    def telling_tags(self) -> frozenset[str]:
        """By any version of the truth, since the same tags stand in every group of the dataset."""
        runs = (run for run in self.contents.evidence.values() if run.dataset.id == self.group.dataset)
        return frozenset().union(*map(telling_tags, {(r.panel.id, r.run.truth): r for r in runs}.values()))

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return self.contents.breakdowns.get(self.group.rows[0].run or "", ())

    @cached_property
    def thresholds(self) -> list[tuple[Thresholds, CurrentThresholds]]:
        """Each strategy's newest decision on this dataset, and what is left of it after retractions."""
        events, strategies = self.contents.events, {row.strategy for row, _ in self.runs}
        return [
            (decision, in_force(id, decision, events))
            for strategy, (id, decision) in newest_decisions(events).items()
            if strategy in strategies and decision.dataset == self.group.dataset
        ]

    @property
    def best(self) -> Row | None:
        return next((row for row in self.ranked if row.raw_rank == 1), None)

    @property
    def has_holdout(self) -> bool:
        return any(case.split == "holdout" for case in self.runs[0][1].cases)

    @property
    def score_name(self) -> str:
        return self.group.metric or "Raw accuracy"

    @cached_property
    def results(self) -> list[list[CaseResult]]:
        """For each of `runs`."""
        return [case_results(evidence, self.contents.events) for _, evidence in self.runs]

    @cached_property
    def shared_marks(self) -> list[str]:
        """On a long board, what is true of every row is said once."""
        if len(self.ranked) < 3:
            return []
        return [mark for mark in self.ranked[0].marks if all(mark in row.marks for row in self.ranked)]

    @cached_property
    def duels(self) -> charts.Duels:
        return charts.duels(self.ranked, [self.contents.scored[row.run] for row in self.ranked if row.run])

    @cached_property
    def confusions(self) -> list[tuple[Row, verdicts.Confusion]]:
        """Labels are truths and answers, so only readable cases count. Supplied grades need no labels."""
        return [
            (row, table)
            for row, results in self._verdicts
            if not row.supplied
            and (table := verdicts.confusion_table(list(filter(self.audience.may_read, results))))
        ]

    @cached_property
    def curves(self) -> list[tuple[Row, verdicts.Curve]]:
        return [(row, curve) for row, rows in self._untrained if (curve := verdicts.precision_curve(rows))]

    @cached_property
    def calibrations(self) -> list[tuple[Row, ConfidenceCalibration]]:
        return [(row, found) for row, rows in self._untrained if (found := verdicts.reliability(rows))]

    @cached_property
    def forward_cases(self) -> ForwardCases:
        events = self.contents.events
        return ForwardCases(list(self.contents.scored.values()), events, retractions(events))

    @cached_property
    def misses(self) -> list[tuple[Row, Misses]]:
        newest = {event.run: event for event in self.contents.events.values() if isinstance(event, Misses)}
        return [(row, newest[row.run]) for row in self.ranked if row.run in newest]

    def ancestry(self, row: Row) -> list[Ancestor]:
        return self.contents.ancestry[row.strategy]

    @cached_property
    def _untrained(self) -> list[tuple[Row, list[CaseResult]]]:
        """Confidence says nothing on the cases that a strategy was trained on."""
        return [
            (row, [one for one in results if one.case not in self.contents.evidence[one.run].trained_on])
            for row, results in self._verdicts
        ]

    @property
    def _verdicts(self) -> list[tuple[Row, list[CaseResult]]]:
        return list(zip(self.ranked, self.results, strict=False)) if TASKS[self.group.task].labelled else []


def group_key(group: Group) -> str:
    """The group's name in links. It does not change as the ledger grows."""
    corpora = [digest(group.corpora)] if group.corpora else []
    return "__".join([group.panel, group.judge, group.truth, *corpora])


def _without_quotes(group: Group, audience: Audience) -> Group:
    """The constant control is named by a truth, perhaps the holdout's, and a reason is free text."""
    constant = next((row.name for row in group.rows if row.strategy == CONSTANT), _UNNAMED_CONSTANT)

    def unnamed(text: str) -> str:
        return text.replace(constant, _UNNAMED_CONSTANT)

    def retold(standings: Standings | None) -> Standings | None:
        return standings and replace(standings, sentence=unnamed(standings.sentence))

    rows = []
    for row in group.rows:
        if row.strategy == CONSTANT:
            row = replace(row, name=_UNNAMED_CONSTANT)
        if audience.summary:
            marks = (m.partition(":")[0] if m.startswith(_WITH_REASONS) else m for m in row.marks)
            row = replace(row, retracted=row.retracted and "", marks=tuple(marks))
        rows.append(row)
    return replace(
        group,
        rows=tuple(rows),
        sentence=unnamed(group.sentence),
        strong_only=retold(group.strong_only),
        by_case=retold(group.by_case),
        warnings=tuple(map(unnamed, group.warnings)),
        doubts=tuple(replace(doubt, text=unnamed(doubt.text)) for doubt in group.doubts),
    )
