"""What went wrong for users of similar tools, each tried from end to end."""

import html
import json
import re
import shlex

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure

import rffactory as rf
from rffactory.channel.base import impair
from rffactory.core.clip import Clip
from rffactory.core.registry import IMPAIRMENTS
from rffactory.dsp.resample import heard_at
from rffactory.recordings.formats.stored import Interleaved
from rffactory.report.spectrograms import Spectrogram
from support import (
    CHECKOUT,
    RATE,
    build,
    carrier,
    cli,
    decibels,
    mean_power,
    noise,
    peak_hz,
    pulses,
    record_devices,
    run,
    share_in_boxes,
    through_receiver,
    write,
)

HEAD = "sample_rate: 250 kHz\nlength: 4096\nexamples_per_class: 6\n"
ONE_BURST = "classes: {a: {simulate: tone, frequency: 62.5 kHz, duration: 1.6384 ms, start: 9 ms}}\n"
LIMITS = {
    "clock_offset": [{"ppm": ppm} for ppm in (-1e5, 1e5)],
    "fading": [{"profile": profile, "doppler": doppler} for profile in ("etu", "rural_los") for doppler in (0, 1e5)],
    "frequency_offset": [{"offset": offset} for offset in (-1e12, 1e12)],
    "quantize": [{"bits": bits, "headroom_db": headroom} for bits in (1, 24) for headroom in (-200, 200)],
}


@pytest.mark.parametrize(("kind", "settings"), [(kind, one) for kind in LIMITS for one in LIMITS[kind]])
def test_an_impairment_at_its_limits_gives_finite_samples(kind, settings):
    step = {"kind": kind, "parameters": IMPAIRMENTS[kind].Params(**settings).model_dump()}
    iq = impair(Clip.one_burst(noise(512), RATE, bandwidth=RATE), [step], np.random.default_rng(0)).iq
    assert np.isfinite(iq).all()
    assert iq.any()


def test_a_setting_that_may_be_null_is_drawn_as_its_default(tmp_path):
    dataset = build(tmp_path, HEAD + "classes: {a: {simulate: tone, duration: {grid: [null, 4 ms]}}}")
    assert sorted(np.count_nonzero(dataset.raw[:], axis=1)) == [1000] * 3 + [4096] * 3


def test_a_box_holds_its_burst_through_resampling_a_move_in_time_and_an_offset(tmp_path):
    for number in range(3):
        sent = rf.simulate("psk", sample_rate=1e6, length=2**16, symbol_rate=30e3, duration=0.004, seed=number)
        (sent + noise(2**16, number, 10**-1.5)).tofile(tmp_path / f"{number}.cf32")
    text = "classes: {a: {recordings: '*.cf32', sample_rate: 1M}}\nchannel: {kind: frequency_offset, offset: 40k}"
    dataset = build(tmp_path, HEAD + text)
    assert len({dataset.boxes(row)[0].start_s for row in range(6)}) > 3
    assert min(share_in_boxes(dataset.raw[row], dataset.boxes(row)) for row in range(6)) > 0.95


def test_centre_edges_peak_and_picture_agree_in_sign_even_with_i_and_q_swapped(tmp_path):
    iq = pulses(2**16, width=3000, period=12_000, count=5, start=4000, frequency=2e5, rate=1e6) + noise(2**16, 0, 0.03)
    for name in ("a", "b"):
        np.savez(tmp_path / f"{name}.npz", x=iq.real, y=iq.imag, fs=1e6)
    text = """classes:
      simulated: {simulate: tone, frequency: 200 kHz}
      recorded: {recordings: a.npz, variable: 'x,y', retune: false}
      swapped: {recordings: b.npz, variable: 'y,x', retune: false}"""
    dataset = build(tmp_path, HEAD.replace("250 kHz", "1 MHz") + text)
    for row, expected in ((0, 2e5), (6, 2e5), (12, -2e5)):
        box, panel = dataset.boxes(row)[0], Figure().subplots()
        assert expected - 5e4 < box.low_hz < peak_hz(dataset.raw[row], 1e6) < box.high_hz < expected + 5e4
        Spectrogram(panel, dataset.raw[row], 1e6, real=False).outline([box])
        image, (_, _, bottom, top) = panel.images[0].get_array(), panel.images[0].get_extent()
        brightest = bottom + (image.sum(axis=1).argmax() + 0.5) / len(image) * (top - bottom)
        assert (brightest, panel.lines[0].get_ydata()[:4].mean()) == pytest.approx((expected / 1e3,) * 2, abs=16)


