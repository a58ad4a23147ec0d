"""What a recipe would build, found without writing anything."""

import shutil
from pathlib import Path
from typing import Any

from rffactory.build.stages import stages_of
from rffactory.dataset.catalog import open_sources
from rffactory.dataset.splits import apportion
from rffactory.recipe.schema import Recipe


def free_bytes(folder: Path) -> int:
    """On the disk that `folder` is on, or would be."""
    return shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists())).free


def plan(recipe: Recipe, data: Path) -> dict[str, Any]:
    design, stages, opened = recipe.design, stages_of(recipe), open_sources(recipe)
    classes = {label: apportion(spec.count, design.split) for label, spec in design.classes.items()}
    return {
        "name": recipe.name,
        "examples": design.n_examples,
        "splits": {split: sum(counts[split] for counts in classes.values()) for split in design.split},
        "classes": classes,
        "recordings": len({recording.path for group in opened.values() for recording in group}),
        "stages": {
            key: {"bytes": stage.bytes, "keep": stage.keep, "shape": stage.array and stage.array.row_shape}
            for key, stage in stages.items()
        },
        "bytes": sum(stage.bytes for stage in stages.values()),
        "free_bytes": free_bytes(data),
    }
