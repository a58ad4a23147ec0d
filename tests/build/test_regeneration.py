import json
import os
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest

import rffactory as rf
from support import DEVICES, build, built, cli, record_devices, run, write

NIGHTLY = DEVICES + 'schedule: {cron: "0 2 * * *", reseed: true}\nkeep_builds: 2\n'


def rows(dataset, split):
    return dataset.mixed[dataset.rows_of(split)]


def test_generations_differ_in_training_alone_and_new_recordings_leave_the_test_split_be(tmp_path, monkeypatch):
    record_devices(tmp_path, 5)
    first = build(tmp_path, NIGHTLY)
    assert first.layout.recipe["generation"] == datetime.now(UTC).date().isoformat()
    monkeypatch.setenv("RFFACTORY_GENERATION", "7")
    second = build(tmp_path, NIGHTLY)
    assert not (rows(first, "train") == rows(second, "train")).all(axis=1).any()
    assert np.array_equal(rows(first, "val"), rows(second, "val"))
    assert np.array_equal(rows(first, "test"), tested := rows(second, "test"))
    assert np.array_equal(rf.open_dataset(tmp_path / "data/devices", build=first.build).mixed[0], first.mixed[0])

    record_devices(tmp_path, 10)
    third = build(tmp_path, NIGHTLY, "--set", "generation=2031-01-01")
    assert np.array_equal(rows(third, "test"), tested)
    before, after = (dict(one.examples[["source", "split"]].to_numpy()) for one in (second, third))
    assert before.items() < after.items()

    listed = json.loads(cli("builds", "devices", "--data", tmp_path / "data", "--json").stdout)
    assert [(one["build"], one["generation"]) for one in listed] == [(third.build, "2031-01-01"), (second.build, "7")]
    assert len(list(tmp_path.glob("data/devices/stages/mixed-*"))) == 2
    with pytest.raises(rf.InputError, match=f"no build called '{first.build}'"):
        rf.open_dataset(tmp_path / "data/devices", build=first.build)


def test_a_restored_cache_rebuilds_nothing_but_a_changed_or_removed_recording_does(devices, tmp_path):
    shutil.copytree(devices.parents[1], moved := tmp_path / "checkout", symlinks=True, copy_function=shutil.copyfile)
    text = (moved / "recipe.yaml").read_text()
    captures = {path: path.read_bytes() for path in moved.glob("*/*.cf32")}
    for path in captures:
        os.utime(path, (1e9, 1e9))
    assert built(run(moved, text)) == []
    assert all((path.read_bytes(), path.stat().st_mtime) == (content, 1e9) for path, content in captures.items())
    (moved / "quick/0.cf32").unlink()
    assert built(run(moved, text, "--until", "examples")) == ["recordings", "examples"]
    (moved / "quick/1.cf32").write_bytes(captures[moved / "quick/1.cf32"][800:])
    assert built(run(moved, text, "--until", "examples")) == ["recordings", "examples"]


def test_a_generation_needs_reseed(tmp_path):
    assert "`reseed: true`" in cli("plan", write(tmp_path, DEVICES + "generation: 3")).stderr
