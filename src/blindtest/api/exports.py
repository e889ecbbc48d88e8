"""Choosing the runs to export, counting a look at the holdout, and writing the file."""

from collections.abc import Sequence
from pathlib import Path

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError
from blindtest.ledger import atomic
from blindtest.ledger.destination import prepare
from blindtest.ledger.runs import find_run, retracted_runs, run_ids
from blindtest.ledger.store import Store
from blindtest.records.events import Event
from blindtest.report.export import OPENINGS, SUFFIXES, Format, render_export
from blindtest.studies.holdout.looks import disclose
from blindtest.tables.writing import encoded


def export_text(store: Store, runs: Sequence[str], format: Format, holdout: bool) -> str:
    """One row for each case of each run. With no runs named, all that are not retracted."""
    loader = EvidenceLoader(store)
    chosen = [loader.evidence(id) for id in _chosen(store, runs)]
    if holdout:
        disclose(store, chosen)
    elif any(case.split == "holdout" for run in chosen for case in run.cases):
        store.note("Holdout cases have their grades but no text. --holdout adds it, and counts as a look.")
    return render_export(chosen, store.live(Event), format, holdout=holdout)


def write_export(store: Store, runs: Sequence[str], path: Path, format: Format | None, holdout: bool) -> str:
    """The same, also into a file. The format is by default the one that the file's name says."""
    format = format or ("jsonl" if path.suffix.lower() in (".json", *SUFFIXES["jsonl"]) else "csv")
    target = prepare(store, path, SUFFIXES[format], OPENINGS[format])
    text = export_text(store, runs, format, holdout)
    atomic.write_one(target, encoded(text) if format == "csv" else text.encode())
    store.note(f"Wrote {target}.")
    return text


def _chosen(store: Store, runs: Sequence[str]) -> list[str]:
    if runs:
        return list(dict.fromkeys(find_run(store, run) for run in runs))
    retracted = retracted_runs(store)
    if standing := [id for id in run_ids(store) if id not in retracted]:
        return standing
    raise InputError("There is no run to export. `blindtest run STRATEGY --panel PANEL` records one.")
