"""Whether a strategy's recorded thresholds hold on the cases that were decided after it was frozen."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import Literal, NamedTuple

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import CaseResult, case_results
from blindtest.backtest.score import cached_scores
from blindtest.errors import InputError, suggest
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.panels import panel_ids
from blindtest.ledger.runs import run_ids, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.base import Result
from blindtest.records.cases import Panel
from blindtest.records.decisions import Thresholds
from blindtest.records.events import Event
from blindtest.records.forward import Arrival
from blindtest.records.scores import Doubt, Interval
from blindtest.records.thresholds import ThresholdRule
from blindtest.scoring.doubts import doubts, provisional, qualified
from blindtest.scoring.doubts.shadow import FairShadow
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.thresholds import in_force, newest_decisions
from blindtest.scoring.wording import listed, percent
from blindtest.stats.anytime import anytime_rate, share_of_alpha, under_floor_since
from blindtest.stats.families import number_families
from blindtest.stats.rounding import ALPHA, rounded
from blindtest.studies.verdicts.decisions import as_verdict, label_sets
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count

Outcome = Literal["holds", "under-floor", "too-little"]


class Shortfall(Result):
    """The cases on which a rule is shown to be under its floor: all since some day."""

    since: str
    """When the first of their outcomes entered the ledger."""
    judged: int
    right: int
    upper_bound: float


class ShadowRule(Result):
    """One rule on the forward cases. Its intervals stay valid however often they are looked at."""

    rule: str
    label: str | None
    tag: str | None
    threshold: float
    status: Literal["act", "review-only"]
    outcome: Outcome
    cases: int
    """All that the rule could be asked about."""
    accepted: int
    judged: int
    """The accepted answers that the truth can decide."""
    right: int
    agreement: float | None
    agreement_interval: Interval
    automated: float | None
    """The share of the cases that are accepted."""
    automated_interval: Interval
    shortfall: Shortfall | None
    """Given when it is under its floor."""


class Shadow(Result):
    """A strategy's current thresholds, tested on forward cases."""

    strategy: str
    dataset: str
    file: str
    """Where in the ledger the thresholds are."""
    floor: float
    n: int
    """The forward cases that were tested."""
    waiting: int
    """The forward cases with no answer graded against the newest truth."""
    open: int
    """The cases that it has answered, and that will count once they have an outcome."""
    outcome: Outcome
    """Of the acting rules: one is under its floor, all hold, or neither is shown."""
    passed: bool
    """No acting rule is shown to be under its floor. The command exits 1 unless this holds."""
    sentence: str
    rules: tuple[ShadowRule, ...]
    """Those that have a threshold."""
    doubts: tuple[Doubt, ...]
    provisional: bool


class _Answered(NamedTuple):
    run: Scored
    at: int
    row: CaseResult


class _Batch(NamedTuple):
    """The cases whose outcomes came together."""

    day: str
    rows: list[CaseResult]


def shadow(store: Store, strategy: str) -> Shadow:
    """Test the newest recorded decision. Nothing is recorded, and no strategy or judge is called."""
    events, loader = store.live(Event), EvidenceLoader(store)
    strategy = strategy.removeprefix("strategies/").removesuffix("/")
    id, decision = _decision(store, strategy)
    for run in (decision.dev_run, decision.holdout_run):
        store.frozen_bytes(layout.run(run))  # Names the damage if it is missing.
    scored = {run.card.run: run for run in cached_scores(store, run_ids(store))}
    history, proof = History(list(scored.values()), events), scored[decision.holdout_run]
    dataset = loader.dataset(decision.dataset)
    forward = history.forward.cases(proof, on_trust=True).keys() - _tuned_on(decision, scored, dataset)
    truths = dataset.newest_truths
    wanted = {case for case in forward - dataset.erased if truths[case].quality != "unavailable"}
    like = [run for run in scored.values() if _shadows(run, proof)]
    seen = {run.cases[at] for run in like for at in history.seen_places(run)}
    wanted -= seen
    standing = history.standing(like)
    answered = {case for run in standing for case in run.cases} - seen - dataset.erased
    found = list(_first_answers(loader, standing, wanted))
    waiting = wanted - {one.row.case for one in found}

    current, rows = in_force(id, decision, events), [one.row for one in found]
    alpha = ALPHA / max(1, sum(rule.status == "act" for rule in current.rules))
    batches = list(_by_arrival(rows, history.forward.arrivals(proof)))
    tested = ((rule, rule.threshold) for rule in current.rules if rule.threshold is not None)
    rules = tuple(_test(rule, threshold, batches, current.floor, alpha) for rule, threshold in tested)
    outcome, claim = _conclusion(rules, len(rows), current.floor)
    used, catch_up = [(one.run, one.at) for one in found], _catch_up(dataset, proof, waiting)
    against = doubts(FairShadow(used, proof, len(waiting), catch_up, len(forward & dataset.erased)), history)
    return Shadow(
        strategy=strategy,
        dataset=dataset.id,
        file=layout.thresholds(strategy),
        floor=current.floor,
        n=len(rows),
        waiting=len(waiting),
        open=sum(not truths[case].has_outcome for case in answered),
        outcome=outcome,
        passed=outcome != "under-floor",
        sentence=qualified(claim, against),
        rules=rules,
        doubts=against,
        provisional=provisional(against),
    )


def _decision(store: Store, strategy: str) -> tuple[str, Thresholds]:
    if strategy not in (known := folder_ids(store, "strategy")):
        raise InputError(f'There is no strategy "{strategy}". {suggest(strategy, known)}')
    if strategy not in (decisions := newest_decisions(store.live(Event))):
        raise InputError(
            f'"{strategy}" has no recorded thresholds, and a fork has none of its parent\'s. '
            "Record some with `blindtest tune DEV_RUN --holdout RUN --write`."
        )
    return decisions[strategy]


