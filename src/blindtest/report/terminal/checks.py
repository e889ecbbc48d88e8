"""What `validate` found, and what `erase` left."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from blindtest.report.terminal.document import Block, Bullets, Heading, Verbatim
from blindtest.text.plurals import count
from blindtest.validation.problems import Validation

if TYPE_CHECKING:
    from blindtest.backtest.erase import Erased


def validation_blocks(validation: Validation) -> Iterator[Block]:
    for title, remarks in (
        ("New, and resting on trust", validation.on_trust),
        ("Not replayed", validation.not_replayed),
    ):
        if remarks:
            yield Heading(title)
            yield Bullets([f"{remark.file}: {remark.remark}" for remark in remarks])
    if validation.replayed:
        yield f"Replayed and reproduced {count(len(validation.replayed), 'file')} of answers or grades."
    if validation.ok:
        yield f"The ledger is valid: {count(validation.runs, 'run')} checked."
    else:
        yield Heading(count(len(validation.problems), "problem"))
        yield Bullets([f"{found.file}: {found.problem} {found.fix}" for found in validation.problems])


def erasure_blocks(erased: "Erased") -> Iterator[Block]:
    yield f"Removed the case's text from {count(len(erased.files), 'file')} and the caches. Its grades stay."
    yield "Its transcripts are deleted, and all those of strategies with `history`, which may quote it."
    yield Heading("What is left")
    yield Bullets(
        [
            "The case's id, family, tags and date, and the export that it came from.",
            *(f"{path} quotes it word for word." for path in erased.left_in),
            f"Git history: {count(erased.commits, 'commit')} may hold the text, as may clones and forks.",
        ]
    )
    paths = shlex.join((*erased.files, *erased.transcripts))
    yield Verbatim(
        "To remove it from history, commit this erasure, and then in a fresh clone:",
        "git filter-repo --strip-blobs-with-ids <(\n"
        f"  git log --all --format= --raw --no-abbrev -- {paths} |\n"
        "  cut -d' ' -f4 | grep -vxF \"$(git ls-files -s | cut -d' ' -f2)\")",
    )
    yield (
        "Then force-push, ask the git host to purge its caches, and have everyone clone again. "
        "For a file in Git LFS this removes only the pointer: have the host delete the old object too."
    )
