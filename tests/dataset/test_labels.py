"""Where labels come from, what decides a split, and which bursts a class takes."""

import json

import h5py
import numpy as np
import pytest
import torch

import rffactory as rf
from support import (
    RATE,
    build,
    built,
    carrier,
    cli,
    likeness,
    noise,
    peak_hz,
    pulses,
    record_devices,
    run,
    statuses,
    through_receiver,
    write,
)

HEAD = "sample_rate: 250 kHz\nlength: 2048\nexamples_per_class: 30\n"


def refusal(folder, text):
    result = cli("run", write(folder, text), "--data", folder / "data", "--until", "examples")
    assert result.exit_code == 2
    return result.stderr


@pytest.fixture
def listed(tmp_path):
    """Twelve files of each class: on three days, at four sites."""
    record_devices(tmp_path, 12)
    rows = [
        f"{name}/{n}.cf32;{name.title()};{n % 3 + 1};Site {n // 3};250k"
        for name in ("quick", "slow")
        for n in range(12)
    ]
    write(tmp_path, "My captures\n\nFile;Device;Day;Site;Sample rate\n" + "\n".join(rows), "labels.csv")
    return tmp_path


def test_a_csv_gives_the_classes_the_columns_the_groups_and_a_named_split(listed):
    table = build(
        listed, HEAD + "labels: labels.csv\ngroup_by: Site\nsplit: {test: {day: 3}}", until="examples"
    ).examples
    assert set(table["label"]) == {"Quick", "Slow"}
    assert ((table["day"] == 3) == (table["split"] == "test")).all()
    rest = table.query("split != 'test'")
    assert rest.groupby("site")["split"].nunique().tolist() == [1] * 4
    assert rest.groupby("split")["site"].nunique().to_dict() == {"train": 3, "val": 1}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("group_by: stie", "Did you mean 'site'"),
        ("split: {test: {day: 4}}", "no file that `split.test` names"),
        ("group_by: folder", "has too few groups"),
        ("classes: {Quikc: {clean: false}}", "Did you mean 'Quick'"),
        ("classes: {Quick: {duration: [1 s, 2 s]}}", "within its bounds"),
        ("classes: {Quick: {duration: 1 s}}", "give two bounds"),
    ],
)
def test_a_wrong_grouping_or_choice_is_named(listed, line, words):
    assert words in refusal(listed, f"{HEAD}labels: labels.csv\n{line}")


def test_folders_give_the_classes_and_the_background(tmp_path):
    record_devices(tmp_path / "all", 3)
    (tmp_path / "all/Empty band").mkdir()
    noise(30_000).tofile(tmp_path / "all/Empty band/a.cf32")
    text = HEAD + "labels: {recordings: all, sample_rate: 250k, retune: false}\nclasses: {slow: {examples: 5}}"
    dataset = build(tmp_path, text, until="examples")
    assert dataset.examples["label"].value_counts().to_dict() == {"Empty band": 30, "quick": 30, "slow": 5}
    assert dataset.design.background == ["Empty band"]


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


@pytest.mark.parametrize("late_start", [0, 150_000])
def test_annotations_are_filtered_out_of_a_busy_band_and_split_by_time(tmp_path, late_start):
    sent = busy_band(tmp_path, late_start)
    dataset = build(tmp_path, HEAD + "labels: band.sigmf-meta")
    for row, example in dataset.examples.iterrows():
        own = sent[example["label"]][example["start_sample"] :][:2048] * carrier(2048, example["shift_hz"])
        assert likeness(dataset.raw[row], own) > 0.97
    checks = {check["name"]: check for check in dataset.layout.manifest("audit")["checks"]}
    assert "weaker test" in checks["no_sample_in_two_splits"]["detail"]


