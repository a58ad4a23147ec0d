"""Checks of the table of examples, made before anything is rendered or trained."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from rffactory.dataset.dataset import Dataset
from rffactory.recipe.schema import Design


class Check(NamedTuple):
    name: str
    status: str
    """`passed` or `failed`."""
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
    reads: dict[str, dict[str, tuple[float, float]]] = {}
    names = {}
    for example in map(dataset.example, range(len(dataset))):
        for drawn in (*example.components, example.noise):
            if drawn.file:
                entry, start = dataset.catalog.files[drawn.file], drawn.parameters["start_sample"]
                first, last = drawn.parameters["within"]
                stop = start + dataset.design.window.length_at(entry.sample_rate)
                low, high = reads.setdefault(entry.content, {}).get(example.split, (1.0, 0.0))
                span = max(start, first) / entry.n_samples, min(stop, last) / entry.n_samples
                reads[entry.content][example.split] = min(low, span[0]), max(high, span[1])
                names[entry.content] = entry.name
    for content, spans in reads.items():
        for (one, (low, high)), (other, (other_low, other_high)) in combinations(spans.items(), 2):
            if low < other_high and other_low < high:
                return "failed", f"{names[content]} gives samples to both {one} and {other}. Delete splits.json."
    detail = f"No stretch of the {len(reads)} recordings in use is read by two splits."
    if shared := sum(len(spans) > 1 for spans in reads.values()):
        detail += f" {shared} of them are split by time, a weaker test than separate recordings."
    return "passed", detail


def checks_of(design: Design) -> list[Callable[[Dataset], tuple[str, str]]]:
    """The checks that have something to check."""
    return [classes_in_every_split, *([no_sample_in_two_splits] if design.recorded() else [])]


def run_checks(dataset: Dataset) -> list[Check]:
    return [Check(check.__name__, *check(dataset)) for check in checks_of(dataset.design)]
