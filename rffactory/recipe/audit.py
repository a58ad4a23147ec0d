"""Parsing `audit`, `accept` and `least_score`."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from rffactory.core.errors import SettingError, no_such
from rffactory.core.settings import Settings, as_mapping, fold, validate
from rffactory.recipe.schema import Audit, ModelSpec
from rffactory.recipe.sources import as_list

OF_DATA = (
    "classes_in_every_split",
    "nothing_silent_or_broken",
    "snr_matches_label",
    "energy_in_bursts",
    "recordings_clean_enough",
    "bursts_within_band",
    "no_sample_in_two_splits",
    "no_content_under_two_labels",
    "no_shortcut",
    "varied_surroundings",
)
OF_MODELS = ("not_collapsed", "holds_under_stress")


class _Given(Settings):
    audit: bool = True


class _Least(Settings):
    least_score: float = Field(ge=0, le=1)


def parse_audit(text: dict[str, Any], models: dict[str, ModelSpec], splits: dict[str, float]) -> Audit:
    given = text.get("accept", [])
    if not isinstance(given, Mapping):
        given = {str(name): "" for name, _ in as_list(given, ("accept",))}
    accepted = {name: str(reason or "") for name, reason in as_mapping(given, ("accept",)).items()}
    for name in accepted:
        if name not in OF_DATA + OF_MODELS:
            raise SettingError(("accept", name), no_such("check", name, OF_DATA + OF_MODELS))
        if name == "classes_in_every_split":
            raise SettingError(("accept", name), "nothing can be trained or scored without it. Change `split`.")
    least = _least_scores(text["least_score"], models) if "least_score" in text else {}
    if least and "val" not in splits:
        raise SettingError(("least_score",), "is judged on validation data. Give `val` a share in `split`.")
    return Audit(validate(_Given, text, beside=text).audit, accepted, least)


def _least_scores(data: object, models: dict[str, ModelSpec]) -> dict[str, float]:
    """One figure is for `best` or, where there is none, for every classifier."""
    classifiers = {fold(name): name for name, spec in models.items() if not spec.pretrains}
    if not isinstance(data, Mapping):
        data = dict.fromkeys(["best"] if "best" in classifiers else classifiers, data)
    scores = {}
    for name, score in data.items():
        if fold(name) not in classifiers:
            raise SettingError(("least_score", name), no_such("classifier", name, classifiers.values()))
        scores[classifiers[fold(name)]] = validate(_Least, {"least_score": score}).least_score
    return scores
