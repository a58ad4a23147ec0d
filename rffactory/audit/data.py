"""The audit of a dataset."""

from collections.abc import Callable
from typing import Any

from rffactory.audit.evidence import Evidence
from rffactory.audit.finding import Finding, skipped
from rffactory.audit.labels import (
    bursts_within_band,
    classes_in_every_split,
    energy_in_bursts,
    nothing_silent_or_broken,
    recordings_clean_enough,
    snr_matches_label,
)
from rffactory.audit.leaks import no_content_under_two_labels, no_sample_in_two_splits
from rffactory.audit.shortcuts import no_shortcut
from rffactory.audit.surroundings import varied_surroundings
from rffactory.recipe.schema import Audit, Design


def checks_of(design: Design) -> dict[str, Callable[[Evidence], Finding]]:
    """The checks that have something to check."""
    cut = any(label and not source.imported for label, source in design.recorded())
    applies = {
        classes_in_every_split: True,
        nothing_silent_or_broken: True,
        snr_matches_label: True,
        energy_in_bursts: True,
        recordings_clean_enough: cut,
        bursts_within_band: cut,
        no_sample_in_two_splits: design.recorded(),
        no_content_under_two_labels: (cut or design.imported) and len(design.labels) > 1,
        no_shortcut: len(design.labels) > 1,
        varied_surroundings: cut,
    }
    return {check.__name__: check for check, wanted in applies.items() if wanted}


def audit_data(evidence: Evidence, audit: Audit) -> list[dict[str, Any]]:
    # Without a class in every split, nothing after it can be built.
    return [
        check(evidence).entry(name, audit) if audit.on or check is classes_in_every_split else skipped(name)
        for name, check in checks_of(evidence.dataset.design).items()
    ]
