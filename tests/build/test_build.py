import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import rffactory as rf
from rffactory.core import fingerprint
from rffactory.training import fit
from support import SMALL, build, built, cli, run, write

TWO = SMALL + "  other: {features: spec, epochs: 1, width: 4}\n"
QUICK = ("--set", "models.cnn.epochs=1")
FULL = "Error: the disk is full. Nothing is lost: make room, and run this again to go on."
LONG = """
name: long
sample_rate: 1 MHz
length: 262144
examples_per_class: 80
classes: {a: {simulate: psk, symbol_rate: 9k}}
"""


@pytest.fixture
def copy(small, tmp_path):
    shutil.copytree(small, tmp_path / "data/small", symlinks=True)
    return tmp_path


def test_only_what_changed_is_rebuilt(copy):
    assert built(run(copy, SMALL)) == []
    assert built(run(copy, TWO)) == ["models/other", "report"]
    assert built(run(copy, TWO, *QUICK)) == ["models/cnn", "report"]
    assert built(run(copy, TWO, *QUICK, "--set", "views.more.receiver=quantize")) == ["report"]
    finer = (*QUICK, "--set", "features.spec.n_fft=16")
    assert built(run(copy, TWO, *finer)) == ["features/spec", "models/cnn", "models/other", "report"]
    assert built(run(copy, TWO, *finer, "--set", "raw.keep=false")) == ["raw", "report"]


def test_changed_code_rebuilds_and_stops_unstored_reads(copy, monkeypatch):
    stored = rf.open_dataset(copy / "data/small").mixed[0]
    read = fingerprint._read
    monkeypatch.setattr(
        fingerprint, "_read", lambda module: ("new", []) if module.endswith("dsp.pulse") else read(module)
    )
    dataset = rf.open_dataset(copy / "data/small")
    assert np.array_equal(dataset.mixed[0], stored)
    with pytest.raises(rf.InputError, match="code that renders them has changed"):
        dataset.parts(0)
    assert built(run(copy, SMALL, "--until", "raw")) == ["examples", "raw"]


def test_a_failed_build_leaves_the_last_good_one(copy, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device", "weights")

    before = rf.open_dataset(copy / "data/small").mixed[:]
    monkeypatch.setattr(fit, "run_fits", fail)
    result = cli("run", write(copy, SMALL), "--data", copy / "data", "--set", "seed=99")
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (2, FULL)
    assert np.array_equal(rf.open_dataset(copy / "data/small").mixed[:], before)
    assert rf.load_model(copy / "data/small/models/cnn").classes[0] == "sweep"


def test_a_killed_build_resumes_to_the_same_arrays(tmp_path):
    command = ["run", write(tmp_path, LONG), "--data", tmp_path / "data", "--until", "mixed", "--workers", "1"]
    with subprocess.Popen([sys.executable, "-m", "rffactory", *command], stderr=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("data/long/stages/mixed-*/scratch/*.json"))) < 2:
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    with pytest.raises(rf.InputError, match="no finished build"):
        rf.open_dataset(tmp_path / "data/long")
    [first_block] = tmp_path.glob("data/long/stages/mixed-*/array.zarr/iq/c/0/0")
    written = first_block.stat().st_mtime_ns
    assert built(run(tmp_path, LONG, "--until", "mixed")) == ["mixed"]
    assert first_block.stat().st_mtime_ns == written
    unbroken = build(tmp_path / "unbroken", LONG, "--set", "keep=false")
    assert np.array_equal(rf.open_dataset(tmp_path / "data/long").mixed[:], unbroken.mixed[:])


def test_a_lost_block_is_an_error_and_is_rebuilt(copy):
    before = rf.open_dataset(copy / "data/small").mixed[0]
    (copy / "data/small/mixed.zarr/iq/c/0/0").unlink()
    with pytest.raises(rf.InputError, match="missing or damaged"):
        rf.open_dataset(copy / "data/small").mixed[0]
    assert built(run(copy, SMALL)) == ["mixed"]
    assert np.array_equal(rf.open_dataset(copy / "data/small").mixed[0], before)


def test_old_builds_are_cleared_but_not_the_last_model_or_a_users_file(copy):
    opened = rf.open_dataset(copy / "data/small")
    (copy / "data/small/stages/notes.txt").write_text("mine")
    for seed in range(10, 16):
        run(copy, SMALL, "--until", "examples", "--set", f"seed={seed}")
    assert len(list(copy.glob("data/small/stages/examples-*"))) == 4
    assert not (copy / "data/small/models").exists()
    assert opened.examples["frequency"][0] != rf.open_dataset(copy / "data/small").examples["frequency"][0]
    assert built(run(copy, SMALL)) == []
    assert (copy / "data/small/stages/notes.txt").exists()


def test_a_trained_model_is_never_cleared(copy):
    for width in (2, 3, 4):
        run(copy, SMALL, *QUICK, "--set", f"models.cnn.width={width}")
    assert built(run(copy, SMALL)) == ["report"]


def test_a_users_folder_is_never_replaced(tmp_path):
    (tmp_path / "small/models").mkdir(parents=True)
    result = cli("run", write(tmp_path, SMALL), "--data", tmp_path)
    assert result.exit_code == 2
    assert "is in the way" in result.stderr


def test_the_plan_is_near_the_truth_and_what_cannot_fit_is_refused(tmp_path):
    planned = json.loads(cli("plan", write(tmp_path, SMALL), "--json").stdout)
    run(tmp_path, SMALL, "--until", "features")
    used = sum(path.stat().st_size for path in (tmp_path / "data/small/stages").rglob("*") if path.is_file())
    assert (planned["examples"], planned["bytes"]) == (400, pytest.approx(used, rel=0.2))
    huge = ("--set", "length=16000000", "--set", "examples_per_class=2000000")
    result = cli("run", tmp_path / "recipe.yaml", "--data", tmp_path / "huge", *huge)
    assert result.exit_code == 2
    assert "TB more" in result.stderr
    assert not (tmp_path / "huge").exists()
