"""All that an audit finds, as one result."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from blindtest.intake.audit.duplicates import Duplicate, find_duplicates
from blindtest.intake.audit.leaks import Leak, find_leaks
from blindtest.intake.audit.predictors import Predictor, find_predictors
from blindtest.intake.audit.secrets import PossibleSecret, find_secrets
from blindtest.intake.cases.panels import OTHER, case_labels, shared_labels, shown_counts
from blindtest.intake.cases.split import follows_the_draw, lopsided
from blindtest.intake.quality.assess import count_qualities, few_strong
from blindtest.records.base import Result
from blindtest.records.cases import Case, Dataset
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth

_NOT_QUOTED = "(not shown: the input may hold a secret)"


class Balance(Result):
    """Cases per label, the commonest first. All are empty unless the task is verdict."""

    overall: dict[str, int]
    splits: dict[str, dict[str, int]]
    tags: dict[str, dict[str, dict[str, int]]]
    """By tag, then by split."""
    cases: int
    """How many have a truth. One with a set of labels counts under each, so `overall` may add up to more."""


class SharedAcrossSplits(Result):
    """What is in both dev and holdout, so that the holdout is not quite unseen."""

    families: tuple[str, ...]
    sources: tuple[str, ...]
    texts: int
    """How many of the groups of duplicates."""


class Audit(Result):
    dataset: str
    cases: int
    truth: dict[str, int]
    """Cases per quality."""
    bases: dict[str, int]
    """Cases per "QUALITY: BASIS"."""
    splits: dict[str, int]
    balance: Balance
    leaks: tuple[Leak, ...]
    """The most suspicious first, and the justified last."""
    unjustified: int
    predictors: tuple[Predictor, ...]
    duplicates: tuple[Duplicate, ...]
    families: dict[str, int]
    """The size of each family of several cases, the largest first."""
    both_sides: SharedAcrossSplits
    warnings: tuple[str, ...]
    secrets: tuple[PossibleSecret, ...] = ()


def audit(
    dataset: Dataset,
    cases: Sequence[Case],
    truths: Mapping[str, Truth],
    *,
    outcome_words: Collection[str] = (),
    justified: Collection[tuple[str, str]] = (),
) -> Audit:
    """`justified` holds the (case, term) of each leak that a person has found harmless."""
    outcomes = [truths[case.id] for case in cases]
    labelled = cases if TASKS[dataset.task].labelled else ()
    leaks = find_leaks(dataset, cases, truths, outcome_words, justified)
    secrets = find_secrets(cases, truths)
    unquotable = {secret.case for secret in secrets if secret.where == "input"}
    duplicates = find_duplicates(cases, truths)
    families = Counter(case.family for case in cases if case.family)
    both_sides = SharedAcrossSplits(
        families=_on_both_sides(cases, "family"),
        sources=_on_both_sides(cases, "source"),
        texts=sum(group.both_sides for group in duplicates),
    )
    uneven = lopsided(cases, dataset.dev_share, is_given=not follows_the_draw(cases, dataset))
    warnings = (few_strong(outcomes), uneven, *_overlaps(both_sides))
    return Audit(
        dataset=dataset.id,
        cases=len(cases),
        truth=count_qualities(outcomes),
        bases=_bases(cases, truths),
        splits={split: len(side) for split, side in _sides(cases).items()},
        balance=_balance(dataset, labelled, truths),
        leaks=tuple(
            replace(leak, excerpt=_NOT_QUOTED) if leak.case in unquotable else leak for leak in leaks
        ),
        unjustified=sum(not leak.justified for leak in leaks),
        predictors=find_predictors(labelled, case_labels(dataset, truths)),
        duplicates=duplicates,
        families={family: size for family, size in families.most_common() if size > 1},
        both_sides=both_sides,
        warnings=tuple(filter(None, warnings)),
        secrets=secrets,
    )


def _sides(cases: Sequence[Case]) -> dict[str, list[Case]]:
    return {split: [case for case in cases if case.split == split] for split in ("dev", "holdout")}


def _bases(cases: Sequence[Case], truths: Mapping[str, Truth]) -> dict[str, int]:
    """A basis that a user wrote for one holdout case may well tell how it ended."""
    holders = Counter(truths[case.id].basis for case in cases)
    counts: Counter[str] = Counter()
    for case in cases:
        if (truth := truths[case.id]).basis:
            is_telling = case.split == "holdout" and holders[truth.basis] == 1
            counts[f"{truth.quality}: {OTHER if is_telling else truth.basis}"] += 1
    return dict(counts.most_common())


def _balance(dataset: Dataset, cases: Sequence[Case], truths: Mapping[str, Truth]) -> Balance:
    labels, shown = case_labels(dataset, truths), shared_labels(dataset, truths)

    def by_split(group: Sequence[Case]) -> dict[str, dict[str, int]]:
        return {split: shown_counts(side, labels, shown) for split, side in _sides(group).items() if side}

    tagged: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        for tag in case.tags:
            tagged[tag].append(case)
    tags = {tag: by_split(tagged[tag]) for tag in sorted(tagged)}
    labelled = sum(bool(labels[case.id]) for case in cases)
    return Balance(shown_counts(cases, labels, shown), by_split(cases), tags, labelled)


def _on_both_sides(cases: Sequence[Case], field: str) -> tuple[str, ...]:
    dev, holdout = ({getattr(case, field) for case in side} for side in _sides(cases).values())
    return tuple(sorted(dev & holdout - {None}))


def _overlaps(both_sides: SharedAcrossSplits) -> Iterator[str]:
    for what, count in (("families", len(both_sides.families)), ("repeated texts", both_sides.texts)):
        if count:
            yield f"Some {what} ({count:,}) are in both dev and holdout, which flatters a holdout score."
