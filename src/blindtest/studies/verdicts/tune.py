"""At what confidence a judgment stage may act alone: tuned on a dev run, and proven on a holdout run."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from blindtest.backtest.board import record_event
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import CaseResult
from blindtest.backtest.score import cached_scores
from blindtest.errors import Incomplete, InputError, suggest
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.journal import panel_journals
from blindtest.ledger.layout import strategy_of
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt
from blindtest.records.base import Result
from blindtest.records.cases import Split
from blindtest.records.decisions import RuleDecision, Thresholds
from blindtest.records.dependencies import differences, merged, mixed
from blindtest.scoring.doubts import doubts
from blindtest.scoring.doubts.promotion import Terms
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.precision import Rule, Sample
from blindtest.stats.families import number_families
from blindtest.stats.rounding import rounded
from blindtest.studies.holdout.looks import WORN, count_looks, read_history, record_look
from blindtest.studies.verdicts.decisions import as_verdict, label_sets
from blindtest.studies.verdicts.fair_test import fair_test_claim
from blindtest.studies.verdicts.thresholds import choose, promote
from blindtest.studies.verdicts.verdict_run import answered, load_verdicts, truth_labels
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count

POOLED = "(pooled)"


class Tuning(Result):
    """Each rule's threshold and status."""

    strategy: str
    dev_run: str
    holdout_run: str | None
    floor: float
    margin: float
    dev_cases: int
    holdout_cases: int | None
    rules: tuple[RuleDecision, ...]
    holdout_looks: int
    looks: dict[str, int]
    """The lineage's looks by kind, this one included."""
    warnings: tuple[str, ...]
    file: str | None
    """Where in the ledger the decision was recorded."""


@dataclass(frozen=True)
class _SplitResults:
    """A run's cases of one split. The other split's are dropped as the run is read."""

    evidence: Evidence
    rows: list[CaseResult]

    @property
    def run(self) -> str:
        return self.evidence.run.id

    def samples(self, rules: Sequence[Rule], seen: Collection[str] = ()) -> Iterator[Sample]:
        """For each rule, the cases that it could be asked about."""
        tagged: defaultdict[str | None, list[int]] = defaultdict(list)
        for at, row in enumerate(self.rows):
            for tag in (None, *set(row.tags)):
                tagged[tag].append(at)
        if not self.evidence.dataset.multi_label:
            verdicts = [as_verdict(row, row.case in seen) for row in self.rows]
            by_tag = {tag: Sample([verdicts[at] for at in tagged[tag]]) for tag in {r.tag for r in rules}}
            yield from (by_tag[rule.tag] for rule in rules)
            return
        sets = list(map(label_sets, self.rows))
        for rule in rules:
            key = verdict_key(rule.label or "")
            yield Sample([sets[at].verdict(key, self.rows[at].case in seen) for at in tagged[rule.tag]])


