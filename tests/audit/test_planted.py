"""Each check against a dataset that has its fault."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

import rffactory as rf
from rffactory.audit.data import checks_of
from rffactory.audit.evidence import Evidence
from rffactory.audit.leaks import no_sample_in_two_splits
from rffactory.dataset import render
from rffactory.recipe.keys import CHECKS_OF_DATA
from rffactory.signals import psk
from support import (
    DEVICES,
    SHORT,
    SMALL,
    built,
    carrier,
    cli,
    noise,
    pulses,
    record_devices,
    run,
    statuses,
    through_receiver,
    write,
)

FEW = "--set", "examples_per_class=20"
ONLY_DATA = "features: {}\nmodels: {}\n"


def audit(folder, text, *options):
    """The exit status, and each check by its name."""
    result = cli("run", write(folder, text), "--data", folder / "data", "--until", "mixed", "--json", *options)
    assert result.exit_code in (0, 1), result.stderr
    outcome = json.loads(result.stdout)
    if not result.exit_code:
        said, outcome = statuses(outcome), rf.open_dataset(outcome["folder"]).layout.manifest("audit")
        assert said == statuses(outcome)
    return result.exit_code, {check["name"]: check for check in outcome["checks"]}


def failed(folder, text, *options):
    status, checks = audit(folder, text, *options)
    found = {name: check["detail"] for name, check in checks.items() if check["status"] == "failed"}
    assert status == bool(found)
    return found


def test_sound_builds_pass_and_list_only_what_they_can_check(small, devices):
    simulated, recorded = (json.loads((root / "report/metrics.json").read_text()) for root in (small, devices))
    assert set(statuses(simulated).values()) == {"passed"}
    assert "no_sample_in_two_splits" not in statuses(simulated)
    assert tuple(checks_of(rf.open_dataset(devices).design)) == CHECKS_OF_DATA
    assert "failed" not in statuses(recorded).values()
    assert statuses(recorded)["no_shortcut"] == statuses(recorded)["varied_surroundings"] == "inconclusive"
    page = (small / "report/index.html").read_text()
    assert page.index("Audit</h2>") < page.index("Scores</h2>") < page.index("Under stress</h2>")
    assert "expect a lower score on real captures" in page


def test_a_failure_stops_before_training_keeps_the_last_build_and_can_be_accepted(small, tmp_path, monkeypatch):
    shutil.copytree(small, root := tmp_path / "data/small", symlinks=True)
    before, honest = rf.open_dataset(root).build, render.mix_parts
    # The noise's variance where its deviation belongs.
    monkeypatch.setattr(render, "mix_parts", lambda *parts, snr_db, **rest: honest(*parts, snr_db=2 * snr_db, **rest))
    for _ in range(2):
        result = cli("run", write(tmp_path, SMALL), "--data", root.parent, *FEW)
        assert (result.exit_code, "models/cnn" in result.stderr) == (1, False)
        assert "+20.0 dB from its snr_db" in result.stderr
    assert statuses(json.loads((root / "report/metrics.json").read_text()))["snr_matches_label"] == "failed"
    assert "has stopped this build" in (root / "report/index.html").read_text()
    assert (rf.open_dataset(root).build, rf.load_model(root / "models/cnn").classes[0]) == (before, "sweep")

    outcome = run(tmp_path, SMALL + "accept: {snr_matches_label: <b>known</b>}", *FEW, "--set", "models.cnn.epochs=1")
    assert (built(outcome)[0], statuses(outcome)["snr_matches_label"]) == ("features/spec", "accepted")
    assert "accepts this finding (&lt;b&gt;known" in (root / "report/index.html").read_text()
    off = run(tmp_path, SMALL + "audit: false", *FEW, "--set", "models.cnn.epochs=1")
    assert (built(off), statuses(off)["snr_matches_label"]) == (["report"], "skipped")


def test_a_class_that_misses_a_split(tmp_path):
    assert "sweep has no test" in failed(tmp_path, SMALL, "--set", "examples_per_class=2")["classes_in_every_split"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda box: [box.moved(by_hz=90e3)], "of its energy in its boxes"),
        (lambda box: [box, box._replace(low_hz=40e3, high_hz=41e3)], "has an empty box"),
    ],
)
def test_boxes_that_miss_their_bursts(tmp_path, monkeypatch, change, message):
    def generate(*arguments, honest=psk.generate, **named):
        clip = honest(*arguments, **named)
        return replace(clip, boxes=tuple(change(clip.boxes[0])))

    monkeypatch.setattr(psk, "generate", generate)
    assert message in failed(tmp_path, SMALL, *FEW, "--set", "classes.modem.frequency=0")["energy_in_bursts"]


def test_a_burst_that_another_cancels_is_no_empty_box(tmp_path):
    pulse = {"simulate": "tone", "frequency": 0, "start": 0}
    pair = [pulse | {"duration": 2e-3, "phase": 0}, pulse | {"duration": 4e-3, "phase": np.pi}]
    text = SHORT + json.dumps({"classes": {"pair": {"components": pair}}})[1:-1]
    assert audit(tmp_path, text)[1]["energy_in_bursts"]["status"] == "passed"


@pytest.mark.parametrize("width", [5e3, 1.5e6])
def test_narrow_and_wide_signals_have_their_energy_where_it_is_labelled(tmp_path, width):
    classes = {kind: {"simulate": kind, "symbol_rate": width / 1.5} for kind in ("psk", "ook", "fsk")}
    classes["fsk"]["deviation"], classes["lfm"] = width / 6, {"simulate": "lfm", "bandwidth": width}
    classes["ofdm"] = {"simulate": "ofdm", "subcarriers": 16, "spacing": width / 16}
    recipe = {"sample_rate": 1e7, "length": 8192, "snr_db": 30, "examples_per_class": 16, "classes": classes}
    check = audit(tmp_path, json.dumps(recipe))[1]["energy_in_bursts"]
    assert (check["status"], check["measured"]["examples"]) == ("passed", 80)


@pytest.mark.parametrize("keep", ["true", "false"])
def test_a_set_with_silent_and_repeated_rows(tmp_path, keep):
    rows = np.stack([noise(128, seed) for seed in range(40)])
    rows[3:9], rows[20:] = 0, rows[19]
    with h5py.File(tmp_path / "set.h5", "w") as file:
        file["X"], file["Z"] = rows.view(np.float32).reshape(40, 128, 2), np.zeros((40, 1))
        file["Y"] = np.eye(2)[np.arange(40) // 20]
    write(tmp_path, '["a", "b"]', "classes.json")
    found = failed(tmp_path, "labels: {recordings: set.h5, sample_rate: 1M}\nsample_rate: 1M", f"--set=keep={keep}")
    assert set(found) == {"nothing_silent_or_broken", "no_sample_in_two_splits", "no_content_under_two_labels"}


def test_a_window_that_two_splits_read(devices, tmp_path):
    dataset = rf.open_dataset(devices)
    honest = dataset.example
    dataset.example = lambda row: honest(row) if row else SimpleNamespace(**vars(honest(1)) | {"split": "test"})
    assert "gives samples to both" in no_sample_in_two_splits(Evidence(dataset, tmp_path, map)).detail


def test_a_slice_in_another_format_and_split_is_a_leak_and_a_renamed_copy_is_not(tmp_path):
    record_devices(tmp_path, 3)
    shutil.copy(tmp_path / "quick/0.cf32", tmp_path / "quick/renamed.cf32")
    assert failed(tmp_path, DEVICES) == {}
    for number in range(3):  # one for each split, and most go to train
        whole = np.fromfile(tmp_path / f"quick/{number}.cf32", "c8")
        np.save(tmp_path / f"quick/part{number}.npy", whole[1001:30_000])
    found = failed(tmp_path, DEVICES)
    assert list(found) == ["no_sample_in_two_splits"]
    assert "quick/part" in found["no_sample_in_two_splits"]


def test_a_slice_of_a_quiet_eight_bit_noise_file_is_a_leak(tmp_path):
    codes = np.random.default_rng(0).integers(126, 130, 100_000, np.uint8)
    (tmp_path / "idle").mkdir()
    for name, part in {"a": codes, "b": codes[20_002:30_000], "c": codes[::-1]}.items():
        part.tofile(tmp_path / f"idle/{name}.cu8")
    found = failed(tmp_path, SMALL + "noise: {recordings: idle, sample_rate: 250k}", *FEW)
    assert {"idle/a.cu8", "idle/b.cu8"} <= set(found["no_sample_in_two_splits"].split())


@pytest.mark.parametrize("first", [0, 777])
def test_the_same_content_under_two_labels(tmp_path, first):
    record_devices(tmp_path, 3)
    np.fromfile(tmp_path / "quick/1.cf32", "c8")[first:].tofile(tmp_path / "slow/stray.cf32")
    assert "slow/stray.cf32" in failed(tmp_path, DEVICES)["no_content_under_two_labels"]


def test_a_class_among_the_background(tmp_path):
    record_devices(tmp_path, 3)
    shutil.copytree(tmp_path / "quick", tmp_path / "idle")
    text = DEVICES.replace("quick, sample", "quick, drop_background: false, sample")
    found = failed(tmp_path, text + "noise: {recordings: idle, sample_rate: 250k}")
    assert "(background or noise)" in found["no_content_under_two_labels"]


def test_annotated_hoppers_that_are_on_together_and_loosely_marked_are_sound(tmp_path):
    iq, notes = noise(200_000, level=0.03), []
    for number in range(16):
        for label, frequency in (("a", 60e3 * (-1) ** number), ("b", -60e3 * (-1) ** number)):
            iq[(start := 12_000 * number + 5000) :][:2000] += carrier(2000, frequency)
            edges = {"core:freq_lower_edge": frequency - 9e3, "core:freq_upper_edge": frequency + 9e3}
            notes.append({"core:sample_start": start - 3000, "core:sample_count": 8000, "core:label": label} | edges)
    iq.tofile(tmp_path / "band.sigmf-data")
    overall = {"core:datatype": "cf32_le", "core:sample_rate": 250e3}
    write(tmp_path, json.dumps({"global": overall, "annotations": notes}), "band.sigmf-meta")
    assert failed(tmp_path, "sample_rate: 250k\nlength: 1024\nexamples_per_class: 30\nlabels: band.sigmf-meta") == {}
    assert rf.open_dataset(tmp_path / "data/recipe").examples["start_sample"].mod(12_000).between(3900, 7100).all()


@pytest.mark.parametrize("treatment", ["clean: false", "vectors: true"])
def test_a_floor_that_differs_in_level_alone_is_a_shortcut(tmp_path, treatment):
    for name, level in (("quick", 0.003), ("slow", 0.15)):
        (tmp_path / name).mkdir()
        for number in range(10):
            sent = pulses(32768, width=600, period=2048, count=16, start=300, frequency=40e3)
            (sent + noise(32768, number + len(name) * 99, level)).astype("c8").tofile(
                tmp_path / name / f"{number}.cf32"
            )
    assert list(failed(tmp_path, DEVICES.replace("250 kHz}", f"250 kHz, {treatment}}}"))) == ["no_shortcut"]


def test_a_receiver_that_gives_the_class_away_fails_unless_it_is_cleaned_out(tmp_path):
    record_devices(tmp_path, 10)
    assert audit(tmp_path, DEVICES)[1]["no_shortcut"]["status"] == "passed"
    as_recorded = DEVICES.replace("250 kHz}", "250 kHz, clean: false}")
    status, checks = audit(tmp_path, as_recorded)
    measured = checks["no_shortcut"]["measured"]
    assert (status, measured["score"], measured["alone"]["carrier"]) == (1, 1, 1)
    assert 14 <= measured["groups"] <= 16  # the files outside the test split, of which a draw may miss one
    assert measured["p"] < 0.001

    for name, width in (("quick", 100), ("slow", 400)):  # now one receiver hears both, and only their bursts differ
        for number in range(10):
            train = pulses(32768, width=width, period=900, count=width // 40, start=9000, frequency=40e3)
            through_receiver(train, number + width).tofile(tmp_path / name / f"{number}.cf32")
    assert audit(tmp_path, as_recorded)[1]["no_shortcut"]["status"] == "passed"


def test_too_few_recordings_are_inconclusive_however_well_the_probe_does(tmp_path):
    record_devices(tmp_path, 4)
    status, checks = audit(tmp_path, DEVICES.replace("250 kHz}", "250 kHz, clean: false}"))
    assert (status, checks["no_shortcut"]["status"]) == (0, "inconclusive")
    assert checks["no_shortcut"]["measured"]["score"] == 1


@pytest.mark.parametrize(("days", "status"), [("11", "warning"), ("12", "passed")])
def test_classes_that_each_come_from_one_day(tmp_path, days, status):
    record_devices(tmp_path, 4)
    rows = [f"{name}/{n}.cf32,{name},{name}{days[n % 2]}" for name in ("quick", "slow") for n in range(4)]
    write(tmp_path, "\n".join(["file,label,Day", *rows]), "labels.csv")
    head = "sample_rate: 250k\nlength: 2048\nexamples_per_class: 10\n"
    check = audit(tmp_path, head + "labels: {recordings: labels.csv, sample_rate: 250k}")[1]["varied_surroundings"]
    assert (check["status"], "cannot tell the transmitter" in check["detail"]) == (status, status == "warning")


def test_bursts_on_the_edge_of_the_recorded_band(tmp_path):
    record_devices(tmp_path, 3)
    for path in tmp_path.glob("quick/*"):
        (np.fromfile(path, "c8") * carrier(32768, 84e3)).astype("c8").tofile(path)
    check = audit(tmp_path, DEVICES)[1]["bursts_within_band"]
    assert (check["status"], check["measured"]["at_edge"]) == ("warning", {"quick": 1, "slow": 0})


def test_an_unknown_check_cannot_be_accepted(tmp_path):
    assert "Did you mean 'no_shortcut'" in cli("plan", write(tmp_path, SMALL + "accept: shortcut")).stderr
