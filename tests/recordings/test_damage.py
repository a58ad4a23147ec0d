"""Small files that claim to be vast, or that would crash or stall a parser."""

import json

import h5py
import pytest
import scipy.io
import torch

import rffactory as rf
from rffactory.recordings.table import read_table
from support import RATE, noise, write


@pytest.mark.parametrize(("place", "byte"), [(176, 0), (176, 14), (176, 200), (145, 8), (183, 127)])
def test_a_matlab_file_with_a_bad_type_flag_or_size_is_refused(tmp_path, place, byte):
    scipy.io.savemat(path := tmp_path / "a.mat", {"iq": noise(64).real, "fs": RATE})
    content = bytearray(path.read_bytes())
    content[place] = byte
    path.write_bytes(content)
    with pytest.raises(rf.InputError, match=r"a.mat: .*damaged or cut off \(a (part|variable)"):
        rf.open_recording(path)


def test_an_hdf5_array_is_not_read_whole_if_the_file_cannot_hold_it(tmp_path):
    with h5py.File(tmp_path / "rf@1.000.h5", "w") as file:
        file["rf_data"] = noise(64)
        file.create_dataset("rf_data_index", (2**40, 2), "u8", chunks=True)
    with pytest.raises(rf.InputError, match=r"rf_data_index has the shape .* far too small"):
        rf.open_recording(tmp_path / "rf@1.000.h5", RATE)


@pytest.mark.parametrize(
    ("labels", "message"),
    [({"shape": (2**40, 4), "dtype": "u1", "chunks": True}, "far too small"), ({"data": [2**40]}, "has no name")],
)
def test_a_set_with_endless_rows_or_classes_is_refused(tmp_path, labels, message):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["X"], file["Z"] = noise(64)[None], [0]
        file.create_dataset("Y", **labels)
    with pytest.raises(rf.InputError, match=message):
        rf.open_recording(tmp_path / "a.h5", RATE)


def test_a_tensor_that_repeats_one_value_endlessly_is_refused(tmp_path):
    torch.save({"x_iq": torch.ones(2, 16), "y": torch.zeros(1).expand(2**40), "snr": 0}, tmp_path / "a.pt")
    with pytest.raises(rf.InputError, match="more values than it has bytes"):
        rf.open_recording(tmp_path / "a.pt")


def test_an_impossible_rate_in_a_file_is_refused_unless_another_is_given(tmp_path):
    noise(8).tofile(tmp_path / "a.sigmf-data")
    meta = write(
        tmp_path, json.dumps({"global": {"core:datatype": "cf32", "core:sample_rate": 1e-300}}), "a.sigmf-meta"
    )
    with pytest.raises(rf.InputError, match="1e-300 Hz as its `sample_rate`"):
        rf.open_recording(meta)
    assert rf.open_recording(meta, RATE).sample_rate == RATE


def test_a_vast_number_is_refused_wherever_it_is_given(tmp_path):
    digits = "1" * 50_000 + "x1"
    with pytest.raises(rf.InputError, match=r"line 3: .* is not a sample"):
        rf.open_recording(write(tmp_path, f"I,Q\n1,2\n{digits},4\n", "a.csv"), RATE)
    for rate in (digits, 10**400):
        with pytest.raises(rf.InputError, match="sample_rate: "):
            rf.open_recording(tmp_path / "a.csv", rate)


def test_a_remark_in_a_table_may_be_longer_than_any_files_name(tmp_path):
    (tmp_path / "a.cu8").touch()
    table = write(tmp_path, f"file,label\n# {'words ' * 60}\na.cu8,gate\n", "labels.csv")
    assert [one.label for one in read_table(table)] == ["gate"]
