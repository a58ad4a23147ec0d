"""One tone in every format, and each format's own traps. The files are written by other code than reads them."""

import dataclasses
import json
import pickle
import struct
import tarfile
import wave

import h5py
import numpy as np
import pytest
import scipy.io
import sigmf
import torch
from scipy.io import wavfile

import rffactory as rf
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.formats import loaded
from rffactory.recordings.formats.radioml import CLASSES
from rffactory.recordings.formats.stored import fetch_in_place
from rffactory.recordings.recording import Annotation, Stated

RATE, CENTRE = 250_000, 433.92e6
TONE = 0.5 * np.exp(2j * np.pi * 20e3 / RATE * np.arange(1000))
PAIRS = np.stack([TONE.real, TONE.imag], axis=1)
COUNTS = np.rint(PAIRS * 32768).astype("<i2")


def compound(pairs, names=("r", "i")):
    return pairs.view([(name, pairs.dtype) for name in names])


def chunk(name, content, size=None):
    return name + struct.pack("<I", len(content) if size is None else size) + content + b"\0" * (len(content) % 2)


def riff(*chunks, code=1, extension=b"", start=b"RIFF", before=b""):
    form = chunk(b"fmt ", struct.pack("<HHIIHH", code, 2, RATE, 4 * RATE, 4, 16) + extension)
    return chunk(start, b"WAVE" + before + form + b"".join(chunks))


def write_wav24(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 3, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(round(v * 2**23).to_bytes(3, "little", signed=True) for v in PAIRS.ravel()))


def write_h5(path, attributes=None, userblock=0, **arrays):
    with h5py.File(path, "w", userblock_size=userblock) as file:
        file.update(arrays)
        file.attrs.update(attributes or {})


def write_mat73(path):
    text = np.frombuffer(b"a remark that is not a signal", np.uint8).astype("<u2")
    write_h5(path, userblock=512, rx=compound(PAIRS, ("real", "imag")), Fs=[[float(RATE)]], remark=text)
    with h5py.File(path, "r+") as file:
        file["remark"].attrs["MATLAB_class"] = np.bytes_("char")


def write_sigmf(path, values=COUNTS, datatype="ci16_le", captures=(), annotations=(), **overall):
    def core(entry):
        return {f"core:{name}": value for name, value in entry.items()}

    values.tofile(path.with_suffix(".sigmf-data"))
    meta = {"global": core({"datatype": datatype, "sample_rate": RATE} | overall)}
    meta |= {"captures": list(map(core, captures)), "annotations": list(map(core, annotations))}
    path.with_suffix(".sigmf-meta").write_text(json.dumps(meta))
    return path.with_suffix(".sigmf-meta")


def write_archive(path):
    COUNTS.tofile(path.with_name("inner.bin"))
    overall = {"core:datatype": "ci16_le", "core:sample_rate": RATE}
    meta = sigmf.SigMFFile(data_file=path.with_name("inner.bin"), global_info=overall)
    meta.add_capture(0)
    meta.archive(path)


def write_drf(folder, second, data, index):
    path = folder / "2020-01-01T00-00-00" / f"rf@{second}.000.h5"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_h5(folder / "drf_properties.h5")
    write_h5(path, rf_data=data, rf_data_index=np.array(index, np.uint64))
    with h5py.File(path, "r+") as file:
        file["rf_data"].attrs.update(sample_rate_numerator=2 * RATE, sample_rate_denominator=2)
    return path


def lines(template, values=PAIRS):
    return "".join(template.format(i, q, n=n) + "\n" for n, (i, q) in enumerate(values))


