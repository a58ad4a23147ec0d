"""Loading a recipe. Every mistake in it is found here, before anything is written."""

from collections.abc import Iterable
from pathlib import Path

from rffactory.core.errors import SettingError
from rffactory.core.settings import refuse_unknown, validate
from rffactory.recipe.design import DESIGN_KEYS, check_name, parse_design
from rffactory.recipe.draft import Draft, apply_setting, find_recipe, read_draft
from rffactory.recipe.learning import Kept, parse_features, parse_models
from rffactory.recipe.schedule import parse_schedule
from rffactory.recipe.schema import Recipe

KEYS = (*DESIGN_KEYS, "name", "description", "extends", "keep", "raw", "mixed", "features", "models", "schedule")


def load_recipe(name: str | Path, settings: Iterable[str] = ()) -> Recipe:
    """Load a recipe file, or a bundled recipe by name, and apply each `KEY=VALUE` of `settings`."""
    draft = read_draft(find_recipe(str(name)))
    for assignment in settings:
        apply_setting(draft, assignment)
    try:
        return _parse(draft)
    except SettingError as error:
        raise draft.locate(error) from None


def _parse(draft: Draft) -> Recipe:
    text = draft.text
    refuse_unknown(text, KEYS, ())
    if "extends" in text:
        raise SettingError(("extends",), "can be given only in the recipe's file.")
    name = check_name(str(text.get("name", draft.file.stem)), ("name",))
    examples = parse_design(text)
    keep = validate(Kept, text, beside=text).keep
    features = parse_features(text, examples, keep=keep)
    return Recipe(
        name=name,
        file=draft.file,
        folder=draft.folder,
        text={"name": name} | text,
        description=str(text.get("description", "")),
        design=examples,
        keep_raw=validate(Kept, text.get("raw") or {"keep": keep}, ("raw",)).keep,
        keep_mixed=validate(Kept, text.get("mixed") or {"keep": keep}, ("mixed",)).keep,
        features=features,
        models=parse_models(text, examples, features),
        schedule=parse_schedule(text["schedule"]) if "schedule" in text else None,
    )
