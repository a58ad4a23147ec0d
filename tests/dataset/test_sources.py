import numpy as np
import pytest

import rffactory as rf
from support import (
    DEVICES,
    SHORT,
    build,
    cli,
    noise,
    record_devices,
    refusal,
    write,
)


def test_folders_give_the_classes_and_the_background(tmp_path):
    record_devices(tmp_path / "all", 3)
    (tmp_path / "all/Empty band").mkdir()
    noise(30_000).tofile(tmp_path / "all/Empty band/a.cf32")
    text = SHORT + "labels: {recordings: all, sample_rate: 250k, retune: false}\nclasses: {slow: {examples: 5}}"
    dataset = build(tmp_path, text, until="examples")
    assert dataset.examples["label"].value_counts().to_dict() == {"Empty band": 30, "quick": 30, "slow": 5}
    assert dataset.design.background == ["Empty band"]


def test_every_kind_of_faulty_file_is_named_in_one_message(tmp_path):
    record_devices(tmp_path, 3)
    (tmp_path / "quick/empty.cf32").touch()
    (tmp_path / "quick/cut.CF32").write_bytes(noise(5000).tobytes()[:-3])
    np.zeros(5000, np.complex64).tofile(tmp_path / "quick/zéro s.cf32")
    np.r_[noise(777), np.nan].astype(np.complex64).tofile(tmp_path / "slow/nan.cf32")
    (tmp_path / "slow/half.sigmf-data").write_bytes(b"1234")
    (tmp_path / "slow/gone.cf32").symlink_to("nowhere")
    message = refusal(tmp_path, SHORT + "labels: {recordings: ., sample_rate: 250k}")
    for words in (
        "empty.cf32: the file is empty",
        "cut.CF32: the file is cut off",
        "zéro s.cf32: every sample is zero",
    ):
        assert words in message
    assert all(words in message for words in ("nan.cf32: sample 777", "half.sigmf-meta, is missing", "gone.cf32: "))


def test_unstored_rows_notice_a_changed_recording(tmp_path):
    record_devices(tmp_path, 3)
    stored = build(tmp_path, DEVICES).mixed[:]
    dataset = build(tmp_path, DEVICES, "--set", "keep=false")
    assert np.array_equal(dataset.mixed[:], stored)
    noise(32768).tofile(tmp_path / dataset.examples["source"][0])
    with pytest.raises(rf.InputError, match=r"has changed\. Build the recipe again"):
        rf.open_dataset(tmp_path / "data/devices").mixed[0]


def test_bad_recordings_are_reported_together_before_anything_is_written(tmp_path):
    record_devices(tmp_path, 3)
    (tmp_path / "quick/empty.cf32").touch()
    result = cli(
        "run", write(tmp_path, DEVICES.replace("recordings: slow", "recordings: slwo")), "--data", tmp_path / "data"
    )
    assert result.exit_code == 2
    assert "empty.cf32: the file is empty" in result.stderr
    assert "Did you mean 'slow'" in result.stderr
    assert not (tmp_path / "data").exists()


def test_silent_damaged_and_signal_free_recordings_are_named(tmp_path):
    record_devices(tmp_path, 3)
    np.zeros(5000, np.complex64).tofile(tmp_path / "quick/zeros.cf32")
    np.r_[noise(777), np.inf].astype(np.complex64).tofile(tmp_path / "slow/bad.cf32")
    message = cli("run", write(tmp_path, DEVICES), "--data", tmp_path / "data").stderr
    assert "zeros.cf32: every sample is zero" in message
    assert "bad.cf32: sample 777" in message
    (tmp_path / "quick/zeros.cf32").unlink()
    for number, file in enumerate((tmp_path / "slow").iterdir()):
        noise(30_000, number).tofile(file)
    assert (
        "classes.slow: nothing stands out" in cli("run", tmp_path / "recipe.yaml", "--data", tmp_path / "data").stderr
    )
