"""Parsing features."""

from typing import Any

from rffactory.core.registry import FEATURES
from rffactory.core.settings import blaming, validate
from rffactory.core.window import Window
from rffactory.features.base import Feature
from rffactory.recipe.keys import FeatureKeys, read_keys
from rffactory.recipe.names import named
from rffactory.recipe.schema import FeatureSpec
from rffactory.recipe.sources import as_part


def parse_features(text: dict[str, Any], window: Window, *, keep: bool) -> dict[str, FeatureSpec]:
    features = {}
    for name, data, key in named({"features": {"spec": {}}} | text, "features"):
        given = as_part(data, key)
        kind = FEATURES.find(given.get("kind", name if name in FEATURES.kinds() else "spectrogram"), (*key, "kind"))
        usual = {"over": "floor"} if kind == "spectrogram" and "emitters" in text else {}
        params = validate(FEATURES[kind].Params, usual | given, key, beside=FeatureKeys.model_fields)
        with blaming(key):
            feature = Feature(kind, params.resolved(window), window)
        features[name] = FeatureSpec(feature, read_keys(FeatureKeys, given, key).kept(keep))
    return features
