"""Drawing a panel: seeded, with families whole, and never padded to look better than the data is."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from blindtest.errors import InputError, some, suggest
from blindtest.records.base import check_id
from blindtest.records.cases import Case, Cohort, Dataset, Panel, Split
from blindtest.records.tasks import TASKS
from blindtest.records.truth import QUALITIES, Truth
from blindtest.stats.shuffle import shuffled
from blindtest.text.label_sets import labels_in
from blindtest.text.labels import label_key
from blindtest.text.plurals import count

OTHER = "(other)"
NO_LABEL = "(none)"
CaseLabels = Mapping[str, tuple[str, ...]]
"""By case id, the labels that the case counts for."""
_SHARE = r"\s*(\d{1,6}(?:\.\d{1,6})?)\s*%?\s*"


@dataclass(frozen=True)
class _LabelShare:
    """The labels that fill one share of a balanced panel."""

    name: str
    labels: tuple[str, ...]
    share: float


def draw_panel(
    id: str,
    dataset: Dataset,
    cases: Sequence[Case],
    truths: Mapping[str, Truth],
    *,
    size: int | None = None,
    balance: str | None = None,
    split: Split | None = None,
    tags: Collection[str] = (),
    since: str | date | None = None,
    until: str | date | None = None,
    qualities: Collection[str] = (),
    seed: int = 0,
) -> tuple[Panel, list[str]]:
    """A panel of the cases that pass every filter, and what the user should know about it."""
    check_id(id, "panel")
    if size is not None and size < 1:
        raise InputError("--size must be 1 or more.")
    if balance and not TASKS[dataset.task].labelled:
        raise InputError(f'--balance needs labels, and "{dataset.id}" is a {dataset.task} dataset.')
    if balance and not qualities:
        qualities = ("strong",)

    pool = _dated(_tagged(cases, tags), read_day(since, "--since"), read_day(until, "--until"))
    pool = [case for case in _of_quality(pool, truths, qualities) if split in (None, case.split)]
    filters = _in_words(
        ("split", split),
        ("tag", " or ".join(tags)),
        ("since", since),
        ("until", until),
        ("truth", " or ".join(qualities)),
    )
    if not pool:
        raise InputError(f'No case of "{dataset.id}" fits: {", ".join(filters)}. Loosen a filter.')

    notes: list[str] = []
    if balance:
        chosen = _balanced(pool, case_labels(dataset, truths), balance, size, seed, notes)
    else:
        chosen = _sized(pool, size, seed, notes) if size else pool
    if not chosen:
        raise InputError("Families are kept whole, and none is small enough for this panel. Raise --size.")
    if size or balance:
        filters += _in_words(("size", size), ("balance", balance), ("seed", str(seed)))
    cohort = summarise(dataset, chosen, truths)
    drawn = ", ".join(filters) or "every case"
    return Panel(id, dataset.id, tuple(case.id for case in chosen), drawn, cohort), notes


def summarise(dataset: Dataset, cases: Sequence[Case], truths: Mapping[str, Truth]) -> Cohort:
    families = Counter(case.family for case in cases if case.family)
    labelled = cases if TASKS[dataset.task].labelled else ()
    return Cohort(
        size=len(cases),
        balance=shown_counts(labelled, case_labels(dataset, truths), shared_labels(dataset, truths)),
        weak=sum(truths[case.id].quality != "strong" for case in cases),
        correlated=sum(count for count in families.values() if count > 1),
    )


def case_labels(dataset: Dataset, truths: Mapping[str, Truth]) -> CaseLabels:
    """A case counts for every label of its set, or for the first of several acceptable labels."""
    return {case: _labels(dataset, truth.answers[:1]) for case, truth in truths.items()}


def _labels(dataset: Dataset, answers: tuple[str, ...]) -> tuple[str, ...]:
    if not dataset.multi_label:
        return answers
    return tuple(label for answer in answers for label in labels_in(answer) or [NO_LABEL])


def label_counts(cases: Iterable[Case], labels: CaseLabels) -> dict[str, int]:
    """Cases per label, the commonest first."""
    counts = Counter(label for case in cases for label in labels[case.id])
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def shared_labels(dataset: Dataset, truths: Mapping[str, Truth]) -> set[str]:
    """A label that only one case has is that case's own text, which `erase` could not take out of a panel."""
    holders = Counter(label for truth in truths.values() for label in _labels(dataset, truth.answers))
    return {label for label, count in holders.items() if count > 1} | {NO_LABEL}


