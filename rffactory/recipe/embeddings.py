"""Parsing embeddings."""

from importlib.util import find_spec
from typing import Any

from rffactory.core.errors import SettingError, no_such
from rffactory.core.settings import validate
from rffactory.models.base import NetworkParams
from rffactory.recipe.keys import EmbeddingKeys
from rffactory.recipe.names import named
from rffactory.recipe.schema import Embedding, FeatureSpec, ModelSpec


def parse_embeddings(
    text: dict[str, Any], features: dict[str, FeatureSpec], models: dict[str, ModelSpec]
) -> dict[str, Embedding]:
    embeddings = {}
    for name, data, key in named(text, "embeddings"):
        given = validate(EmbeddingKeys, data, key)
        if "emitters" in text:
            raise SettingError(key, "colours each example by its one class, and a scene has several. Remove it.")
        if given.features and given.model:
            raise SettingError(key, "has both `features` and `model`. Keep one.")
        if "umap" in given.method and not find_spec("umap"):
            raise SettingError((*key, "method"), "UMAP is not installed. Install rf-factory[umap], or use tsne.")
        chosen = given.features or given.model or name
        if chosen in features and not given.model:
            embeddings[name] = Embedding(chosen, None, given.method, given.neighbours)
        elif chosen not in models or given.features:
            raise SettingError(key, no_such("feature or model", chosen, [*features, *models]))
        elif (spec := models[chosen]).pretrains or spec.per_snr or not isinstance(spec.params, NetworkParams):
            raise SettingError(key, f"{chosen} is not one network with classes. Embed its features, {spec.features}.")
        else:
            embeddings[name] = Embedding(spec.features, chosen, given.method, given.neighbours, spec.folds)
    if len({one.folds for one in embeddings.values() if one.model}) > 1:
        raise SettingError(("embeddings",), "its models are tested on different rows. Give them the same `folds`.")
    return embeddings