DATA = COUNTS.tobytes()
RF64 = chunk(b"ds64", struct.pack("<QQQI", 4072, len(DATA), 1000, 0))
SAYS_ITS_RATE = {
    "int16.wav": lambda p: wavfile.write(p, RATE, COUNTS),
    "UINT8.WAV": lambda p: wavfile.write(p, RATE, np.rint(PAIRS * 128 + 128).astype("u1")),
    "int24.wav": write_wav24,
    "int32.wav": lambda p: wavfile.write(p, RATE, np.rint(PAIRS * 2**31).astype("<i4")),
    "float.wav": lambda p: wavfile.write(p, RATE, PAIRS.astype("f4")),
    "double.wav": lambda p: wavfile.write(p, RATE, PAIRS),
    "extensible.wav": riff(chunk(b"data", DATA), code=0xFFFE, extension=struct.pack("<HHIH14x", 22, 16, 3, 1)),
    "rf64.wav": riff(chunk(b"data", DATA, 0xFFFFFFFF), chunk(b"LIST", b"notes"), start=b"RF64", before=RF64),
    "unfinished.wav": riff(chunk(b"data", DATA + b"ab", 0)),
    "streamed.wav": riff(chunk(b"data", DATA, 0xFFFFFFFF)),
    "kiwi.wav": riff(*(chunk(b"kiwi", bytes(10)) + chunk(b"data", DATA[n : n + 400]) for n in range(0, 4000, 400))),
    "a.sigmf": write_archive,
    "a.sigmf-meta": write_sigmf,
    "a.npz": lambda p: np.savez(p, iq=TONE, fs=RATE, time=np.arange(1000), note="text"),
    "packed.npz": lambda p: np.savez_compressed(p, I=TONE.real, Q=TONE.imag, sample_rate=RATE),
    "a.mat": lambda p: scipy.io.savemat(p, {"rx": TONE, "fs": RATE, "note": "a remark that is not a signal"}),
    "struct.mat": lambda p: scipy.io.savemat(p, {"s": {"iq": TONE[:, None], "Fs": RATE}}, do_compression=True),
    "counts.mat": lambda p: scipy.io.savemat(p, {"rx": COUNTS, "SampleRate": RATE}),
    "v73.mat": write_mat73,
    "a.h5": lambda p: write_h5(p, {"sample_rate": RATE}, **{"day/iq": TONE.astype("c8")}),
    "pairs.hdf5": lambda p: write_h5(p, iq=COUNTS.astype(">i2"), fs=RATE),
    "channel": lambda p: write_drf(p, 1, compound(COUNTS), [[10**15, 0]]),
    "g001_433.92M_250k.cs16": DATA,
}
DOES_NOT = {
    "a.npy": lambda p: np.save(p, TONE),
    "big_endian.npy": lambda p: np.save(p, TONE.astype(">c8")),
    "columns.npy": lambda p: np.save(p, COUNTS),
    "rows.npy": lambda p: np.save(p, PAIRS.T.copy()),
    "fortran.npy": lambda p: np.save(p, np.asfortranarray(PAIRS)),
    "a.csv": lines("{},{}").encode(),
    "counts.csv": lines("{},{},0", COUNTS).encode(),
    "timed.csv": lines("{n},{},{}").encode(),
    "savetxt.csv": lambda p: np.savetxt(p, PAIRS, header="real imag"),
    "excel.csv": ("\ufeffsep=;\nRoof, Monday\n\nQ;I;\n;;\n" + lines("{1};{0};\r").replace(".", ",")).encode(),
    "remarks.csv": ("I and Q of a tone\nRate,250\nI,Q,remark\n" + lines("{},{},fine")).encode(),
    "pandas.csv": (",I (V),Q (V)\n" + lines("{n},{},{}")).encode(),
    "a.complex32u": (COUNTS.astype(int) + 32768).astype("<u2").tobytes(),
}


