"""Drawing the rows of a set that is already mixed and labelled."""

from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.errors import InputError
from rffactory.core.seeds import stream
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.example import Drawn, Example
from rffactory.recipe.schema import Design, Recorded


class ImportedRows:
    """A class's rows, shuffled, with the SNRs taking turns so that every split holds them evenly.

    The rows of an export keep their splits and their order. If fewer are asked for, each split gives its share.
    """

    def __init__(self, label: str, source: Recorded, catalog: Catalog, design: Design) -> None:
        self.label, self.window = label, design.window
        self.files = sorted(catalog.of(source).items(), key=lambda pair: pair[1].content)
        rows = [(place, *row) for place, (_, entry) in enumerate(self.files) for row in entry.rows]
        table = pd.DataFrame(rows).rename(columns=dict(enumerate(["file", "row", "snr_db", "split", "group"])))
        table = _in_turns(table.iloc[stream(design.seed, label, "rows").permutation(len(table))], "snr_db", first=0.5)
        if "split" in table:
            if not table["split"].isin(design.split).all():
                raise InputError(
                    f"classes.{label}: {', '.join(source.patterns)} has splits of its own, which are not `split`'s. "
                    "Name one export, or a folder of nothing else, under `labels`."
                )
            table = _in_turns(table, "split", first=0)[: design.classes[label].count].sort_index()
        self.rows = table.to_numpy()

    def example(self, index: int, split: str, noise: Drawn) -> Example:
        place, row, snr_db, *exported = self.rows[index].tolist()
        (identity, entry), start = self.files[int(place)], int(row) * self.window.length
        cut: dict[str, Any] = {"row": int(row), "start_sample": start, "within": (start, start + self.window.length)}
        if exported:
            split, cut["group"] = exported
        drawn = Drawn(entry.name, cut, self.window.band, identity)
        return Example(self.label, index, split, snr_db, [drawn], noise, [], (0.0, 0.0))


def _in_turns(table: pd.DataFrame, column: str, *, first: float) -> pd.DataFrame:
    """In an order in which each value of `column` comes round at an even pace, `first` of a pace from the start."""
    by_value = table.groupby(column)["row"]
    turns = (by_value.cumcount() + first) / by_value.transform("size")
    return table.iloc[np.argsort(turns.to_numpy(), kind="stable")]
