"""Mutated recipes."""

import json
import os
from pathlib import Path
from random import Random
from typing import Any

import torch

from fuzz_cases.mutations import (
    NUMBERS,
    TEXTS,
    TONE,
    Case,
    as_yaml,
    distribution,
    mutate_bytes,
    mutate_tree,
    odd,
    written,
)
from rffactory.build.plan import plan
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, SIGNALS
from rffactory.core.settings import Settings
from rffactory.models.base import DetectorParams
from rffactory.models.blocks.size import LIMITS
from rffactory.recipe.keys import KEYS, ModelKeys, Treatment
from rffactory.recipe.load import load_recipe
from rffactory.recipe.schema import Recipe
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated
from rffactory.training.card import task_of

PLAIN = {
    "sample_rate": 60e6,
    "length": 4096,
    "classes": {"a": {"simulate": "tone"}, "b": {"background": True}},
    "models": {},
}
PULSE = {"simulate": "lfm", "bandwidth": "1 MHz", "duration": "20 us", "frequency": {"grid": [1e6, 2e6, 3e6]}}
TINY = {"widths": [2] * 4, "depths": [1] * 4, "patch": 8}
RECORDED = {"recordings": "a_433M_250k.cf32", "time": [0, 1], "duration": {"max": "1 s"}}
SECTIONS: list[dict[str, Any]] = [
    {"name": "n", "description": "d", "seed": 1, "real": True, "scale": 0.5, "keep": False, "raw": {"keep": True}},
    {"classes": {"a": {"components": [PULSE, PULSE | {"gain_db": -3}], "examples": 9}, "b": PULSE}},
    {"classes": {"a": {"simulate": "tone", "one_of": [{"frequency": [1, 2]}, {"phase": {"normal": [0, 1]}}]}}},
    {"classes": {"a": RECORDED, "b": {"background": True, "recordings": ["*.cf32"]}}, "center_frequency": "433 MHz"},
    {"labels": {"recordings": "labels.csv", "from": "csv"}, "group_by": "day", "split": {"test": {"day": [2]}}},
    {"overlaps": {"count": [1, 2], "signals": {"x": PULSE, "y": PULSE}}, "examples_per_class": 10},
    {"channel": [{"kind": "fading", "profile": "epa"}], "receiver": "quantize", "noise": [{"kind": "white"}]},
    {"snr_db": {"from": 0, "to": 9, "step": 3}, "snr_definition": {"over": "record"}, "split": {"train": 1}},
    {"views": {"v": {"snr_db": "clean", "signals": {"frequency": {"uniform": [0, 1]}, "phase": None}}}},
    {"audit": True, "accept": {"no_shortcut": "why"}, "least_score": {"knn": 0.5}, "models": {"knn": {}}},
    {
        "keep_builds": 2,
        "watch": "1 s",
        "schedule": {"reseed": True, "cron": "0 2 * jan 1-5", "timezone": "UTC"},
        "paper": {"citation": "c", "departures": ["d"]},
    },
    {
        "features": {"spec": {"n_fft": 32, "average": 8}},
        "models": {"cnn": {"width": 2, "labelled": 0.1, "paper": {"0": 0.5}}, "knn": {"teacher": "cnn"}},
        "embeddings": {"spec": {"method": "tsne", "neighbours": [5]}},
        "only": "cnn",
    },
    {
        "models": {"pre": {"kind": "convnext_v2_mae", **TINY}, "cnn": {"kind": "convnext_v2", "start": "pre"}},
        "sweeps": {"s": {"model": "cnn", "settings": {"start.patch": [8, 16], "epochs": [1]}, "compare": "cnn"}},
    },
]
NAMES = [*KEYS, *(name for model in (ModelKeys, Stated, Choice, Treatment) for name in model.model_fields)]
NAMES += ["kind", "simulate", "recordings", "components", "background", "one_of", "signals", "test_views", "weight"]
TYPED = b"""# A remark
sample_rate: 250 kHz
length: 1024
classes:
  a: &a {simulate: tone, frequency: &f {uniform: [-5 kHz, 5e3]}}
  "b":
    <<: *a
    phase: [0, 0x1, 1.5]
channel:
  - {kind: frequency_offset, offset: *f}
description: >
  Two lines
  of text
models: {}
"""
REQUIRED = {"symbol_rate": 1e6, "deviation": 1e5, "bandwidth": 1e6, "duration": 2e-5, "spacing": 15e3}
REQUIRED |= {"offset": 1e3, "profile": "epa"}
HOPPER = {"duration": 2e-5, "period": 4e-5, "hop_channels": 4, "hop_spacing": 1e6}
FEATURE_OF = {"iq_net": "iq", "template_cnn": "iq", "burst_net": "multiscale", "cyclic_test": "cyclic_lines"}
SMALL = TINY | {"width": 4, "heads": 1, "depth": 1, "hidden": 2, "templates": 2, "trees": 2}
SMALL |= {"decoder_width": 32, "decoder_depth": 1}


def is_light(recipe: Recipe) -> bool:
    """`plan` times each feature and network by running it, so only those far under the limits fit in a case."""
    features = {name: spec.transform for name, spec in recipe.features.items()}
    sizes = [
        spec.params.size(task_of(spec, recipe.design, features[spec.features]).axes) for spec in recipe.models.values()
    ]
    return (
        recipe.design.window.length <= 2**16
        and all(getattr(one.params, "method", "emd") == "emd" for one in features.values())
        and all(sum(counts) <= limit / 100 for counts, limit in zip(zip(*sizes, strict=True), LIMITS, strict=True))
    )


