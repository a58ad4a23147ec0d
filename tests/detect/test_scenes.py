import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import sigmf
import torch
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import rffactory as rf
from rffactory.core.clip import Box
from rffactory.models.blocks.overlap import overlap
from rffactory.training.boxes import bursts_in
from support import DEVICES, RATE, build, cli, decibels, mean_power, noise, record_devices, run, share_in_boxes, write

SCENES = """
name: scenes
sample_rate: 250 kHz
length: 4096
emitters: [1, 2, 3]
classes:
  pager: {simulate: fsk, symbol_rate: 6e3, deviation: 5e3, duration: 6 ms, frequency: &any {uniform: [-9e4, 9e4]}}
  modem: {simulate: psk, symbol_rate: 30 kHz, duration: 2 ms, frequency: *any}
  nothing: {background: true, examples: 40}
channel: [{kind: frequency_offset, offset: {uniform: [-9 kHz, 9 kHz]}}]
examples_per_class: 150
snr_db: [0, 10, 20]
features: {spec: {n_fft: 32, average: 4}}
models: {best: {epochs: 40, width: 6, cells: 16}}
"""


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return Path(run(tmp_path_factory.mktemp("scenes"), SCENES)["folder"])


def test_each_emitter_has_its_own_class_snr_and_box(scenes):
    dataset = rf.open_dataset(scenes)
    table = dataset.examples
    assert set(table["emitters"]) == {0, 1, 2, 3}
    assert len(table.query("emitters > 1").groupby(["label", "label_2", "snr_db", "snr_db_2"])) > 32  # of 2 · 2 · 3 · 3
    assert not dataset.bursts(len(dataset) - 1)
    checked = 0
    for view, levels in ((dataset, {0, 10, 20}), (dataset.view(snr_db=[3, 7]), {3, 7})):
        for row in table.query("emitters == 2").index[:40]:
            (signal, added), (one, other) = view.parts(row), view.bursts(row)
            assert {one.snr_db, other.snr_db} <= levels
            if one.box.end_s < other.box.start_s or other.box.end_s < one.box.start_s:
                assert share_in_boxes(signal, [one.box, other.box]) > 0.95
                for box, _, snr_db in (one, other):
                    assert decibels(mean_power(signal[box.span(RATE)]) / mean_power(added)) == pytest.approx(
                        snr_db, abs=0.05
                    )
                checked += 1
    assert checked > 20
    _, boxes = dataset.torch("spec", split=None, fresh_noise=True)[row]
    assert boxes.numpy() == pytest.approx(
        np.array([(dataset.classes.index(b.label), *b.box) for b in dataset.bursts(row)])
    )


def test_recorded_emitters_come_from_the_scenes_own_split(tmp_path):
    record_devices(tmp_path)
    table = build(tmp_path, DEVICES + "emitters: 3").examples
    used = table.assign(source=table["source"].str.split("+")).explode("source")
    assert len(used) == 3 * len(table)
    assert used.groupby("source")["split"].nunique().max() == 1


def test_the_mean_average_precision_is_cocos(scenes, tmp_path):
    assert cli("export", scenes, tmp_path / "test.json", "--split=test").exit_code == 0
    truth = COCO(tmp_path / "test.json")
    first = truth.loadAnns(1)[0]
    grey, (x, y, w, h) = (
        np.array(Image.open(tmp_path / truth.imgs[first["image_id"]]["file_name"])),
        map(round, first["bbox"]),
    )
    assert np.median(grey[y : y + h, x : x + w]) > 2 * np.median(grey) > 0
    for note in truth.anns.values():
        note["bbox"] = [
            note["start_s"],
            note["low_hz"],
            note["end_s"] - note["start_s"],
            note["high_hz"] - note["low_hz"],
        ]
    found = pd.read_parquet(scenes / "models/best/predictions.parquet").query("split == 'test' and confidence > 0")
    results = [
        {"image_id": one.row, "category_id": ["pager", "modem"].index(one.predicted) + 1, "score": one.confidence}
        | {"bbox": [one.start_s, one.low_hz, one.end_s - one.start_s, one.high_hz - one.low_hz]}
        for one in found.itertuples()
    ]
    judge = COCOeval(truth, truth.loadRes(results), "bbox")
    judge.evaluate(), judge.accumulate(), judge.summarize()
    ours = json.loads((scenes / "report/metrics.json").read_text())["models"]["best"]["mean_average_precision"]
    assert 0.7 < ours == pytest.approx(judge.stats[1], abs=1e-6)


