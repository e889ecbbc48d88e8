"""A sample as one cell of a sheet, so that the labels count in a clone that never drew it."""

import base64

import msgspec

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError
from blindtest.ledger.panels import panel_ids
from blindtest.records.base import digest
from blindtest.records.checks import Sample


class _Code(msgspec.Struct, array_like=True):
    panel: str
    truth: str
    who: str
    places: list[int]
    """Positions on the panel, since a case's id may say how the case ended."""
    cases: str
    """A digest of the cases, which a panel of the same name in another ledger would not match."""


def sample_code(loader: EvidenceLoader, sample: Sample) -> str:
    places = {case: at for at, case in enumerate(loader.panel(sample.panel).record.cases)}
    code = _Code(
        sample.panel, sample.truth, sample.who, [places[c] for c in sample.cases], digest(sample.cases)
    )
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(code)).decode()


def restore_sample(loader: EvidenceLoader, text: str, place: str) -> None:
    """Record the sample that a code stands for, unless the ledger has it."""
    try:
        code = msgspec.msgpack.decode(base64.urlsafe_b64decode(text), type=_Code)
    except (ValueError, msgspec.DecodeError):
        raise InputError(f'{place}: the cell under "sample" was changed. Restore it, or empty it.') from None
    panel = loader.panel(code.panel) if code.panel in panel_ids(loader.store) else None
    on_panel = dict(enumerate(panel.record.cases if panel else ()))
    cases = tuple(on_panel[at] for at in code.places if at in on_panel)
    if panel is None or digest(cases) != code.cases:
        raise InputError(
            f'{place}: the sheet was drawn from a panel "{code.panel}" that this ledger does not have. '
            "Hand it in where it was exported, or pull that panel first."
        )
    drawn = {(one.panel, one.truth, one.cases) for one in loader.store.live(Sample).values()}
    if (code.panel, code.truth, cases) not in drawn:
        seed = panel.dataset.record.seed
        loader.store.add_event(Sample(code.panel, code.truth, seed, cases=cases, who=code.who))
