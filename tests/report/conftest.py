import pytest

from support.reports import build_desk


@pytest.fixture(scope="session")
def _desk(tmp_path_factory):
    return build_desk(tmp_path_factory.mktemp("desk"))


@pytest.fixture
def desk(_desk, tmp_path):
    """A verdict ledger with two runs, three overrides and a holdout whose text can be traced."""
    return _desk.copy(tmp_path / "desk")
