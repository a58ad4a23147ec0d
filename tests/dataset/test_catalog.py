import json
import shutil

import numpy as np
import pytest

import rffactory as rf
from support import (
    DEVICES,
    RATE,
    SHORT,
    build,
    built,
    carrier,
    cli,
    likeness,
    noise,
    peak_hz,
    pulses,
    record_devices,
    refusal,
    run,
    statuses,
    through_receiver,
    write,
)


def busy_band(folder, late_start=0):
    """Two senders that are always on together, 60 kHz apart, with one 20 dB louder."""
    n_samples, notes = 200_000, []
    low = pulses(n_samples, width=1500, period=5000, count=39, start=3000, frequency=-40e3)
    high = 0.1 * pulses(n_samples, width=1500, period=5000, count=39, start=3500, frequency=20e3)
    through_receiver(low + high, 0, level=0.01).tofile(folder / "band.sigmf-data")
    for label, first, centre in (("Low", 3000, -40e3), ("High", 3500, 20e3)):
        edges = {"core:freq_lower_edge": 1e8 + centre - 5e3, "core:freq_upper_edge": 1e8 + centre + 5e3}
        starts = [start for start in range(first, 195_000, 5000) if label == "Low" or start > late_start]
        notes += [{"core:sample_start": at, "core:sample_count": 1500, "core:label": label} | edges for at in starts]
    overall = {"core:datatype": "cf32_le", "core:sample_rate": RATE}
    captures = [{"core:sample_start": 0, "core:frequency": 1e8}]
    write(folder, json.dumps({"global": overall, "captures": captures, "annotations": notes}), "band.sigmf-meta")
    return {"Low": low, "High": high}


def two_senders(path, n_samples=200_000):
    long = pulses(n_samples, width=4000, period=20_000, count=10, start=2000, frequency=-60e3)
    short = 0.1 * pulses(n_samples, width=1000, period=20_000, count=10, start=12_000, frequency=50e3)
    through_receiver(long + short, 0, level=0.01).tofile(path)
    return long


@pytest.mark.parametrize("late_start", [0, 150_000])
def test_annotations_are_filtered_out_of_a_busy_band_and_split_by_time(tmp_path, late_start):
    sent = busy_band(tmp_path, late_start)
    dataset = build(tmp_path, SHORT + "labels: band.sigmf-meta")
    for row, example in dataset.examples.iterrows():
        own = sent[example["label"]][example["start_sample"] :][:2048] * carrier(2048, example["shift_hz"])
        assert likeness(dataset.raw[row], own) > 0.97
    checks = {check["name"]: check for check in dataset.layout.manifest("audit")["checks"]}
    assert "weaker test" in checks["no_sample_in_two_splits"]["detail"]


def test_a_changed_annotation_rebuilds_without_reading_the_file_again(tmp_path, monkeypatch):
    busy_band(tmp_path)
    run(tmp_path, text := SHORT + "labels: band.sigmf-meta", "--until", "examples")
    meta = tmp_path / "band.sigmf-meta"
    meta.write_text(meta.read_text().replace("1500", "1400"))
    for name in ("hash_files", "survey"):
        monkeypatch.setattr(f"rffactory.recordings.index.{name}", None)
    assert built(run(tmp_path, text, "--until", "examples")) == ["recordings", "examples"]


@pytest.mark.parametrize(
    ("choice", "frequency"),
    [("", -60e3), ("duration: {max: 8 ms}", 50e3), ("frequency: [0, 100k], time: [0.3 s, null]", 50e3)],
)
def test_bounds_choose_among_a_files_senders(tmp_path, choice, frequency):
    two_senders(tmp_path / "a.cf32")
    dataset = build(
        tmp_path, SHORT + f"classes: {{a: {{recordings: a.cf32, sample_rate: 250k, retune: false, {choice}}}}}"
    )
    assert {round(peak_hz(iq), -3) for iq in dataset.raw} == {frequency}
    assert dataset.examples["start_sample"].min() > (72_000 if "time" in choice else 0)


