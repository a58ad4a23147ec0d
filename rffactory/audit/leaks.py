"""Whether any samples are on both sides of a split, or of a label."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rffactory.audit.evidence import Evidence
from rffactory.audit.finding import Finding, some
from rffactory.audit.stretches import stretches
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.rows import checksum
from rffactory.dsp.anchors import SPAN

_NOISE = "background or noise"
LEAST_STRETCH = 4 * SPAN  # two noise-free recordings may share a preamble


def no_sample_in_two_splits(evidence: Evidence) -> Finding:
    """Measured from the windows that the rows read and from the samples, not from the deal that should part them."""
    dataset = evidence.dataset
    reads, names, groups = _reads(dataset)
    faults = [f"{names[content]} gives samples to both {' and '.join(pair)}" for content, pair in _overlaps(reads)]
    faults += [f"The group {name} is in {' and '.join(sorted(own))}" for name, own in groups.items() if len(own) > 1]
    if faults:
        return Finding("failed", f"{some(faults)}. Delete splits.json, to deal the recordings afresh.")
    if faults := _equal_rows(evidence, "split") + _shared_stretches(evidence):
        return Finding("failed", f"{some(faults)}. Remove the copy or the slice, and keep the original.")
    detail = f"No stretch of the {len(reads)} recordings in use is read by two splits, or repeated in another's."
    if dataset.design.imported and "group" not in dataset.example(0).components[0].parameters:
        detail += " The set does not say which rows were recorded together, so neighbours may be in different splits."
    elif not dataset.design.imported and (shared := sum(len(own) > 1 for own in reads.values())):
        detail += f" {shared} of them are split by time, a weaker test than separate recordings."
    return Finding("passed", detail, {"recordings": len(reads)})


def no_content_under_two_labels(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    uses, table = stretches(evidence)
    alone = {label for label in dataset.classes if len(dataset.design.classes[label].components) == 1}
    # Background and noise stand behind every class, and so have no label.
    sides = np.array([dataset.classes.index(label) if label and label in alone else -1 for label, _ in uses] or [0])
    compared = [use for use, (label, _) in enumerate(uses) if label is None or label in alone]
    table = table[table["burst"].astype(bool) & table["use"].isin(compared)]
    sizes, shared = table["use"].value_counts(), _pairs(table.assign(side=sides[table["use"].astype(int)]))
    # Two classes may be different emitters that are on together.
    apart = (shared["centre_x"] - shared["centre_y"]).abs() * 2 + (shared["width_x"] - shared["width_y"]).abs()
    shared = shared[np.isinf(shared["width_x"] + shared["width_y"]) | (apart <= 0.3 * shared["width_x"])]
    counts = shared.value_counts(["use_x", "use_y"]).items()
    pairs = {tuple(sorted(pair)) for pair, count in counts if 2 * count >= min(sizes[pair[0]], sizes[pair[1]])}
    of_file = defaultdict(list)  # a file that is too short or too regular for anchors
    for use, (label, entry) in enumerate(uses):
        if label in alone:
            of_file[entry.samples, tuple(entry.survey.bursts), tuple(entry.survey.live)].append(use)
    pairs |= {pair for own in of_file.values() for pair in combinations(own, 2)}
    faults = _equal_rows(evidence, "label") + [
        f"{one.name} ({label or _NOISE}) has the samples of {other.name} ({other_label or _NOISE})"
        for (label, one), (other_label, other) in ((uses[first], uses[second]) for first, second in sorted(pairs))
        if label != other_label
    ]
    if faults:
        return Finding("failed", f"{some(faults)}. Leave each in the class that it belongs to.")
    return Finding("passed", "No class has the bursts or the rows of another.")


def _reads(dataset: Dataset) -> tuple[dict[str, dict[str, array]], dict[str, str], dict[str, set[str]]]:
    """By content: the starts and stops that each split reads, and a name. And each group's splits."""
    reads: dict[str, dict[str, array]] = defaultdict(lambda: defaultdict(lambda: array("d")))
    names, groups, design = {}, defaultdict(set), dataset.design
    for example in map(dataset.example, range(len(dataset))):
        for drawn in (*example.components, example.noise):
            if drawn.file:
                entry, start = dataset.catalog.files[drawn.file], drawn.parameters["start_sample"]
                first, last = drawn.parameters["within"]
                low, high = max(start, first), min(start + design.window.length_at(entry.sample_rate), last)
                reads[entry.content][example.split].extend((low / entry.n_samples, high / entry.n_samples))
                names[entry.content] = entry.name
                if (group := design.grouping.group_of(entry.columns)) and example.split not in design.grouping.named:
                    groups[group].add(example.split)
    return reads, names, groups


def _overlaps(reads: dict[str, dict[str, array]]) -> Iterator[tuple[str, tuple[str, str]]]:
    for content, by_split in reads.items():
        for pair in combinations(by_split, 2):
            (starts, stops), others = (np.reshape(by_split[split], (-1, 2)).T for split in pair)
            if (
                np.searchsorted(np.sort(starts), others[1]) > np.searchsorted(np.sort(stops), others[0], "right")
            ).any():
                yield content, pair


def _equal_rows(evidence: Evidence, column: str) -> list[str]:
    """Rows of an imported set that are equal, and differ in `column`."""
    if not evidence.dataset.design.imported:
        return []
    sides = evidence.dataset.identities[column]
    table = pd.DataFrame({"hash": _checksums(evidence), "side": pd.factorize(sides)[0]})
    pairs = _pairs(table.reset_index(names="row"))[["row_x", "row_y"]].to_numpy()
    return [f"row {one} ({sides[one]}) equals row {other} ({sides[other]})" for one, other in pairs[:1000]]


@lru_cache(1)
def _checksums(evidence: Evidence) -> np.ndarray:
    if evidence.dataset.is_stored("mixed"):
        return evidence.dataset.summary("mixed")["checksum"]
    return evidence.measure(_checksum, np.arange(len(evidence.dataset)))["checksum"].to_numpy()


def _checksum(dataset: Dataset, row: int) -> dict[str, Any]:
    return {"checksum": np.uint64(checksum(dataset.mixed[row]))}


def _pairs(table: pd.DataFrame) -> pd.DataFrame:
    """Each entry beside the first that has its `hash`, if that is on another `side`."""
    table = table[table["hash"].duplicated(keep=False)]
    return table.drop_duplicates("hash").merge(table, on="hash").query("side_x != side_y")


def _shared_stretches(evidence: Evidence) -> list[str]:
    uses, table = stretches(evidence)
    sizes, splits = table["use"].value_counts(), list(evidence.dataset.design.split)
    pairs = _pairs(table.rename(columns={"split": "side"}))
    runs = pairs.groupby(["use_x", "side_x", "use_y", "side_y", pairs["start_x"] - pairs["start_y"]])["start_x"]
    faults = [
        f"{uses[one][1].name} ({splits[side]}) and {uses[other][1].name} ({splits[other_side]}) have the same samples"
        for (one, side, other, other_side, _), first, last, count in runs.agg(["min", "max", "size"]).itertuples()
        if last - first + SPAN >= LEAST_STRETCH or 2 * count >= min(sizes[one], sizes[other])
    ]
    return list(dict.fromkeys(faults))