def shown_counts(cases: Sequence[Case], labels: CaseLabels, shown: Collection[str]) -> dict[str, int]:
    """Cases per label, with those of the labels that are not to be shown counted as one."""
    counts = {label: count for label, count in label_counts(cases, labels).items() if label in shown}
    others = sum(any(label not in shown for label in labels[case.id]) for case in cases)
    return counts | {OTHER: counts.get(OTHER, 0) + others} if others else counts


def _in_words(*choices: tuple[str, object]) -> list[str]:
    return [f"{name} {value}" for name, value in choices if value]


def _tagged(cases: Sequence[Case], tags: Collection[str]) -> Sequence[Case]:
    if not tags:
        return cases
    known = sorted({tag for case in cases for tag in case.tags})
    wanted = set()
    for asked in tags:
        # A tag is COLUMN=VALUE, and the value alone names it too.
        spellings = [
            tag for tag in known if asked.casefold() in (tag.casefold(), tag.casefold().partition("=")[2])
        ]
        if not spellings:
            raise InputError(f'No case has the tag "{asked}". {suggest(asked, known)}')
        wanted.update(spellings)
    return [case for case in cases if not wanted.isdisjoint(case.tags)]


def read_day(value: str | date | None, flag: str) -> str | None:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat() if value else None
    except ValueError:
        raise InputError(f'{flag}: "{value}" is not a date. Write it as 2025-03-31.') from None


def _dated(cases: Sequence[Case], since: str | None, until: str | None) -> Sequence[Case]:
    if not since and not until:
        return cases
    if not any(case.date for case in cases):
        raise InputError("These cases have no dates to choose by. Import them with --date COLUMN.")
    return [case for case in cases if case.date and (since or case.date) <= case.date <= (until or case.date)]


def _of_quality(
    cases: Sequence[Case], truths: Mapping[str, Truth], qualities: Collection[str]
) -> Sequence[Case]:
    for quality in qualities:
        if quality not in QUALITIES:
            raise InputError(f'"{quality}" is not a truth quality. {suggest(quality, QUALITIES)}')
    return [case for case in cases if truths[case.id].quality in qualities] if qualities else cases


