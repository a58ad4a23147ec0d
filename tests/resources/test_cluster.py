import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest
from common import free_port

import rffactory as rf
from rffactory.core import tasks
from rffactory.resources import cluster
from rffactory.resources.compute import Compute
from support import build, cli, write

LONG = """
sample_rate: 1 MHz
length: 65536
examples_per_class: 160
classes: {a: {simulate: psk, symbol_rate: 9k}, b: {simulate: tone}}
models: {}
"""


@pytest.fixture
def dask(tmp_path):
    """Starts `dask` commands, on loopback."""
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            quiet = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]"}
            process = subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=tmp_path, env=quiet)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        yield start


def test_a_cluster_builds_the_same_arrays_though_a_worker_dies_and_its_faults_are_named(dask, tmp_path, monkeypatch):
    def refusal():
        result = cli("run", write(tmp_path, LONG), "--data", tmp_path / "data")
        assert result.exit_code == 2
        return result.stderr

    monkeypatch.setenv("RFFACTORY_SCHEDULER", address := f"tcp://127.0.0.1:{(port := free_port())}")
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    assert "nothing answers there" in refusal()
    scheduler = dask("scheduler", "--port", str(port))
    monkeypatch.setattr(cluster, "CONNECT_S", 60)
    monkeypatch.setattr(cluster, "FIRST_WORKER_S", 0.2)
    assert "it has no workers" in refusal()

    workers = [dask("worker", address, "--no-nanny", "--nthreads", str(count)) for count in (1, 2)]
    joined = cluster.Cluster(address)
    joined._client.wait_for_workers(2, timeout=60)
    with pytest.raises(rf.InputError, match=r"the worker .* cannot read .*gone.cf32"):
        joined.share(tmp_path, [tmp_path / "gone.cf32"])
    joined.close()
    with monkeypatch.context() as other:
        other.setattr(cluster, "versions", lambda: tasks.versions() | {"numpy": "0.1"})
        assert f"it has numpy {np.__version__}, not 0.1" in refusal()

    def kill_one():
        while not done.is_set() and len(list(tmp_path.glob("data/recipe/stages/raw-*/scratch/*.json"))) < 6:
            time.sleep(0.002)
        workers[0].kill()

    done = threading.Event()
    threading.Thread(target=kill_one).start()
    try:
        shared = build(tmp_path, LONG, "--scheduler", address, until="features")
        assert workers[0].poll() == -9
    finally:
        done.set()
    monkeypatch.delenv("RFFACTORY_SCHEDULER")
    alone = build(tmp_path / "alone", LONG, "--workers", 1, until="features")
    assert shared.examples.equals(alone.examples)
    assert np.array_equal(shared.mixed[:], alone.mixed[:])
    assert np.array_equal(shared.features["spec"][:], alone.features["spec"][:])

    compute = Compute(scheduler=address)
    compute.share(tmp_path, [])
    results = compute.map(time.sleep, [0.05] * 1000)
    next(results)
    scheduler.kill()
    with pytest.raises(rf.InputError, match="the connection is lost"):
        list(results)
    compute.teardown_after_execution(None)
