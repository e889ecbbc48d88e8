"""What is new and rests on somebody's word, listed for the reviewer."""

from collections.abc import Collection

from blindtest.backtest.engines import load_manifest
from blindtest.errors import InputError, some
from blindtest.ledger import kinds, layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.panels import dataset_of
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt, Predictions
from blindtest.records.cases import Panel
from blindtest.records.events import Erasure, Event, Override, Retraction
from blindtest.records.forward import Arrival
from blindtest.records.runs import Grades, Run
from blindtest.records.truth import Resolutions
from blindtest.text.plurals import agreeing, count
from blindtest.validation.problems import Remark, ValidationLog


def list_trust(
    store: Store, old: Collection[str], attempts: list[str], runs: list[str], log: ValidationLog
) -> None:
    for id in attempts:
        with log.about(path := layout.attempt(id)):
            attempt = store.read(path, Attempt)
            if all_carried(store, attempt):
                continue
            if reason := why_attempt_is_trusted(store, attempt):
                carried = sum(attempt.carried.values())
                checked = f" {carried:,} of its answers {agreeing(carried, 'is', 'are')} carried over."
                log.on_trust.append(Remark(path, reason + checked * bool(carried)))
            elif attempt.blinding != "enforced":
                log.on_trust.append(Remark(path, f"It is {attempt.blinding}, and not enforced."))
    for id in runs:
        with log.about(path := layout.run(id)):
            if reason := why_run_is_trusted(store, store.read(path, Run)):
                log.on_trust.append(Remark(layout.grades(id), reason))
            elif cases := _graded_though_erased(store, id):
                log.on_trust.append(
                    Remark(layout.grades(id), f"It grades cases that are erased: {some(cases)}.")
                )
    for path in (path for folder in ("events", "datasets", "panels") for path in store.walk(folder)):
        with log.about(path):
            if path not in old and (remark := _vouched_for(store, path)):
                log.on_trust.append(Remark(path, remark))


def _vouched_for(store: Store, path: str) -> str | None:
    """What somebody's word stands behind in a new file, if anything."""
    kind = kinds.type_of(path)
    if kind is Resolutions:
        return "New truth, which only its source can vouch for."
    if kind is Panel:
        return "A new panel, whose cases could have been picked by hand."
    return _describe(store.read_event(path)) if kind is kinds.AnyEvent else None


def all_carried(store: Store, attempt: Attempt) -> bool:
    """Whether it has no answer of its own, and so nothing to replay or to take on trust."""
    cases = store.read(layout.panel(attempt.panel), Panel).cases
    return sum(attempt.carried.values()) == attempt.repeats * len(cases)


def why_attempt_is_trusted(store: Store, attempt: Attempt) -> str | None:
    """Why an attempt cannot be replayed, when its records alone show that."""
    if attempt.submitted:
        return "It is attested: the predictions were made elsewhere, and cannot be replayed."
    return _unrepeatable(store, "strategy", attempt.strategy)


def why_run_is_trusted(store: Store, run: Run) -> str | None:
    if run.supplied:
        return "The grades were supplied with the answers, and cannot be replayed."
    return _unrepeatable(store, "judge", run.judge)


def _graded_though_erased(store: Store, run: str) -> list[str]:
    """With the text gone, no replay can bear these grades out."""
    if not store.live(Erasure):
        return []
    name = layout.RunName.parse(run)
    dataset = StoredDataset(store, dataset_of(store, name.panel))
    erased = dataset.erased_answers(store.read(layout.predictions(name.attempt), Predictions).predictions)
    grades = (one for repeat in store.read(layout.grades(run), Grades).by_repeat for one in repeat)
    return [one.case for one in grades if one.case in erased and one.ruling.grade != "unverifiable"]


def _unrepeatable(store: Store, role: layout.Role, id: str) -> str | None:
    try:
        loaded = load_manifest(store, role, id)
    except InputError as error:
        return f"It cannot be replayed here: {error}"
    if loaded.external:
        return f"It cannot be replayed: the {role} is external."
    return (
        None if loaded.settings.deterministic else f"It cannot be replayed: the {role} is not deterministic."
    )


def _describe(event: Event) -> str:
    match event:
        case Override(undone=True):
            what = f'The undoing of an override of "{event.case}" in {event.run}'
        case Override():
            what = f'An override of "{event.case}" in {event.run} to {event.grade}'
        case Retraction():
            what = f"A retraction of {event.run}"
        case Arrival():
            outcomes = count(len(event.cases), "outcome was", "outcomes were")
            what = f"A claim that {outcomes} unknown to {some(event.strategies)}"
        case Erasure():
            what = f'An erasure of "{event.case}"'
        case _:
            what = f"A {event.tag()} event"
    if event.supersedes:
        what += " that replaces an earlier one"
    return f"{what}, by {event.who}{f': {event.why}' if event.why else '.'}"