def test_the_feature_store_alone_locates_a_burst_to_one_bin(tmp_path):
    text = HEAD + ONE_BURST.replace("1.6384 ms", "0.2 ms") + "snr_db: 30"
    folder = run(tmp_path, text, "--until", "features")["folder"]
    stored = xr.open_zarr(f"{folder}/features/spec.zarr", consolidated=False)["x"][0].compute()
    peak = stored[stored.argmax(...)]
    assert (stored["time"].units, stored["frequency"].units) == ("s", "Hz")
    assert float(peak["time"]) == pytest.approx(9.1e-3, abs=np.diff(stored["time"])[0])
    assert float(peak["frequency"]) == pytest.approx(62.5e3, abs=np.diff(stored["frequency"])[0])


def test_the_readmes_commands_for_your_own_captures_run_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record_devices(tmp_path / "garage", 3)
    np.full(8192, 128, np.uint8).tofile("new.cu8")
    lines = re.findall(r"^rffactory ((?:init|run|predict) .*)", (CHECKOUT / "README.md").read_text(), re.MULTILINE)
    init, built, predict = (shlex.split(line, comments=True) for line in lines)
    quick = ("--set", "examples_per_class=10", "--set", "models.best.epochs=1", "--set", "length=2048")
    results = [cli(*init), cli(*built, *quick), cli(*predict)]
    assert [result.exit_code for result in results] == [0, 0, 0]
    assert "data/garage/report/index.html" in results[1].stdout
    assert results[2].stdout.startswith("new.cu8: ")


def test_a_short_bursts_snr_is_its_label_and_the_store_says_how_it_is_defined(tmp_path):
    dataset = build(tmp_path, HEAD + ONE_BURST + "snr_db: [-10, 0, 10, 20]", "--set", "examples_per_class=8")
    for row, snr_db in enumerate(dataset.examples["snr_db"]):
        signal, added = dataset.parts(row)
        assert decibels(10 * mean_power(signal) / mean_power(added)) == pytest.approx(snr_db, abs=0.02)
    assert set(dataset.examples["snr_db"]) == {-10, 0, 10, 20}
    stored = xr.open_zarr(tmp_path / "data/recipe/mixed.zarr", consolidated=False)
    assert stored.attrs["snr_definition"] == {"over": "on", "band": "sampled", "per": "component"}


def test_each_row_names_the_noise_that_it_has(tmp_path):
    (noise(50_000) + carrier(50_000, 5e4)).astype(np.complex64).tofile(tmp_path / "room.cf32")
    text = "classes: {a: {background: true, examples: 20}}\nnoise: [white, {recordings: room.cf32, sample_rate: 250k}]"
    dataset = build(tmp_path, HEAD + text)
    heard = ["room.cf32" if abs(np.mean(iq * carrier(4096, -5e4))) > 0.3 else "white" for iq in dataset.mixed]
    assert dataset.examples["noise"].tolist() == heard
    assert len(set(heard)) == 2


def test_raw_captures_of_any_datatype_give_one_spectrogram_and_a_missing_rate_is_asked_for(tmp_path):
    values = (0.5 * carrier(50_000, 62.5e3) + noise(50_000, level=0.02)).view(float)
    stored = {"cf32": values.astype("f4"), "ci16": (values * 2**15).astype("i2"), "ci8": (values * 128).astype("i1")}
    text = HEAD + "snr_db: 20\nclasses:\n"
    for name, samples in (stored | {"cu8": (values * 128 + 128.5).astype("u1")}).items():
        samples.tofile(tmp_path / f"{name}.dat")
        text += f"  {name}: {{recordings: {name}.dat, datatype: {name}, sample_rate: 250k, retune: false}}\n"
    dataset = build(tmp_path, text, until="features")
    rows = dataset.features["spec"][:].sum(axis=2).argmax(axis=1)
    assert set(dataset.feature("spec").axes["frequency"][rows]) == {62.5e3}
    refused = cli("plan", write(tmp_path, text.replace("sample_rate: 250k, ", "", 1)))
    assert "cf32.dat: the file does not say its sample rate" in refused.stderr


