"""Every frozen file is as it was frozen, and no recorded file lies outside a seal."""

import os

from blindtest.ledger import git, kinds, layout
from blindtest.ledger.files import Damaged
from blindtest.ledger.folders import is_executable, kept_by_git
from blindtest.ledger.store import Store
from blindtest.records.base import to_json
from blindtest.records.manifests import Seal
from blindtest.validation.problems import ValidationLog

_DRAFTS = tuple(f"{folder}/" for folder in layout.FOLDER_OF.values())


def check_seals(store: Store, log: ValidationLog) -> None:
    present = [path for folder in layout.RECORDED for path in store.walk(folder)]
    keeps_modes = os.name == "posix" and git.ask(store.root, "config", "--bool", "core.fileMode") != "false"
    accounted = set()
    for seal in (path for path in present if path.startswith("seals/") and path.endswith(".json")):
        accounted.add(seal)
        with log.about(seal):
            accounted.update(_check_seal(store, seal, log, keeps_modes))
    for path in sorted(accounted - set(kept_by_git(store, sorted(accounted)))):
        fix = f"Change the rule that `git check-ignore -v {path}` names, or use `git add --force`."
        log.add(Damaged(path, "is ignored by git, so a clone would lack it.", fix))
    strays = [path for path in present if path not in accounted and not layout.is_generated(path)]
    strays = [path for path in strays if not path.startswith(_DRAFTS) or store.is_frozen(path)]
    for path in kept_by_git(
        store, [path for path in strays if not (path.startswith("events/") and kinds.type_of(path))]
    ):
        with log.about(path):
            if kinds.type_of(path) is None and not path.startswith(_DRAFTS):
                raise Damaged(path, "does not belong in a ledger.", "Remove it, or move it out.")
            store.frozen_bytes(path)


def _check_seal(store: Store, seal: str, log: ValidationLog, keeps_modes: bool) -> list[str]:
    unit = layout.sealed_unit(seal)
    files = store.sealed(unit)
    if not files or store.bytes_of(seal) != to_json(Seal(tuple(files.values()))):
        raise Damaged(seal, "has been edited: it is not in the form in which it was written.")
    for path, sealed in files.items():
        with log.about(path):
            if layout.unit(path) != unit or not (path.startswith(_DRAFTS) or kinds.type_of(path)):
                raise Damaged(seal, f"lists {path}, which is no part of {unit}.")
            if os.path.realpath(store.root / path) != str(store.root / path):
                raise Damaged(path, "is reached through a symbolic link, and was frozen as a file.")
            store.frozen_bytes(path)
            if keeps_modes and is_executable(store.root / path) != sealed.executable:
                sign = "+" if sealed.executable else "-"
                raise Damaged(path, "has had its executable bit changed.", f"Run `chmod {sign}x {path}`.")
    return list(files)
