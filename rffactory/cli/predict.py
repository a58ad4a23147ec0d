"""`rffactory predict`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from rffactory.cli.output import print_json
from rffactory.core.errors import InputError, raise_together
from rffactory.core.units import show
from rffactory.detect.model import load_model
from rffactory.detect.result import Prediction
from rffactory.exports.detections import check_table, write_annotations, write_table
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.recording import Recording, Stated

MAX_PRINTED = 10


def predict_files(
    model_folder: Path,
    paths: list[Path],
    stated: Stated,
    *,
    output: Path | None,
    sigmf: Path | None,
    false_alarms: float | None,
    closed_set: bool,
    as_json: bool,
) -> None:
    """A file that cannot be read is reported at the end, and does not cost the others their answers."""
    if output:
        check_table(output)
    model = load_model(model_folder, closed_set=closed_set)
    files = [pair for path in paths for pair in _captures(path)]
    answers, problems = [], []
    for file, subfolder in files:
        try:
            recording = open_stated(file.expanduser(), stated)
            result = model.predict(recording, false_alarms=false_alarms)
            if sigmf:
                result.notes.append(f"annotations in {write_annotations(recording, result, sigmf / subfolder)}")
        except InputError as error:
            problems.append(str(error))
            continue
        result.notes.extend(_overruled(recording, stated))
        answers.append({"file": str(file), **asdict(result)})
        if not as_json:
            _print_result(file, result)
    if output and answers:
        write_table(answers, output)
    if as_json and answers:
        print_json(answers)
    raise_together(problems)


def _captures(path: Path) -> list[tuple[Path, Path]]:
    """Each with the subfolder of `path` that it is in, since recorders use the same names in every folder."""
    if not path.is_dir():
        return [(path, Path())]
    return [(file, file.relative_to(path).parent) for file in find_captures(str(path), Path())]


def _overruled(used: Recording, stated: Stated) -> Iterator[str]:
    """A note for each option that contradicts what the file says of itself."""

    def without(option: str) -> Recording:
        return open_stated(used.named, stated.model_copy(update={option: None})) if getattr(stated, option) else used

    with suppress(InputError):
        if (own := without("sample_rate").sample_rate) != used.sample_rate:
            yield f"read at --sample-rate {show(used.sample_rate, 'S/s')}, though the file says {show(own, 'S/s')}"
    with suppress(InputError):
        if (name := without("datatype").datatype.name) != used.datatype.name:
            yield f"read as --datatype {used.datatype.name}, though the file says {name}"


def _print_result(file: Path, result: Prediction) -> None:
    print(f"{file}: {result.label} ({result.confidence:.2f})")
    for note in result.notes:
        print(f"  {note}")
    for found in result.detections[:MAX_PRINTED]:
        band = f"{show(found.low_hz, 'Hz')} to {show(found.high_hz, 'Hz')}"
        print(f"  {found.start_s:.4f} s to {found.end_s:.4f} s, {band}: {found.label} ({found.confidence:.2f})")
    if len(result.detections) > MAX_PRINTED:
        print(f"  and {len(result.detections) - MAX_PRINTED} more; --json lists them all")