def tune(
    store: Store,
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
    """Choose thresholds on dev. With `holdout`, test them, which is a look whether or not it is written."""
    _check_options(floor, margin, holdout, write)
    _check_acceptance(accept_no_skill, write)
    loader = EvidenceLoader(store)
    dev, warnings = _untrained(store, _read(loader, dev_run, "dev"))
    _check_dev(dev)
    wanted = _rules(dev.rows, by, positive)
    chosen = zip(wanted, dev.samples(wanted), strict=True)
    rules = tuple(choose(rule, sample, floor + margin) for rule, sample in chosen)
    warnings += _caveats(dev, "dev")
    test, file = None, None
    if holdout is not None:
        test = _read(loader, holdout, "holdout")
        _check_same(dev, test)
        history = read_history(store)
        claim, notes = fair_test_claim(loader, test.evidence, test.rows, history)
        terms = Terms(floor, test.evidence.dataset.id, doubts(claim, history), bool(accept_no_skill))
        tested = zip(rules, test.samples(wanted, claim.seen(history)), strict=True)
        rules = tuple(promote(rule, sample, terms, history) for rule, sample in tested)
        warnings += [*_caveats(test, "holdout"), *notes]
        if write:
            file = _record(store, dev, test, rules, (floor, margin), warnings, accept_no_skill)
        else:
            record_look(store, test.evidence, why=f"Tested thresholds on {test.run}, and wrote no decision.")
    looks = count_looks(store, dev.evidence)
    return Tuning(
        strategy=dev.evidence.attempt.strategy,
        dev_run=dev.run,
        holdout_run=test.run if test else None,
        floor=floor,
        margin=margin,
        dev_cases=len(dev.rows),
        holdout_cases=len(test.rows) if test else None,
        rules=rules,
        holdout_looks=looks.total,
        looks=looks._asdict(),
        warnings=(*warnings, *[WORN] * looks.repeated),
        file=file,
    )


def _check_options(floor: float, margin: float, holdout: str | None, write: bool) -> None:
    if not 0 < rounded(floor) < 1:
        raise InputError(f"--floor {floor:g} is not a precision between 0 and 1. Write 80% as 0.8.")
    if not (margin >= 0 and rounded(floor + margin) < 1):
        raise InputError("--margin must be 0 or more, and leave --floor plus --margin under 1. Try 0.03.")
    if write and holdout is None:
        raise InputError("--write records a decision, and dev alone proves none. Add --holdout RUN.")


def _check_acceptance(reason: str | None, write: bool) -> None:
    if reason is not None and not (write and reason.strip()):
        raise InputError("--accept-no-skill goes on the record. Give it a reason, and add --write.")


def _read(loader: EvidenceLoader, run: str, split: Split) -> _SplitResults:
    try:
        evidence, rows = load_verdicts(loader, run)
        if not (kept := [row for row in rows if row.split == split]):
            raise InputError(
                f"{evidence.run.id} has no {split} cases. Make a run that has: "
                f"`blindtest run {evidence.attempt.strategy} --panel {evidence.dataset.id}-{split}`."
            )
    except InputError:
        _refuse_unfinished(loader.store, run)
        raise
    return _SplitResults(evidence, kept)


def _untrained(store: Store, dev: _SplitResults) -> tuple[_SplitResults, list[str]]:
    """Without the cases that the strategy was trained on, where it is surer and righter than it will be.

    Those whose text is in its files stay, with a warning: the holdout must pass without such cases.
    """
    evidence, history, [run] = dev.evidence, read_history(store), cached_scores(store, [dev.run])
    trained = history.trained_on(run)
    if not (kept := [row for row in dev.rows if row.case not in trained]):
        raise InputError(
            f"{evidence.attempt.strategy} was trained on every dev case of {dev.run}, so none can choose a "
            "threshold. Train it on a part of dev, drawn with `blindtest panel`, and tune on the rest."
        )
    notes = []
    if left_out := len(dev.rows) - len(kept):
        notes.append(f"Left out {count(left_out, 'dev case')} that the strategy was trained on.")
    if held := len(history.contaminated(run).intersection(row.case for row in kept)):
        notes.append(
            f"The strategy's files hold the text of {count(held, 'dev case')}, which may flatter the figures "
            "on dev. On the holdout a rule must pass without such cases."
        )
    return _SplitResults(evidence, kept), notes


def _refuse_unfinished(store: Store, run: str) -> None:
    """Work that was begun and has no run yet is found by its journal."""
    for worker, panel, _ in panel_journals(store):
        # A judge never learns whose answers it grades, so its work may be any strategy's.
        strategy = strategy_of(run) if worker in folder_ids(store, "judge") else worker
        if (work := f"{strategy}__{panel}__").startswith(run) or run.startswith(work):
            raise Incomplete(
                f'{worker} has not finished panel "{panel}", so the result is incomplete: no rule has '
                "passed or failed. Repeat the `blindtest run` or `submit` that began it, and it resumes."
            ) from None


def _check_dev(dev: _SplitResults) -> None:
    if failures := sum(bool(row.error) for row in dev.rows):
        raise InputError(
            f"{dev.run} counts {count(failures, 'error')} as wrong, so it cannot be tuned on. Run it --again."
        )
    if all(map(_has_no_confidence, filter(answered, dev.rows))):
        raise InputError(
            f"No dev answer of {dev.run} has a confidence, so there is no threshold to tune. "
            'Have the strategy answer with an object such as {"answer": "billing", "confidence": 0.9}, '
            "or with a probability for each label."
        )


def _has_no_confidence(row: CaseResult) -> bool:
    return row.confidence is None and not row.probabilities


def _check_same(dev: _SplitResults, test: _SplitResults) -> None:
    one, other = dev.evidence, test.evidence
    flags = f"--judge {one.run.judge} --truth {one.run.truth}"
    panel = other.panel.id if other.dataset.id == one.dataset.id else f"{one.dataset.id}-holdout"
    for what, ours, theirs in (
        ("dataset", one.dataset.id, other.dataset.id),
        ("strategy", one.attempt.strategy, other.attempt.strategy),
        ("judge", one.run.judge, other.run.judge),
        ("truth", one.run.truth, other.run.truth),
    ):
        if ours != theirs:
            raise InputError(
                f'The holdout run must have the same {what} as the dev run, "{ours}", and has "{theirs}". '
                f"Make one with `blindtest run {one.attempt.strategy} --panel {panel} {flags}`."
            )
    if changes := _changes(one.attempt, other.attempt):
        raise InputError(
            f"The holdout run cannot prove what was tuned on dev, since this changed: {'; '.join(changes)}. "
            f"Make both anew, with `blindtest run {one.attempt.strategy} --panel PANEL --again`."
        )


def _changes(dev: Attempt, test: Attempt) -> list[str]:
    """What was not the same for every answer of the two attempts."""
    changes = differences(dev.dependencies, test.dependencies)
    if dev.revision != test.revision:
        revisions = " and ".join(str(one.revision or "none") for one in (dev, test))
        changes.append(f"the revision of the engine ({revisions})")
    return changes or mixed(merged([dev.dependencies, test.dependencies]))


def _rules(rows: Sequence[CaseResult], by: str | None, positive: str | None) -> list[Rule]:
    labels = truth_labels(rows)
    label = None if positive is None else labels.get(verdict_key(positive))
    if positive is not None and label is None:
        raise InputError(
            f'--positive: no dev case has the label "{positive}". {suggest(positive, labels.values())}'
        )
    # The labels of one set are not independent, so they are never pooled.
    names, is_pooled = [label] if label else sorted(labels.values()), not (label or rows[0].multi_label)
    if by is None:
        return [*[Rule(POOLED)] * is_pooled, *(Rule(name, name) for name in names)]
    tags = [(tag, *tag.split("=", 1)) for tag in sorted({t for row in rows for t in row.tags if "=" in t})]
    if rules := [Rule(value, label, tag) for tag, name, value in tags if name.casefold() == by.casefold()]:
        if label or is_pooled:
            return rules
        return [Rule(f"{rule.name}: {name}", name, rule.tag) for rule in rules for name in names]
    advice = suggest(by, sorted({name for _, name, _ in tags})) if tags else "Import them with --tag COLUMN."
    raise InputError(f'--by: no dev case has the tag "{by}". {advice}')


def _caveats(side: _SplitResults, split: Split) -> Iterator[str]:
    rows = side.rows
    if others := sum(case.split != split for case in side.evidence.cases):
        aside = count(others, "other was", "others were")
        yield f"Only the {split} cases of {side.run} count as {split}: {aside} set aside."
    if silent := sum(answered(row) and _has_no_confidence(row) for row in rows):
        yield f"No rule accepts the {count(silent, f'{split} answer')} without a confidence."
    if undecided := sum(row.quality == "unavailable" and bool(row.input) for row in rows):
        cases = count(undecided, f"{split} case")
        yield f"There is no truth for {cases}. Such a case can be automated, but is in no precision."
    if weak := sum(row.quality in ("weak", "echo") for row in rows):
        yield f"The truth is weak or an echo on {count(weak, f'{split} case')}."
    if overridden := sum(row.overridden for row in rows):
        yield f"A person overrode {count(overridden, f'{split} grade')}."
    if erased := sum(not row.input for row in rows):
        yield f"Erased, and so accepted by no rule: {count(erased, f'{split} case')}."
    if split == "dev" and number_families(row.family for row in rows):
        yield "Some cases share a family. The holdout counts a family as one case, so it asks more than dev."
    if split == "holdout" and (blinding := side.evidence.attempt.blinding) in ("attested", "unenforced"):
        yield f"The holdout answers are {blinding}: nothing shows that they were made blind."


def _record(
    store: Store,
    dev: _SplitResults,
    test: _SplitResults,
    rules: tuple[RuleDecision, ...],
    bar: tuple[float, float],
    warnings: Sequence[str],
    accept_no_skill: str | None,
) -> str:
    """Earlier decisions are not superseded: each was a look, and stays counted."""
    (floor, margin), evidence = bar, test.evidence
    with store.transaction():
        before = count_looks(store, evidence)
        looks = before._replace(decisions=before.decisions + 1)
        decision = Thresholds(
            strategy=evidence.attempt.strategy,
            dataset=evidence.dataset.id,
            dev_run=dev.run,
            holdout_run=test.run,
            floor=floor,
            rules=rules,
            margin=margin,
            number=looks.total,
            warnings=(*warnings, *[WORN] * looks.repeated),
            accept_no_skill=accept_no_skill,
        )
        return f"events/thresholds/{record_event(store, decision)}.json"
