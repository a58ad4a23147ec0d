"""The `examples` asset."""

import pandas as pd

from rffactory.assets.stage import Work, Written
from rffactory.dataset.dataset import TABLE
from rffactory.dataset.table_writer import write_table


def write_examples(work: Work) -> Written:
    """One row per example, with every choice drawn: label, split, SNR, sources and their parameters."""
    from rffactory.report import example_plots

    write_table(work.build.dataset(examples=work.folder), work.build.deal, work.compute.map)
    table = pd.read_parquet(work.folder / TABLE, columns=["label", "split", "snr_db"], use_threads=False)
    summary = {"examples": len(table), "classes": table["label"].nunique()} | table["split"].value_counts().to_dict()
    return Written(summary, example_plots.counts(table))