def _fill(pool: Sequence[Case], class_of: Mapping[str, int], quotas: Sequence[int], seed: int) -> list[Case]:
    """Take whole families, in the order of their hashes, while they fit the quota of every class."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for case in pool:
        families[case.family or case.id].append(case.id)
    room = list(quotas)
    taken: set[str] = set()
    for key in shuffled(families, seed):
        needs = Counter(class_of[case] for case in families[key])
        if all(needed <= room[index] for index, needed in needs.items()):
            taken.update(families[key])
            for index, needed in needs.items():
                room[index] -= needed
            if not any(room):
                break
    return [case for case in pool if case.id in taken]


def _sized(pool: Sequence[Case], size: int, seed: int, notes: list[str]) -> list[Case]:
    chosen = _fill(pool, {case.id: 0 for case in pool}, [size], seed)
    if len(chosen) < size:
        cause = "no more fit the filters" if len(pool) < size else "families are kept whole"
        notes.append(f"The panel has {count(len(chosen), 'case')}, not {size:,}: {cause}.")
    return chosen


def _balanced(
    pool: Sequence[Case],
    labels: CaseLabels,
    balance: str,
    size: int | None,
    seed: int,
    notes: list[str],
) -> list[Case]:
    counts = label_counts(pool, labels)
    if "=" in balance:
        classes = _named_classes(balance, counts)
    else:
        classes = _ranked_classes(balance, counts)
        meaning = ", ".join(f"{each.share:.0%} {each.name}" for each in classes)
        notes.append(f"{balance} is read as {meaning}, the commonest first. To choose, write LABEL=SHARE,…")
    index_of = {label: index for index, each in enumerate(classes) for label in each.labels}
    class_of = {
        case.id: min(fitting)  # A set of labels fills the first share that it fits.
        for case in pool
        if (fitting := [index_of[label] for label in labels[case.id] if label in index_of])
    }
    available = Counter(class_of.values())
    if empty := [each.name for index, each in enumerate(classes) if not available[index]]:
        raise InputError(
            f"--balance: every case with {empty[0]} also has a label that comes before it, and counts there. "
            "Name the rarer label first, as LABEL=SHARE,…"
        )
    largest = min(int(available[index] / each.share + 1e-9) for index, each in enumerate(classes))
    quotas = _apportion(size or largest, [each.share for each in classes])
    chosen = _fill([case for case in pool if case.id in class_of], class_of, quotas, seed)

    drawn = Counter(class_of[case.id] for case in chosen)
    for index, (each, quota) in enumerate(zip(classes, quotas, strict=True)):
        if drawn[index] < quota:
            cause = "it is too rare" if available[index] < quota else "families are kept whole"
            notes.append(
                f"Only {drawn[index]:,} of the {quota:,} cases wanted for {each.name}: {cause}. "
                f"The panel is not padded with weak or other cases, so it has {len(chosen):,}."
            )
    return chosen


def _apportion(size: int, shares: Sequence[float]) -> list[int]:
    """Whole numbers in these shares that add up to `size`, by the largest remainders."""
    exact = [round(size * share, 6) for share in shares]
    quotas = [int(value) for value in exact]
    for index in sorted(range(len(exact)), key=lambda at: quotas[at] - exact[at])[: size - sum(quotas)]:
        quotas[index] += 1
    return quotas


def _shares(parts: Sequence[str], balance: str) -> list[float]:
    numbers = [float(match[1]) if (match := re.fullmatch(_SHARE, part)) else 0 for part in parts]
    if len(numbers) < 2 or not all(numbers):
        raise InputError(
            f'--balance "{balance}" needs two or more shares above 0, as in 60/40 or Fixed=60,Duplicate=40.'
        )
    return [number / sum(numbers) for number in numbers]


def _ranked_classes(balance: str, counts: Mapping[str, int]) -> list[_LabelShare]:
    """One share for each of the commonest labels, and the last for all the rest."""
    *first, last = _shares(re.split("[/:]", balance), balance)
    labels = list(counts)
    if not (rest := labels[len(first) :]):
        raise InputError(
            f"--balance {balance} needs {len(first) + 1} labels, and the cases that fit have "
            f"{some(labels) or 'none'}. Only strong truth is drawn, unless --quality says otherwise."
        )
    name = some(rest) if len(rest) == 1 else f"the rest ({len(rest)} labels)"
    ranked = [
        _LabelShare(some([label]), (label,), share) for label, share in zip(labels, first, strict=False)
    ]
    return [*ranked, _LabelShare(name, tuple(rest), last)]


def _named_classes(balance: str, counts: Mapping[str, int]) -> list[_LabelShare]:
    # Only a comma after a share divides, since a label may hold one too.
    parts = [part.rpartition("=") for part in re.split(r"(?<=[\d%])\s?[,/]", balance)]
    spelling = {label_key(label): label for label in reversed(list(counts))}
    classes: dict[str, _LabelShare] = {}
    for (asked, _, _), share in zip(parts, _shares([part[2] for part in parts], balance), strict=True):
        label = spelling.get(label_key(asked))
        if label is None:
            raise InputError(
                f'--balance: no case that fits has the label "{asked}". {suggest(asked, counts)}'
            )
        if label in classes:
            raise InputError(f'--balance names "{label}" twice. Give each label one share.')
        alike = tuple(other for other in counts if label_key(other) == label_key(label))
        classes[label] = _LabelShare(some([label]), alike, share)
    return list(classes.values())
