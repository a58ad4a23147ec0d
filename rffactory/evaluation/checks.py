"""Checks of the table of examples, made before anything is rendered or trained."""

from collections.abc import Callable
from typing import NamedTuple

from rffactory.dataset.dataset import Dataset
from rffactory.recipe.schema import CLEAN_DB, Design

MOST_SNR_ERROR_DB = 1


class Check(NamedTuple):
    name: str
    status: str
    """`passed`, `warning`, `inconclusive`, or `failed`, which alone stops the build."""
    detail: str


def classes_in_every_split(dataset: Dataset) -> tuple[str, str]:
    counts = dataset.identities.value_counts(["label", "split"])
    wanted = [(label, split) for label in dataset.classes for split in dataset.design.split]
    if missing := [f"{label} has no {split} examples" for label, split in wanted if (label, split) not in counts]:
        return "failed", f"{'; '.join(missing[:5])}. Raise `examples_per_class` to {len(dataset.design.split)} or more."
    return (
        "passed",
        f"Every class has at least {min((counts[pair] for pair in wanted), default=0)} examples in each split.",
    )


def no_sample_in_two_splits(dataset: Dataset) -> tuple[str, str]:
    """Measured from the windows that the rows will read, and not from the deal that should keep them apart."""
    reads: dict[str, list[tuple[float, float, str]]] = {}
    groups: dict[str, set[str]] = {}
    names, design = {}, dataset.design
    for example in map(dataset.example, range(len(dataset))):
        for drawn in (*example.components, example.noise):
            if drawn.file:
                entry, start = dataset.catalog.files[drawn.file], drawn.parameters["start_sample"]
                first, last = drawn.parameters["within"]
                low, high = max(start, first), min(start + design.window.length_at(entry.sample_rate), last)
                span = low / entry.n_samples, high / entry.n_samples, example.split
                reads.setdefault(entry.content, []).append(span)
                names[entry.content] = entry.name
                if (group := design.grouping.group_of(entry.columns)) and example.split not in design.grouping.named:
                    groups.setdefault(group, set()).add(example.split)
    for content, spans in reads.items():
        reached: dict[str, float] = {}
        for start, stop, split in sorted(spans):
            if other := next((name for name, end in reached.items() if name != split and end > start), None):
                return "failed", f"{names[content]} gives samples to both {other} and {split}. Delete splits.json."
            reached[split] = max(reached.get(split, 0), stop)
    for group, splits in groups.items():
        if len(splits) > 1:
            return "failed", f"The group {group} is in {' and '.join(sorted(splits))}. Delete splits.json."
    detail = f"No stretch of the {len(reads)} recordings in use is read by two splits."
    if design.imported:
        detail += " The set does not say which rows were recorded together, so neighbours may be in different splits."
    elif shared := sum(len({split for _, _, split in spans}) > 1 for spans in reads.values()):
        detail += f" {shared} of them are split by time, a weaker test than separate recordings."
    return "passed", detail


def recordings_clean_enough(dataset: Dataset) -> tuple[str, str]:
    """Whether the captures' own noise leaves the examples at the SNR that they are labelled with."""
    table = dataset.examples
    if "effective_snr_db" not in table:
        return "inconclusive", "The captures' own SNR is measured only for bursts, and under the default definition."
    table = table[table["effective_snr_db"].notna() & (table["snr_db"] < CLEAN_DB)]
    flagged = []
    for label, rows in table.groupby("label", sort=False):
        off = (rows["snr_db"] - rows["effective_snr_db"]).abs() > MOST_SNR_ERROR_DB
        if off.mean() > 0.05:
            own, lowest = rows["recorded_snr_db"].median(), rows["snr_db"][off].min()
            flagged.append(
                f"{label} (recorded at {own:.0f} dB; {off.mean():.0%} of its examples, from {lowest:g} dB up)"
            )
    if not flagged:
        return (
            "passed",
            f"In every class, 95% of the examples or more are within {MOST_SNR_ERROR_DB} dB of their snr_db.",
        )
    return "warning", (
        f"The effective SNR is over {MOST_SNR_ERROR_DB} dB under snr_db in {'; '.join(flagged)}. "
        "Record nearer to the transmitter, or lower the top of `snr_db`."
    )


def checks_of(design: Design) -> list[Callable[[Dataset], tuple[str, str]]]:
    """The checks that have something to check."""
    cut = any(label and not source.imported for label, source in design.recorded())
    wanted = {classes_in_every_split: True, no_sample_in_two_splits: design.recorded(), recordings_clean_enough: cut}
    return [check for check, applies in wanted.items() if applies]


def run_checks(dataset: Dataset) -> list[Check]:
    return [Check(check.__name__, *check(dataset)) for check in checks_of(dataset.design)]
