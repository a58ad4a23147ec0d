"""`inspect` and `init`."""

import json
from pathlib import Path

import numpy as np
import pytest
from captures import save, timing, wide

import rffactory as rf
from rffactory.recipe.load import load_recipe
from support import cli, noise, pulses, record_devices, through_receiver


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def said(*arguments):
    result = cli(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("amplitude", [0.5, 2])
def test_inspect_gives_the_facts_the_bursts_and_a_picture(amplitude):
    iq = through_receiver(
        amplitude * pulses(100_000, width=5000, period=50_000, count=2, start=20_000, frequency=-3e4), 0
    )
    np.clip(iq.view(np.float32) * 128 + 128.5, 0, 255).astype(np.uint8).tofile("g1_433.92M_250k.cu8")
    facts = said("inspect", "g1_433.92M_250k.cu8")
    assert (facts["sample_rate"], facts["center_frequency"], facts["samples"]) == (250e3, 433.92e6, 100_000)
    assert facts["dc"] == pytest.approx([0.1, 0], abs=0.01)
    assert facts["clipped_share"] == pytest.approx(0.1 * (amplitude > 1), abs=0.001)
    np.testing.assert_allclose(
        [(b["start_s"], b["end_s"]) for b in facts["bursts"]], [(0.08, 0.1), (0.28, 0.3)], atol=2e-3
    )
    assert all(burst["low_hz"] < -30e3 < burst["high_hz"] for burst in facts["bursts"])
    assert Path(facts["picture"]).read_bytes().startswith(b"\x89PNG")


def test_inspect_samples_a_long_file_and_says_so():
    with Path("long.cf32").open("wb") as file:
        file.write(noise(2**20).tobytes())
        file.truncate(20 * 2**30)
    assert "all this is from 2.5% of it" in cli("inspect", "long.cf32", "--sample-rate", "20M").stdout


def test_init_holds_several_bursts_and_never_overwrites():
    save(timing(2**20, 0), Path("mes captures é"))
    recipe = load_recipe(said("init", "mes captures é", "--sample-rate", "1M")["recipe"])
    assert (recipe.name, recipe.design.labels) == ("mes_captures_e", ["quick", "slow", "background"])
    assert 2 * 14e-3 < recipe.design.window.duration < 6 * 14e-3
    assert "is there already" in cli("init", "mes captures é", "--sample-rate", "1M").stderr
    assert "--sample-rate" in cli("init", "mes captures é", "-o", "other.yaml").stderr


@pytest.mark.parametrize("form", ["names", "csv"])
def test_init_finds_labels_in_names_or_a_csv_and_keeps_odd_ones_as_text(form):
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


def test_a_link_far_off_the_centre_is_learned_and_found_at_its_frequency():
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
