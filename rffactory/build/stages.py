"""The stages of a recipe: what each reads, and which settings and code it depends on."""

from dataclasses import dataclass, replace

from rffactory.audit.data import checks_of
from rffactory.audit.trials import trials_of
from rffactory.core.distributions import Varying
from rffactory.core.errors import InputError, no_such
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.registry import FEATURES, MODELS, SIGNALS
from rffactory.dataset.layout import rendering_code
from rffactory.dataset.writer import ArrayStage
from rffactory.features.base import Feature
from rffactory.recipe.schema import Recipe


@dataclass(frozen=True)
class Stage:
    key: str
    inputs: tuple[str, ...]
    version: str
    """A fingerprint of its settings and code. Its inputs' fingerprints are added once they are built."""
    array: ArrayStage | None = None
    keep: bool = True
    gate: "Stage | None" = None
    """Its checks, which must pass before anything reads it. They are no part of its fingerprint."""
    checks: tuple[str, ...] = ()
    """If it is a gate."""

    @property
    def kind(self) -> str:
        return self.key.partition("/")[0]


def stages_of(recipe: Recipe) -> dict[str, Stage]:
    """In an order in which they can be built."""
    design, window = recipe.design, recipe.design.window

    def array(key: str, source: str, keep: bool, feature: Feature | None = None) -> Stage:
        stage = ArrayStage(key, window, feature)
        modules = [FEATURES.module_name(feature.kind)] if feature else []
        version = fingerprint(feature, code_fingerprint("rffactory.dataset.writer", *modules))
        return Stage(key, (source,), version, stage, keep)

    stages = []
    if recorded := design.recorded():
        stages.append(
            Stage(
                "recordings",
                (),
                fingerprint(recorded, window, design.crop, code_fingerprint("rffactory.dataset.catalog")),
            )
        )
    code = rendering_code(design) + code_fingerprint("rffactory.dataset.table_writer")
    stages.append(Stage("examples", ("recordings",) if recorded else (), fingerprint(replace(design, views={}), code)))
    audit = _gate("audit", "mixed", recipe, "rffactory.audit.data", list(checks_of(design)), recipe.keep_mixed)
    stages += [array("raw", "examples", recipe.keep_raw), replace(array("mixed", "raw", recipe.keep_mixed), gate=audit)]
    for name, spec in recipe.features.items():
        stages.append(array(f"features/{name}", "mixed", spec.keep, spec.transform))
    for name, model in recipe.models.items():
        ignored = [SIGNALS.module_name(source.kind) for source in model.ignore if isinstance(source, Varying)]
        code = code_fingerprint("rffactory.training.run", MODELS.module_name(model.kind), *ignored)
        code += rendering_code(design, model.train_on, model.test_on)
        inputs = (f"features/{model.features}", *(f"models/{other}" for other in model.needs))
        version, least = (
            fingerprint(replace(model, test_views={}, paper=None), code),
            recipe.audit.least_scores.get(name),
        )
        trials = _gate(
            f"trials/{name}", f"models/{name}", recipe, "rffactory.audit.trials", trials_of(recipe, name), least
        )
        stages.append(Stage(f"models/{name}", inputs, version, gate=trials))
    read = {key for stage in stages for key in stage.inputs if not key.startswith("models/")}
    code = code_fingerprint("rffactory.report.page") + rendering_code(design, *design.views.values())
    version = fingerprint(recipe.text, code, [stage.gate for stage in stages])
    stages.append(Stage("report", tuple(stage.key for stage in stages if stage.key not in read), version))
    return {stage.key: stage for stage in stages}


def _gate(key: str, of: str, recipe: Recipe, module: str, checks: list[str], setting: object) -> Stage | None:
    accepted = [recipe.audit.accepted.get(name) for name in checks]
    version = fingerprint(checks, accepted, recipe.audit.on, setting, code_fingerprint(module))
    return Stage(key, (of,), version, checks=tuple(checks)) if checks else None


def leading_to(stages: dict[str, Stage], until: str) -> list[str]:
    """The stage `until`, or all `features` or `models`, and all that comes before."""
    wanted = {key for key in stages if until in (key, key.partition("/")[0])}
    if not wanted:
        raise InputError(f"--until: {no_such('stage', until, {*stages, *(key.partition('/')[0] for key in stages)})}")
    for stage in reversed(stages.values()):
        if stage.key in wanted:
            wanted.update(stage.inputs)
    return [key for key in stages if key in wanted]
