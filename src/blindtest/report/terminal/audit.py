"""What `audit` found, and what to do about it."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from blindtest.intake.audit.duplicates import Duplicate
from blindtest.intake.audit.findings import Audit
from blindtest.intake.audit.leaks import LIKELY, Leak
from blindtest.intake.audit.predictors import Predictor
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, shorten, with_details
from blindtest.scoring.wording import listed, percent, quality_counts
from blindtest.text.plurals import count

_SHOWN = 8
_MEANINGS = {
    "strong": "says how the case ended",
    "echo": "only repeats the input",
    "weak": "may not be a real decision or finding",
    "unavailable": "is missing, so the case cannot be graded",
}


def audit_blocks(audit: Audit, *, details: bool, in_full: bool) -> Iterator[Block]:
    """A line for each kind of finding, then the secrets and leaks, which call for action."""
    limit = None if in_full else _SHOWN
    sides = " and ".join(f"{size:,} {split}" for split, size in audit.splits.items())
    yield f'Dataset "{audit.dataset}" has {count(audit.cases, "case")}: {sides}.'
    yield Bullets([*_summary(audit), *audit.warnings])
    yield from _secrets(audit, limit)
    yield from _leaks(audit, limit)
    if details:
        yield from _predictors(audit.predictors, limit)
        yield from _truth(audit, limit)
        yield from _balance(audit, limit)
        yield from _duplicates(audit.duplicates, audit.families, limit)
    else:
        yield with_details(
            "the words that predict a label" if audit.predictors else "",
            "what backs the truth",
            "the labels" if audit.balance.overall else "",
            "the duplicates" if audit.duplicates else "",
            "the families" if audit.families else "",
        )


def _summary(audit: Audit) -> Iterator[str]:
    if audit.secrets:
        yield f"Secrets: {count(len(audit.secrets), 'stored text')} may hold one."
    yield f"Leaks: {_leak_counts(audit.leaks)}"
    if audit.predictors:
        values = [shorten(each.value, 30) for each in audit.predictors]
        yield f"Words and fields that predict a label, and may have been added later: {listed(values)}."
    yield f"Truth: {quality_counts(audit.truth)}."
    if groups := audit.duplicates:
        repeated = count(sum(len(group.cases) for group in groups), "case")
        yield f"{repeated} in {count(len(groups), 'group')} of duplicates."
    else:
        yield "No duplicates found."


def _leak_counts(leaks: Sequence[Leak]) -> str:
    standing = [leak for leak in leaks if not leak.justified]
    excused = len(leaks) - len(standing)
    if not standing:
        return f"None, apart from {excused:,} justified." if excused else "None found."
    likely = sum(leak.suspicion >= LIKELY for leak in standing)
    return (
        f"{len(standing):,} unjustified: {likely:,} likely, and {len(standing) - likely:,} that may be "
        f"ordinary uses of a word.{f' Another {excused:,} justified.' if excused else ''}"
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], limit: int | None) -> Iterator[Block]:
    yield Table(header, rows[:limit])
    if limit and len(rows) > limit:
        yield f"And {len(rows) - limit:,} more, which --all lists."


def _secrets(audit: Audit, limit: int | None) -> Iterator[Block]:
    if not audit.secrets:
        return
    yield Heading("Secrets: stored text that may hold one")
    rows = [
        [
            each.case,
            f"{each.where}, line {each.line:,}" if each.line else each.where,
            f"likely: {each.why}" if each.likely else each.why,
        ]
        for each in audit.secrets
    ]
    yield from _table(["Case", "Where", "Why"], rows, limit)
    erase = shlex.join(["blindtest", "erase", audit.dataset, audit.secrets[0].case])
    yield (
        "The values are not printed: look them up in the export. Change any that is real, since git keeps "
        f"what was committed, and take its case out: {erase} --reason TEXT"
    )


def _leaks(audit: Audit, limit: int | None) -> Iterator[Block]:
    if not (standing := [leak for leak in audit.leaks if not leak.justified]):
        return
    yield Heading("Leaks: inputs that may give their outcome away")
    rows = [[leak.case, leak.term, _why(leak), leak.excerpt] for leak in standing]
    yield from _table(["Case", "Term", "Why", "Text"], rows, limit)
    terms = Counter(leak.term for leak in standing)
    commonest = [f"{term} ({uses:,})" for term, uses in terms.most_common()]
    yield f"By term: {listed(commonest, limit or len(terms))}."
    command, mildest = f"blindtest audit {audit.dataset}", standing[-1]
    one = shlex.join([mildest.case, mildest.term])
    yield Bullets(
        [
            "A real leak: take it out of the export, or hide it with --mask-pattern, and import again "
            "under a new id.",
            f"Harmless in one case: {command} --justify {one} --reason TEXT",
            f"Harmless everywhere: {command} --justify-all {shlex.quote(mildest.term)} --reason TEXT",
        ]
    )


def _why(leak: Leak) -> str:
    return f"likely: {leak.why}" if leak.suspicion >= LIKELY else leak.why


def _predictors(predictors: Sequence[Predictor], limit: int | None) -> Iterator[Block]:
    if not predictors:
        return
    yield Heading("Words and fields that predict a label")
    yield "Check that each was there when the case was opened, and not added as it was closed."
    rows = [
        [
            each.field,
            shorten(each.value),
            shorten(each.label),
            f"{each.cases:,}",
            percent(each.precision),
            percent(each.recall),
        ]
        for each in predictors
    ]
    yield from _table(["In", "Value", "Label", "Cases", "Have that label", "Of the label"], rows, limit)


def _truth(audit: Audit, limit: int | None) -> Iterator[Block]:
    yield Heading("Truth")
    yield Table(
        ["Quality", "Cases", "The truth"],
        [[quality, f"{size:,}", _MEANINGS[quality]] for quality, size in audit.truth.items() if size],
    )
    rows = [[shorten(basis, 80), f"{size:,}"] for basis, size in audit.bases.items()]
    yield from _table(["Basis", "Cases"], rows, limit)


def _balance(audit: Audit, limit: int | None) -> Iterator[Block]:
    if not (overall := audit.balance.overall):
        return
    yield Heading("Labels")
    total = audit.balance.cases
    dev, holdout = (audit.balance.splits.get(split, {}) for split in ("dev", "holdout"))
    rows = [
        [shorten(label), f"{n:,}", percent(n / total), f"{dev.get(label, 0):,}", f"{holdout.get(label, 0):,}"]
        for label, n in overall.items()
    ]
    yield from _table(["Label", "Cases", "Share", "Dev", "Holdout"], rows, limit)


def _duplicates(
    groups: Sequence[Duplicate], families: Mapping[str, int], limit: int | None
) -> Iterator[Block]:
    if groups or families:
        yield Heading("Duplicates and families")
    rows = [
        [
            listed(group.cases, 3 if limit else len(group.cases)),
            "same" if group.exact else "nearly the same",
            "dev and holdout" if group.both_sides else "one side",
            "differ" if group.truths_differ else "agree",
        ]
        for group in groups
    ]
    yield from _table(["Cases", "Inputs", "Split", "Truths"], rows, limit)
    if families:
        largest = [f"{shorten(family, 30)} ({size:,})" for family, size in families.items()]
        related = count(sum(families.values()), "case")
        yield f"{related} share a family: {listed(largest, limit or len(largest))}."
