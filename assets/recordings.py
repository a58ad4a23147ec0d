"""The `recordings` asset."""

from rffactory.assets.stage import Work, Written
from rffactory.dataset.catalog import make_catalog


def write_recordings(work: Work) -> Written:
    """An index of the recipe's captures: each one's rate, content hash and bursts."""
    from rffactory.report import signal_plots

    build, design = work.build, work.build.recipe.design
    catalog = make_catalog(design, build.located, build.cache, work.compute.map)
    catalog.save(work.folder)
    classes = [source for label, source in design.recorded() if label]
    used = {identity: entry for source in classes for identity, entry in catalog.with_signal(source).items()}
    summary = {
        "files": len(catalog.files),
        "seconds": round(sum(entry.n_samples / entry.sample_rate for entry in catalog.files.values()), 3),
        "bursts": sum(len(entry.survey.bursts) for entry in used.values()),
        "files_with_signal": len(used),
    }
    opened = {file.identity: file.recording for group in build.located.values() for file in group}
    note = {"warning": "\n".join(warnings)} if (warnings := catalog.warnings(design)) else {}
    return Written(summary | note, signal_plots.recordings(design, catalog, opened))
