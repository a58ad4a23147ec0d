import json

import numpy as np
import pytest
import sigmf
from hypothesis import given
from hypothesis import strategies as st

import rffactory as rf
from support import RATE, carrier

TONE = 0.5 * carrier(1000, 20e3)
VALUES = TONE.view(float)
STORED = {
    "cf32_le": VALUES.astype("<f4"),
    "cf64_be": VALUES.astype(">f8"),
    "ci16_le": np.rint(VALUES * 32768).astype("<i2"),
    "ci16_be": np.rint(VALUES * 32768).astype(">i2"),
    "ci8": np.rint(VALUES * 128).astype("i1"),
    "cu8": np.rint(VALUES * 128 + 128).astype("u1"),
}


@pytest.mark.parametrize("datatype", STORED)
def test_a_tone_reads_the_same_raw_and_as_the_sigmf_library_writes_it(tmp_path, datatype):
    for name in ("a.sigmf-data", "a.bin"):
        STORED[datatype].tofile(tmp_path / name)
    meta = sigmf.SigMFFile(
        data_file=tmp_path / "a.sigmf-data", global_info={"core:datatype": datatype, "core:sample_rate": RATE}
    )
    meta.add_capture(0, {"core:frequency": 433.92e6})
    meta.tofile(tmp_path / "a.sigmf-meta")
    pair = [rf.open_recording(tmp_path / name) for name in ("a.sigmf-meta", "a.sigmf-data")]
    for recording in (*pair, rf.open_recording(tmp_path / "a.bin", "250k", datatype.upper())):
        assert (len(recording), recording.sample_rate, recording[:].dtype) == (1000, RATE, np.complex64)
        np.testing.assert_allclose(recording[:], TONE, atol=1 / 128 if "8" in datatype else 1 / 32768)
    assert pair[0].center_frequency == 433.92e6
    assert rf.open_recording(tmp_path / "a.sigmf-meta", sample_rate=1e6).sample_rate == 1e6


@given(index=st.slices(200))
def test_header_bytes_are_never_samples(tmp_path_factory, index):
    folder, ramp = tmp_path_factory.mktemp("headers"), np.arange(200).astype(np.complex64)
    (folder / "a.sigmf-data").write_bytes(
        b"H" * 16 + ramp[:100].tobytes() + b"H" * 12 + ramp[100:].tobytes() + b"T" * 9
    )
    captures = [{"core:sample_start": 0, "core:header_bytes": 16}, {"core:sample_start": 100, "core:header_bytes": 12}]
    overall = {"core:datatype": "cf32_le", "core:sample_rate": 1, "core:trailing_bytes": 9}
    (folder / "a.sigmf-meta").write_text(json.dumps({"global": overall, "captures": captures}))
    assert np.array_equal(rf.open_recording(folder / "a.sigmf-meta")[index], ramp[index])


def test_real_annotations_are_offsets_from_the_centre(recordings):
    found = rf.open_recording(recordings / "formats/sigmf/mavic_air_2.sigmf-meta").annotations
    assert (len(found), found[0]) == (4, (93010, 125190, "DroneID", -2.5e6, 6.5e6))
