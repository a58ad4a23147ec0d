"""Whether the samples are what the table says they are."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import parquet
from scipy import fft

from rffactory.audit.evidence import Evidence, spread_rows
from rffactory.audit.finding import Finding, some
from rffactory.core.clip import Box, Clip
from rffactory.core.window import Window
from rffactory.dataset.dataset import TABLE, Dataset
from rffactory.dataset.example import Example
from rffactory.dsp.arrays import power
from rffactory.recipe.schema import CLEAN_DB
from rffactory.recordings.describe import is_at_edge

MOST_ERROR_DB, MOST_OWN_NOISE_DB = 0.2, 1
MOST_AT_EDGE = 0.1
MEASURABLE_DB = 90  # beyond this, one of the two parts is lost in float32's rounding
LEAST_IN_BOXES, LEAST_DENSITY = 0.5, 1e-3
_NO_CLEAN_SIGNAL = "The set is already mixed, and has no clean signal to measure this by."


def classes_in_every_split(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    counts = dataset.identities.value_counts(["label", "split"])
    wanted = [(label, split) for label in dataset.classes for split in dataset.design.split]
    if missing := [f"{label} has no {split} examples" for label, split in wanted if (label, split) not in counts]:
        return Finding(
            "failed", f"{some(missing, 5)}. Raise `examples_per_class` to {len(dataset.design.split)} or more."
        )
    fewest = int(min((counts[pair] for pair in wanted), default=0))
    return Finding("passed", f"Every class has at least {fewest} examples in each split.", {"fewest": fewest})


def nothing_silent_or_broken(evidence: Evidence) -> Finding:
    """Of every stored row, by the energy that was taken as it was written; and of a sample of the others."""
    dataset, sample, faults, counts = evidence.dataset, _sample(evidence), [], {}
    has_signal = np.array([*(bool(dataset.design.classes[name].components) for name in dataset.classes), True])
    for stage in ("raw", "mixed"):
        energy = pd.Series(dataset.summary(stage)["energy"]) if dataset.is_stored(stage) else sample[stage]
        may_be_silent = ~has_signal[dataset.targets[energy.index]] & (stage == "raw")
        counts[stage] = len(energy)
        for what, bad in (("silent", (energy == 0) & ~may_be_silent), ("not finite", ~np.isfinite(energy))):
            if bad.any():
                row = int(bad.idxmax())
                faults.append(
                    f"{bad.sum():,} `{stage}` rows are {what}, such as {row} ({_origin(dataset.example(row))})"
                )
    if faults:
        return Finding("failed", f"{some(faults)}. Remove those from their files, or mend the class's settings.")
    detail = f"All of {counts['raw']:,} `raw` and {counts['mixed']:,} `mixed` rows are finite, and no signal is silent."
    return Finding("passed", detail, counts)


def snr_matches_label(evidence: Evidence) -> Finding:
    if evidence.dataset.design.imported:
        return Finding("inconclusive", _NO_CLEAN_SIGNAL)
    sample = _sample(evidence).dropna(subset="snr_error_db")
    if sample.empty:
        return Finding("inconclusive", "No example has both a signal and noise.")
    worst = sample.loc[sample["snr_error_db"].abs().idxmax()]
    measured = {"examples": len(sample), "worst_error_db": round(float(worst["snr_error_db"]), 3) + 0.0}
    if abs(worst["snr_error_db"]) > MOST_ERROR_DB:
        return Finding(
            "failed",
            f"Row {worst.name} ({worst['label']}) measures {worst['snr_error_db']:+.1f} dB from its snr_db. "
            "Check any plugin that the class uses: it must draw from `rng` alone, and mark in `on` where it is keyed.",
            measured,
        )
    where = ", before the `receiver`" if evidence.dataset.conditions.receiver else ""
    detail = f"Measured in {len(sample)} examples{where}, the SNR is within {MOST_ERROR_DB} dB of snr_db."
    return Finding("passed", detail, measured)


def energy_in_bursts(evidence: Evidence) -> Finding:
    if evidence.dataset.design.imported:
        return Finding("inconclusive", _NO_CLEAN_SIGNAL)
    sample = _sample(evidence).query("boxes > 0")
    if sample.empty:
        return Finding("inconclusive", "No example has a labelled burst.")
    faults = [
        f"row {one.Index} ({one.label}) has only {one.in_boxes:.0%} of its energy in its boxes"
        for one in sample[sample["in_boxes"] < LEAST_IN_BOXES].itertuples()
    ] + [f"row {one.Index} ({one.label}) has an empty box" for one in sample[sample["empty_box"]].itertuples()]
    if faults:
        fix = "Raise `length` if a window holds only a few symbols. A plugin must move its boxes with its samples."
        return Finding("failed", f"Of {len(sample)} examples, {some(faults)}. {fix}")
    measured: dict[str, float] = {"examples": len(sample), "boxes": int(sample["boxes"].sum())}
    detail = f"Each of {measured['boxes']:,} labelled bursts in {len(sample)} examples has energy in its box."
    if sample["in_boxes"].notna().any():
        measured["least_share"] = round(float(sample["in_boxes"].min()), 3)
        detail += f" In the worst example, the boxes hold {measured['least_share']:.0%} of the signal."
    return Finding("passed", detail, measured)


def recordings_clean_enough(evidence: Evidence) -> Finding:
    """Whether the captures' own noise leaves the examples at the SNR that they are labelled with."""
    path = evidence.dataset.layout.verified("examples", TABLE)
    if "effective_snr_db" not in parquet.read_schema(path).names:
        detail = "The captures' own SNR is measured only for bursts, and under the default definition."
        return Finding("inconclusive", detail)
    table = pd.read_parquet(path, columns=["label", "snr_db", "recorded_snr_db", "effective_snr_db"])
    table, flagged = table[table["effective_snr_db"].notna() & (table["snr_db"] < CLEAN_DB)], []
    for label, rows in table.groupby("label", sort=False):
        off = (rows["snr_db"] - rows["effective_snr_db"]).abs() > MOST_OWN_NOISE_DB
        if off.mean() > 0.05:
            own, lowest = rows["recorded_snr_db"].median(), rows["snr_db"][off].min()
            flagged.append(
                f"{label} (recorded at {own:.0f} dB; {off.mean():.0%} of its examples, from {lowest:g} dB up)"
            )
    if not flagged:
        detail = f"In every class, 95% of the examples or more are within {MOST_OWN_NOISE_DB} dB of their snr_db."
        return Finding("passed", detail)
    return Finding(
        "warning",
        f"The effective SNR is over {MOST_OWN_NOISE_DB} dB under snr_db in {some(flagged, 10)}. "
        "Record nearer to the transmitter, or lower the top of `snr_db`.",
    )


