"""Loading a recipe. Every mistake in it is found here, before anything is written."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rffactory.core.distributions import limiting_checks
from rffactory.core.errors import SettingError, no_such
from rffactory.core.plugins import load_plugin
from rffactory.core.settings import blaming, refuse_unknown, validate
from rffactory.recipe.audit import parse_audit
from rffactory.recipe.classes import Sizes
from rffactory.recipe.design import DESIGN_KEYS, check_name, parse_design
from rffactory.recipe.draft import Draft, apply_setting, find_recipe, read_draft
from rffactory.recipe.embeddings import parse_embeddings
from rffactory.recipe.features import Kept, parse_features
from rffactory.recipe.labels import with_classes
from rffactory.recipe.models import Models
from rffactory.recipe.schedule import Retention, parse_schedule, parse_watch, with_generation
from rffactory.recipe.schema import Paper, Recipe
from rffactory.recipe.sources import as_list
from rffactory.recipe.sweeps import parse_sweeps

KEYS = (*DESIGN_KEYS, "labels", "name", "description", "extends", "keep", "raw", "mixed", "schedule")
KEYS += ("features", "models", "sweeps", "embeddings", "only", "paper", "audit", "accept", "least_score")
KEYS += ("watch", "keep_builds", "reseed", "plugins")


def load_recipe(name: str | Path, settings: Iterable[str] = ()) -> Recipe:
    """Load a recipe file, or a bundled recipe by name, and apply each `KEY=VALUE` of `settings`."""
    draft = read_draft(find_recipe(str(name)))
    for assignment in settings:
        apply_setting(draft, assignment)
    try:
        recipe = _parse(draft)
        return _only(recipe, draft.text["only"]) if "only" in draft.text else recipe
    except SettingError as error:
        raise draft.locate(error) from None


@limiting_checks()
def _parse(draft: Draft) -> Recipe:
    refuse_unknown(draft.text, KEYS, ())
    for plugin, key in as_list(draft.text.get("plugins"), ("plugins",)):
        with blaming(key):
            load_plugin(str(plugin), draft.folder)
    text = with_generation(with_classes(draft.text, draft.folder))
    if "extends" in text:
        raise SettingError(("extends",), "can be given only in the recipe's file.")
    name = check_name(str(text.get("name", draft.file.stem)), ("name",))
    design = parse_design(text)
    keep = validate(Kept, text, beside=text).keep
    features = parse_features(text, design.window, keep=keep)
    models = Models(design, features, validate(Sizes, text, beside=text).scale)
    models.add_section(text)
    return Recipe(
        name=name,
        file=draft.file,
        folder=draft.folder,
        text={"name": name} | text,
        description=str(text.get("description", "")),
        design=design,
        keep_raw=validate(Kept, text.get("raw", {"keep": keep}), ("raw",)).keep,
        keep_mixed=validate(Kept, text.get("mixed", {"keep": keep}), ("mixed",)).keep,
        features=features,
        sweeps=parse_sweeps(text, models),
        embeddings=parse_embeddings(text, features, models.specs),
        models=models.specs,
        scale=models.scale,
        notes=models.notes,
        paper=validate(Paper, text["paper"], ("paper",)) if "paper" in text else None,
        schedule=parse_schedule(text["schedule"]) if "schedule" in text else None,
        watch=parse_watch(text),
        keep_builds=validate(Retention, text, beside=text).keep_builds,
        audit=parse_audit(text, models.specs, design.split),
    )


def _only(recipe: Recipe, data: object) -> Recipe:
    """The recipe with just the sweeps and models that `only` names, and what they need."""
    names = [str(name) for name, _ in as_list(data, ("only",))]
    for name in names:
        if name not in recipe.sweeps and name not in recipe.models:
            raise SettingError(("only",), no_such("sweep or model", name, [*recipe.sweeps, *recipe.models]))
    sweeps = {name: sweep for name, sweep in recipe.sweeps.items() if name in names}
    wanted = {*names, *(row.model for sweep in sweeps.values() for row in sweep.rows)}
    for name, spec in reversed(recipe.models.items()):
        if name in wanted:
            wanted.update(spec.needs)
    models = {name: spec for name, spec in recipe.models.items() if name in wanted}
    features = {
        name: spec for name, spec in recipe.features.items() if name in {model.features for model in models.values()}
    }
    embeddings = {
        name: one
        for name, one in recipe.embeddings.items()
        if one.features in features and one.model in (None, *models)
    }
    return replace(recipe, features=features, models=models, sweeps=sweeps, embeddings=embeddings)
