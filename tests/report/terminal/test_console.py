"""What a command says while it works."""

import os
from contextlib import suppress

from support.project import tickets


def test_in_a_terminal_the_answer_starts_a_paragraph_below_the_notes(project):
    project.import_tickets(tickets(6))
    later = project.table("later.csv", tickets(9))
    screen, terminal = os.openpty()
    update = project.spawn("update", later, "--dataset", "tickets", stdout=terminal, stderr=terminal)
    os.close(terminal)
    printed = b""
    with os.fdopen(screen, "rb", buffering=0) as shown, suppress(OSError):  # Linux's end of a terminal.
        while more := shown.read(4096):
            printed += more
    assert update.wait() == 0
    notes, answer, *_ = printed.decode().split("\r\n\r\n")
    assert notes.startswith("Using the remembered flags") and answer.startswith("Recorded 3 new cases")
