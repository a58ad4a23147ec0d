"""Which of a model's keys can go together, and with which recipes."""

import numpy as np

from rffactory.core.errors import Key, SettingError
from rffactory.core.registry import MODELS
from rffactory.features.base import Feature
from rffactory.models.base import DetectorParams
from rffactory.recipe.keys import ModelKeys
from rffactory.recipe.schema import IMPORTED_AS_IT_IS, Conditions, Design, ModelSpec

_OF_CLASSIFIERS = ("teacher", "labelled", "folds", "per_snr", "test_each_snr")


def lacking(design: Design) -> str | None:
    """What the recipe lacks for a classifier."""
    if len(design.labels) < 2 and not design.emitters:
        return "two classes or more; one can be {background: true}"
    return None if {"train", "test"} <= design.split.keys() else "a `train` and a `test` share in `split`"


def check_use(keys: ModelKeys, design: Design, test_on: Conditions, key: Key, *, pretrains: bool) -> None:
    split = design.split
    need = "a `train` share in `split`" if "train" not in split else None if pretrains else lacking(design)
    if need:
        raise SettingError(key, f"a model needs {need}. Add that, or write `models: {{}}`.")
    if pretrains:
        _refuse(
            keys, _OF_CLASSIFIERS, key, "has no meaning in pre-training. Set it on the model that starts from this."
        )
    if (keys.per_snr or keys.test_each_snr) and test_on.snr_db.shape != "choice":
        raise SettingError(key, "per_snr and test_each_snr need `snr_db` to be a list of levels.")
    if keys.folds:
        of_split = ("start", "teacher", "labelled", "per_snr")
        _refuse(keys, of_split, key, "follows `split`, and so cannot go with `folds`. Keep one.")
        if any(label is None for label, _ in design.recorded()):
            raise SettingError((*key, "folds"), "would put recorded noise on both sides of a fold. Use `split`.")
    if design.imported and (keys.per_snr is True or keys.test_each_snr or test_on != design.conditions):
        raise SettingError(key, IMPORTED_AS_IT_IS)
    if keys.labelled and keys.labelled > (most := 1 - split["test"]) + 1e-9:
        raise SettingError(
            (*key, "labelled"), f"is a share of all examples, and only {most:g} are outside the test split."
        )


def check_enough_rows(name: str, spec: ModelSpec, design: Design) -> None:
    """Only for a model that is built, since `scale` may leave too few for one that `only` leaves out."""
    fewest = min(one.count for one in design.classes.values()) * min(design.split.values()) * (spec.labelled or 1)
    if spec.per_snr == "own_rows" and fewest + 1e-6 < (needed := len(spec.test_on.snr_db.values)):
        raise SettingError(
            ("models", name, "per_snr"),
            f"own_rows needs {needed} labels of each class in each split. Raise `examples_per_class` or `scale`.",
        )


def check_detector(kind: str, keys: ModelKeys, design: Design, feature: Feature, key: Key) -> None:
    """For a detector in any recipe, and for any model of scenes."""
    if not design.emitters:
        raise SettingError(key, f"{kind} finds boxes in scenes. Give the recipe `emitters`, such as [1, 2, 3].")
    if not issubclass(MODELS[kind].Params, DetectorParams):
        raise SettingError(key, f"{kind} gives one class, and a scene has several. Use {{kind: box_net}}.")
    if (np.diff(feature.axes["frequency"]) <= 0).any():
        raise SettingError(key, f"the rows of {feature.kind} are not in order of frequency. Use a spectrogram.")
    _refuse(keys, _OF_CLASSIFIERS, key, "needs one class and one SNR in an example, unlike a scene. Remove it.")


def _refuse(keys: ModelKeys, names: tuple[str, ...], key: Key, cause: str) -> None:
    for name in names:
        if getattr(keys, name):
            raise SettingError((*key, name), cause)
