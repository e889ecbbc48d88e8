"""Each rule's threshold, and whether it may act alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from blindtest.records.decisions import Cut, RuleDecision
from blindtest.report.terminal.document import Block, Bullets, Table, Verbatim, shorten, with_details
from blindtest.scoring.doubts import qualified
from blindtest.scoring.looks import Looks
from blindtest.scoring.wording import listed, percent, threshold_text
from blindtest.studies.holdout.disclosure import describe_looks
from blindtest.studies.verdicts.tune import POOLED, Tuning
from blindtest.text.plurals import count

_FIGURES = ("Right", "Precision", "Lower bound", "Base rate", "Recall", "Automated")
_RULES_SHOWN, _REASONS_SHOWN = 10, 3


def tuning_blocks(tuning: Tuning, root: Path, *, details: bool) -> Iterator[Block]:
    """The outcome on the holdout if there is one, and else on dev. `details` gives both, for every rule."""
    tested = tuning.holdout_cases is not None
    if tested:
        yield from _holdout_blocks(tuning, details)
    if details or not tested:
        yield from _dev_blocks(tuning, details)
    yield Bullets([_requirement(tuning), describe_looks(Looks(**tuning.looks)), *tuning.warnings])
    if tuning.file:
        yield Verbatim("The decision is recorded in", str(root / tuning.file))
    elif tested:
        yield "No decision was recorded without --write, and the look counts all the same."
    elif not _chosen(tuning):
        yield "There is nothing to test on the holdout. Improve the strategy, add cases or lower --floor."
    else:
        yield "A rule is review-only until its threshold passes on the holdout: add --holdout RUN --write."
    if details:
        return
    if tested:
        yield "--details adds the figures on dev. Without --holdout and --write, that is no further look."
    elif len(_chosen(tuning)) > _RULES_SHOWN or len(_unchosen(tuning)) > _REASONS_SHOWN:
        yield with_details("every other rule")


def _holdout_blocks(tuning: Tuning, details: bool) -> Iterator[Block]:
    """The rules that automate most and those that came nearest get a row. `details` gives one to each."""
    chosen = _chosen(tuning)
    acting = [rule for rule in chosen if rule.status == "act"]
    failed = _nearest_first([rule for rule in chosen if rule.status != "act"])
    most, nearest = (len(acting), len(failed)) if details else (_RULES_SHOWN, _REASONS_SHOWN)
    shown = acting[:most] + failed[:nearest]
    doubted = sum(bool(rule.doubts) for rule in acting)
    yield (
        f"Rules that may act alone: {len(acting):,} of {len(tuning.rules):,}"
        f"{f' ({doubted:,} provisional)' if doubted else ''}. Any other is review-only. "
        f"Tested on {count(tuning.holdout_cases or 0, 'holdout case')} of {tuning.holdout_run}."
    )
    rows = [[*_cells(rule, rule.holdout), _status(rule)] for rule in shown if rule.holdout]
    yield Table(["Rule", "Threshold", *_FIGURES, "Status"], rows)
    explained = acting + failed[:nearest]
    if not tuning.file:  # The counts below explain a failure only where they are too low.
        explained += [r for r in failed[nearest:] if r.holdout and r.holdout.lower_bound >= tuning.floor]
    reasons = _reasons([rule for rule in explained if rule.doubts])
    for outcome, rest in (("may act", acting[most:]), ("failed on the holdout", failed[nearest:])):
        if rest:
            reasons.append(_without_a_row(rest, outcome, recorded=bool(tuning.file)))
    if untested := len(tuning.rules) - len(chosen):
        reasons.append(f"Not tested, for want of a threshold on dev: {count(untested, 'rule')}.")
    yield Bullets(reasons)
    if any(doubt.kind == "control" and doubt.blocks for rule in chosen for doubt in rule.doubts):
        yield "To let a rule act that does not beat its base rate, add --accept-no-skill REASON."


def _without_a_row(rules: Sequence[RuleDecision], outcome: str, *, recorded: bool) -> str:
    """Unless a file has them, each is named with its result, since asking again would be another look."""
    more = count(len(rules), "more rule")
    if recorded:
        return f"The recorded decision has {more} that {outcome}."
    results = [f"{shorten(r.rule)} {r.holdout.right:,}/{r.holdout.judged:,}" for r in rules if r.holdout]
    return f"{more} {outcome}: {', '.join(results)}."


def _dev_blocks(tuning: Tuning, details: bool) -> Iterator[Block]:
    chosen, reasons = _chosen(tuning), _unchosen(tuning)
    yield (
        f"Rules with a threshold: {len(chosen):,} of {len(tuning.rules):,}. "
        f"Chosen on {count(tuning.dev_cases, 'dev case')} of {tuning.dev_run}."
    )
    rows = [_cells(rule, rule.dev) for rule in chosen if rule.dev]
    yield Table(["Rule", "Threshold", *_FIGURES], rows if details else rows[:_RULES_SHOWN])
    if not details and len(reasons) > _REASONS_SHOWN:
        yield f"Of the {len(tuning.rules) - len(chosen):,} without one, these come nearest:"
    yield Bullets(reasons if details else reasons[:_REASONS_SHOWN])
    if tuning.holdout_cases is None:
        yield from _near_base_rate(chosen)


def _chosen(tuning: Tuning) -> list[RuleDecision]:
    """The rules that have a threshold, those that automate most on dev first."""
    chosen = [rule for rule in tuning.rules if rule.threshold is not None]
    return sorted(chosen, key=lambda rule: -rule.dev.automated if rule.dev else 0)


def _unchosen(tuning: Tuning) -> list[str]:
    """Why the other rules have none."""
    return _reasons(_nearest_first([rule for rule in tuning.rules if rule.threshold is None]))


def _nearest_first(rules: Sequence[RuleDecision]) -> list[RuleDecision]:
    """The pooled rule leads wherever it stands, since it could automate most."""
    return sorted(rules, key=lambda rule: (rule.rule != POOLED, rule.more_cases is None, rule.more_cases))


def _requirement(tuning: Tuning) -> str:
    margin = f", plus a margin of {percent(tuning.margin)} on dev" if tuning.margin else ""
    return (
        "A rule accepts the answers with a confidence at its threshold or above. "
        f"It needs a precision whose 95% lower bound is at least {percent(tuning.floor)}{margin}. "
        "On the holdout it must also beat the base rate, which one label for every case would score."
    )


def _near_base_rate(rules: Sequence[RuleDecision]) -> Iterator[str]:
    """Said before the holdout is spent on them."""
    cuts = [(shorten(rule.rule), rule.dev) for rule in rules if rule.dev]
    if names := [name for name, cut in cuts if cut.lower_bound <= (cut.base_rate or 0)]:
        yield (
            f"Not clearly above the base rate on dev, so at risk: {listed(names, 6)}. "
            "Raise --floor above the base rate, to look for a threshold that is."
        )


def _status(rule: RuleDecision) -> str:
    return "act (provisional)" if rule.status == "act" and rule.doubts else rule.status


def _cells(rule: RuleDecision, cut: Cut) -> list[str]:
    rates = (cut.precision, cut.lower_bound, cut.base_rate, cut.recall, cut.automated)
    threshold = threshold_text(rule.threshold or 0.0)
    return [shorten(rule.rule), threshold, f"{cut.right:,}/{cut.judged:,}", *map(percent, rates)]


def _reasons(rules: Sequence[RuleDecision]) -> list[str]:
    """Rules that fall short for the same reason share a line."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for rule in rules:
        names[rule.reason or qualified("It may act.", rule.doubts)].append(shorten(rule.rule))
    return [f"{listed(each, 6)}: {reason}" for reason, each in names.items()]
