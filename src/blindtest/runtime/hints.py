"""Turning what the user's code said as it failed into one safe line, with what to add to the manifest."""

import json
import os
import re
from collections.abc import Mapping

from blindtest.runtime.process import SCRATCH_PREFIX
from blindtest.runtime.sandbox import Sandbox
from blindtest.runtime.sandbox.view import exists, real
from blindtest.text import printable

LONGEST = 500
SHORTEST_SECRET = 4
"""Shorter values, such as "1", are flags. Masking them would garble every line number."""

_MEMORY = re.compile(r"MemoryError|out of memory|cannot allocate|unable to allocate|bad_alloc", re.IGNORECASE)
_NETWORK = re.compile(
    r"name resolution|not known|resolve host|getaddrinfo|unreachable|connection ?(refused|error)"
    r"|ECONN|EAI_AGAIN|urlopen error|(not|n't|failed to|cannot) connect",
    re.IGNORECASE,
)
_UNWRITABLE = re.compile(
    r"Permission denied|not permitted: |EACCES|read-?only|unable to open database", re.IGNORECASE
)
_DENIED = re.compile(
    rf"No such file|not found|cannot open|can't open|ENOENT|{_UNWRITABLE.pattern}", re.IGNORECASE
)
_SIGNALS = {134: "it aborted", 137: "it was killed, perhaps for want of memory", 139: "a segmentation fault"}
_ABSENT_KEYS = {
    "fields": "Queries, and cases that were imported in format 1, have no fields: use the input.",
    "history": 'A case has past cases only with the setting "history".',
    "workspace": 'A case has a workspace only with the setting "workspace".',
}
_PATH = re.compile(r"""(?<=['"])/[^'"\n]{1,400}(?=['"])|(?<![\w.'"/])/[^\s'":,]{1,400}""")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9_]{2,80}\b")


def hint(sandbox: Sandbox, text: str, printed: str = "") -> str:
    """`text` says what went wrong, and `printed` is the end of the code's own output."""
    text, printed = without_values(sandbox.granted, text), without_values(sandbox.granted, printed)
    last_lines = " | ".join([line.strip() for line in printed.splitlines() if line.strip()][-3:])
    said = text[:LONGEST] + (f": {last_lines[-LONGEST:]}" if last_lines else "")
    said = printable(" ".join(said.split())).replace(f"{sandbox.folder}{os.sep}", "")
    return f"{said.rstrip('. ')}. {_advice(sandbox, said)}".rstrip()


def without_values(variables: Mapping[str, str], text: str) -> str:
    """The text with each variable's name in place of its value."""
    for name, value in sorted(variables.items(), key=lambda variable: -len(variable[1])):
        for form in (value, repr(value)[1:-1], json.dumps(value)[1:-1], *value.split()):
            if len(form) >= SHORTEST_SECRET:
                text = text.replace(form, f"${name}")
    return text


def _advice(sandbox: Sandbox, said: str) -> str:
    if _MEMORY.search(said):
        return f'Each process may use {sandbox.memory_mb} MB: raise "memory_mb" in the settings.'
    for status, cause in _SIGNALS.items():
        if f"ended with status {status}" in said:
            return f'That status means {cause}. Each process may use {sandbox.memory_mb} MB ("memory_mb").'
    for key, advice in _ABSENT_KEYS.items():
        if said.endswith(f"KeyError: '{key}'"):
            return advice
    if "No module named" in said:
        return (
            f'Install it for {sandbox.interpreter.executable}, or set "python" to an interpreter that has it.'
        )
    if sandbox.back_end and _DENIED.search(said) and (advice := _about_files(sandbox, said)):
        return advice
    for name in _VARIABLE.findall(said):
        if name in os.environ and name not in sandbox.granted:
            return f'The code gets a clean environment: add "{name}" to "env" in the settings.'
    refused = sandbox.back_end == "nono" and said.endswith("Operation not permitted")
    if sandbox.back_end and not sandbox.network and (refused or _NETWORK.search(said)):
        return (
            'The sandbox has no network: if the code needs it, add "network": true to the settings. '
            'For a model alone, set "gateway", and call the address in OPENAI_BASE_URL or ANTHROPIC_BASE_URL.'
        )
    return ""


def _about_files(sandbox: Sandbox, said: str) -> str:
    if sandbox.on_landlock and "Permission denied" in said and SCRATCH_PREFIX in said:
        return "Under Landlock, chmod by path does nothing. Use os.fchmod, or install bubblewrap."
    for path in _PATH.findall(said):
        if exists(path) and not sandbox.shows(path):
            if sandbox.hidden_paths.reached_by(real(path)):
                return "That path is hidden from all code, since it could give the truth away."
            return f'The sandbox hides {path}: add it, or its folder, to "mounts" in the settings.'
    if sandbox.on_landlock and said.endswith("[Errno 13] Permission denied"):
        return "Under Landlock, multiprocessing has no shared memory. Use threads, or install bubblewrap."
    if "../" in said:
        return 'The code runs in a copy of its own folder. Put what it reads there, or add that to "mounts".'
    if _UNWRITABLE.search(said):
        return "In the sandbox, the code's own folder is read-only. Write to the folder that TMPDIR names."
    return ""
