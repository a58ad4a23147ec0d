"""Dealing recordings to splits, so that no sample reaches two."""

from itertools import groupby, pairwise
from pathlib import Path

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint
from rffactory.core.window import Window
from rffactory.dataset.catalog import Catalog
from rffactory.recipe.schema import UNLABELLED, Design, Recorded
from rffactory.recordings.index import Entry

Deal = dict[str, dict[str, list[float]]]
"""A file's content hash → split → the stretch that the split has, as two fractions of the file."""


def apportion(total: int, shares: dict[str, float]) -> dict[str, int]:
    """Whole counts, none empty if `total` allows. The largest share has what rounding down the others leaves."""
    largest = max(shares, key=lambda name: shares[name])
    counts, left = dict.fromkeys(shares, 0), total
    for name in (name for name in shares if name != largest):
        counts[name] = min(max(int(shares[name] * total + 1e-6), 1), max(left - 1, 0))
        left -= counts[name]
    return counts | {largest: left}


def _shares(design: Design, label: str | None) -> dict[str, float]:
    return {"train": 1.0} if label == UNLABELLED else design.split


def split_counts(design: Design, label: str) -> dict[str, int]:
    """How many of a class's examples each split has."""
    return apportion(design.classes[label].count, _shares(design, label))


def _furthest_below(held: dict[str, float], shares: dict[str, float]) -> str:
    total = sum(held.values()) + 1
    return max(shares, key=lambda name: (not held[name], round(shares[name] * total - held[name], 9)))


def pieces(entry: Entry, window: Window, *, is_noise: bool) -> list[tuple[int, int]]:
    """The spans that examples are placed on: whole bursts, parts of long ones, or else windows of live samples."""
    size = window.length_at(entry.sample_rate)
    if is_noise or not entry.survey.bursts:
        return [span for start, stop in entry.survey.live for span in _divide(start, stop, (stop - start) // size)]
    spans = [(burst.start, burst.stop) for burst in entry.survey.bursts]
    return sorted(span for start, stop in spans for span in _divide(start, stop, _parts(stop - start, size)))


def _parts(n_samples: int, size: int) -> int:
    return 1 if n_samples <= size else -(-2 * n_samples // size)


def _divide(start: int, stop: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(start + (stop - start) * part // max(parts, 1) for part in range(parts + 1)))


def usable(catalog: Catalog, source: Recorded, window: Window, *, is_noise: bool) -> dict[str, Entry]:
    files = catalog.of(source) if is_noise else catalog.with_signal(source)
    return {identity: entry for identity, entry in files.items() if pieces(entry, window, is_noise=is_noise)}


def extend_deal(record: Path, design: Design, catalog: Catalog) -> Deal:
    """Deal the files that `record` has not dealt yet, and add them to it. Returns the deal of the files in use.

    The record has a deal for each seed and set of shares, since changing those asks for another split.
    """
    deals = read_document(record) if record.exists() else {}
    deal: Deal = deals.setdefault(f"seed {design.seed}, shares {design.split}", {})
    # Unlabelled files go last, so that those which are a class's too keep that class's splits.
    for label, source in sorted(design.recorded(), key=lambda pair: pair[0] == UNLABELLED):
        shares = _shares(design, label)
        files = usable(catalog, source, design.window, is_noise=label is None).values()
        shuffled = sorted(files, key=lambda entry: fingerprint(design.seed, entry.content))
        new = [entry for entry in shuffled if entry.content not in deal]
        held = dict.fromkeys(design.split, 0.0)
        for entry in files:
            for split, (start, stop) in deal.get(entry.content, {}).items():
                held[split] += stop - start
        empty = {split: share for split, share in shares.items() if not held[split]}
        if len(new) < len(empty):
            deal |= _stretches(new, empty, design.window, label, source)
            continue
        for entry in new:
            split = _furthest_below(held, shares)
            deal[entry.content], held[split] = {split: [0.0, 1.0]}, held[split] + 1
    if deal:
        write_document(record, deals)
    return {entry.content: deal[entry.content] for entry in catalog.files.values() if entry.content in deal}


def _stretches(
    files: list[Entry], shares: dict[str, float], window: Window, label: str | None, source: Recorded
) -> Deal:
    """With fewer files than splits, each split gets a stretch of time."""
    spans = [(entry, span) for entry in files for span in pieces(entry, window, is_noise=label is None)]
    if len(spans) < len(shares):
        need = f"stretches of {window.length:,} samples" if label is None else "bursts or files"
        raise InputError(
            f"{'noise' if label is None else f'classes.{label}'}: {', '.join(source.patterns)} has too little to give "
            f"{', '.join(shares)} samples of their own: that takes {len(shares)} more {need} than those already dealt, "
            f"and there are {len(spans)}. Add recordings, or shorten `length`. To deal afresh, delete splits.json."
        )
    total = sum(shares.values())
    counts = apportion(len(spans), {split: share / total for split, share in shares.items()})
    dealt = zip(spans, (split for split, count in counts.items() for _ in range(count)), strict=True)
    deal: Deal = {}
    for content, group in groupby(dealt, key=lambda pair: pair[0][0].content):
        own = list(group)
        edges, order = [0.0], [own[0][1]]
        for ((entry, before), old), ((_, after), new) in pairwise(own):
            if old != new:
                edges.append((before[1] + after[0]) // 2 / entry.n_samples)
                order.append(new)
        deal[content] = {split: list(span) for split, span in zip(order, pairwise([*edges, 1.0]), strict=True)}
    return deal
