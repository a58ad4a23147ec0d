"""Parsing models."""

from dataclasses import dataclass, field
from typing import Any

from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.registry import MODELS
from rffactory.core.settings import blaming, validate
from rffactory.models.base import DetectorParams, NetworkParams, PretrainingParams
from rffactory.recipe.design import parse_snr
from rffactory.recipe.keys import ModelKeys, read_keys
from rffactory.recipe.model_rules import check_detector, check_use, lacking
from rffactory.recipe.names import named
from rffactory.recipe.schema import Conditions, Design, FeatureSpec, ModelSpec, Recorded, Source
from rffactory.recipe.sources import as_list, as_part, parse_noises


@dataclass
class Models:
    """A recipe's models as they are parsed, each after those that it needs."""

    design: Design
    features: dict[str, FeatureSpec]
    scale: float
    given: dict[str, dict[str, Any]] = field(default_factory=dict)
    specs: dict[str, ModelSpec] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_section(self, text: dict[str, Any]) -> None:
        obstacle = lacking(self.design) if self.features else "a feature"
        if obstacle and "models" not in text:
            self.notes.append(f"No model is trained, since one needs {obstacle}.")
        default = {} if obstacle else {"best": {"features": next(iter(self.features))}}
        for name, data, key in named({"models": default} | text, "models"):
            given = as_part(data, key)
            self.given[name] = {"kind": name if name in MODELS.kinds() else self._usual_kind(given)} | given
        for name in self.given:
            self._add(name, ())

    def _usual_kind(self, given: dict[str, Any]) -> str:
        if self.design.emitters:
            return "box_net"
        feature = self.features.get(str(given.get("features") or next(iter(self.features), "")))
        axes = feature.transform.axes if feature else ["time"]
        return "compact_cnn" if "time" in axes else "burst_net" if "burst" in axes else "mlp"

    def _add(self, name: str, children: tuple[str, ...]) -> None:
        if name in self.specs:
            return
        for role in ("start", "teacher"):
            needed = self.given[name].get(role)
            if needed in (name, *children):
                raise SettingError(("models", name, role), "leads back to this model. Break the circle.")
            if isinstance(needed, str) and needed in self.given:
                self._add(needed, (name, *children))
        self.specs[name] = self.parse(self.given[name], ("models", name))

    def parse(self, given: dict[str, Any], key: Key) -> ModelSpec:
        given = {name: value for name, value in given.items() if value is not None}
        kind, keys = MODELS.find(given.get("kind"), (*key, "kind")), read_keys(ModelKeys, given, key)
        params = self._params(kind, given, keys.start, key)
        feature = self._feature(keys.features or (keys.start and self.specs[keys.start].features), key)
        transform = self.features[feature].transform
        with blaming(key):
            params.check({name: len(axis) for name, axis in transform.axes.items()})
        test_on = self._conditions(keys.view, keys.snr_db, (*key, "view"))
        train_on = self._conditions(keys.train_view or keys.view, keys.snr_db, (*key, "train_view"))
        pretrains = isinstance(params, PretrainingParams)
        check_use(keys, self.design, test_on, key, pretrains=pretrains)
        if not pretrains and (self.design.emitters or isinstance(params, DetectorParams)):
            check_detector(kind, keys, self.design, transform, key)
        self._check_needed(keys, feature, key)
        return ModelSpec(
            kind,
            params,
            feature,
            pretrains,
            train_on,
            test_on,
            **keys.model_dump(include={"start", "teacher", "labelled", "folds", "per_snr", "test_each_snr"}),
            background_s=keys.background_s and keys.background_s * self.scale,
            ignore=self._ignored(keys.ignore, params, (*key, "ignore")),
            test_views={} if pretrains else self._test_views(keys, test_on, (*key, "test_views")),
            paper=_published(keys.paper),
        )

    def _params(self, kind: str, given: dict[str, Any], start: str | None, key: Key) -> Any:
        inherited = self._encoder(kind, start, (*key, "start"))
        params = validate(MODELS[kind].Params, inherited | given, key, beside=ModelKeys.model_fields)
        for name, value in inherited.items():
            if getattr(params, name) != value:
                raise SettingError((*key, name), f"must be {value}, as in {start}, its start. Leave it out.")
        if isinstance(params, NetworkParams) and params.epochs:
            return params.model_copy(update={"epochs": max(round(params.epochs * self.scale), 1)})
        return params

    def _ignored(self, data: object, params: Any, key: Key) -> tuple[Source, ...]:
        if not data:
            return ()
        if isinstance(params, PretrainingParams) or not getattr(params, "fresh_noise", False) or self.design.imported:
            raise SettingError(key, "is for a network with classes and `fresh_noise: true`, on data that we mix.")
        noises = parse_noises(data, key, self.design.window)
        if any(isinstance(noise.source, Recorded) for noise in noises):
            raise SettingError(key, "takes simulated signals. Put recordings of other traffic in a background class.")
        if any(noise.weight != 1 for noise in noises):
            raise SettingError(key, "its signals take no `weight`. To have one drawn more often, list it again.")
        return tuple(noise.source for noise in noises)

    def _encoder(self, kind: str, start: str | None, key: Key) -> dict[str, Any]:
        """The settings that a model takes over from its start."""
        if start is None:
            return {}
        if start not in self.specs:
            raise SettingError(key, no_such("model", start, self.given))
        spec, encoder = self.specs[start], MODELS[kind].Params.encoder
        if encoder is None or spec.params.encoder is not encoder:
            kinds = [other for other in MODELS.kinds() if encoder and MODELS[other].Params.encoder is encoder]
            raise SettingError(
                key, f"{kind} can start from {' or '.join(kinds) or 'nothing'}, and {start} is {spec.kind}."
            )
        if spec.per_snr or spec.folds:
            raise SettingError(key, f"{start} has a network for each SNR or fold. Start from a model with one.")
        return {name: getattr(spec.params, name) for name in encoder.model_fields}

    def _check_needed(self, keys: ModelKeys, feature: str, key: Key) -> None:
        if name := keys.teacher:
            if name not in self.specs:
                raise SettingError((*key, "teacher"), no_such("model", name, self.given))
            teacher = self.specs[name]
            if teacher.pretrains or teacher.per_snr or teacher.folds or teacher.features != feature:
                cause = f"must be one classifier on the same features, {feature}, and {name} is not."
                raise SettingError((*key, "teacher"), cause)
        for role, needed in (("start", keys.start), ("teacher", keys.teacher)):
            other = self.specs.get(needed or "")
            if other and not other.pretrains and (other.labelled or 1) > (keys.labelled or 1):
                raise SettingError((*key, role), f"{needed} uses more labels than this model may. Give both the same.")

    def _feature(self, name: str | None, key: Key) -> str:
        if name is None and len(self.features) != 1:
            raise SettingError(key, f"needs `features`: one of {', '.join(self.features) or 'none yet. Add one'}.")
        if name is not None and name not in self.features:
            raise SettingError((*key, "features"), no_such("feature", name, self.features))
        return name or next(iter(self.features))

    def _view(self, name: object, key: Key) -> str:
        if str(name) not in self.design.views:
            raise SettingError(key, no_such("view", name, self.design.views))
        return str(name)

    def _test_views(self, keys: ModelKeys, test_on: Conditions, key: Key) -> dict[str, Conditions]:
        """A view with no SNR of its own is tested at the model's. One with its own is no test of a fit for each SNR."""
        views = self.design.views
        own_snr = {name for name, view in views.items() if view.snr_db != self.design.conditions.snr_db}
        unfit = own_snr if keys.per_snr else set()
        names = [name for name in views if name != keys.view and name not in unfit]
        if keys.test_views is not None:
            names = [self._view(name, at) for name, at in as_list(keys.test_views, key)]
        if clash := unfit.intersection(names):
            raise SettingError(key, f"{min(clash)} has its own snr_db, but per_snr tests each fit at its level.")
        return {name: views[name] if name in own_snr else views[name].at(test_on.snr_db) for name in names}

    def _conditions(self, view: str | None, snr_db: object, key: Key) -> Conditions:
        conditions = self.design.conditions if view is None else self.design.views[self._view(view, key)]
        return conditions if snr_db is None else conditions.at(parse_snr(snr_db, (*key[:-1], "snr_db")))


def _published(figures: float | dict[float, float] | None) -> dict[str, Any] | None:
    if isinstance(figures, dict) and figures:
        return {
            "accuracy": sum(figures.values()) / len(figures),
            "by_snr": {f"{snr:g}": value for snr, value in figures.items()},
        }
    return {"accuracy": figures, "by_snr": {}} if figures else None
