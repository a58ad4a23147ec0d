"""The `recordings` asset."""

from typing import Any

from rffactory.assets.stage import Work, Written
from rffactory.dataset.catalog import make_catalog
from rffactory.recordings.choose import REASONS


def write_recordings(work: Work) -> Written:
    """An index of the recipe's captures: each one's rate, content hash and bursts."""
    from rffactory.report import capture_plots

    build, design = work.build, work.build.recipe.design
    catalog = make_catalog(design, build.located, build.cache, work.compute.map)
    catalog.save(work.folder)
    counts = catalog.counts(design).values()
    summary: dict[str, Any] = {"files": len({entry.content for entry in catalog.files.values()})}
    summary |= {name: sum(own[name] for own in counts) for name in ("bursts", "idle_windows", *REASONS)}
    opened = {one.identity: one.file.recording for group in build.located.values() for one in group}
    note = {"warning": "\n".join(warnings)} if (warnings := catalog.warnings(design)) else {}
    return Written(summary | note, capture_plots.recordings(design, catalog, opened))
