"""Where a build's stages lie, and what else it takes to render from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rffactory.core.documents import read_document
from rffactory.core.fingerprint import code_fingerprint
from rffactory.core.registry import IMPAIRMENTS, SIGNALS
from rffactory.recipe.schema import Conditions, Design, Recorded

MANIFEST = "manifest.json"
PICTURE = "preview.png"
SCRATCH = "scratch"
"""The folder in an unfinished stage that holds what it needs to resume."""


@dataclass(frozen=True)
class Layout:
    """Plain data, so that it can be sent to a worker."""

    recipe: dict[str, Any]
    stages: dict[str, Path]
    files: dict[str, dict[str, Any]]
    """For each recording's identity: its `path`, what the recipe `stated`, and its `stamp` when it was hashed."""
    code: str
    """The `rendering_code` that the stages were made with."""

    def manifest(self, stage: str) -> dict[str, Any]:
        return read_document(self.stages[stage] / MANIFEST)


def rendering_code(design: Design, *others: Conditions) -> str:
    """A fingerprint of the code that a design's samples depend on, under its own conditions and any `others`."""
    views = (design.conditions, *others)
    sources = design.signals() + [noise.source for view in views for noise in view.noise]
    modules = [SIGNALS.module_name(source.kind) for source in sources if not isinstance(source, Recorded)]
    modules += [IMPAIRMENTS.module_name(step.kind) for view in views for step in view.channel + view.receiver]
    return code_fingerprint("rffactory.dataset.render", "rffactory.dataset.table", *modules)
