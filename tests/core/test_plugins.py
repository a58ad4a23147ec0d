import json
import os
import re

import numpy as np
import pytest

import rffactory as rf
from rffactory.core import plugins
from rffactory.core.registry import REGISTRIES
from support import CHECKOUT, build, built, cli, noise, program, run, write

PAGE = (CHECKOUT / "docs/plugins.md").read_text()
PARTS, RECIPE = (re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1] for language in ("python", "yaml"))
RECIPE += "examples_per_class: 60\nsnr_db: 10\n"


@pytest.fixture(autouse=True)
def forgotten_after():
    yield
    forget()


def forget():
    plugins.loaded.clear()
    for registry in REGISTRIES:
        registry.added.clear()


def test_the_documented_parts_build_train_and_predict_and_an_edit_rebuilds(tmp_path):
    module = write(tmp_path, PARTS, "my_parts.py")
    outcome = run(tmp_path, RECIPE, "--workers", 2)
    assert outcome["models"]["best"]["balanced_accuracy"] == 1
    assert built(run(tmp_path, RECIPE)) == []

    forget()
    dataset, model = rf.open_dataset(outcome["folder"]), tmp_path / "data/recipe/models/best"
    (tmp_path / "a.lab").write_bytes(np.float64(250e3).tobytes() + dataset.mixed[0].tobytes())
    assert dataset.torch("occupancy")[0][0].shape == (64,)
    with pytest.raises(rf.InputError, match=r"rf.load_plugin.*my_parts.py"):
        dataset.parts(0)
    refused = cli("predict", model, tmp_path / "a.lab")
    assert (refused.exit_code, "--plugin" in refused.stderr, plugins.loaded) == (2, True, {})
    [answer] = json.loads(cli("predict", model, tmp_path / "a.lab", "--plugin", module, "--json").stdout)
    assert answer["label"] == "warble"

    module.write_text(PARTS.replace("params.samples) / 2", "params.samples) / 3"))
    assert built(run(tmp_path, RECIPE, "--until", "raw")) == ["examples", "raw"]
    assert not np.array_equal(rf.open_dataset(outcome["folder"]).raw[0], dataset.raw[0])


def test_an_edit_to_a_module_beside_the_plugin_rebuilds(tmp_path):
    write(
        tmp_path,
        PARTS.replace("swing: rf.Hertz = 10e3", "swing: rf.Hertz = USUAL").replace(
            "import torch", "import torch\nfrom lab_values import USUAL"
        ),
        "signal.py",
    )
    text = "plugins: signal\nsample_rate: 250k\nlength: 256\nexamples_per_class: 5\nclasses: {a: {simulate: warble}}"
    for source, width in (("USUAL = 10e3", 22e3), ("USUAL = 20_000", 42e3)):
        write(tmp_path, source, "lab_values.py")
        assert build(tmp_path, text, until="examples").examples["high_hz"][0] == width / 2


def test_an_entry_point_needs_no_recipe(tmp_path):
    write(tmp_path, PARTS, "lab_parts.py")
    write(info := tmp_path / "lab-1.dist-info", "Metadata-Version: 2.1\nName: lab\nVersion: 1\n", "METADATA")
    write(info, "[rffactory.plugins]\nlab = lab_parts\n", "entry_points.txt")
    (tmp_path / "a.lab").write_bytes(np.float64(1e6).tobytes() + noise(4096).tobytes())
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = program("rffactory", "inspect", "a.lab", "--json", cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert (json.loads(done.stdout)["sample_rate"], json.loads(done.stdout)["samples"]) == (1e6, 4096)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rf.Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))", "iq", "warble gave a ndarray"),
        ("params.samples) / 2)", "params.samples) / 2).with_iq(clip.iq[1:])", "echo gave samples of shape"),
        ("def occupied(", "def width(", "Give them `occupied(self, sample_rate)`"),
        ("np.arange(64)", "np.arange(32)", "occupancy gave a Tensor of shape"),
        ("params.width, task.outputs", "params.width, 1", "two_layers gave the shape (2, 1)"),
    ],
    ids=["signal", "impairment", "width", "feature", "model"],
)
def test_a_part_that_returns_the_wrong_thing_is_named(tmp_path, old, new, message):
    write(tmp_path, PARTS.replace(old, new), "my_parts.py")
    result = cli("run", write(tmp_path, RECIPE), "--data", tmp_path, "--set=examples_per_class=5")
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "there is no plugin"),
        ("import numpy\n1 / 0", r"my_parts.py:2: ZeroDivisionError"),
        (PARTS.replace("class Warble", "class Tone"), "would replace our own 'tone'"),
        (PARTS.replace("def generate", "def make"), "does not define generate"),
        (PARTS.replace("Params(rf.SignalParams)", "Params"), "do not derive from rf.SignalParams"),
    ],
    ids=["missing", "raises", "name", "incomplete", "params"],
)
def test_a_faulty_plugin_is_named_with_its_cause(tmp_path, source, message):
    write(tmp_path, source, "my_parts.py") if source else None
    result = cli("plan", write(tmp_path, RECIPE))
    assert result.exit_code == 2
    assert re.search(f"recipe.yaml:1: plugins: .*{message}", result.stderr)
