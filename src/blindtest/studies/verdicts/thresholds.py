"""Choosing a rule's threshold on dev, and testing exactly that threshold on the holdout."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from blindtest.records.decisions import RuleDecision
from blindtest.scoring.doubts import blocked, doubts
from blindtest.scoring.doubts.promotion import Promotion, Terms
from blindtest.scoring.history import History
from blindtest.scoring.precision import Rule, Sample, Verdict, shortfall, tally, what_would_help
from blindtest.scoring.wording import percents_apart
from blindtest.stats.intervals import cases_to_clear, wilson
from blindtest.stats.rounding import rounded


def choose(rule: Rule, dev: Sample, floor: float) -> RuleDecision:
    """The lowest threshold whose lower bound on dev reaches `floor`. No rule acts on that alone."""
    steps = list(_steps(dev.accepted(rule)))
    threshold = min((at for at, right, n in steps if wilson(right, n)[0] >= rounded(floor)), default=None)
    if threshold is not None:
        reason, more, cut = "Not tested on the holdout yet.", None, dev.cut(rule, threshold)
    else:
        (reason, more), cut = _why_none([(right, n) for _, right, n in steps], floor), None
    return RuleDecision(rule.name, threshold, "review-only", reason, more, rule.label, rule.tag, cut, None)


def _why_none(tallies: Sequence[tuple[int, int]], floor: float) -> tuple[str, int | None]:
    """The reason, and the answers still needed. Both go by the best bound, and not by a few lucky answers."""
    if not tallies:
        return "No dev case with a truth got such an answer with a confidence.", cases_to_clear(1, floor)
    right, n = max(tallies, key=lambda tally: wilson(*tally)[0])
    more, (bound, wanted) = shortfall(right, n, floor, n), percents_apart(wilson(right, n)[0], floor)
    return (
        f"No threshold has a lower bound of {wanted} on dev: the best is {bound}, "
        f"from {right:,} right of {n:,}. {what_would_help(more)}"
    ), more


def promote(chosen: RuleDecision, holdout: Sample, terms: Terms, history: History) -> RuleDecision:
    """Test a chosen threshold. The rule acts unless a doubt blocks it."""
    if chosen.threshold is None:
        return chosen
    rule = Rule(chosen.rule, chosen.label, chosen.tag)
    claim = Promotion(rule, chosen.threshold, holdout, terms)
    found = doubts(claim, history)
    return replace(
        chosen,
        status="review-only" if blocked(found) else "act",
        reason=" ".join(doubt.text for doubt in found if doubt.blocks),
        more_cases=claim.more_cases,
        holdout=holdout.cut(rule, chosen.threshold),
        doubts=found,
    )


def _steps(accepted: Sequence[Verdict]) -> Iterator[tuple[float, int, int]]:
    """Each confidence, with the right and the judged answers at it or above. Ties come in together."""
    right = judged = 0
    for confidence, tied in groupby((v for v in accepted if v.right is not None), lambda v: v.confidence):
        more_right, more_judged = tally(list(tied))
        right, judged = right + more_right, judged + more_judged
        yield confidence, right, judged