@pytest.mark.parametrize("rate", [RATE, 3 * RATE])
def test_a_long_or_wide_capture_gets_one_box_for_each_burst(scenes, rate):
    pager, modem = {"symbol_rate": 6e3, "deviation": 5e3, "duration": 6e-3}, {"symbol_rate": 30e3, "duration": 2e-3}
    size, iq, sent = round(rate * 0.1), noise(round(rate * 0.1), level=0.3 * (rate / RATE) ** 0.5), []
    for label, start, place in (
        ("pager", 0.013, -0.3),
        ("modem", 0.015, 0.28),
        ("pager", 0.05, 0.1),
        ("modem", 0.081, 0),
    ):
        kind, own, half = ("fsk", pager, 8e3) if label == "pager" else ("psk", modem, 20.25e3)
        iq += rf.simulate(kind, sample_rate=rate, length=size, start=start, frequency=place * rate, **own)
        sent.append((label, Box(start, start + own["duration"], place * rate - half, place * rate + half)))
    model = rf.load_model(scenes / "models/best")
    found = model.predict(iq, rate).detections
    assert [one.label for one in found] == [label for label, _ in sent]
    boxes = torch.tensor([[getattr(one, name) for name in Box._fields] for one in found])
    assert overlap(boxes, torch.tensor([box for _, box in sent])).min() > 0.5
    quiet = model.predict(noise(size), rate)
    assert (quiet.label, quiet.detections) == ("nothing", [])


def test_boxes_of_a_class_that_was_left_out_lie_further_from_the_familiar(scenes):
    model = rf.load_model(scenes / "models/best")

    def captures(**settings):
        for seed in range(12):
            place = {"start": 4e-3, "duration": 6e-3, "frequency": -55e3 + 1e4 * seed, "seed": seed}
            yield rf.simulate("fsk", sample_rate=RATE, length=4096, **place, **settings) + noise(4096, seed, 0.2)

    def unknown_share(model, captures):
        return np.mean([one.label == "unknown" for iq in captures for one in model.predict(iq, RATE).detections])

    taught, left_out = [*captures(symbol_rate=6e3, deviation=5e3)], [*captures(symbol_rate=1e3, deviation=20e3)]
    assert unknown_share(model, taught) == 0
    # Its own limit must admit bursts that collide, and is too wide to show this. So take the tightest that will do.
    tighter = (model.with_card(unknown_beyond=[model.card.unknown_beyond[0] / by]) for by in (6, 5, 4, 3, 2.5, 2, 1))
    strict = next(one for one in tighter if unknown_share(one, taught) < 0.2)
    assert unknown_share(strict, left_out) > 0.4


def test_boxes_are_exported_with_their_own_classes(scenes, tmp_path):
    dataset = rf.open_dataset(scenes)
    bursts = [dataset.bursts(row) for row in dataset.rows_of("val")]
    for name in ("val.h5", "val.sigmf-meta"):
        assert cli("export", scenes, tmp_path / name, "--split=val").exit_code == 0
        again = cli("plan", write(tmp_path, f"labels: {name}"))
        assert (again.exit_code, "it holds scenes" in again.stderr) == (2, True)
    (marked := sigmf.fromfile(str(tmp_path / "val.sigmf-meta"))).validate()
    labels = [note["core:label"] for note in marked.get_annotations() if "core:freq_lower_edge" in note]
    assert labels == [one.label for own in bursts for one in sorted(own)]
    with h5py.File(tmp_path / "val.h5") as file:
        assert file["boxes"]["snr_db"].tolist() == [one.snr_db for own in bursts for one in own]
        assert file["Y"][:, :2].sum(axis=1).tolist() == [len({one.label for one in own}) for own in bursts]


def test_a_carrier_is_boxed_as_wide_as_the_picture_can_show(tmp_path):
    dataset = build(tmp_path, SCENES, "--scale=0.01", "--set=classes.pager={simulate: tone}", until="features")
    [true, *_], [seen, *_] = dataset.bursts(0), bursts_in(dataset, 0, dataset.feature("spec"))
    assert true.box.high_hz - true.box.low_hz < 1e3
    assert np.subtract(seen.box[2:], np.mean(true.box[2:])) == pytest.approx([-RATE / 32, RATE / 32])
    assert dataset.feature("spec").params.over == "floor"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("emitters=0", "greater than or equal to 1"),
        ("models.best={kind: compact_cnn}", "Use {kind: box_net}"),
        ("models.best.folds=3", "unlike a scene"),
        ("snr_definition.per=sum", "its own SNR"),
    ],
)
def test_what_does_not_suit_a_scene_is_refused(tmp_path, setting, cause):
    result = cli("plan", write(tmp_path, SCENES), "--set", setting)
    assert result.exit_code == 2
    assert cause in result.stderr
