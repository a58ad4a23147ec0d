"""What a recipe would build, found without writing anything."""

from pathlib import Path
from typing import Any

import torch

from rffactory.build.build import free_bytes
from rffactory.build.sizes import stage_bytes
from rffactory.build.stages import stages_of
from rffactory.dataset.sources import open_sources
from rffactory.dataset.splits import split_counts
from rffactory.recipe.schema import Recipe
from rffactory.training.estimate import model_seconds


def plan(recipe: Recipe, data: Path, device: torch.device) -> dict[str, Any]:
    design, stages, opened = recipe.design, stages_of(recipe), open_sources(recipe)
    classes = {label: dict.fromkeys(design.split, 0) | split_counts(design, label) for label in design.classes}
    models = {f"models/{name}": seconds for name, seconds in model_seconds(recipe, device).items()}
    sizes = stage_bytes(recipe, stages, opened)
    return {
        "name": recipe.name,
        "examples": design.n_examples,
        "splits": {split: sum(counts[split] for counts in classes.values()) for split in design.split},
        "classes": classes,
        "recordings": len({file.recording.path for group in opened.values() for file in group}),
        "stages": {
            key: {
                "bytes": sizes[key],
                "keep": stage.keep,
                "shape": stage.array and stage.array.row_shape,
                "seconds": models.get(key),
            }
            for key, stage in stages.items()
        },
        "bytes": sum(sizes.values()),
        "training_seconds": sum(models.values()),
        "device": str(device),
        "sweeps": {name: [row.model for row in sweep.rows] for name, sweep in recipe.sweeps.items()},
        "free_bytes": free_bytes(data),
    }
