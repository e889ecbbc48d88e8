import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.project import Project  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# As the `blindtest` program does. Most tests run its commands in this process.
gc.set_threshold(100_000)

# Tests may import these libraries before blindtest has turned their telemetry off.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")

DATA = Path(os.environ.get("BLINDTEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of public datasets."""
    if not DATA.is_dir():
        pytest.skip("the public datasets are absent; point BLINDTEST_DATA at them")
    return DATA


@pytest.fixture(scope="session")
def _empty(tmp_path_factory):
    return Project.start(tmp_path_factory.mktemp("empty"))


@pytest.fixture
def project(_empty, tmp_path):
    """A ledger as `init` leaves it."""
    return _empty.copy(tmp_path)


@pytest.fixture
def routing(project):
    """A ledger with the verdict dataset `tickets`: 30 cases, and no strategy yet."""
    project.import_tickets()
    return project


@pytest.fixture(scope="session")
def _demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    Project(folder).run("demo", "ledger")
    return Project(folder / "ledger")


@pytest.fixture
def demo(_demo, tmp_path):
    """The demo's ledger: four strategies on the diagnosis panel `tickets`, under truths r1 and r2."""
    return _demo.copy(tmp_path)


@pytest.fixture(scope="session")
def tools():
    """Finds a program that `.ci/run` provides."""
    home = Path(os.environ.get("BLINDTEST_TOOLS", Path.home() / ".cache" / "blindtest-tools"))

    def find(name):
        return (
            shutil.which(name)
            or shutil.which(name, path=home / name / "bin")
            or pytest.skip(f"{name} is absent")
        )

    return find