def bursts_within_band(evidence: Evidence) -> Finding:
    dataset, shares = evidence.dataset, {}
    for label, source in dataset.design.recorded():
        files = dataset.catalog.in_use(source).values() if label else ()
        if bursts := [burst for entry in files for burst in entry.survey.bursts]:
            shares[label] = round(sum(map(is_at_edge, bursts)) / len(bursts), 3)
    if not shares:
        return Finding("inconclusive", "No class is cut from its recordings burst by burst.")
    if cut := [f"{share:.0%} of {label}'s" for label, share in shares.items() if share > MOST_AT_EDGE]:
        fix = "Tune nearer to them or sample faster; or leave them out with the class's `frequency`."
        return Finding(
            "warning",
            f"Bursts reach the edge of the recorded band, and may be cut: {some(cut)}. {fix}",
            {"at_edge": shares},
        )
    detail = (
        f"In every class, {1 - max(shares.values()):.0%} of the bursts or more are clear of the recorded band's edge."
    )
    return Finding("passed", detail, {"at_edge": shares})


def _origin(example: Example) -> str:
    return f"{example.label}, from {' and '.join(drawn.source for drawn in example.components or [example.noise])}"


@lru_cache(1)
def _sample(evidence: Evidence) -> pd.DataFrame:
    dataset = evidence.dataset
    most = min(max(len(dataset) // (20 * len(dataset.design.classes)), 16), 200)
    return evidence.measure(_measure, spread_rows(dataset, np.arange(len(dataset)), most=most, samples=2**24, least=3))


def _measure(dataset: Dataset, row: int) -> dict[str, Any]:
    example, raw, mixed = dataset.example(row), dataset.raw[row], dataset.mixed[row]
    found = {"raw": _energy(raw), "mixed": _energy(mixed), "snr_error_db": np.nan, "boxes": 0}
    if example.imported or not example.components or not 0 < found["raw"] * found["mixed"] < np.inf:
        return found | {"in_boxes": np.nan, "empty_box": False}
    clips = dataset.renderer.components(example)
    if abs(example.snr_db) <= MEASURABLE_DB:
        heard = np.add(*dataset.parts(row)) if example.receiver else mixed
        found["snr_error_db"] = max(_snr_errors(dataset, example, clips, heard), key=abs)
    return found | _box_energies(dataset, row, raw, clips)


def _energy(iq: np.ndarray) -> float:
    return float(power(iq).sum(dtype=float))


def _snr_errors(dataset: Dataset, example: Example, clips: list[Clip], mixed: np.ndarray) -> list[float]:
    """The signal's weight in `mixed` is fitted beside that of the noise drawn for it; all else counts as noise."""
    renderer, definition = dataset.renderer, dataset.design.snr_definition
    signal, on = np.sum([clip.iq for clip in clips], axis=0), np.logical_or.reduce([clip.on for clip in clips])
    values = np.stack([signal, renderer.own_noise(example), mixed]).view(np.float32).astype(float)
    products = values @ values.T
    weight = np.linalg.lstsq(products[:2, :2], products[:2, 2])[0][0]
    noise = np.sum((values[2] - weight * values[0]) ** 2) / len(mixed)
    parts = [(clip.iq, clip.on, [one], one.gain_db) for clip, one in zip(clips, example.components, strict=True)]
    errors = []
    for iq, keyed, drawn, gain_db in [(signal, on, example.components, 0.0)] if definition.per == "sum" else parts:
        level = weight**2 * power(iq if definition.over == "record" else iq[keyed]).mean(dtype=float)
        ratio = np.clip(level / max(noise * renderer.band_share(drawn), 1e-30), 1e-30, None)
        errors.append(float(10 * np.log10(ratio)) - example.snr_db - gain_db)
    return errors


def _box_energies(dataset: Dataset, row: int, raw: np.ndarray, clips: list[Clip]) -> dict[str, Any]:
    """Whether a box is empty is judged by its own component, since two on one carrier may cancel."""
    window, boxes, inside, empty = dataset.design.window, dataset.owned_boxes(row), 0.0, False
    signals = [raw] if len(clips) == 1 else [clip.iq for clip in clips]
    total, totals = _energy(raw), [*map(_energy, signals)]
    for owner, box in boxes:
        if len(part := raw[span := box.span(window.sample_rate)]):
            held, band_share = _energy_in_band(part, box, window)
            inside += held / total
            own = held if len(clips) == 1 else _energy_in_band(signals[owner][span], box, window)[0]
            # What one edge of the example leaves of a burst may be a mere sliver.
            is_cut = (span.start == 0) != (span.stop >= len(raw)) and len(boxes) > 1
            is_cut |= (box.low_hz <= window.band[0]) != (box.high_hz >= window.band[1]) or len(part) < 16
            empty |= not is_cut and own / totals[owner] < LEAST_DENSITY * band_share * len(part) / len(raw)
    has_own_noise = any(one.file and not one.parameters["clean"] for one in dataset.example(row).components)
    return {"boxes": len(boxes), "in_boxes": np.nan if has_own_noise else min(inside, 1.0), "empty_box": empty}


def _energy_in_band(iq: np.ndarray, box: Box, window: Window) -> tuple[float, float]:
    """And the share of all frequencies that the box has."""
    size, rate = fft.next_fast_len(max(len(iq), 64)), window.sample_rate
    frequencies = np.abs(fft.fftfreq(size, 1 / rate)) if window.real else fft.fftfreq(size, 1 / rate)
    in_band = (frequencies >= box.low_hz - rate / size) & (frequencies <= box.high_hz + rate / size)
    return _energy(fft.fft(iq, size)[in_band]) / size, float(in_band.mean())
