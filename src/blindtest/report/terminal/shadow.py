"""How each rule does on forward cases."""

from collections.abc import Iterator

from blindtest.report.terminal.document import Block, Bullets, Table, shorten
from blindtest.scoring.notes import how_to_settle
from blindtest.scoring.wording import percents_apart, with_span
from blindtest.studies.verdicts.shadow import Shadow
from blindtest.text.plurals import count

_OUTCOMES = {"holds": "holds", "under-floor": "under the floor", "too-little": "too little"}


def shadow_blocks(shadow: Shadow) -> Iterator[Block]:
    yield shadow.sentence
    rows = [
        [
            shorten(rule.rule, 30),
            rule.status,
            f"{rule.right:,}/{rule.judged:,}",
            with_span(rule.agreement, rule.agreement_interval),
            with_span(rule.automated, rule.automated_interval),
            _OUTCOMES[rule.outcome],
        ]
        for rule in shadow.rules
    ]
    yield Table(["Rule", "Status", "Right", "Agreement", "Automated", "Outcome"], rows if shadow.n else [])
    notes = [f"The thresholds are in {shadow.file}.", *how_to_settle(shadow.doubts)]
    if shadow.n:
        notes.insert(
            0, "The 95% bounds on agreement hold for all acting rules together, however often you look."
        )
    update = f"blindtest update FILE --dataset {shadow.dataset}"
    if shadow.open:
        notes.append(f"It has answered {count(shadow.open, 'open case')}. Add the outcomes later: {update}")
    elif not (shadow.n or shadow.waiting):
        notes.append(f"Add newer cases: {update}")
    shortfalls = [
        f"{shorten(rule.rule)}: {low.right:,} right of {low.judged:,} since {low.since}, "
        f"so at most {percents_apart(low.upper_bound, shadow.floor)[0]}."
        for rule in shadow.rules
        if (low := rule.shortfall)
    ]
    yield Bullets([*shortfalls, *notes])
