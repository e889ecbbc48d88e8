"""Auditing a recorded dataset, and recording why a leak that it finds is harmless."""

from collections.abc import Iterable

from blindtest.backtest.board import record_event
from blindtest.backtest.corrections import require_reason
from blindtest.backtest.warnings import justified_leaks
from blindtest.errors import InputError, some, suggest
from blindtest.intake.audit.findings import Audit, audit
from blindtest.intake.audit.leaks import EVERY_CASE, Leak, find_leaks
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.records.cases import Case
from blindtest.records.events import Justification


def audit_dataset(store: Store, dataset: str, version: str | None = None) -> Audit:
    """Audit a dataset against a version of its truth, by default the newest."""
    stored = StoredDataset(store, dataset)
    return audit(
        stored.record,
        _unerased(stored),
        stored.truths(stored.version(version)),
        outcome_words=store.config.outcome_words,
        justified=justified_leaks(store, dataset),
    )


def justify(
    store: Store, dataset: str, uses: Iterable[tuple[str, str]], reason: str, version: str | None = None
) -> None:
    """Record that each (case, term) is harmless, or none if one is no leak. A case may be `EVERY_CASE`."""
    reason = typed_text_masker(store, dataset)(require_reason(reason))
    with store.transaction():
        stored = StoredDataset(store, dataset)
        truths = stored.truths(stored.version(version))
        for case, term in uses:
            cases = _unerased(stored) if case == EVERY_CASE else [stored.case(case)]
            leaks = find_leaks(stored.record, cases, truths, store.config.outcome_words, ())
            use = (case, _flagged(term, case, leaks))
            if use in justified_leaks(store, dataset):
                store.note(f"{some([term])} was justified already {_where(case)}.")
            else:
                record_event(store, Justification(dataset, *use, why=reason))


def _unerased(stored: StoredDataset) -> list[Case]:
    return [case for case in stored.cases.values() if case.id not in stored.erased]


def _flagged(term: str, case: str, leaks: Iterable[Leak]) -> str:
    """The term as the audit spells it."""
    terms = dict.fromkeys(leak.term for leak in leaks)
    if (folded := term.casefold().strip()) not in terms:
        hint = suggest(folded, terms) if terms else "Nothing is, so there is nothing to justify."
        raise InputError(f"{some([term])} is not flagged {_where(case)}. {hint}")
    return folded


def _where(case: str) -> str:
    return "in this dataset" if case == EVERY_CASE else f"in case {some([case])}"
