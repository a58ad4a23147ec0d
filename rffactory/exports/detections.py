"""What `predict` found, as CSV, JSON or SigMF annotations."""

import csv
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from rffactory.core.clip import Box
from rffactory.core.errors import InputError
from rffactory.detect.result import Detection, Prediction
from rffactory.exports.files import new_files, refuse_existing
from rffactory.recordings.formats.stored import Interleaved
from rffactory.recordings.readers.sigmf import DATA, META
from rffactory.recordings.recording import Recording

TABLES = (".csv", ".json")
BLOCK, SLIVER = 2**22, 0.01
_VIEWABLE = ("cf32_le", "ci16_le", "ci8", "cu8")  # both inspectrum and IQEngine read these


def as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def check_table(path: Path) -> None:
    if path.suffix.lower() not in TABLES:
        raise InputError(f"--output: {path} must end in .csv or .json. For SigMF, use --sigmf FOLDER.")
    refuse_existing([path])


def write_table(answers: list[dict[str, Any]], path: Path) -> None:
    """A CSV has a row for each detection, and one with no times for a file that has none."""
    with new_files([path], 0) as scratch, (scratch / path.name).open("x", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".json":
            return json.dump(answers, file, indent=2)
        writer = csv.DictWriter(file, ["file", *(field.name for field in fields(Detection))], extrasaction="ignore")
        writer.writeheader()
        for answer in answers:
            for row in answer["detections"] or [answer]:
                writer.writerow(row | {"file": as_text(answer["file"]), "label": as_text(row["label"])})


def write_annotations(recording: Recording, result: Prediction, folder: Path) -> Path:
    """A new SigMF pair in `folder`. Its samples are a link to the capture if that is bare IQ, and otherwise a copy."""
    stem = recording.named.name.removesuffix(META).removesuffix(DATA)
    data, meta = (folder / (stem + half) for half in (DATA, META))
    stored, name, rate = recording.stored, recording.datatype.name, recording.sample_rate
    is_bare = isinstance(stored, Interleaved) and name in _VIEWABLE
    is_bare = is_bare and recording.path.stat().st_size == len(recording) * recording.datatype.sample_bytes
    centre = recording.center_frequency
    document = {
        "global": {"core:version": "1.2.0", "core:datatype": name if is_bare else "cf32_le", "core:sample_rate": rate},
        "captures": [{"core:sample_start": 0} | ({} if centre is None else {"core:frequency": centre})],
        "annotations": [note for found in result.detections for note in _annotations(found, rate, centre or 0.0)],
    }
    with new_files([data, meta], 0 if is_bare else 8 * len(recording)) as scratch:
        if is_bare:
            try:  # a browser does not see a symbolic link in a folder, and so nor does IQEngine
                (scratch / data.name).hardlink_to(recording.path.resolve())
            except OSError:
                (scratch / data.name).symlink_to(recording.path.resolve())
        else:
            with (scratch / data.name).open("xb") as file:
                file.writelines(recording[first : first + BLOCK].data for first in range(0, len(recording), BLOCK))
        (scratch / meta.name).write_text(json.dumps(document, indent=1))
    return meta


def _annotations(found: Detection, rate: float, centre: float) -> list[dict[str, Any]]:
    """Two for a signal that lies across the band's edge, as a viewer shows it."""
    start, box = round(found.start_s * rate), Box(found.start_s, found.end_s, found.low_hz, found.high_hz)
    return [
        {
            "core:sample_start": start,
            "core:sample_count": max(round(found.end_s * rate) - start, 1),
            "core:freq_lower_edge": centre + part.low_hz,
            "core:freq_upper_edge": centre + part.high_hz,
            "core:label": found.label,
            "core:comment": f"model-labelled, with confidence {found.confidence:.2f}",
            "core:generator": "RF Factory",
        }
        for part in box.in_band(rate)
        if part.high_hz - part.low_hz > SLIVER * (found.high_hz - found.low_hz)
    ]
