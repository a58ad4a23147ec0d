"""The stages of a recipe: what each reads, and which settings and code it depends on."""

import math
from dataclasses import dataclass, replace

from rffactory.core.errors import InputError, no_such
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.registry import FEATURES, MODELS
from rffactory.dataset.layout import rendering_code
from rffactory.dataset.writer import ArrayStage
from rffactory.features.base import Feature
from rffactory.recipe.schema import Recipe

TABLE_ROW_BYTES = 250


@dataclass(frozen=True)
class Stage:
    key: str
    inputs: tuple[str, ...]
    version: str
    """A fingerprint of its settings and code. Its inputs' fingerprints are added once they are built."""
    array: ArrayStage | None = None
    keep: bool = True
    bytes: int = 0
    """What it will take on disk, for the stages that grow with the dataset."""


def stages_of(recipe: Recipe) -> dict[str, Stage]:
    """In an order in which they can be built."""
    design, window, n_rows = recipe.design, recipe.design.window, recipe.design.n_examples

    def array(key: str, source: str, keep: bool, feature: Feature | None = None) -> Stage:
        stage = ArrayStage(key, window, feature)
        modules = [FEATURES.module_name(feature.kind)] if feature else []
        version = fingerprint(feature, code_fingerprint("rffactory.dataset.writer", *modules))
        padded_rows = math.ceil(n_rows / stage.block_rows(n_rows)) * stage.block_rows(n_rows)
        return Stage(key, (source,), version, stage, keep, padded_rows * stage.row_bytes if keep else 0)

    stages = []
    if recorded := design.recorded():
        stages.append(
            Stage(
                "recordings",
                (),
                fingerprint(recorded, window, design.crop, code_fingerprint("rffactory.dataset.catalog")),
            )
        )
    version = fingerprint(
        replace(design, views={}), rendering_code(design), code_fingerprint("rffactory.evaluation.checks")
    )
    stages.append(Stage("examples", ("recordings",) if recorded else (), version, bytes=n_rows * TABLE_ROW_BYTES))
    stages += [array("raw", "examples", recipe.keep_raw), array("mixed", "raw", recipe.keep_mixed)]
    for name, spec in recipe.features.items():
        stages.append(array(f"features/{name}", "mixed", spec.keep, spec.transform))
    for name, model in recipe.models.items():
        code = code_fingerprint("rffactory.training.fit", MODELS.module_name(model.kind))
        code += rendering_code(design, model.train_on, model.test_on)
        inputs = (f"features/{model.features}", *(f"models/{other}" for other in model.needs))
        stages.append(Stage(f"models/{name}", inputs, fingerprint(replace(model, test_views={}, paper=None), code)))
    read = {key for stage in stages for key in stage.inputs if not key.startswith("models/")}
    code = code_fingerprint("rffactory.report.page") + rendering_code(design, *design.views.values())
    stages.append(Stage("report", tuple(s.key for s in stages if s.key not in read), fingerprint(recipe.text, code)))
    return {stage.key: stage for stage in stages}


def leading_to(stages: dict[str, Stage], until: str) -> list[str]:
    """The stage `until`, or all `features` or `models`, and all that comes before."""
    wanted = {key for key in stages if until in (key, key.partition("/")[0])}
    if not wanted:
        raise InputError(f"--until: {no_such('stage', until, {*stages, *(key.partition('/')[0] for key in stages)})}")
    for stage in reversed(stages.values()):
        if stage.key in wanted:
            wanted.update(stage.inputs)
    return [key for key in stages if key in wanted]
