"""What `import`, `truth` and `panel` have made."""

from collections.abc import Iterator

from blindtest.backtest.importing.datasets import Imported, Revised
from blindtest.records.cases import Panel
from blindtest.report.terminal.document import Block, Heading, Table, Verbatim
from blindtest.scoring.wording import quality_counts
from blindtest.text.plurals import count

_PREVIEW_LENGTH = 600


def import_blocks(imported: Imported, *, dry_run: bool) -> Iterator[Block]:
    if not imported.cases:
        yield f'Dataset "{imported.dataset}" has all of these cases already.'
        return
    verb = "Would import" if dry_run else "Imported"
    yield (
        f'{verb} {count(imported.cases, "case")} into "{imported.dataset}" ({imported.task}). '
        f"Truth: {quality_counts(imported.truth)}."
    )
    yield Table(["Panel", "Cases"], [[id, f"{size:,}"] for id, size in imported.panels.items()])
    sources = [[corpus.name, corpus.path or "(a database)", corpus.version] for corpus in imported.corpora]
    yield Table(["Source", "Path", "Version"], sources)
    if dry_run:
        yield Table(["Stored as", "From"], list(imported.mapping.items()))
    for preview in imported.preview:
        case, truth = preview.case, preview.truth
        yield Heading(", ".join(filter(None, (case.id, case.split, case.family, case.date, *case.tags))))
        yield Verbatim("Input", _start(case.input))
        outcomes = truth.answers or [target.path for target in truth.relevant]
        yield Verbatim(
            f"Truth ({'; '.join(filter(None, (truth.quality, truth.basis)))})",
            _start("\n".join(outcomes)) or "(none)",
        )


def revision_blocks(revised: Revised, *, dry_run: bool) -> Iterator[Block]:
    if not revised.new:
        what = "no version" if revised.annotated else "nothing"
        yield f"Nothing differs from truth {revised.version}, so {what} was recorded."
        return
    yield (
        f'{"Would record" if dry_run else "Recorded"} truth {revised.version} of "{revised.dataset}", '
        f"which changes {count(revised.changed, 'case')}. Truth: {quality_counts(revised.truth)}."
    )
    if revised.runs_are_stale and not dry_run:
        yield f"To bring the board up to date: blindtest update --dataset {revised.dataset}"


def panel_blocks(panel: Panel) -> Iterator[Block]:
    yield f'Froze panel "{panel.id}" with {count(len(panel.cases), "case")}: {panel.drawn.rstrip(".")}.'
    if cohort := panel.cohort:
        yield Table(["Label", "Cases"], [[label, f"{size:,}"] for label, size in cohort.balance.items()])
        yield f"Truth that is not strong: {cohort.weak:,}. Cases that share a family: {cohort.correlated:,}."


def _start(text: str) -> str:
    return text if len(text) <= _PREVIEW_LENGTH else f"{text[:_PREVIEW_LENGTH]}… ({len(text):,} characters)"