def test_a_report_alone_is_enough_to_rebuild_its_data(small, tmp_path):
    page = (small / "report/index.html").read_text()
    rebuilt = build(tmp_path, html.unescape(re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[-1]))
    assert rebuilt.examples.equals(rf.open_dataset(small).examples)
    assert np.array_equal(rebuilt.mixed[:], rf.open_dataset(small).mixed[:])
    assert f"numpy {np.__version__}" in page


def test_hops_on_the_bands_edge_are_flagged_and_a_stray_is_seen_and_left_out(tmp_path):
    iq = 3 * pulses(100_000, width=9000, period=1e6, count=1, start=85_000, frequency=-30e3)
    for number, place in enumerate((-80e3, 120e3, 20e3, -122e3, 70e3)):
        hop = rf.simulate("psk", sample_rate=RATE, length=2000, symbol_rate=15e3, seed=number)
        iq[5000 + 15_000 * number :][:2000] += heard_at(hop, RATE, RATE, place)
    through_receiver(iq, 0).tofile(path := tmp_path / "a_433M_250k.cf32")
    bursts = json.loads(cli("inspect", path, "--output", tmp_path / "a.png", "--json").stdout)["bursts"]
    assert [burst["at_edge"] for burst in bursts] == [False, True, False, True, False, False]
    assert bursts[-1]["end_s"] - bursts[-1]["start_s"] == pytest.approx(0.036, abs=0.002)
    text = f"classes: {{a: {{recordings: {path.name}, duration: {{max: 20 ms}}, examples: 30}}}}"
    assert build(tmp_path, HEAD + text, until="examples").examples["start_sample"].max() < 70_000


def test_planning_reads_only_the_start_of_a_vast_recording(tmp_path, monkeypatch):
    with (tmp_path / "a_433M_250k.cf32").open("wb") as file:
        file.truncate(20 * 2**30)
    ends, read = [], Interleaved.read
    monkeypatch.setattr(Interleaved, "read", lambda self, start, stop: ends.append(stop) or read(self, start, stop))
    monkeypatch.setattr("rffactory.recordings.index.hash_files", None)
    recipe = write(tmp_path, HEAD + "classes: {a: {recordings: a_433M_250k.cf32}}")
    assert [json.loads(cli("plan", recipe, "--json").stdout)["recordings"] for _ in range(2)] == [1, 1]
    assert ends == [1, 1]


@pytest.mark.parametrize("shape", [lambda x: np.rint(900 * x).astype(np.int16), lambda x: np.sign(x.cumsum())])
def test_a_long_integer_or_clipped_record_is_decomposed(shape):
    x = shape(np.sin(np.arange(100_000) / 9) + noise(100_000, level=0.01).real)
    imfs, residue = rf.emd(x, 2)
    assert imfs[0].any()
    np.testing.assert_allclose(imfs.sum(axis=0) + residue, x, atol=1e-9)


def test_slow_features_show_progress_and_an_interrupt_stops_them_cleanly(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    recipe = write(tmp_path, HEAD + ONE_BURST + "features: {imf: {samples: 256}}")
    command = ("run", recipe, "--data", tmp_path / "data", "--until", "features", "--workers", 1)
    with monkeypatch.context() as patch:
        patch.setattr("rffactory.features.imf.decompose", interrupt)
        stopped = cli(*command)
    assert (stopped.exit_code, stopped.stderr.splitlines()[-1]) == (130, "Stopped. Run it again to resume.")
    monkeypatch.setattr("rffactory.core.progress.LOG_INTERVAL_S", 0)
    assert "features/imf 100%" in cli(*command).stderr
