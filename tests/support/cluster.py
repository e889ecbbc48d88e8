"""A real Dask scheduler and its workers, each a process of its own on 127.0.0.1."""

import json
import os
import subprocess
import sys

from distributed import Client

from support.code import eventually

ON_LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class Dask:
    """Started as the manual says. Its processes keep their temporary files in `folder`."""

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        assert eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def add_workers(self, count=1, **variables):
        for _ in range(count):
            flags = ("--nthreads", "1", "--no-nanny")
            self.workers.append(self._start("worker", self.address, *flags, **variables))
        with Client(self.address, set_as_default=False) as client:
            assert eventually(lambda: len(client.nthreads()) == len(self.workers))

    def kill_worker(self):
        worker = self.workers.pop()
        worker.kill()
        worker.wait()

    def _start(self, *words, **variables):
        with (self.folder / "log.txt").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, words), *ON_LOOPBACK],
                env=os.environ | {"TMPDIR": str(self.folder), **variables},
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process
