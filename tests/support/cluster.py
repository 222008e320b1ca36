"""A real Dask scheduler and its workers on loopback, started by our own commands."""

import os
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import psutil

from tests.support.servers import SERVER


class Cluster(NamedTuple):
    address: str
    processes: list[psutil.Process]  # the scheduler's and the workers', with all their children


@contextmanager
def _started(*arguments, keys):
    environment = os.environ | {"NEATRUMBLE_CLUSTER_KEYS": str(keys or "")}
    with subprocess.Popen(
        [*SERVER, "cluster", *arguments], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def cluster(workers, keys=None):
    with _started("scheduler", "127.0.0.1:0", keys=keys) as scheduler:
        address = scheduler.stdout.readline().split()[-1]
        with _started("worker", address, "--workers", str(workers), keys=keys) as nanny:
            assert any("ready" in line for line in nanny.stdout)
            parents = [psutil.Process(process.pid) for process in (scheduler, nanny)]
            yield Cluster(address, parents + parents[1].children(recursive=True))
