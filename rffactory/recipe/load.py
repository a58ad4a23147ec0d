"""Loading a recipe. Every mistake in it is found here, before anything is written."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rffactory.core.distributions import limiting_checks
from rffactory.core.errors import SettingError, no_such
from rffactory.core.plugins import load_plugin
from rffactory.core.settings import blaming, refuse_unknown, validate
from rffactory.recipe.assignments import apply_setting
from rffactory.recipe.audit import parse_audit
from rffactory.recipe.design import parse_design
from rffactory.recipe.draft import Draft, find_recipe, read_draft
from rffactory.recipe.embeddings import parse_embeddings
from rffactory.recipe.features import parse_features
from rffactory.recipe.keys import KEYS, ExampleKeys, FileKeys, KeepKeys, RebuildKeys, StageKeys, read_keys
from rffactory.recipe.labels import with_classes
from rffactory.recipe.model_rules import check_enough_rows
from rffactory.recipe.models import Models
from rffactory.recipe.names import check_name
from rffactory.recipe.schedule import parse_schedule, parse_watch, with_generation
from rffactory.recipe.schema import Paper, Recipe
from rffactory.recipe.sources import as_list
from rffactory.recipe.sweeps import parse_sweeps


def load_recipe(name: str | Path, settings: Iterable[str] = ()) -> Recipe:
    """Load a recipe file, or a bundled recipe by name, and apply each `KEY=VALUE` of `settings`."""
    draft = read_draft(find_recipe(str(name)))
    for assignment in settings:
        apply_setting(draft, assignment)
    try:
        recipe = _parse(draft)
        if "only" in draft.text:
            recipe = _only(recipe, draft.text["only"])
        for model, spec in recipe.models.items():
            check_enough_rows(model, spec, recipe.design)
        return recipe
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
    about, keep = read_keys(FileKeys, text), read_keys(StageKeys, text).keep
    name = check_name(draft.file.stem if about.name is None else about.name, ("name",))
    design = parse_design(text)
    features = parse_features(text, design.window, keep=keep)
    models = Models(design, features, read_keys(ExampleKeys, text).scale)
    models.add_section(text)
    return Recipe(
        name=name,
        file=draft.file,
        folder=draft.folder,
        text={"name": name} | text,
        description=about.description,
        design=design,
        keep_raw=validate(KeepKeys, text.get("raw", {}), ("raw",)).kept(keep),
        keep_mixed=validate(KeepKeys, text.get("mixed", {}), ("mixed",)).kept(keep),
        features=features,
        sweeps=parse_sweeps(text, models),
        embeddings=parse_embeddings(text, features, models.specs),
        models=models.specs,
        scale=models.scale,
        notes=models.notes,
        paper=validate(Paper, text["paper"], ("paper",)) if "paper" in text else None,
        schedule=parse_schedule(text["schedule"]) if "schedule" in text else None,
        watch=parse_watch(text),
        keep_builds=read_keys(RebuildKeys, text).keep_builds,
        audit=parse_audit(text, models.specs, design.split),
    )


def _only(recipe: Recipe, data: object) -> Recipe:
    """The recipe with just the sweeps and models that `only` names, and what they need."""
    names = [str(name) for name, _ in as_list(data, ("only",))]
    for name in names:
        if name not in recipe.sweeps and name not in recipe.models:
            written = recipe.text.get("models", recipe.models)  # less those that sweeps make
            raise SettingError(("only",), no_such("sweep or model", name, [*recipe.sweeps, *written]))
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
