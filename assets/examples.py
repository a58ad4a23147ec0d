"""The `examples` asset and its checks."""

from rffactory.assets.stage import Work, Written
from rffactory.dataset.table import Drawer, write_table
from rffactory.evaluation.checks import run_checks


def write_examples(work: Work) -> Written:
    """One row per example, with every choice drawn: label, split, SNR, sources and their parameters."""
    from rffactory.report import score_plots

    build, design = work.build, work.build.recipe.design
    table = write_table(Drawer(design, design.conditions, build.catalog, build.deal), work.folder)
    checks = run_checks(build.dataset(examples=work.folder))
    summary = {"examples": len(table), "classes": len(design.classes)} | table["split"].value_counts().to_dict()
    return Written(summary, score_plots.counts(table), {"checks": [check._asdict() for check in checks]})