def load_and_plan(text: bytes, settings: list[str], *, times_models: bool = False) -> Case:
    written("a_433M_250k.cf32", TONE.tobytes())
    written("labels.csv", b"file,label,day\na_433M_250k.cf32,c,2\n")
    file = written("recipe.yaml", text)

    def case() -> None:
        recipe = load_recipe(file, settings)
        if not recipe.models or (times_models and is_light(recipe)):
            json.dumps(plan(recipe, Path("data"), torch.device("cpu")), allow_nan=False)

    return case


def some_recipe(rng: Random) -> dict[str, Any]:
    return PLAIN | rng.choice(SECTIONS) | rng.choice([{}, *SECTIONS])


def recipe_text(rng: Random) -> Case:
    text = rng.choice([TYPED, TYPED, as_yaml(some_recipe(rng))])
    return load_and_plan(mutate_bytes(text, rng).replace(b"/", b"_").replace(b"~", b"_"), [])


def recipe_values(rng: Random) -> Case:
    return load_and_plan(as_yaml(mutate_tree(some_recipe(rng), rng, NAMES)), [], times_models=rng.random() < 0.1)


def recipe_extends(rng: Random) -> Case:
    count = rng.choice([1] * 30 + [2, 3, 1200])
    for number in range(1, count):
        written(f"{number}.yaml", f"extends: {number + 1}".encode())
    parent = some_recipe(rng) | rng.choice([{}] * 8 + [{"extends": "recipe"}, {"extends": "1"}])
    written(f"{count}.yaml", as_yaml(rng.choice([parent, mutate_tree(parent, rng, NAMES)])))
    return load_and_plan(as_yaml(mutate_tree(rng.choice(SECTIONS) | {"extends": "1"}, rng, NAMES)), [])


def recipe_set(rng: Random) -> Case:
    node = tree = some_recipe(rng)
    path = []
    while isinstance(node, dict | list) and node and (not path or rng.random() < 0.7):
        path.append(rng.choice(list(node) if isinstance(node, dict) else range(len(node))))
        node = node[path[-1]]
    path += [rng.choice([*NAMES, *TEXTS, "9" * 5000])] * rng.choice([0, 0, 0, 1, 2000])
    setting = ".".join(map(str, path))[:100_000].encode(errors="replace") + b"=" + as_yaml(odd(rng))
    setting = rng.choice([setting, mutate_bytes(setting, rng).replace(b"/", b"_").replace(b"~", b"_")])
    return load_and_plan(as_yaml(tree), [os.fsdecode(setting)])


def own(model: type[Settings], values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in model.model_fields}


def strained(model: type[Settings], rng: Random, *, varies: bool) -> dict[str, Any]:
    """Some of a part's settings: at their bounds, or odd, or all of them varying between two sound values."""
    schema, settings = model.model_json_schema()["properties"], {}
    every = rng.random() < 0.1
    for name in schema if every else rng.sample(list(schema), min(len(schema), rng.choice([1, 2, 3]))):
        forms = [schema[name], *schema[name].get("anyOf", []), *schema[name].get("prefixItems", [])]
        bounds = [form[key] for form in forms for key in ("minimum", "maximum", "ge", "le", "default") if key in form]
        sound = [value for value in bounds + schema[name].get("enum", []) if value is not None] or [1]

        def draw(sound: list[Any] = sound) -> Any:
            return rng.choice(sound) if every or rng.random() < 0.4 else rng.choice([rng.choice(NUMBERS), odd(rng)])

        settings[name] = [draw() for _ in schema[name]["prefixItems"]] if "prefixItems" in schema[name] else draw()
        if varies and (every or rng.random() < 0.4):
            settings[name] = [draw(), draw()] if every else distribution(draw, rng)
    return settings


def recipe_signals(rng: Random) -> Case:
    registry = rng.choice([SIGNALS] * 3 + [IMPAIRMENTS])
    model = registry[kind := rng.choice(registry.kinds())].Params
    given = {name: REQUIRED.get(name, 1) for name, field in model.model_fields.items() if field.is_required()}
    given |= own(model, rng.choice([{}, HOPPER]))
    changed = strained(model, rng, varies=True)
    if registry is IMPAIRMENTS:
        return load_and_plan(as_yaml(PLAIN | {model.section: {"kind": kind} | given | changed}), [])
    source = {"simulate": kind} | given
    uses = [
        {"classes": {"a": source | changed}},
        {"classes": {"a": source | {"one_of": [changed, {}]}}},
        {"classes": {"a": source}, "views": {"v": {"signals": changed}}},
        {"noise": source | changed},
    ]
    return load_and_plan(as_yaml(PLAIN | rng.choice(uses)), [])


def scenes_for(kind: str) -> dict[str, Any]:
    return {"emitters": [1, 2]} if issubclass(MODELS[kind].Params, DetectorParams) else {}


def recipe_models(rng: Random) -> Case:
    kind = rng.choice(MODELS.kinds())
    feature = rng.choice([FEATURE_OF.get(kind, "spectrogram"), rng.choice(FEATURES.kinds())])
    parts = {"features": {"kind": feature}, "models": {"kind": kind} | own(MODELS[kind].Params, SMALL)}
    section, model = rng.choice([("features", FEATURES[feature].Params), ("models", MODELS[kind].Params)])
    parts[section] |= strained(model, rng, varies=False)
    recipe = PLAIN | {"length": rng.choice([16, 17, 4096, 4096, 4096, 2**16, 2**24]), "real": rng.random() < 0.2}
    recipe |= {"sample_rate": rng.choice([1e6] * 6 + [1e-300, 1e-3, 1e12])} | scenes_for(kind)
    return load_and_plan(as_yaml(recipe | {name: {"a": part} for name, part in parts.items()}), [], times_models=True)


MAKERS = [recipe_text, recipe_values, recipe_extends, recipe_set, recipe_signals, recipe_models]
