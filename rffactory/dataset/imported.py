"""Drawing the rows of a set that is already mixed and labelled."""

import numpy as np
import pandas as pd

from rffactory.core.seeds import stream
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.example import Drawn, Example
from rffactory.recipe.schema import Design, Recorded


class ImportedRows:
    """A class's rows, shuffled, with the SNRs taking turns so that every split holds them evenly."""

    def __init__(self, label: str, source: Recorded, catalog: Catalog, design: Design) -> None:
        self.label, self.window = label, design.window
        self.files = sorted(catalog.of(source).items(), key=lambda pair: pair[1].content)
        rows = [(place, row, snr) for place, (_, entry) in enumerate(self.files) for row, snr in entry.rows]
        table = pd.DataFrame(rows, columns=["file", "row", "snr_db"])
        table = table.iloc[stream(design.seed, label, "rows").permutation(len(table))]
        by_level = table.groupby("snr_db")["row"]
        turns = (by_level.cumcount() + 0.5) / by_level.transform("size")
        self.rows = table.iloc[np.argsort(turns.to_numpy(), kind="stable")].to_numpy()

    def example(self, index: int, split: str, noise: Drawn) -> Example:
        place, row, snr_db = self.rows[index].tolist()
        (identity, entry), start = self.files[int(place)], int(row) * self.window.length
        cut = {"row": int(row), "start_sample": start, "within": (start, start + self.window.length)}
        drawn = Drawn(entry.name, cut, self.window.band, identity)
        return Example(self.label, index, split, snr_db, [drawn], noise, [], (0.0, 0.0))