def test_a_changed_annotation_rebuilds_without_reading_the_file_again(tmp_path, monkeypatch):
    busy_band(tmp_path)
    run(tmp_path, text := HEAD + "labels: band.sigmf-meta", "--until", "examples")
    meta = tmp_path / "band.sigmf-meta"
    meta.write_text(meta.read_text().replace("1500", "1400"))
    for name in ("hash_files", "survey"):
        monkeypatch.setattr(f"rffactory.recordings.index.{name}", None)
    assert built(run(tmp_path, text, "--until", "examples")) == ["recordings", "examples"]


def two_senders(path, n_samples=200_000):
    long = pulses(n_samples, width=4000, period=20_000, count=10, start=2000, frequency=-60e3)
    short = 0.1 * pulses(n_samples, width=1000, period=20_000, count=10, start=12_000, frequency=50e3)
    through_receiver(long + short, 0, level=0.01).tofile(path)
    return long


@pytest.mark.parametrize(
    ("choice", "frequency"),
    [("", -60e3), ("duration: {max: 8 ms}", 50e3), ("frequency: [0, 100k], time: [0.3 s, null]", 50e3)],
)
def test_bounds_choose_among_a_files_senders(tmp_path, choice, frequency):
    two_senders(tmp_path / "a.cf32")
    dataset = build(
        tmp_path, HEAD + f"classes: {{a: {{recordings: a.cf32, sample_rate: 250k, retune: false, {choice}}}}}"
    )
    assert {round(peak_hz(iq), -3) for iq in dataset.raw} == {frequency}
    assert dataset.examples["start_sample"].min() > (72_000 if "time" in choice else 0)


def test_bursts_like_the_backgrounds_are_dropped_counted_and_pictured(tmp_path):
    through_receiver(two_senders(tmp_path / "a.cf32"), 1).tofile(tmp_path / "b.cf32")
    classes = "classes:\n  a: {recordings: a.cf32, sample_rate: 250k}\n"
    classes += "  b: {background: true, recordings: b.cf32, sample_rate: 250k}"
    outcome = run(tmp_path, f"{HEAD}models: {{}}\n{classes}")
    folder = tmp_path / "data/recipe"
    assert set(rf.open_dataset(folder).examples.query("label == 'a'")["recorded_offset_hz"].round(-4)) == {50e3}
    counts = json.loads((folder / "report/metrics.json").read_text())["recordings"]["a"]
    assert (counts["bursts"], counts["like_background"], counts["windows"]) == (10, 10, 97)
    assert 77 <= counts["idle_windows"] <= 87
    assert "dropped are dashed" in (folder / "report/index.html").read_text()
    assert statuses(outcome)["recordings_clean_enough"] == "warning"
    assert "drop_background: false" in refusal(tmp_path, f"{HEAD}{classes}".replace("b.cf32", "a.cf32"))


def test_the_captures_own_snr_and_the_effective_one_are_columns(tmp_path):
    through_receiver(
        pulses(200_000, width=3000, period=9000, count=20, start=5000, frequency=3e4), 0, level=0.3
    ).tofile(tmp_path / "a.cf32")
    table = build(tmp_path, HEAD + "classes: {a: {recordings: a.cf32, sample_rate: 250k}}", until="examples").examples
    np.testing.assert_allclose(table["recorded_snr_db"], -20 * np.log10(0.3), atol=1)
    np.testing.assert_allclose(table["effective_snr_db"], -10 * np.log10(0.09 + 10 ** (-table["snr_db"] / 10)), atol=1)


@pytest.mark.parametrize("decimator", ["flat", "chebyshev"])
def test_a_wider_capture_is_cropped_only_when_the_recipe_gives_a_centre(tmp_path, decimator):
    inside = 0.2 * pulses(2**19, width=4000, period=40_000, count=12, start=9000, frequency=230e3, rate=1e6)
    outside = pulses(2**19, width=4000, period=40_000, count=12, start=29_000, frequency=-300e3, rate=1e6)
    through_receiver(inside + outside, 0).tofile(tmp_path / "a_433M_1000k.cf32")
    text = HEAD + "classes: {a: {recordings: a_433M_1000k.cf32, retune: false}}\n"
    assert set(build(tmp_path, text).examples["recorded_offset_hz"].round(-4)) == {-300e3}
    dataset = build(tmp_path, f"{text}center_frequency: 433.2 MHz\ndecimator: {decimator}")
    assert {round(peak_hz(iq), -3) for iq in dataset.raw} == {30e3}
    assert "not all of the recipe's band" in refusal(tmp_path, f"{text}center_frequency: 434 MHz")


