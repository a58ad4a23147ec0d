"""What is known of each capture: its content's hash and its survey. Both are cached, so a file is read once."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.window import Window
from rffactory.dsp.bursts import Burst, Survey, survey
from rffactory.dsp.vectors import busy_vectors
from rffactory.recordings.faults import reading
from rffactory.recordings.recording import Recording

SCANNED = 2**20
NOT_SURVEYED = Survey(0j, np.ones(1, np.float32), [], None, False, [])


def survey_to_json(found: Survey) -> dict[str, Any]:
    return vars(found) | {"dc": [found.dc.real, found.dc.imag], "floor": found.floor.tolist()}


def survey_from_json(data: dict[str, Any]) -> Survey:
    own: dict[str, Any] = {
        "dc": complex(*data["dc"]),
        "floor": np.array(data["floor"], np.float32),
        "bursts": [Burst(*burst) for burst in data["bursts"]],
        "always": data["always"] and Burst(*data["always"]),
        "live": [(start, stop) for start, stop in data["live"]],
    }
    return Survey(**data | own)


def stamp(recording: Recording) -> list[int]:
    """Changes whenever a file is written."""
    found = [path.stat() for path in recording.files]
    return [value for status in found for value in (status.st_size, status.st_mtime_ns, status.st_ctime_ns)]


def hash_files(recording: Recording) -> str:
    digest = xxhash.xxh3_128()
    for path in recording.files:
        with reading(path), path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def content_hash(recording: Recording, cache: Path) -> str:
    note = cache / f"hash-{fingerprint(str(recording.path.absolute()), stamp(recording))}.json"
    if not note.exists():
        write_document(note, {"content": hash_files(recording)})
    return read_document(note)["content"]


def identify(recording: Recording, content: str) -> str:
    """Equal for recordings that give the same samples at the same rate."""
    return fingerprint(content, recording.datatype.name, recording.sample_rate, recording.layout)


def all_zero(recording: Recording) -> InputError:
    return InputError(f"{recording.path}: every sample is zero. Record it again, or remove it.")


def faults_within(recordings: Iterable[Recording]) -> list[str]:
    """Those that only reading it all can show."""
    faults = []
    for recording in recordings:
        try:
            _scan(recording, whole=recording.datatype.scalar.kind == "f")  # integers can only be silent
        except InputError as error:
            faults.append(str(error))
    return faults


def _scan(recording: Recording, *, whole: bool) -> None:
    """Until something is heard, or to the end. Samples are checked as they are read."""
    heard = False
    for start in range(0, len(recording), SCANNED):
        iq = recording[start : start + SCANNED]
        heard = heard or bool(iq.any() and (iq != _silence(recording)).any())
        if heard and not whole:
            return
    if not heard:
        raise all_zero(recording)


def _silence(recording: Recording) -> complex:
    """What bytes of zero are read as."""
    return complex(recording.datatype.decode(np.zeros(2, recording.datatype.scalar))[0])


def survey_of(recording: Recording, window: Window) -> Survey:
    size, zoom = window.length_at(recording.sample_rate), recording.sample_rate / window.sample_rate
    found = survey(recording, window=size, zoom=zoom, real=recording.datatype.real)
    check_heard(recording, found)
    return found


def vectors_of(recording: Recording, window: Window) -> Survey:
    """Its busy vectors, as the `live` stretches. Its floor is needed only to fill a band that it lacks."""
    _scan(recording, whole=False)
    size, found = window.length_at(recording.sample_rate), NOT_SURVEYED
    if size < window.length:
        found = replace(found, floor=survey(recording, window=size, real=recording.datatype.real, most=1).floor)
    return replace(found, live=busy_vectors(recording, size))


def check_heard(recording: Recording, found: Survey) -> None:
    if not found.live or (not found.bursts and found.dc == _silence(recording) != 0):
        raise all_zero(recording)


def survey_cached(
    recording: Recording, identity: str, window: Window, cache: Path, *, vectors: bool
) -> Survey | InputError:
    """A fault in the file is returned, so that the caller can report those of all files together."""
    note = cache / f"survey-{fingerprint(identity, window, vectors, code_fingerprint(__name__))}.json"
    if not note.exists():
        try:
            write_document(note, survey_to_json((vectors_of if vectors else survey_of)(recording, window)), indent=None)
        except InputError as error:
            return error
    return survey_from_json(read_document(note))
