"""Editing a ledger the way a careful forger would: with every hash, size and score made to agree."""

import hashlib
import json


def edit(project, path, change):
    """Change a JSON file in place, keeping its canonical form."""
    record = project.read(path)
    change(record)
    project.write(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


def forge(project, path, change):
    """Edit a recorded file, then mend all that vouches for it."""
    before = _hash(project, path)
    edit(project, path, change)
    _mend(project, path, before)
    project.run("board")


def _hash(project, path):
    return hashlib.sha256((project.root / path).read_bytes()).hexdigest()


def _mend(project, path, before):
    after = _hash(project, path)
    for other, data in project.snapshot().items():
        if before.encode() not in data or before == after:
            continue
        was = _hash(project, other)
        project.write(other, (project.root / other).read_text().replace(before, after))
        if other.startswith("seals/"):
            edit(project, other, lambda seal: _resize(project, seal))
        _mend(project, other, was)


def _resize(project, seal):
    for file in seal["files"]:
        file["size"] = (project.root / file["path"]).stat().st_size
