"""What `distil` has made."""

from collections.abc import Iterator

from blindtest.report.terminal.document import Block, Bullets
from blindtest.report.terminal.estimates import estimate_table
from blindtest.scoring.wording import quality_counts
from blindtest.studies.truth.distil import Distillation
from blindtest.text.plurals import count


def distillation_blocks(done: Distillation, *, dry_run: bool) -> Iterator[Block]:
    if done.file and done.file.replies:
        yield done.file.describe()
        yield Bullets([f'{one.place} ("{one.id}"): {one.problem}.' for one in done.file.invalid])
    if done.estimate and done.estimate.calls:
        yield f"Would ask about {count(done.unfinished, 'thread')}, for truth {done.version}."
        yield estimate_table([done.estimate])
        yield "No call was made. Tokens are estimates, and a long thread takes several calls."
    elif done.new:
        cost = f", at a cost of {done.cost:,.4f}" if done.cost else ""
        yield (
            f'{"Would record" if dry_run else "Recorded"} truth {done.version} of "{done.dataset}". '
            f"{done.distiller} read {count(done.findings + done.no_finding, 'thread')}{cost}: "
            f"{done.findings:,} with a finding, {done.no_finding:,} with none. "
            f"Truth: {quality_counts(done.truth)}."
        )
    elif not done.threads:
        yield f"No thread is new or changed since truth {done.version}, so nothing was recorded."
    left = {
        "read before, and unchanged": done.unchanged if done.threads else 0,
        "edited or supplied by someone": done.edited,
        "without a valid reply, to be asked about again": 0 if done.estimate else done.unfinished,
    }
    if parts := [f"{n:,} {why}" for why, n in left.items() if n]:
        yield f"Left as they are: {'; '.join(parts)}."
    if done.no_finding > done.findings + done.unchanged:
        yield (
            "Most threads gave no finding, and a case without one scores 0 for every strategy. "
            "If those threads do state a cause or a fix, another distiller can read them again: "
            "`blindtest new distiller ID --engine llm` for a model, or `--engine external` for people."
        )
    if done.new and done.runs_are_stale and not dry_run:
        yield f"To bring the board up to date: blindtest update --dataset {done.dataset}"
