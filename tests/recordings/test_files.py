import csv

import numpy as np
import pytest

import rffactory as rf
from rffactory.recordings.files import find_captures
from support import mean_power


@pytest.mark.parametrize(
    ("name", "content", "stated", "message"),
    [
        ("a.dat", b"12345678", {"sample_rate": 1}, "does not say its datatype"),
        ("a.cu8", b"12", {}, "does not say its sample rate"),
        ("a.cu8", b"", {"sample_rate": 1}, "holds no samples"),
        ("a.cf32", np.array([0, 0, np.nan], np.complex64).tobytes(), {"sample_rate": 1}, "sample 2 is nan"),
        ("a.cs16", b"123456", {"sample_rate": 1}, "cut off: it ends 2 bytes into"),
        ("a.cf32", np.array([1, 1e13], np.complex64).tobytes(), {"sample_rate": 1}, "sample 1 is 1e"),
        ("a.sigmf.gz", b"12", {}, "Unpack it"),
        ("a.h5", b"12", {}, "cannot be read as HDF5"),
        ("a.cu8", b"version https://git-lfs.github.com/spec/v1", {}, "Git LFS pointer"),
        ("a.sigmf-data", b"12", {}, "a.sigmf-meta, is missing"),
        ("a.sigmf-meta", b"{", {}, "not valid SigMF"),
        ("a.wav", b"RIFF1234", {"sample_rate": 1, "datatype": "ci16"}, "cannot be read"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, stated, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rf.InputError, match=f"{name}: .*{message}"):
        rf.open_recording(tmp_path / name, **stated)[:]


def test_a_folder_gives_its_captures_and_nothing_else(tmp_path):
    folder = tmp_path / "día [1]"
    (folder / "deeper").mkdir(parents=True)
    for name in (
        "a.CU8",
        "b.sigmf-meta",
        "b.sigmf-data",
        "deeper/c.dat",
        "README",
        "notes.txt",
        ".DS_Store",
        "._a.cu8",
    ):
        (folder / name).touch()
    assert [path.name for path in find_captures("día [1]", tmp_path)] == ["a.CU8", "b.sigmf-meta", "c.dat"]
    assert [path.name for path in find_captures("**/*.dat", folder)] == ["c.dat"]


def test_faulty_captures_are_found_so_that_opening_names_them(tmp_path):
    texts = {"iq.csv": "1,2\n3,4\n", "lone.sigmf-data": "12", "other.sigmf-meta": "{", "__MACOSX/a.cu8": "12"}
    texts |= {"labels.csv": "file,label\n1,2\n", "SNR_stats.csv": ",SNR,count\n0,-20,5\n", "Thumbs.db": "12"}
    texts |= {"ncd.sigmf-meta": '{"global": {"core:dataset": "samples.bin"}}', "samples.bin": "12"}
    (tmp_path / "__MACOSX").mkdir()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.cu8").symlink_to("gone.cu8")
    (tmp_path / "circle").symlink_to(".")
    found = [path.name for path in find_captures(".", tmp_path)]
    assert found == ["iq.csv", "link.cu8", "lone.sigmf-data", "ncd.sigmf-meta", "other.sigmf-meta"]
    with pytest.raises(rf.InputError, match=r"link\.cu8: it is a link to gone\.cu8, which is missing"):
        rf.open_recording(tmp_path / "link.cu8")


def test_real_captures_match_their_manifest(recordings):
    rows = list(csv.DictReader((recordings / "MANIFEST.csv").read_text().splitlines()))
    rows = [row for row in rows if row["n_samples"]]
    assert len(find_captures(".", recordings)) == len(rows)
    for row in rows:
        path, rate = recordings / row["path"], float(row["sample_rate_hz"] or 1)
        says_all = row["path"].startswith("formats/") and "/urh/" not in row["path"]
        bare = path.suffix in (".data", ".dat", ".bin", ".iq")
        if not says_all:
            with pytest.raises(rf.InputError, match="does not say its sample rate"):
                rf.open_recording(path)
        recording = rf.open_recording(path, None if says_all else rate, row["datatype"] if bare else None)
        assert (len(recording), recording.sample_rate) == (int(row["n_samples"]), rate)
        assert recording.center_frequency == (float(row["center_hz"]) if says_all and row["center_hz"] else None)
        first, power = complex(float(row["first_sample_i"]), float(row["first_sample_q"])), float(row["mean_power_fs"])
        if "digital_rf" in row["path"]:  # The manifest counts the mark of a missing sample, which we read as zero.
            first, power = 0, power - abs(first) ** 2 / len(recording)
        assert recording[0] == pytest.approx(first)
        assert mean_power(recording[:]) == pytest.approx(power, rel=1e-4)