def test_a_wider_noise_is_heard_in_all_its_band(tmp_path):
    (noise(2**18) + carrier(2**18, 400e3, 1e6)).astype(np.complex64).tofile(tmp_path / "a.cf32")
    dataset = build(tmp_path, HEAD + "classes: {a: {background: true}}\nnoise: {recordings: a.cf32, sample_rate: 1M}")
    assert 1 <= sum(np.abs(np.fft.fft(iq)).max() > 1000 for iq in dataset.mixed) <= 15


@pytest.mark.parametrize("settings", ["clean: true", "clean: false"])
def test_a_narrower_capture_has_no_empty_edges(tmp_path, settings):
    through_receiver(
        pulses(200_000, width=3000, period=9000, count=20, start=5000, frequency=3e4), 0, level=0.3
    ).tofile(tmp_path / "a.cf32")
    dataset = build(
        tmp_path, HEAD + f"snr_db: 30\nclasses: {{a: {{recordings: a.cf32, sample_rate: 100k, {settings}}}}}"
    )
    levels = np.median(np.abs(np.fft.fft(dataset.mixed[:] * np.hanning(2048))).reshape(30, 8, -1), axis=(0, 2))
    assert levels.max() / levels.min() < 1.4


def test_every_kind_of_faulty_file_is_named_in_one_message(tmp_path):
    record_devices(tmp_path, 3)
    (tmp_path / "quick/empty.cf32").touch()
    (tmp_path / "quick/cut.CF32").write_bytes(noise(5000).tobytes()[:-3])
    np.zeros(5000, np.complex64).tofile(tmp_path / "quick/zéro s.cf32")
    np.r_[noise(777), np.nan].astype(np.complex64).tofile(tmp_path / "slow/nan.cf32")
    (tmp_path / "slow/half.sigmf-data").write_bytes(b"1234")
    (tmp_path / "slow/gone.cf32").symlink_to("nowhere")
    message = refusal(tmp_path, HEAD + "labels: {recordings: ., sample_rate: 250k}")
    for words in (
        "empty.cf32: the file is empty",
        "cut.CF32: the file is cut off",
        "zéro s.cf32: every sample is zero",
    ):
        assert words in message
    assert all(words in message for words in ("nan.cf32: sample 777", "half.sigmf-meta, is missing", "gone.cf32: "))


def radioml(folder):
    labels, snrs = np.repeat(np.arange(3), 60), np.tile(np.repeat([-10, 0, 10], 20), 3)
    iq = noise(180 * 256).reshape(180, -1) + carrier(256, 1, 16) ** labels[:, None] * 10 ** (snrs[:, None] / 20)
    with h5py.File(folder / "set.hdf5", "w") as file:
        file["X"], file["Y"], file["Z"] = np.dstack([iq.real, iq.imag]).astype("f4"), np.eye(24)[labels], snrs[:, None]
    return "labels: {recordings: set.hdf5, sample_rate: 1M}\nsample_rate: 1M\n", iq, snrs


def drone_v2(folder):
    labels, snrs = np.repeat([0, 3, 4], 15), np.tile([-10, 0, 10], 15)
    iq = noise(45 * 256).reshape(45, -1) + carrier(256, 1, 16) ** labels[:, None]
    for row, (one, label, snr) in enumerate(zip(iq, labels, snrs, strict=True)):
        content = {
            "x_iq": torch.tensor(np.array([one.real, one.imag], "f4")),
            "y": torch.tensor(label),
            "snr": torch.tensor(snr),
        }
        torch.save(content, folder / f"IQdata_sample{row}_target{label}_snr{snr}.pt")
    return "labels: .\nsample_rate: 14M\n", iq, snrs


