import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rffactory.dataset.splits import apportion
from support import (
    DEVICES,
    RATE,
    SHORT,
    build,
    built,
    pulses,
    record_devices,
    refusal,
    run,
    share_in_boxes,
    splits_of_files,
    through_receiver,
    write,
)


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
        listed, SHORT + "labels: labels.csv\ngroup_by: Site\nsplit: {test: {day: 3}}", until="examples"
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
    assert words in refusal(listed, f"{SHORT}labels: labels.csv\n{line}")


@given(total=st.integers(3, 5000), train=st.floats(0.1, 0.9))
def test_shares_are_met_and_no_split_is_empty(total, train):
    shares = {"train": train, "val": (1 - train) / 3, "test": (1 - train) * 2 / 3}
    counts = apportion(total, shares)
    assert sum(counts.values()) == total
    assert all(count >= 1 and abs(count - shares[name] * total) < 2 for name, count in counts.items())


def test_new_recordings_rebuild_but_never_move_old_ones(tmp_path):
    record_devices(tmp_path, 4)
    before = splits_of_files(build(tmp_path, DEVICES, until="examples"))
    (tmp_path / "slow/0.cf32").touch()
    assert built(run(tmp_path, DEVICES, "--until", "examples")) == []
    record_devices(tmp_path, 9)
    shutil.copy(tmp_path / "slow/1.cf32", tmp_path / "slow/copy.cf32")
    after = splits_of_files(build(tmp_path, DEVICES, "--set", "examples_per_class=200", until="examples"))
    assert len(after) == 18
    assert before.items() <= after.items()


def test_one_noise_file_is_split_by_time_even_in_fresh_noise(tmp_path):
    ramp = np.arange(1, 20_001)
    (ramp + 1j).astype(np.complex64).tofile(tmp_path / "ramp.cf32")  # each sample tells its own place
    text = "sample_rate: 250 kHz\nlength: 2048\nexamples_per_class: 50\nclasses: {a: {background: true}}\n"
    dataset = build(tmp_path, text + "noise: {recordings: ramp.cf32, sample_rate: 250 kHz}")
    assert set(dataset.examples["noise"]) == {"ramp.cf32"}
    used = {}
    for split in ("train", "val", "test"):
        rows = [x.numpy() for fresh in (False, True) for x, _ in dataset.torch("mixed", split, fresh_noise=fresh)]
        used[split] = set(np.rint(np.real(rows) / np.imag(rows)).ravel())
    assert sum(map(len, used.values())) == len(set.union(*used.values())) > 15_000


def test_one_long_capture_is_split_between_its_bursts(tmp_path):
    through_receiver(pulses(200_000, width=500, period=9000, count=20, start=5000, frequency=3e4), 0).tofile(
        tmp_path / "a.cf32"
    )
    classes = "classes: {a: {recordings: a.cf32, sample_rate: 250k}}"
    dataset = build(tmp_path, f"sample_rate: 250k\nlength: 16384\nexamples_per_class: 60\n{classes}")
    heard = {}
    for row, example in dataset.examples.iterrows():
        places = example["start_sample"] + np.flatnonzero(dataset.raw[row])
        heard.setdefault(example["split"], set()).update(places // 9000)
    assert sum(map(len, heard.values())) == len(set.union(*heard.values())) > 15


def test_real_devices_build_with_no_file_in_two_splits(tmp_path, recordings):
    lines = [
        f"  {d.name}: {{recordings: {d}, datatype: cu8, sample_rate: {RATE}}}\n" for d in (recordings / "ism").iterdir()
    ]
    dataset = build(
        tmp_path, f"sample_rate: 250 kHz\nlength: 32768\nexamples_per_class: 10\nclasses:\n{''.join(lines)}"
    )
    assert all(len(splits) == 1 for splits in splits_of_files(dataset).values())
    assert np.median([share_in_boxes(dataset.raw[row], dataset.boxes(row)) for row in range(90)]) > 0.95
    assert len(dataset.catalog.files) == 120
    assert all(entry.survey.has_idle for entry in dataset.catalog.files.values())


def test_classes_that_follow_one_another_in_a_file_each_reach_every_split(tmp_path):
    sent = pulses(200_000, width=1000, period=8000, count=24, start=3000, frequency=40e3)
    through_receiver(sent, 0).tofile(tmp_path / "x.cf32")
    text = DEVICES.replace("recordings: quick", "recordings: x.cf32, time: [0, 0.384]")
    table = build(tmp_path, text.replace("recordings: slow", "recordings: x.cf32, time: [0.384, 0.8]")).examples
    assert ((table["start_sample"] < 96_000) == (table["label"] == "quick")).all()
