import pickle

import h5py
import numpy as np
import psutil
import pytest

import rffactory as rf
from support import RATE, noise


def save(path, iq, userblock=0, **storage):
    with h5py.File(path, "w", userblock_size=userblock) as file:
        file.create_dataset("day/iq", data=iq, **{"chunks": (300,)} | storage)
    return path


@pytest.mark.parametrize("storage", [{}, {"compression": "gzip", "shuffle": True}, {"userblock": 512}])
def test_a_chunked_file_is_opened_as_hdf5_once_for_all_its_slices(tmp_path, monkeypatch, storage):
    recording = pickle.loads(pickle.dumps(rf.open_recording(save(tmp_path / "a.h5", noise(5000), **storage), RATE)))
    monkeypatch.setattr(h5py, "File", None)
    for part in (slice(None), slice(299, 1201), slice(4990, None)):
        assert np.array_equal(recording[part], noise(5000)[part])


def test_a_file_that_was_read_can_be_written_again_and_gives_its_new_samples(tmp_path):
    recording = rf.open_recording(save(tmp_path / "a.h5", noise(5000)), RATE)
    assert np.array_equal(recording[:], noise(5000))
    assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(tmp_path))]
    save(recording.path, noise(5000, seed=1), chunks=(500,))
    assert np.array_equal(recording[:], noise(5000, seed=1))


def test_samples_that_lie_in_other_files_are_read(tmp_path):
    layout = h5py.VirtualLayout((5000,), np.complex64)
    layout[:] = h5py.VirtualSource(save(tmp_path / "a.h5", noise(5000)), "day/iq", (5000,))
    with h5py.File(tmp_path / "virtual.h5", "w") as file:
        file.create_virtual_dataset("iq", layout)
    assert np.array_equal(rf.open_recording(tmp_path / "virtual.h5", RATE)[100:], noise(5000)[100:])


def test_a_long_slice_is_read_too(tmp_path):
    recording = rf.open_recording(save(tmp_path / "a.h5", noise(100_000), chunks=True), RATE)
    assert np.array_equal(recording[7:], noise(100_000)[7:])
