import json
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from captures import save, timing, wide

import rffactory as rf
from rffactory.recipe.load import load_recipe
from rffactory.recipe.yaml_text import parse_yaml
from support import cli, record_devices


def check_as_an_editor_would(recipe):
    text = Path(recipe).read_text()
    schema = Path(recipe).parent / text.splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    jsonschema.Draft7Validator(json.loads(schema.read_text("utf-8"))).validate(parse_yaml(text, "")[0])


def test_init_holds_several_bursts_and_never_overwrites(said):
    save(timing(2**20, 0), Path("mes captures é"))
    recipe = load_recipe(said("init", "mes captures é", "--sample-rate", "1M")["recipe"])
    assert (recipe.name, recipe.design.labels) == ("mes_captures_e", ["quick", "slow", "background"])
    assert 2 * 14e-3 < recipe.design.window.duration < 6 * 14e-3
    assert "is there already" in cli("init", "mes captures é", "--sample-rate", "1M").stderr
    assert "--sample-rate" in cli("init", "mes captures é", "-o", "other.yaml").stderr


@pytest.mark.parametrize("form", ["names", "csv"])
def test_init_finds_labels_in_names_or_a_csv_and_keeps_odd_ones_as_text(said, form):
    record_devices(Path("found"), 3)
    names = {"quick": "true", "slow": "a: [b] #c"}
    files = {
        path.rename(f"found/{names[path.parts[1]]}_{path.name}"): path.parts[1]
        for path in list(Path("found").glob("*/*"))
    }
    if form == "csv":
        Path("found/labels.csv").write_text(
            "file,label,day\n" + "".join(f"{p.name},{names[n]},1\n" for p, n in files.items())
        )
    written = said("init", "found", "--sample-rate", "250k", "-o", "recipes/mine.yaml")["recipe"]
    assert said("plan", written)["classes"].keys() == {*names.values(), "background"}
    check_as_an_editor_would(written)


def test_init_names_the_plugin_that_it_was_given(said, monkeypatch):
    monkeypatch.setattr("rffactory.core.plugins.loaded", {})
    monkeypatch.setattr("sys.path", list(sys.path))
    record_devices(Path("found"), 1)
    Path("parts.py").write_text("")
    written = said("init", "found", "--sample-rate", "250k", "--plugin", "parts.py", "-o", "recipes/mine.yaml")
    assert load_recipe(written["recipe"]).text["plugins"] == ["../parts.py"]
    check_as_an_editor_would(written["recipe"])


def test_a_link_far_off_the_centre_is_learned_and_found_at_its_frequency(said):
    written = said("init", save(wide(2**22, 0), Path("wide")), "--sample-rate", "56M")["recipe"]
    settings = [
        "length=8192",
        "examples_per_class=30",
        "snr_db=[5, 15]",
        "models.best.epochs=60",
        "models.best.width=8",
    ]
    model = rf.load_model(Path(said("run", written, *(f"--set={one}" for one in settings))["folder"], "models/best"))
    result = model.predict(wide(2**20, 7)["above"], 56e6)
    assert (model.card.window.sample_rate < 10e6, result.label) == (True, "above")
    np.testing.assert_allclose([(one.low_hz + one.high_hz) / 2 for one in result.detections], 20e6, atol=2e5)


def test_init_and_inspect_doubt_a_rate_that_lacks_its_prefix(said):
    record_devices(Path("found"), 2)
    assert said("init", "found", "--sample-rate", "250")["text"].count("# Check: The sample rate is only 250 Hz") == 1
    assert "The sample rate is only 250 Hz" in cli("inspect", "found/slow/0.cf32", "--sample-rate", "250").stdout
