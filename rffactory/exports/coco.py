"""COCO: a spectrogram of each row as a picture, and one JSON file with the boxes of their bursts."""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from rffactory.core.errors import InputError
from rffactory.dataset.dataset import Dataset, LabelledBox
from rffactory.exports.card import dataset_card, feature_card
from rffactory.exports.files import new_files
from rffactory.exports.selection import NOTE_BYTES, Selection
from rffactory.features.base import Feature
from rffactory.features.spectrogram import Params as Spectrogram

WHITE_DB = 51  # over the floor


def write_coco(selection: Selection, path: Path) -> list[Path]:
    dataset, window, folder = selection.dataset, selection.dataset.design.window, path.with_name(f"{path.stem}_images")
    if selection.is_feature or dataset.design.imported:
        cause = f"{selection.name!r} is a feature" if selection.is_feature else "an imported set has no boxes"
        raise InputError(f"COCO holds pictures of samples with their boxes, and {cause}. Export it as HDF5.")
    feature = Feature("spectrogram", Spectrogram(over="floor").resolved(window), window)
    height, width = feature.shape
    images, annotations = [], list[dict[str, object]]()
    with new_files([folder, path], len(selection.rows) * (height * width + 4 * NOTE_BYTES)) as scratch:
        (scratch / folder.name).mkdir()
        for places, block in selection.blocks():
            greys = (feature(torch.from_numpy(block)).flip(1) * (255 / WHITE_DB)).round().clamp(max=255).byte().numpy()
            for row, grey in zip(selection.table.iloc[places].itertuples(), greys, strict=True):
                Image.fromarray(grey).save(scratch / (name := f"{folder.name}/{row.Index}.png"), compress_level=1)
                images.append(
                    {"id": row.Index, "file_name": name, "width": width, "height": height, "split": row.split}
                )
                annotations += [_annotation(dataset, feature, row.Index, one) for one in dataset.bursts(row.Index)]
        document = {
            "info": dataset_card(selection) | {"pictures": feature_card(feature) | {"white_db": WHITE_DB}},
            "categories": [{"id": place + 1, "name": name} for place, name in enumerate(dataset.design.transmitters)],
            "images": images,
            "annotations": [{"id": place + 1} | own for place, own in enumerate(annotations)],
        }
        (scratch / path.name).write_text(json.dumps(document, ensure_ascii=False), "utf-8")
    return [folder, path]


def _annotation(dataset: Dataset, feature: Feature, row: int, burst: LabelledBox) -> dict[str, object]:
    (height, width), (origin, step) = feature.shape, feature.pixels
    start, end, low, high = np.clip((burst.box - origin) / step, 0, [width, width, height, height]).tolist()
    return {
        "image_id": row,
        "iscrowd": 0,
        "category_id": dataset.design.transmitters.index(burst.label) + 1,
        "snr_db": burst.snr_db,
        "bbox": [start, height - high, end - start, high - low],  # a picture's rows run downwards
        "area": (end - start) * (high - low),
    } | burst.box._asdict()