def _shadows(run: Scored, proof: Scored) -> bool:
    one, other = run.card, proof.card
    return (one.strategy, one.dataset, one.judge) == (other.strategy, other.dataset, other.judge)


def _tuned_on(decision: Thresholds, scored: dict[str, Scored], dataset: StoredDataset) -> set[str]:
    """The cases that chose a threshold or let it act. They would flatter it."""
    sides = {"dev": scored[decision.dev_run], "holdout": scored[decision.holdout_run]}
    return {
        case
        for split, run in sides.items()
        for case in compress(run.cases, run.has_truth)
        if dataset.cases[case].split == split
    }


def _first_answers(
    loader: EvidenceLoader, runs: Sequence[Scored], cases: Collection[str]
) -> Iterator[_Answered]:
    """Each case's earliest answer that is graded against today's truth. Asking again changes nothing."""
    left, events = set(cases), loader.store.live(Event)
    for run in sorted(runs, key=lambda run: (run.recorded, run.number, run.card.run)):
        if left.isdisjoint(compress(run.cases, run.has_truth)):
            continue
        evidence, dataset = loader.evidence(run.card.run), loader.dataset(run.card.dataset)
        newest = dataset.newest_truths
        for at, row in enumerate(case_results(evidence, events)):
            if row.case in left and (row.truth, row.quality) == (
                newest[row.case].answers,
                newest[row.case].quality,
            ):
                left.remove(row.case)
                yield _Answered(run, at, row)


def _by_arrival(rows: Sequence[CaseResult], arrivals: Sequence[Arrival]) -> Iterator[_Batch]:
    left = {row.case: row for row in rows}
    for arrival in arrivals:
        if came := [left.pop(case) for case in arrival.cases if case in left]:
            yield _Batch(arrival.when[:10], came)


def _test(
    rule: ThresholdRule, threshold: float, batches: Sequence[_Batch], floor: float, alpha: float
) -> ShadowRule:
    asked: list[CaseResult] = []
    taken: list[bool] = []
    judged: list[CaseResult] = []
    right: list[bool] = []
    starts = []
    for batch in batches:
        starts.append(len(judged))
        for row in (row for row in batch.rows if rule.tag in (None, *row.tags)):
            asked.append(row)
            is_taken, is_right = _apply(rule, row)
            taken.append(is_taken)
            if is_taken and is_right is not None:
                judged.append(row)
                right.append(is_right)
    families = number_families(row.family for row in judged)
    low, high = anytime_rate(right, families, share_of_alpha(alpha, 0))
    shortfall = None
    if under := under_floor_since(right, starts, floor, families, alpha):
        first, bound = under
        since = right[starts[first] :]
        shortfall = Shortfall(batches[first].day, len(since), sum(since), bound)
    return ShadowRule(
        rule=rule.rule,
        label=rule.label,
        tag=rule.tag,
        threshold=threshold,
        status=rule.status,
        outcome="under-floor" if shortfall else "holds" if low >= floor else "too-little",
        cases=len(asked),
        accepted=sum(taken),
        judged=len(judged),
        right=sum(right),
        agreement=rounded(sum(right) / len(judged)) if judged else None,
        agreement_interval=(low, high),
        automated=rounded(sum(taken) / len(asked)) if asked else None,
        automated_interval=anytime_rate(taken, number_families(row.family for row in asked), alpha),
        shortfall=shortfall,
    )


def _apply(rule: ThresholdRule, row: CaseResult) -> tuple[bool, bool | None]:
    """Whether the rule accepts the answer, and whether that is right, where the truth can decide."""
    if row.multi_label and rule.label:
        verdict = label_sets(row).verdict(verdict_key(rule.label))
        label = rule.label if verdict.answer else None
    else:
        verdict = as_verdict(row)
        label = row.answer if verdict.answer else None
    return rule.accepts(label, verdict.confidence, row.tags), verdict.right


def _conclusion(rules: Sequence[ShadowRule], n: int, floor: float) -> tuple[Outcome, str]:
    acting = [rule for rule in rules if rule.status == "act"]
    cases, bar = count(n, "forward case"), f"the floor of {percent(floor)}"
    if under := [rule.rule for rule in acting if rule.outcome == "under-floor"]:
        return "under-floor", f"Stop acting on {listed(under)}: agreement on forward cases is under {bar}."
    if not acting:
        return "too-little", "No rule may act alone, so there is nothing to hold or to fail."
    if not n:
        return "too-little", "Too little to tell: no forward case has a graded answer yet."
    if open_rules := [rule.rule for rule in acting if rule.outcome == "too-little"]:
        return "too-little", f"Too little to tell on {cases} whether {bar} holds for {listed(open_rules)}."
    return "holds", f"On {cases}, every acting rule holds {bar}."


def _catch_up(dataset: StoredDataset, proof: Scored, waiting: set[str]) -> str:
    """The command that grades most of the waiting cases."""
    store, card = dataset.store, proof.card
    panels = [store.read(layout.panel(id), Panel) for id in panel_ids(store)] if waiting else []
    ours = [panel for panel in panels if panel.dataset == dataset.id]
    if not (panel := max(ours, key=lambda panel: len(waiting.intersection(panel.cases)), default=None)):
        return ""
    if standing_attempts(store, panel=panel.id, strategy=card.strategy):
        verb = "regrade"
    else:
        verb = f"submit {card.strategy} FILE" if proof.submitted else f"run {card.strategy}"
    return f"blindtest {verb} --panel {panel.id} --judge {card.judge}"
