"""The truth that a thread gives without a distiller: its comments, less what says nothing."""

from collections.abc import Sequence

from msgspec import Struct

from blindtest.intake.quality.boilerplate import Boilerplate
from blindtest.intake.quality.evidence import explains
from blindtest.intake.quality.stock_phrases import announces_closing, is_courtesy, is_finding
from blindtest.intake.quality.threads import pieces
from blindtest.records.truth import Turn


class ThreadText(Struct, frozen=True, gc=False):
    said: tuple[Turn, ...]
    """The comments that say something, cleaned."""
    remarks: tuple[str, ...]
    """Those that only thank, approve or point elsewhere."""
    ends_in_notice: bool
    """An automatic closing notice came after the last of `said`."""
    has_boilerplate: bool

    @property
    def text(self) -> str:
        return "\n\n".join(dict.fromkeys([turn.text for turn in self.said] or self.remarks))


def clean_thread(
    asked: str, turns: Sequence[Turn], boilerplate: Boilerplate, last_notice: int | None = None
) -> ThreadText:
    said: list[Turn] = []
    remarks: list[str] = []
    ends_in_notice, has_boilerplate = last_notice is not None, False
    for at, turn in enumerate(turns):
        if at == 0 and len(turns) > 1 and turn.text == asked:  # A chat log starts with the request.
            continue
        parts = pieces(turn.text)
        prose = {text for text, is_prose in parts if is_prose and text.strip()}
        # One fault may be behind many tickets, and be explained to each in the same words.
        repeated = {text for text in boilerplate.among(prose) if not explains(text, asked)}
        has_boilerplate |= bool(repeated)
        if repeated and repeated == prose:
            continue
        parts = [(text, is_prose) for text, is_prose in parts if text not in repeated]
        courtesies = set(filter(is_courtesy, prose))
        kept = "".join(text for text, is_prose in parts if not (is_prose and text in courtesies)).strip()
        if is_finding(kept):
            said.append(Turn(turn.by, kept))
            ends_in_notice = last_notice is not None and last_notice > at
        elif not announces_closing(turn.text):
            remarks.append("".join(text for text, _ in parts).strip())
    return ThreadText(tuple(said), tuple(filter(None, remarks)), ends_in_notice, has_boilerplate)
