"""Writing a first recipe for a folder of captures."""

import os
from pathlib import Path

from rffactory.core.errors import InputError
from rffactory.core.units import engineering, show
from rffactory.recipe.labels import class_name, class_settings
from rffactory.recipe.survey import class_needs, fitting_window, sampled_files
from rffactory.recipe.yaml_text import flow
from rffactory.recordings.describe import doubts
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.labels import Origin, find_labels, is_background
from rffactory.recordings.recording import Stated
from rffactory.recordings.table import is_table, read_table

ORIGINS = {"folders": "folders", "annotations": "annotations", "csv": "CSV", "names": "files' names"}
KEPT_BYTES = 2**31


def starter(given: Path, stated: Stated, origin: Origin | None, *, name: str, beside: Path, plugins: list[str]) -> str:
    """The text of a recipe that will be saved in the folder `beside`."""
    pattern = _seen_from(beside, _table_in(given) if origin in (None, "csv") else given)
    labels = find_labels(pattern, beside, stated, origin)
    shared = {key: _quantity(value) if key == "sample_rate" else value for key, value in stated if value is not None}
    lines = [
        "# Paths are relative to this file. `rffactory plan` checks it, and `rffactory run` builds it.",
        f"name: {name}",
    ]
    if plugins:
        named = [_seen_from(beside, Path(one)) if _is_path(one) else one for one in plugins]
        lines.append(f"plugins: {flow(named)}")
    if labels.origin == "set":
        rate = open_stated(find_captures(pattern, beside)[0], stated).sample_rate
        lines += [f"sample_rate: {_quantity(rate)}", "# The rows are imported as they are, with their labels and SNRs."]
        lines += [f"labels: {flow({'recordings': pattern} | shared)}", "examples_per_class: 2000  # without this, all"]
        return "\n".join(lines) + "\n"

    files = sampled_files(labels, pattern, beside, stated)
    needs, unseen = class_needs(files, by_annotation=labels.origin == "annotations")
    doubted = dict.fromkeys(doubt for own in files.values() for one in own for doubt in doubts(one))
    lines += [f"# Check: {doubt}" for doubt in doubted]
    rate, length = fitting_window(files, needs, unseen)
    span = f"the widest class spans {show(max(own.span for own in needs), 'Hz')}" if needs else "the captures' own"
    lines += [
        f"sample_rate: {_quantity(rate)}  # {span}",
        f"length: {length}  # {show(length / rate, 's')}",
        f"classes:  # from the {ORIGINS[labels.origin]}; `rffactory init --from` chooses otherwise",
    ]
    for label in labels.classes:
        settings = class_settings(label, pattern, labels) | shared | ({"clean": False} if label in unseen else {})
        note = "  # no bursts were found, so it is taken as it was recorded" * (label in unseen)
        note += "  # bursts like these are dropped from the other classes" * is_background(label)
        lines.append(f"  {flow(class_name(label))}: {flow(settings)}{note}")
    if not any(map(is_background, labels.classes)):
        lines.append("  background: {background: true}  # add `recordings:` of the band with your transmitters off")
    lines += ["examples_per_class: 400", "snr_db: {from: -10, to: 20, step: 2}  # of the noise that is added"]
    if 8 * length * 400 * (len(labels.classes) + 1) > KEPT_BYTES / 2:
        lines.append("mixed: {keep: false}  # to save disk")
    if labels.origin == "csv" and (columns := list(read_table(beside / pattern)[0].columns)):
        lines.append(f"# group_by: {flow(columns[0])}  # files that agree in this column stay in one split")
    return "\n".join(lines) + "\n"


def _table_in(given: Path) -> Path:
    """The table of labels in a folder that has one; otherwise `given`."""
    tables = [path for path in sorted(given.iterdir()) if path.is_file() and is_table(path)] if given.is_dir() else []
    if len(tables) > 1:
        raise InputError(f"{given} has several tables of labels. Name one, as in `rffactory init {tables[0]}`.")
    return tables[0] if tables else given


def _seen_from(folder: Path, path: Path) -> str:
    """Relative, unless the two are far apart."""
    relative = os.path.relpath(path.expanduser().resolve(), folder.resolve())
    return str(path.expanduser().resolve()) if relative.startswith("../../../") else relative


def _is_path(plugin: str) -> bool:
    """Otherwise it is an installed module."""
    return any(Path(name).expanduser().exists() for name in (plugin, f"{plugin}.py"))


def _quantity(hertz: float) -> str:
    scale, prefix = engineering(hertz)
    return f"{hertz / scale:.12g} {prefix}Hz"
