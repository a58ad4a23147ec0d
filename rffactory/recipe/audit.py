"""Parsing `audit`, `accept` and `least_score`."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from rffactory.core.errors import SettingError, no_such
from rffactory.core.settings import as_mapping, blaming, fold
from rffactory.recipe.keys import CHECKS, AuditKeys, Score, read_keys
from rffactory.recipe.schema import Audit, ModelSpec
from rffactory.recipe.sources import as_list


def parse_audit(text: dict[str, Any], models: dict[str, ModelSpec], splits: dict[str, float]) -> Audit:
    given = text.get("accept", [])
    if not isinstance(given, Mapping):
        given = {str(name): "" for name, _ in as_list(given, ("accept",))}
    accepted = {name: str(reason or "") for name, reason in as_mapping(given, ("accept",)).items()}
    for name in accepted:
        if name not in CHECKS:
            raise SettingError(("accept", name), no_such("check", name, CHECKS))
        if name == "classes_in_every_split":
            raise SettingError(("accept", name), "nothing can be trained or scored without it. Change `split`.")
    least = _least_scores(text["least_score"], models) if "least_score" in text else {}
    if least and "val" not in splits:
        raise SettingError(("least_score",), "is judged on validation data. Give `val` a share in `split`.")
    return Audit(read_keys(AuditKeys, text).audit, accepted, least)


def _least_scores(data: object, models: dict[str, ModelSpec]) -> dict[str, float]:
    """One figure is for `best` or, where there is none, for every classifier."""
    classifiers = {fold(name): name for name, spec in models.items() if not spec.pretrains}
    if not isinstance(data, Mapping):
        data = dict.fromkeys(["best"] if "best" in classifiers else classifiers, data)
    scores = {}
    for name, score in data.items():
        if fold(name) not in classifiers:
            raise SettingError(("least_score", name), no_such("classifier", name, classifiers.values()))
        with blaming(("least_score",)):
            scores[classifiers[fold(name)]] = TypeAdapter(Score).validate_python(score)
    return scores
