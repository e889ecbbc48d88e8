"""Spreading an engine's calls over a Dask cluster. The journal and the failure policy stay here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import TYPE_CHECKING

from blindtest.errors import InputError

if TYPE_CHECKING:
    from blindtest.backtest.cluster.connection import Cluster

INSTALL = "In a checkout of blindtest, run `pip install '.[cluster]'`."

_current: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """The cluster at a scheduler's address, or a new one for "local". Nested uses share it."""
    if (cluster := _current.get()) and cluster.address == address:
        yield cluster
        return
    for package in ("distributed", "cryptography") if address == "local" else ("distributed",):
        if not find_spec(package):
            raise InputError(f"--cluster needs the package {package}, which is not installed. {INSTALL}")
    from blindtest.backtest.cluster.connection import open_cluster

    with open_cluster(address) as cluster:
        token = _current.set(cluster)
        try:
            yield cluster
        finally:
            _current.reset(token)