def save(folder, name):
    content = (SAYS_ITS_RATE | DOES_NOT)[name]
    content(folder / name) if callable(content) else (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize("name", [*SAYS_ITS_RATE, *DOES_NOT])
def test_a_tone_is_the_same_in_every_format(tmp_path, name):
    path = save(tmp_path, name)
    stated = Stated(sample_rate=RATE if name in DOES_NOT else None)
    if name in DOES_NOT:
        with pytest.raises(rf.InputError, match="does not say its sample rate"):
            rf.open_recording(path)
    recording = pickle.loads(pickle.dumps(open_stated(path, stated)))
    assert (len(recording), recording.sample_rate, recording.datatype.real) == (1000, RATE, False)
    np.testing.assert_allclose(recording[:], TONE, atol=1 / 128 if "UINT8" in name else 1 / 32768)
    part = recording[333:777]
    assert (part.dtype, part.flags.c_contiguous) == (np.complex64, True)
    part[:] = 0
    assert np.array_equal(recording[333:777], open_stated(recording.named, stated)[:][333:777])
    assert recording[333:777].all()
    assert rf.open_recording(path, sample_rate="1 MHz", center_frequency=0).center_frequency == 0
    assert rf.open_recording(path, sample_rate="1 MHz").sample_rate == 1e6


WHOLE = ["int16.wav", "rf64.wav", "kiwi.wav", "a.sigmf", "a.npy", "a.npz", "packed.npz", "a.mat", "struct.mat"]


@pytest.mark.parametrize("name", [*WHOLE, "v73.mat", "a.h5", "g001_433.92M_250k.cs16"])
def test_a_file_that_is_cut_off_anywhere_is_named_when_it_is_opened(tmp_path, name):
    path = save(tmp_path, name)
    content = path.read_bytes().rstrip(b"\0")
    for size in (0, 3, 21, 45, 130, len(content) // 8 * 4 + 1, len(content) * 3 // 16 * 4 + 1):
        path.write_bytes(content[:size])
        with pytest.raises(rf.InputError, match=rf"{name}: .*(cut off|empty|no WAV header).*\. [A-Z].*\.$"):
            rf.open_recording(path, RATE)


@pytest.mark.parametrize("name", ["int16.wav", "a.npy", "a.mat", "a.h5"])
def test_a_container_keeps_its_own_datatype(tmp_path, name):
    np.testing.assert_allclose(rf.open_recording(save(tmp_path, name), RATE, "cu8")[:], TONE, atol=1e-4)


def test_real_recordings_have_no_imaginary_part(tmp_path):
    wavfile.write(tmp_path / "a.wav", RATE, COUNTS[:, 0].copy())
    np.save(tmp_path / "a.npy", TONE.real)
    np.savetxt(tmp_path / "a.csv", TONE.real)
    TONE.real.astype(">f4").tofile(tmp_path / "a.bin")
    for path in tmp_path.iterdir():
        recording = rf.open_recording(path, RATE, "rf32_be")
        assert recording.datatype.real
        np.testing.assert_allclose(recording[:], TONE.real, atol=1e-4)


def test_several_arrays_or_channels_are_asked_about(tmp_path):
    both = np.stack([TONE, TONE.conj()], axis=1).astype("c8")
    np.savez(tmp_path / "a.npz", tx=TONE, rx=both)
    with pytest.raises(rf.InputError, match=r"several arrays: tx .*, rx .*`variable`"):
        rf.open_recording(tmp_path / "a.npz", RATE)
    with pytest.raises(rf.InputError, match="Did you mean 'rx'"):
        rf.open_recording(tmp_path / "a.npz", RATE, variable="rx1")
    for path in (tmp_path / "a.npz", write_sigmf(tmp_path / "a", both, "cf32_le", num_channels=2)):
        with pytest.raises(rf.InputError, match=r"2 channels\. Give `channel`"):
            rf.open_recording(path, RATE, variable="rx")
        first, second = (rf.open_recording(path, RATE, variable="rx", channel=n) for n in (0, 1))
        assert np.array_equal(second[5:], both[5:, 1])
        assert first.layout != second.layout
    right = rf.open_recording(save(tmp_path, "int16.wav"), channel=1)
    np.testing.assert_allclose(right[:], TONE.imag, atol=1e-4)


def test_a_wav_gives_its_centre_and_may_run_past_four_gibibytes(tmp_path):
    auxi = chunk(b"auxi", struct.pack("<H30xI128x", 2024, 7_100_500))
    path = tmp_path / "HDSDR_20240131_120000Z_7100kHz_RF.wav"
    path.write_bytes(riff(auxi, chunk(b"data", DATA)))
    assert rf.open_recording(path).center_frequency == 7_100_500
    path.write_bytes(riff(chunk(b"auxi", '<?xml version="1.0"?><root/>'.encode("utf-16")), chunk(b"data", DATA)))
    with path.open("r+b") as file:
        file.seek(2**32 - len(DATA), 2)
        file.write(DATA)
    recording = rf.open_recording(path)
    assert (len(recording), recording.center_frequency) == (2**30 + 1000, 7_100_000)
    assert np.array_equal(recording[-1000:], recording[:1000])


def test_annotations_count_from_the_file_and_from_their_own_capture(tmp_path):
    captures = [{"sample_start": 5000, "frequency": 100e6}, {"sample_start": 5600, "frequency": 200e6}]
    edges = {"freq_lower_edge": 200e6 - 30e3, "freq_upper_edge": 200e6 + 10e3}
    annotations = [
        {"sample_start": 5100, "comment": "to the retuning"},
        {"sample_start": 5700, "sample_count": 900, "label": "a", "description": "b"} | edges,
        {"sample_start": 5800, "sample_count": 10, "freq_lower_edge": -5e3, "freq_upper_edge": 5e3},
    ]
    path = write_sigmf(tmp_path / "a", captures=captures, annotations=annotations, offset=5000)
    assert rf.open_recording(path, center_frequency=CENTRE).annotations == (
        Annotation(100, 600, "to the retuning", None, None),
        Annotation(700, 1000, "a", -30e3, 10e3),
        Annotation(800, 810, "", -5e3, 5e3),
    )
    for kept, what in ((650, "an annotation"), (500, "a capture")):
        COUNTS[:kept].tofile(tmp_path / "a.sigmf-data")
        with pytest.raises(rf.InputError, match=f"a.sigmf-data: the file is cut off: .* {what} starts"):
            rf.open_recording(path)


def test_an_archive_of_several_recordings_is_asked_about(tmp_path):
    with tarfile.open(tmp_path / "both.sigmf", "w") as archive:
        for name, values in (("a", COUNTS), ("b", COUNTS[:10])):
            meta = write_sigmf(tmp_path / name, values)
            for path in (meta, meta.with_suffix(".sigmf-data")):
                archive.add(path, f"{name}/{path.name}")
    with pytest.raises(rf.InputError, match="several recordings"):
        rf.open_recording(tmp_path / "both.sigmf")
    assert len(rf.open_recording(tmp_path / "both.sigmf", variable="b")) == 10


def test_digital_rf_has_zeros_for_gaps_and_missing_samples(tmp_path):
    counts, expected = COUNTS.copy(), np.concatenate([TONE[:300], np.zeros(50), TONE[300:600], [0] * 7, TONE[600:]])
    counts[3], expected[3] = -32768, 0
    write_drf(tmp_path / "ch0", 1, compound(counts[:600]), [[1000, 0], [1350, 300]])
    last = write_drf(tmp_path / "ch0", 2, compound(counts[600:]), [[1657, 0]])
    for pattern in (".", "ch0", "**/*.h5"):
        assert find_captures(pattern, tmp_path) == [tmp_path / "ch0" / "drf_properties.h5"]
    recording = rf.open_recording(tmp_path / "ch0" / "drf_properties.h5")
    assert len(recording.files) == 2
    for part in (slice(None), slice(310, 320), slice(340, 700)):
        np.testing.assert_allclose(recording[part], expected[part], atol=1e-4)
    assert len(rf.open_recording(last)) == 400


@pytest.mark.parametrize(
    ("columns", "listed", "labels"),
    [
        (24, None, ["OOK", "BPSK", "4ASK", "OOK"]),
        (24, "shuffled", ["OOK", "BPSK", "4ASK", "OOK"]),
        (4, "classes = ['a',\n 'b', 'c', 'd']", ["a", "d", "b", "a"]),
        (4, "shuffled", ["class_0", "class_3", "class_1", "class_0"]),
    ],
)
def test_radioml_rows_get_their_true_names(tmp_path, columns, listed, labels):
    if listed:
        (tmp_path / "classes.txt").write_text(f"classes = {sorted(CLASSES)}" if listed == "shuffled" else listed)
    one_hot = np.eye(columns, dtype=int)[[0, 3, 1, 0]]
    write_h5(tmp_path / "a.hdf5", X=PAIRS.reshape(4, 250, 2).astype("f4"), Y=one_hot, Z=[[-20], [0], [2], [30]])
    recording = pickle.loads(pickle.dumps(rf.open_recording(tmp_path / "a.hdf5", RATE)))
    assert (recording.rows.length, recording.rows.labels.tolist()) == (250, labels)
    assert recording.rows.snr_db.tolist() == [-20, 0, 2, 30]
    for part in (slice(None), slice(10, 20), slice(249, 751), slice(250, 500)):
        np.testing.assert_allclose(recording[part], TONE[part], atol=1e-6)


def test_both_versions_of_the_drone_dataset(tmp_path):
    iq = torch.tensor(PAIRS.T, dtype=torch.float32)
    torch.save({"x_iq": iq, "y": 4, "snr": torch.tensor(-14)}, tmp_path / "v2.pt")
    second = rf.open_recording(tmp_path / "v2.pt")
    assert (second.rows.length, *second.rows.labels, *second.rows.snr_db) == (1000, "Noise", -14)
    rows = iq.reshape(2, 2, 500).permute(1, 0, 2).contiguous()
    torch.save({"x_iq": rows, "y": torch.tensor([1, 0]), "snr": torch.tensor([0, 2])}, tmp_path / "dataset.pt")
    (tmp_path / "class_stats.csv").write_text(",class,count\n0,mine,1\n1,yours,1\n")
    first = rf.open_recording(tmp_path / "dataset.pt")
    assert (first.rows.length, *first.rows.labels, first.sample_rate) == (500, "yours", "mine", 14e6)
    for recording in (first, second):
        np.testing.assert_allclose(recording[100:900], TONE[100:900], atol=1e-6)
    with pytest.raises(rf.InputError, match="class 4 has no name"):
        rf.open_recording(tmp_path / "v2.pt")
    (tmp_path / "v2.pt").write_bytes((tmp_path / "v2.pt").read_bytes()[:4000])
    with pytest.raises(rf.InputError, match="cut off"):
        rf.open_recording(tmp_path / "v2.pt")


@pytest.mark.skipif(not hasattr(torch.serialization, "_is_meta_location"), reason="needs a newer PyTorch")
def test_a_drone_file_that_is_larger_than_memory_is_read_in_place(tmp_path, monkeypatch):
    def load(*args, mmap=False, real=torch.load, **more):
        if mmap:
            raise RuntimeError("unable to mmap: Cannot allocate memory (12)")
        return real(*args, **more)

    rows = torch.tensor(PAIRS, dtype=torch.float32).reshape(4, 250, 2).transpose(1, 2)[1:]
    saved = {"x_spec": torch.ones(99), "x_iq": rows, "y": torch.tensor([6, 0, 4]), "snr": torch.tensor([-2, 0, 2])}
    torch.save(saved, tmp_path / "dataset.pt")
    monkeypatch.setattr(torch, "load", load)
    recording = rf.open_recording(tmp_path / "dataset.pt")
    assert (*recording.rows.labels, *recording.rows.snr_db) == ("Turnigy", "DJI", "Noise", -2, 0, 2)
    np.testing.assert_allclose(recording[:], TONE[250:], atol=1e-6)


def test_loading_runs_no_code(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.save(tmp_path / "a.npy", np.array([Marker()] * 20))
    np.savez(tmp_path / "a.npz", iq=np.array([Marker()] * 20))
    torch.save({"x_iq": Marker()}, tmp_path / "a.pt")
    for name in ("a.npy", "a.npz", "a.pt"):
        with pytest.raises(rf.InputError, match="could run code"):
            rf.open_recording(tmp_path / name, RATE)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,4\n5\n", "line 3: it has 1 value"),
        ("1\n3,4\n5,6\n", "line 1: it has 1 value"),
        ("I,Q\n1,2\nnan,nan\n", "line 3: 'nan' is not a sample"),
        ("1,2\n3,4\n5,six\n", "line 3: 'six' is not a sample"),
        ("I,Q\n1,2\n#DIV/0!,4\n", "line 3: '#DIV/0!' is not a sample"),
        ("n/a,2\n3,4\n", "line 1: 'n/a' is not a sample"),
        ("I,Q\n0,5,0,25\n", "line 2: it has 4 values"),
        ("I,Q\n1,\n2,\n", "line 2: it has 1 value"),
        ("time,volts\n1,2\n", "not called I and Q"),
        ("1,2,3,4\n", "4 columns"),
        (lines("{n},{}"), "looks like time"),
        ("I,Q\n", "holds no samples"),
    ],
)
def test_a_bad_csv_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(rf.InputError, match=f"a.csv: .*{message}"):
        rf.open_recording(tmp_path / "a.csv", RATE)


def test_nan_is_found_in_an_array_where_it_lies(tmp_path):
    np.save(tmp_path / "a.npy", np.where(np.arange(1000) == 700, np.nan, TONE))
    with pytest.raises(rf.InputError, match="sample 700 is nan"):
        rf.open_recording(tmp_path / "a.npy", RATE)[500:]


@pytest.mark.parametrize("name", ["a.csv", "packed.npz", "a.mat"])
def test_what_is_loaded_whole_has_a_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(loaded, "MAX_BYTES", 1000)
    with pytest.raises(rf.InputError, match="over the limit"):
        rf.open_recording(save(tmp_path, name), RATE)


def test_a_renamed_copy_has_the_same_layout_and_a_store_can_be_replaced(tmp_path):
    recording = rf.open_recording(save(tmp_path, "a.npz"))
    other = rf.open_recording(save(tmp_path, "int16.wav"))
    assert dataclasses.replace(recording, stored=other.stored)[7] == other[7]
    assert rf.open_recording(recording.path.rename(tmp_path / "b.npz")).layout == recording.layout


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("index", [(), (2,), (slice(1, 4), 1), (3, slice(2, 3), slice(1, 6)), (slice(0), 0), (4, 2, 6)])
def test_an_array_read_in_place_equals_the_one_saved(order, index, tmp_path):
    values = np.arange(105, dtype=">i2").reshape(5, 3, 7)
    (path := tmp_path / "array").write_bytes(b"head" + values.tobytes(order))
    found = fetch_in_place(path, 4, values.shape, order == "F", values.dtype, index)
    assert np.array_equal(found, values[index])