def drone_v1(folder):
    labels, snrs = np.repeat([0, 3, 4], 15), np.tile([-10, 0, 10], 15)
    iq = noise(45 * 256).reshape(45, -1) + carrier(256, 1, 16) ** labels[:, None]
    content = {"x_iq": np.stack([iq.real, iq.imag], 1).astype("f4"), "y": labels, "snr": snrs.astype("i4")}
    torch.save({name: torch.tensor(values) for name, values in content.items()}, folder / "dataset.pt")
    return "labels: dataset.pt\nsample_rate: 14M\n", iq, snrs


@pytest.mark.parametrize("layout", [radioml, drone_v1, drone_v2])
def test_a_mixed_set_is_imported_as_it_is_and_goes_on_to_a_report(tmp_path, layout):
    text, iq, snrs = layout(tmp_path)
    outcome = run(
        tmp_path, text + "models: {best: {epochs: 1, width: 8}, each: {kind: knn, neighbours: 1, per_snr: own_rows}}"
    )
    dataset = rf.open_dataset(outcome["folder"])
    places = [np.flatnonzero((iq.astype(np.complex64) == row).all(axis=1)).item() for row in dataset.mixed]
    assert sorted(places) == list(range(len(iq)))
    assert np.array_equal(dataset.examples["snr_db"], snrs[places])
    assert dataset.examples.query("split == 'test'").value_counts(["label", "snr_db"]).nunique() == 1
    assert outcome["models"]["each"]["by_snr"]["10"] == 1
    assert dataset.design.background == ([] if layout is radioml else ["Noise"])
    assert "has its noise already" in refusal(tmp_path, text + "views: {faint: {snr_db: -5}}")


def test_a_loud_stray_in_some_files_does_not_become_the_class(tmp_path):
    link = 0.1 * pulses(200_000, width=3000, period=13_000, count=15, start=2000, frequency=50e3)
    stray = 2 * rf.simulate(
        "psk", sample_rate=RATE, length=200_000, symbol_rate=30e3, frequency=-70e3, duration=0.01, start=0.036
    )
    for number in range(5):
        through_receiver(link + stray * (number < 2), number, level=0.01).tofile(tmp_path / f"{number}.cf32")
    table = build(tmp_path, HEAD + "classes: {a: {recordings: '*.cf32', sample_rate: 250k}}", until="examples").examples
    assert (table["source"].nunique(), set(table["recorded_offset_hz"].round(-4))) == (5, {50e3})


def test_a_weak_steady_signal_outweighs_a_spur_a_blip_and_an_idle_file(tmp_path):
    blip = 0.02 * pulses(99_000, width=2000, period=1e6, count=1, start=50_000, frequency=-40e3)
    for number in range(5):
        sent = 0.045 * rf.simulate(
            "psk", sample_rate=RATE, length=99_000, symbol_rate=60e3, frequency=60e3, seed=number
        )
        iq = sent * (number > 0) + blip * (number == 1) + 0.02 * carrier(99_000, -90e3) + noise(99_000, number, 0.03)
        iq.astype(np.complex64).tofile(tmp_path / f"{number}.cf32")
    table = build(tmp_path, HEAD + "classes: {a: {recordings: '*.cf32', sample_rate: 250k}}", until="examples").examples
    assert (table["source"].nunique(), set(table["recorded_offset_hz"].round(-4))) == (4, {60e3})


def test_an_annotated_background_leaves_out_the_times_of_other_labels(tmp_path):
    busy_band(tmp_path)
    meta = json.loads((tmp_path / "band.sigmf-meta").read_text())
    meta["annotations"].append({"core:sample_start": 0, "core:sample_count": 195_000, "core:label": "noise"})
    write(tmp_path, json.dumps(meta), "band.sigmf-meta")
    starts = build(tmp_path, HEAD + "labels: band.sigmf-meta", until="examples").examples["noise_start_sample"].dropna()
    assert len(starts) > 20
    assert (starts % 5000 + 2048 <= 3000).all()