def test_bursts_like_the_backgrounds_are_dropped_counted_and_pictured(tmp_path):
    through_receiver(two_senders(tmp_path / "a.cf32"), 1).tofile(tmp_path / "b.cf32")
    classes = "classes:\n  a: {recordings: a.cf32, sample_rate: 250k}\n"
    classes += "  b: {background: true, recordings: b.cf32, sample_rate: 250k}"
    outcome = run(tmp_path, f"{SHORT}models: {{}}\n{classes}")
    folder = tmp_path / "data/recipe"
    assert set(rf.open_dataset(folder).examples.query("label == 'a'")["recorded_offset_hz"].round(-4)) == {50e3}
    counts = json.loads((folder / "report/metrics.json").read_text())["recordings"]["a"]
    assert (counts["bursts"], counts["like_background"], counts["windows"]) == (10, 10, 97)
    assert 77 <= counts["idle_windows"] <= 87
    assert "dropped are dashed" in (folder / "report/index.html").read_text()
    assert statuses(outcome)["recordings_clean_enough"] == "warning"
    assert "drop_background: false" in refusal(tmp_path, f"{SHORT}{classes}".replace("b.cf32", "a.cf32"))


def test_a_loud_stray_in_some_files_does_not_become_the_class(tmp_path):
    link = 0.1 * pulses(200_000, width=3000, period=13_000, count=15, start=2000, frequency=50e3)
    stray = 2 * rf.simulate(
        "psk", sample_rate=RATE, length=200_000, symbol_rate=30e3, frequency=-70e3, duration=0.01, start=0.036
    )
    for number in range(5):
        through_receiver(link + stray * (number < 2), number, level=0.01).tofile(tmp_path / f"{number}.cf32")
    table = build(
        tmp_path, SHORT + "classes: {a: {recordings: '*.cf32', sample_rate: 250k}}", until="examples"
    ).examples
    assert (table["source"].nunique(), set(table["recorded_offset_hz"].round(-4))) == (5, {50e3})


def test_a_weak_steady_signal_outweighs_a_spur_a_blip_and_an_idle_file(tmp_path):
    blip = 0.02 * pulses(99_000, width=2000, period=1e6, count=1, start=50_000, frequency=-40e3)
    for number in range(5):
        sent = 0.045 * rf.simulate(
            "psk", sample_rate=RATE, length=99_000, symbol_rate=60e3, frequency=60e3, seed=number
        )
        iq = sent * (number > 0) + blip * (number == 1) + 0.02 * carrier(99_000, -90e3) + noise(99_000, number, 0.03)
        iq.astype(np.complex64).tofile(tmp_path / f"{number}.cf32")
    table = build(
        tmp_path, SHORT + "classes: {a: {recordings: '*.cf32', sample_rate: 250k}}", until="examples"
    ).examples
    assert (table["source"].nunique(), set(table["recorded_offset_hz"].round(-4))) == (4, {60e3})


def test_an_annotated_background_leaves_out_the_times_of_other_labels(tmp_path):
    busy_band(tmp_path)
    meta = json.loads((tmp_path / "band.sigmf-meta").read_text())
    meta["annotations"].append({"core:sample_start": 0, "core:sample_count": 195_000, "core:label": "noise"})
    write(tmp_path, json.dumps(meta), "band.sigmf-meta")
    starts = (
        build(tmp_path, SHORT + "labels: band.sigmf-meta", until="examples").examples["noise_start_sample"].dropna()
    )
    assert len(starts) > 20
    assert (starts % 5000 + 2048 <= 3000).all()


def test_idle_files_are_left_out_and_named_even_when_they_are_most(tmp_path):
    record_devices(tmp_path, 3)
    for number in range(5):
        through_receiver(np.zeros(32768), number).tofile(tmp_path / f"quick/idle{number}.cf32")
    shutil.copy(tmp_path / "slow/0.cf32", tmp_path / "quick/misfiled.cf32")
    result = cli("run", write(tmp_path, DEVICES), "--data", tmp_path / "data", "--until", "examples")
    assert "5 files have no bursts" in result.stderr
    assert "1 files are in several classes" in result.stderr
    assert not rf.open_dataset(tmp_path / "data/devices").examples["source"].str.contains("idle").any()


def test_a_signal_that_fills_the_band_is_taken_from_every_file(tmp_path):
    for number in range(6):
        stray = (number == 0) * 5 * pulses(32768, width=900, period=900, count=1, start=9000, frequency=1e4)
        (noise(32768, number) + stray).astype(np.complex64).tofile(tmp_path / f"{number}.cf32")
    classes = "classes: {a: {recordings: '*.cf32', sample_rate: 250k, clean: false}}"
    assert build(tmp_path, f"sample_rate: 250k\nlength: 1024\n{classes}").examples["source"].nunique() == 6
