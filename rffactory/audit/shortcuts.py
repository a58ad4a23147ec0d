"""Whether anything but the signal gives the class away."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from rffactory.audit.evidence import Evidence, spread_rows
from rffactory.audit.finding import Finding
from rffactory.audit.probe import Probe
from rffactory.audit.silenced import measure_silenced

SIGNIFICANT, MARGIN = 0.001, 0.05
MOST_ROWS, MOST_CLASSES = 1200, 100
_CUES = {"gain": "gain", "dc": "DC", "carrier": "carrier"}


def no_shortcut(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    if dataset.design.imported:
        return Finding("inconclusive", "The set is already mixed, so its signals cannot be left out.")
    rows = np.flatnonzero((dataset.identities["split"] != "test") & (dataset.targets >= 0))
    rows = rows[dataset.targets[rows] < MOST_CLASSES]
    if (n_classes := len(np.unique(dataset.targets[rows]))) < 2:
        return Finding("inconclusive", "The probe needs two classes outside the test split.")
    chosen = spread_rows(dataset, rows, most=min(MOST_ROWS // n_classes, 48), samples=2**25, least=12)
    table = evidence.measure(measure_silenced, chosen)
    table["group"] = dataset.identities["group"].iloc[chosen].where(table["recorded"], table.index.astype(str))
    labels, groups = (pd.factorize(table[name])[0] for name in ("label", "group"))
    if len(set(groups)) < 2:
        return Finding("inconclusive", "All classes come from one recording or group. Add others.")

    probe, chance = Probe.of(np.stack(table["values"]), labels, groups), 1 / n_classes
    score, p_value = probe.score, probe.p_value()
    cues = {cue: round(Probe.of(table[cue].to_numpy(), labels, groups).score, 3) for cue in _CUES}
    measured = {"score": round(score, 3), "chance": round(chance, 3), "p": round(p_value, 5), "alone": cues}
    measured |= {"examples": len(table), "groups": len(set(groups))}
    scored = f"With the signals left out, a probe scores {score:.2f}, where chance is {chance:.2f} (p = {p_value:.2g})."
    alone = f"With them in, {', '.join(f'{name} alone scores {cues[cue]:.2f}' for cue, name in _CUES.items())}."
    if p_value < SIGNIFICANT and score > chance + MARGIN:
        fix = "Take out `clean: false`, or record every class with the same receiver, settings and distance."
        return Finding("failed", f"{scored} A model would learn the receiver or its noise. {fix} {alone}", measured)
    if doubt := _doubt(table):
        return Finding("inconclusive", f"{doubt} {scored} {alone}", measured)
    return Finding("passed", f"{scored} {alone}", measured)


def _doubt(table: pd.DataFrame) -> str | None:
    """Why a shortcut could have gone unnoticed."""
    seen = table.groupby("label", sort=False)["seen"].mean()
    if seen.min() < 0.5:
        return f"{seen.idxmin()} is not cleaned, and has no idle samples in which to see its receiver."
    recorded = table[table["recorded"]]
    counts = (recorded if recorded["label"].nunique() > 1 else table).groupby("label")["group"].nunique().tolist()
    deals = math.factorial(sum(counts)) // math.prod(map(math.factorial, [*counts, *Counter(counts).values()]))
    if min(counts) < 2 or deals <= 1 / SIGNIFICANT:
        needed = {2: 7, 3: 4, 4: 3, 5: 3}.get(len(counts), 2)
        what = "recordings" if len(recorded) else "examples"
        return f"The groups are too few to decide: give each class {needed} {what} outside the test split."
    return None
