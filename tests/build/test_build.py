import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import zarr

import rffactory as rf
from rffactory.core import fingerprint
from rffactory.training import checkpoint, loop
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
    monkeypatch.setattr("rffactory.training.run.run_fits", fail)
    result = cli("run", write(copy, SMALL), "--data", copy / "data", "--set", "seed=99")
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (2, FULL)
    assert np.array_equal(rf.open_dataset(copy / "data/small").mixed[:], before)
    assert rf.load_model(copy / "data/small/models/cnn").classes[0] == "sweep"


@pytest.mark.parametrize("blow", ["kill", "ctrl-c", "dead worker"])
def test_a_stopped_build_resumes_to_the_same_arrays(tmp_path, blow):
    workers = 2 if blow == "dead worker" else 1
    command = ["run", write(tmp_path, LONG), "--data", tmp_path / "data", "--until", "mixed", f"--workers={workers}"]
    with subprocess.Popen([sys.executable, "-m", "rffactory", *command], stderr=subprocess.PIPE, text=True) as process:
        while len(markers := list(tmp_path.glob("data/long/stages/mixed-*/scratch/*.json"))) < 2:
            assert process.poll() is None
            time.sleep(0.002)
        victim = psutil.Process(process.pid)
        if blow == "dead worker":
            victim = next(child for child in victim.children() if "spawn_main" in " ".join(child.cmdline()))
        victim.send_signal(signal.SIGINT if blow == "ctrl-c" else signal.SIGKILL)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == {"kill": -9, "ctrl-c": 130, "dead worker": 2}[blow]
    with pytest.raises(rf.InputError, match="no finished build"):
        rf.open_dataset(tmp_path / "data/long")
    kept, spoilt = (marker.parents[1] / f"array.zarr/iq/c/{int(marker.stem) // 4}/0" for marker in markers[:2])
    written = kept.stat().st_mtime_ns
    spoilt.write_bytes(bytes(spoilt.stat().st_size))
    assert built(run(tmp_path, LONG, "--until", "mixed")) == ["mixed"]
    assert kept.stat().st_mtime_ns == written
    unbroken = build(tmp_path / "unbroken", LONG, "--set", "keep=false", "--set", "audit=false")
    assert np.array_equal(rf.open_dataset(tmp_path / "data/long").mixed[:], unbroken.mixed[:])


def test_training_resumes_from_its_last_epoch_to_the_same_weights(copy, monkeypatch):
    settings = "--set", "models.cnn.epochs=4", "--set", "models.cnn.augment=crop", "--until", "models"
    honest, steps = loop.learn_from, []

    def learn(*arguments):
        steps.append(None)
        if len(steps) == 20:  # an epoch has 8
            raise OSError(28, "No space left on device")
        return honest(*arguments)

    shutil.copytree(copy / "data", copy / "unbroken/data", symlinks=True)
    run(copy / "unbroken", SMALL, *settings)
    monkeypatch.setattr(loop, "learn_from", learn)
    monkeypatch.setattr(checkpoint, "MOST_SHARE", np.inf)
    assert cli("run", write(copy, SMALL), "--data", copy / "data", *settings).exit_code == 2
    run(copy, SMALL, *settings)
    assert len(steps) == 20 + 16
    resumed, unbroken = (root / "data/small/models/cnn/weights.safetensors" for root in (copy, copy / "unbroken"))
    assert resumed.read_bytes() == unbroken.read_bytes()


@pytest.mark.parametrize("harm", ["lost", "zeros"])
def test_a_damaged_block_is_an_error_and_is_rebuilt(copy, harm):
    before, block = rf.open_dataset(copy / "data/small").mixed[0], copy / "data/small/mixed.zarr/iq/c/0/0"
    if harm == "lost":
        block.unlink()
    else:
        with block.open("r+b") as file:
            file.write(bytes(8))
        with pytest.raises(ValueError, match="checksum"):
            zarr.open_array(block.parents[2])[0]
    with pytest.raises(rf.InputError, match="missing or damaged"):
        rf.open_dataset(copy / "data/small").mixed[0]
    assert built(run(copy, SMALL)) == ["mixed"]
    assert np.array_equal(rf.open_dataset(copy / "data/small").mixed[0], before)


def test_two_builds_at_once_take_turns(tmp_path):
    command = [sys.executable, "-m", "rffactory", "run", write(tmp_path, SMALL), "--until", "mixed", "--json"]
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda _: subprocess.check_output(command, cwd=tmp_path), range(2))
    assert sorted(built(json.loads(output)) for output in outputs) == [[], ["examples", "raw", "mixed"]]


@pytest.mark.parametrize("name", ["current/build.json", "models/cnn/model.json"])
def test_a_newer_format_is_refused(copy, name):
    path = copy / "data/small" / name
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(rf.InputError, match="newer RF Factory"):
        (rf.load_model if "model" in name else rf.open_dataset)(path.parent if "model" in name else path.parents[1])


def test_what_a_user_leaves_in_an_old_build_outlives_it(copy):
    root = copy / "data/small"
    notes = [write((root / name).resolve(), "mine", "notes.txt") for name in ("report", "models/cnn", "mixed.zarr")]
    run(copy, SMALL + "keep_builds: 1", *QUICK, "--set", "seed=4", "--set", "examples_per_class=10")
    assert [list(note.parent.iterdir()) for note in notes] == [[note] for note in notes]
    assert len(list(root.glob("stages/models-*"))) == 1


def test_attributes_do_not_grow_with_the_rows(tmp_path):
    sizes = []
    for count in (20, 2000):
        text = f"sample_rate: 1M\nlength: 16\nexamples_per_class: {count}\nclasses: {{a: {{simulate: tone}}}}"
        run(tmp_path, text, "--until", "raw")
        sizes.append(sum(path.stat().st_size for path in (tmp_path / "data/recipe/raw.zarr/").rglob("zarr.json")))
    assert sizes[1] < sizes[0] + 50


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


def test_the_plan_is_near_the_truth_and_what_cannot_fit_is_refused(small, tmp_path):
    planned = json.loads(cli("plan", write(tmp_path, SMALL), "--json").stdout)
    used = sum(path.stat().st_size for path in (small / "stages").rglob("*") if path.is_file())
    assert (planned["examples"], planned["bytes"]) == (400, pytest.approx(used, rel=0.2))
    huge = ("--set", "length=16000000", "--set", "examples_per_class=2000000")
    result = cli("run", tmp_path / "recipe.yaml", "--data", tmp_path / "huge", *huge)
    assert result.exit_code == 2
    assert "TB more" in result.stderr
    assert not (tmp_path / "huge").exists()
