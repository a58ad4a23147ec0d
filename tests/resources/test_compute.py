import os
import time
from contextlib import contextmanager

import pytest

import rffactory as rf
from rffactory.resources import compute
from rffactory.resources.compute import AHEAD, Compute


@contextmanager
def computing(workers):
    resource = Compute(workers=workers)
    try:
        yield resource
    finally:
        resource.teardown_after_execution(None)


def test_a_pool_keeps_the_order_runs_only_so_far_ahead_and_names_a_death(tmp_path):
    folders = [tmp_path / str(number) for number in range(100)]
    with computing(2) as resource:
        assert list(resource.map(abs, range(0, -100, -1))) == list(range(100))
        next(resource.map(os.mkdir, folders))
        list(resource.map(abs, [0, 0]))  # queued behind those
        assert 1 <= len(list(tmp_path.iterdir())) <= 2 * AHEAD
        with pytest.raises(rf.InputError, match="A worker died"):
            list(resource.map(os._exit, [1, 1]))


def test_by_default_a_pool_starts_only_for_work_that_repays_it(monkeypatch):
    monkeypatch.setattr(compute, "usable_cores", lambda: 2)
    with computing(0) as resource:
        assert list(resource.map(lambda _: os.getpid(), range(100))) == [os.getpid()] * 100
        monkeypatch.setattr(compute, "START_S", 0.01)
        assert list(resource.map(time.sleep, [0.01] * 10)) == [None] * 10
        assert resource._pool
