"""What exports add to the recipe that names them under `labels`."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rffactory.core.errors import InputError
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.formats.rows import SPLITS, UNLABELLED
from rffactory.recordings.recording import SetCard, Stated
from rffactory.recordings.together import open_all

MOST_LEVELS = 256


@dataclass(frozen=True)
class Exports:
    sample_rate: float
    cards: list[SetCard]
    counts: Counter[str]
    """Of the labelled rows in each split."""

    @classmethod
    def named_by(cls, pattern: str, folder: Path, stated: Stated) -> Self | None:
        """`None` for other sets, which may have too many files to open again."""
        paths = find_captures(pattern, folder)
        first = open_stated(paths[0], stated)
        if not (first.rows and first.rows.exported):
            return None
        cards, counts = [], Counter[str]()
        for recording in [first, *open_all([(path, stated) for path in paths[1:]])]:
            if not (recording.rows and (exported := recording.rows.exported)):
                raise InputError(f"{recording.named}: it is not an export, as {first.named.name} is. Move it away.")
            cards.append(exported.card)
            counts.update(exported.splits[recording.rows.labels != UNLABELLED].tolist())
        return cls(first.sample_rate, cards, counts)

    def settings(self, snrs: list[float]) -> dict[str, Any]:
        shares = {split: self.counts[split] / self.counts.total() for split in SPLITS if self.counts[split]}
        return {
            "sample_rate": self.sample_rate,
            "real": self.cards[0].real,
            "split": shares or {"train": 1},
            "snr_db": snrs if len(snrs) <= MOST_LEVELS else {"uniform": [snrs[0], snrs[-1]]},
            "snr_definition": self.cards[0].snr_definition,
        }

    def arranged(self, classes: dict[str, Any]) -> dict[str, Any]:
        """In the order that they were exported in, and background only if they were."""
        order = dict.fromkeys([*(name for card in self.cards for name in card.classes), UNLABELLED])
        background = {name for card in self.cards for name in card.background}
        return {name: classes[name] | {"background": name in background} for name in order if name in classes}
