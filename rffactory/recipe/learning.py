"""Parsing features and models."""

from typing import Any

from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.registry import FEATURES, MODELS
from rffactory.core.settings import Settings, blaming, validate
from rffactory.recipe.design import named
from rffactory.recipe.schema import Design, FeatureSpec, ModelSpec
from rffactory.recipe.sources import as_part


class Kept(Settings):
    keep: bool = True


def parse_features(text: dict[str, Any], design: Design, *, keep: bool) -> dict[str, FeatureSpec]:
    features = {}
    for name, data, key in named({"features": {"spec": {}}} | text, "features"):
        given = {"keep": keep} | as_part(data, key)
        kind = FEATURES.find(given.get("kind", "spectrogram"), (*key, "kind"))
        params = validate(FEATURES[kind].Params, given, key, beside=("kind", "keep"))
        with blaming(key):
            params = params.resolved(design.window)
        features[name] = FeatureSpec(kind, params, validate(Kept, given, key, beside=given).keep)
    return features


def parse_models(text: dict[str, Any], design: Design, features: dict[str, FeatureSpec]) -> dict[str, ModelSpec]:
    obstacle = _obstacle(design, features)
    default = {} if obstacle else {"best": {"features": next(iter(features))}}
    models = {
        name: _parse_model(data, key, features) for name, data, key in named({"models": default} | text, "models")
    }
    if models and obstacle:
        raise SettingError(("models",), f"a model needs {obstacle}. Add that, or write `models: {{}}`.")
    return models


def _obstacle(design: Design, features: dict[str, FeatureSpec]) -> str | None:
    if len(design.classes) < 2:
        return "two classes or more; one can be {background: true}"
    if not {"train", "test"} <= design.split.keys():
        return "a `train` and a `test` share in `split`"
    return None if features else "an entry under `features`"


def _parse_model(data: object, key: Key, features: dict[str, FeatureSpec]) -> ModelSpec:
    given = as_part(data, key)
    kind = MODELS.find(given.get("kind", "compact_cnn"), (*key, "kind"))
    params = validate(MODELS[kind].Params, given, key, beside=("kind", "features"))
    if "features" not in given and len(features) > 1:
        raise SettingError(key, f"needs `features`: one of {', '.join(features)}.")
    feature = str(given.get("features", next(iter(features), "")))
    if "features" in given and feature not in features:
        raise SettingError((*key, "features"), no_such("feature", feature, features))
    return ModelSpec(kind, params, feature)
