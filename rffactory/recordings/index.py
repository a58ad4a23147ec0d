"""What is known of each capture: its content's hash and its survey. Both are cached, so a file is read once."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.window import Window
from rffactory.dsp.bursts import Burst, Survey, survey
from rffactory.recordings.recording import Recording


@dataclass(frozen=True)
class Entry:
    name: str
    """The file's path: relative to the recipe, if the recipe gives it so."""
    content: str
    """The hash of its bytes."""
    sample_rate: float
    n_samples: int
    survey: Survey

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"survey": _survey_to_json(self.survey)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["name"], data["content"], data["sample_rate"], data["n_samples"], _survey_from_json(data["survey"])
        )


def _survey_to_json(found: Survey) -> dict[str, Any]:
    return vars(found) | {"dc": [found.dc.real, found.dc.imag], "floor": found.floor.tolist()}


def _survey_from_json(data: dict[str, Any]) -> Survey:
    floor, bursts = np.array(data["floor"], np.float32), [Burst(*burst) for burst in data["bursts"]]
    live = [(start, stop) for start, stop in data["live"]]
    return Survey(complex(*data["dc"]), floor, bursts, data["steady"], data["has_idle"], live)


def stamp(path: Path) -> list[int]:
    """Changes whenever the file is written."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_hash(path: Path, cache: Path) -> str:
    note = cache / f"hash-{fingerprint(str(path.absolute()), stamp(path))}.json"
    if not note.exists():
        write_document(note, {"content": hash_file(path)})
    return read_document(note)["content"]


def identify(recording: Recording, content: str) -> str:
    """Equal for recordings that give the same samples at the same rate."""
    return fingerprint(content, recording.datatype.name, recording.sample_rate, recording.segments)


def survey_cached(recording: Recording, identity: str, window: Window, cache: Path) -> Survey | InputError:
    """A fault in the file is returned, so that the caller can report those of all files together."""
    note = cache / f"survey-{fingerprint(identity, window, code_fingerprint(__name__))}.json"
    if not note.exists():
        size, zoom = window.length_at(recording.sample_rate), recording.sample_rate / window.sample_rate
        try:
            found = survey(recording, window=size, zoom=zoom, real=recording.datatype.real)
        except InputError as error:
            return error
        if not found.live:
            return InputError(f"{recording.path}: every sample is zero. Record it again, or remove it.")
        write_document(note, _survey_to_json(found))
    return _survey_from_json(read_document(note))
