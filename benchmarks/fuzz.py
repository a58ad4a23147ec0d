"""Feeds mutated recipes, captures, tables of labels and model folders to their parsers. Linux only.

A case passes if it succeeds or raises `InputError`, within the limits below. Each is a function of its parser, the seed
and its number: `python benchmarks/fuzz.py wav --case 17` runs one again, and leaves its files.
"""

import argparse
import copy
import io
import json
import math
import multiprocessing
import os
import resource
import shutil
import signal
import struct
import sys
import tarfile
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import h5py
import numpy as np
import scipy.io
import torch

import rffactory as rf
from rffactory.build.plan import plan
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, SIGNALS
from rffactory.core.settings import Settings
from rffactory.detect.card import Card
from rffactory.detect.model import CARD, WEIGHTS, Model
from rffactory.models.blocks.size import LIMITS
from rffactory.recipe.load import KEYS, load_recipe
from rffactory.recipe.models import Protocol
from rffactory.recipe.schema import Recipe
from rffactory.recipe.sources import Treatment
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated
from rffactory.recordings.table import read_table
from rffactory.training.card import task_of

CPU_SECONDS, WALL_SECONDS, MEMORY_BYTES = 10, 120, 2**30
Case = Callable[[], object]

# Mutations. No text here names a path outside the case's own folder.

WHOLE = [0, -1, 1, 2, 3, 4, 16, 255, 256, 1000, 4096, 65_536, 2**24, 2**31 - 1, 2**32 - 1, 2**63, 10**30, 10**400]
NUMBERS = [*WHOLE, 0.5, 0.999999, 1e-9, 1e-300, 5e-324, 1e12, 1e308, -1e308, math.nan, math.inf, -math.inf]
TEXTS = ["", " ", ".", "*", "[", "a\0b", "\ud800", "é", "²", "~no-such-user", "x" * 300, "1" * 50_000 + "x1"]
TEXTS += ["1e999 Hz", "1e" + "9" * 5000, "1 " * 20_000, "-5 kHz", "clean", "unknown", "unlabelled", "iq", "spec", "cnn"]
ODD = [*NUMBERS, *NUMBERS, *TEXTS, None, True, False, [], {}, [[]], [None], [{}], {"": 1}]
SHAPES = ["choice", "grid", "uniform", "loguniform", "normal"]
TOKENS = [b"\n", b"\r", b"\0", b"\xff\xfe", b'"', b"'", b",", b";", b"\t", b": ", b"- ", b"? ", b"#", b"[", b"{", b"}"]
TOKENS += [b"&a ", b"*a ", b"<<: *a, ", b"!!int ", b"!!float ", b"!!bool ", b"!!map ", b"!!seq ", b"!!set ", b"---\n"]
TOKENS += [b"%YAML 1.9\n---\n", b"%YAML 1.1\n---\n", b"0x", b"_", b"e999", b"nan", b"9" * 40, b"\\U99999999", b"|\n"]


def mutate_bytes(content: bytes, rng: Random) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, size = (
            rng.randrange(min(len(data), rng.choice([64, 256, len(data), len(data)])) + 1),
            rng.choice([1, 2, 4, 8]),
        )
        match rng.randrange(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + size]
            case 2:
                data[at:at] = rng.choice([*TOKENS, bytes(data[at : at + size])]) * rng.choice([2, 300, 30_000])
            case 3 | 4:
                data[at:at] = rng.choice(TOKENS)
            case 5:
                data[at : at + 1] = rng.randbytes(1)
            case _:
                at -= at % size
                data[at : at + size] = (rng.choice(WHOLE) % 256**size).to_bytes(size, "little")
    return bytes(data)


def places(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in `tree`, with each of its keys."""
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from places(tree[key])


def odd(rng: Random) -> Any:
    return copy.deepcopy(rng.choice(ODD))


def distribution(draw: Callable[[], Any], rng: Random) -> Any:
    steps = {"from": draw(), "to": draw(), "step": draw()}
    return rng.choice([steps, [draw(), draw()], *({shape: [draw(), draw()]} for shape in SHAPES)])


def mutate_tree(original: Any, rng: Random, names: list[str]) -> Any:
    """`names` are keys that may be added."""
    tree = copy.deepcopy(original)
    for _ in range(rng.choice([1, 1, 1, 1, 2, 3])):
        if not (spots := list(places(tree))) or len(spots) > 5000:
            break
        (parent, key), (other, other_key) = rng.choice(spots), rng.choice(spots)
        value = parent[key]
        match rng.randrange(18):
            case 0:
                del parent[key]
            case 1:
                parent[key] = copy.deepcopy(other[other_key])
            case 2:
                for _ in range(rng.choice([1, 1, 1, 40, 150])):
                    parent[key] = rng.choice([[parent[key]], {"choice": parent[key]}])
            case 3:
                parent[key] = distribution(lambda value=value: rng.choice([value, odd(rng)]), rng)
            case 4 | 5 if isinstance(parent, dict):
                parent[rng.choice([*names, *TEXTS[:11]])] = rng.choice([odd(rng), copy.deepcopy(value)])
            case 6 if len(str(value)) < 200 and rng.random() < 0.3:
                copies = {f"{key}{number}": value for number in range(rng.choice([2, 20, 300]))}
                parent.update(copies) if isinstance(parent, dict) else parent.extend(copies.values())
            case 7 | 8:
                parent[key] = odd(rng)
            case _:  # a like value, which gets past the checks of type
                parent, key = rng.choice([spot for spot in spots if not isinstance(spot[0][spot[1]], dict)] or spots)
                like = [one[at] for one, at in spots if type(one[at]) is type(parent[key])]
                parent[key] = copy.deepcopy(rng.choice(NUMBERS if isinstance(parent[key], int | float) else like))
    return tree


def as_json(tree: Any, rng: Random, names: list[str]) -> bytes:
    if rng.random() < 0.3:
        return mutate_bytes(json.dumps(tree).encode(), rng)
    return json.dumps(mutate_tree(tree, rng, names)).encode()


def written(name: str, content: bytes) -> Path:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)
    return Path(name)


# Recipes

TONE = np.exp(0.5j * np.arange(64)).astype(np.complex64)
PAIRS = TONE.view(np.float32).reshape(-1, 2)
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
NAMES = [*KEYS, *(name for model in (Protocol, Stated, Choice, Treatment) for name in model.model_fields)]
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
FEATURE_OF = {"template_cnn": "iq", "burst_net": "multiscale", "cyclic_test": "cyclic_lines"}
SMALL = TINY | {"width": 4, "heads": 1, "depth": 1, "hidden": 2, "templates": 2, "trees": 2}
SMALL |= {"decoder_width": 32, "decoder_depth": 1}


def as_yaml(tree: Any) -> bytes:
    return json.dumps(tree).replace("NaN", ".nan").replace("Infinity", ".inf").encode()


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


def recipe_models(rng: Random) -> Case:
    kind = rng.choice(MODELS.kinds())
    feature = rng.choice([FEATURE_OF.get(kind, "spectrogram"), rng.choice(FEATURES.kinds())])
    parts = {"features": {"kind": feature}, "models": {"kind": kind} | own(MODELS[kind].Params, SMALL)}
    section, model = rng.choice([("features", FEATURES[feature].Params), ("models", MODELS[kind].Params)])
    parts[section] |= strained(model, rng, varies=False)
    recipe = PLAIN | {"length": rng.choice([16, 17, 4096, 4096, 4096, 2**16, 2**24]), "real": rng.random() < 0.2}
    recipe |= {"sample_rate": rng.choice([1e6] * 6 + [1e-300, 1e-3, 1e12])}
    return load_and_plan(as_yaml(recipe | {name: {"a": part} for name, part in parts.items()}), [], times_models=True)


# Captures

EXPORT = {"format": 1, "array": "mixed", "length": 16, "real": False, "classes": list("abcd"), "background": ["d"]}
EXPORT |= {"snr_definition": {"over": "on"}}


def open_and_read(path: Path, rng: Random) -> Case:
    stated = {"sample_rate": 1e6} if rng.random() < 0.6 else {}
    if rng.random() < 0.2:
        stated[rng.choice(list(Stated.model_fields))] = rng.choice([odd(rng), "cu8", "rf32", "I,Q", 0, 1])

    def case() -> None:
        recording = rf.open_recording(path, **stated)
        assert 0 < recording.sample_rate < math.inf and math.isfinite(recording.center_frequency or 0)
        assert len(recording)
        for start in (0, len(recording) // 2, max(len(recording) - 40, 0)):
            iq = recording[start : start + 40]
            assert iq.shape == (min(40, len(recording) - start),) and np.isfinite(iq).all()

    return case


def wav(rng: Random) -> Case:
    def chunk(name: bytes, content: bytes, size: int | None = None) -> bytes:
        return name + struct.pack("<I", size or len(content)) + content

    code, bits = rng.choice([(1, 8), (1, 16), (1, 24), (3, 32), (0xFFFE, 16)])
    form = chunk(b"fmt ", struct.pack("<HHIIHHHHIH14x", code, 2, 48_000, 0, bits // 4, bits, 22, bits, 3, 1))
    data = PAIRS.tobytes()[:48]
    layouts = [
        (b"RIFF", form + chunk(b"auxi", struct.pack("<H30xI", 2024, 10**8)) + chunk(b"data", data)),
        (b"RIFF", form + 3 * (chunk(b"kiwi", bytes(10)) + chunk(b"data", data))),
        (b"RF64", chunk(b"ds64", struct.pack("<QQQI", 140, 48, 0, 0)) + form + chunk(b"data", data, 2**32 - 1)),
    ]
    start, body = rng.choice(layouts)
    return open_and_read(written("a.wav", mutate_bytes(chunk(start, b"WAVE" + body), rng)), rng)


def sigmf(rng: Random) -> Case:
    def core(**entry: Any) -> dict[str, Any]:
        return {f"core:{name}": value for name, value in entry.items()}

    overall = core(datatype="cf32_le", sample_rate=1e6, num_channels=1, offset=0, trailing_bytes=0, dataset="a.bin")
    captures = [core(sample_start=start, header_bytes=8, frequency=1e8) for start in (0, 30)]
    notes = [core(sample_start=5, sample_count=9, label="a", freq_lower_edge=1e8 - 5, freq_upper_edge=1e8 + 5)]
    if rng.random() < 0.3:
        overall["rffactory:card"] = EXPORT | {"length": 31}
        row = {"rffactory:split": "train", "rffactory:group": "g", "rffactory:snr_db": 0}
        notes = [core(sample_start=start, sample_count=31, label="a") | row for start in (0, 31)]
    meta = as_json({"global": overall, "captures": captures, "annotations": notes}, rng, list(overall))
    pair = [written("a.sigmf-meta", meta), written("a.sigmf-data", TONE.tobytes())]
    if rng.random() < 0.6:
        return open_and_read(rng.choice(pair), rng)
    with tarfile.open("a.sigmf", "w", format=rng.choice([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])) as archive:
        for path in pair:
            archive.add(path, filter=lambda member: member.replace(mtime=0.5, deep=False))
    return damaged(Path("a.sigmf"), rng)


def damaged(path: Path, rng: Random, share: float = 0.4) -> Case:
    if rng.random() < share:
        path.write_bytes(mutate_bytes(path.read_bytes(), rng))
    return open_and_read(path, rng)


def odd_array(rng: Random) -> np.ndarray:
    shape = rng.choice(
        [(), (1,), (0,), (4,), (64,), (0, 2), (64, 2), (2, 64), (4, 3), (1, 1, 64), (4, 16, 2), (4, 0, 2)]
    )
    dtype = rng.choice(["i1", "u8", "i8", ">i2", "f2", "f4", "f8", "c8", "c16", "?", "S3", [("r", "i2"), ("i", "f8")]])
    value = rng.choice([value for value in NUMBERS if value != 10**400])
    return np.full(shape, float(value)).astype(dtype)


def mutate_arrays(arrays: dict[str, Any], rng: Random) -> dict[str, Any]:
    names = rng.choices([*arrays, *arrays, "fs", "fc", "I", "Q", "other"], k=rng.choice([0, 1, 1, 2]))
    return arrays | {name: odd_array(rng) for name in names}


def some_arrays(rng: Random) -> dict[str, Any]:
    samples = rng.choice([{"iq": TONE}, {"iq": PAIRS}, {"I": TONE.real, "Q": TONE.imag}])
    return mutate_arrays(samples | {"fs": 1e6, "fc": 1e8}, rng)


def numpy(rng: Random) -> Case:
    if rng.random() < 0.5:
        rng.choice([np.savez, np.savez_compressed])("a.npz", **some_arrays(rng))
        return damaged(Path("a.npz"), rng)
    header = mutate_tree({"descr": "<f4", "fortran_order": False, "shape": [64, 2]}, rng, ["shape"])
    text = repr(
        header | {"shape": tuple(header["shape"])} if isinstance(header.get("shape"), list) else header
    ).encode()
    return damaged(written("a.npy", b"\x93NUMPY\2\0" + struct.pack("<I", len(text)) + text + PAIRS.tobytes()), rng)


def write_hdf5(name: str, arrays: dict[str, Any], attributes: dict[str, Any], rng: Random) -> Path:
    """The attributes go on the first array. One array may claim a vast shape, with nothing stored."""
    with h5py.File(written(name, b""), "w") as file:
        file.update(arrays)
        if rng.random() < 0.2:
            old = file.pop(key := rng.choice(list(arrays)))
            shape = [rng.choice([size, 2**28, 2**40]) for size in old.shape or (1,)]
            shape[1:] = [min(size, 2**20) for size in shape[1:2]] + list(old.shape[2:])
            file.create_dataset(key, shape, old.dtype, chunks=True)
        file[next(iter(arrays))].attrs.update(attributes)
    return Path(name)


def hdf5(rng: Random) -> Case:
    radioml = {"X": PAIRS.reshape(4, 16, 2), "Y": rng.choice([np.eye(4), np.arange(4)]), "Z": np.zeros((4, 1))}
    if rng.random() < 0.4:
        card = rng.choice([json.dumps(EXPORT).encode(), as_json(EXPORT, rng, [])])
        radioml |= {"card": np.array(card), "split": np.array([b"train"] * 4), "group": np.array([b"g"] * 4)}
    written("classes.txt", mutate_bytes(b"classes = ['a', 'b',\n 'c', 'd']", rng))
    arrays = rng.choice([some_arrays(rng), mutate_arrays(radioml, rng)])
    attributes = {rng.choice(["sample_rate", "MATLAB_class", "note"]): odd_array(rng)}
    return damaged(write_hdf5(rng.choice(["a.h5", "a.h5", "a.mat"]), arrays, attributes, rng), rng, 0.2)


def matlab(rng: Random) -> Case:
    arrays = some_arrays(rng)
    content = io.BytesIO()
    scipy.io.savemat(
        content,
        rng.choice([arrays, {"s": arrays | {"note": "text", "cell": np.array([1, "a"], object)}}]),
        do_compression=rng.random() < 0.5,
    )
    return damaged(written("a.mat", content.getvalue()), rng, 0.7)


def digital_rf(rng: Random) -> Case:
    for second in (1, 2):
        index = np.array([[100 * second, 0], [100 * second + 50, 30]], rng.choice(["u8", "i8", "f8"]))
        if rng.random() < 0.3:
            index[rng.randrange(2), rng.randrange(2)] = np.array(rng.choice(NUMBERS[:16])).astype(index.dtype)
        arrays, rate = (
            {"rf_data": TONE, "rf_data_index": index},
            {"sample_rate_numerator": 1, "sample_rate_denominator": 1},
        )
        if rng.random() < 0.4:
            arrays, rate = mutate_arrays(arrays, rng), mutate_arrays(rate, rng)
        last = write_hdf5(f"channel/day/rf@{second}.000.h5", arrays, rate, rng)
    tuning = {f"{rng.choice(['100', '100', 'x'])}/center_frequencies": rng.choice([[1e8], odd_array(rng)])}
    write_hdf5("channel/metadata/day/metadata@1.h5", tuning, {}, rng)
    return open_and_read(rng.choice([last, written("channel/drf_properties.h5", b"1").parent]), rng)


def pytorch(rng: Random) -> Case:
    saved: dict[str, Any] = {"x_iq": torch.ones(4, 2, 16), "y": torch.arange(4), "snr": torch.zeros(4)}
    array = odd_array(rng)
    tensor = (
        torch.from_numpy(array) if array.dtype.kind in "iufcb" and array.dtype.isnative else torch.eye(2).to_sparse()
    )
    vast = torch.zeros(1).expand(rng.choice([(2**31,), (2**31, 2, 16), (4, 2, 2**40)]))
    saved[rng.choice([*saved, "other"])] = rng.choice([tensor, tensor, vast, odd(rng)])
    torch.save(saved, "a.pt")
    if rng.random() < 0.3:
        written("class_stats.csv", mutate_bytes(b",class,count\n0,a,1\n1,b,1\n2,c,1\n3,d,1\n", rng))
    return damaged(Path("a.pt"), rng)


def text(rng: Random) -> Case:
    head, row = rng.choice(
        [
            ("", "{},{}"),
            ("I,Q\n", "{},{}"),
            ("sep=;\nTitle\nQ (V);I (V);\n", "{};{};"),
            ("# re im\n", "{} {}"),
            ("", "{}"),
        ]
    )
    content = head + "".join(row.format(*pair) + "\n" for pair in rng.choice([PAIRS, PAIRS[:3], np.rint(99 * PAIRS)]))
    return open_and_read(written("a.csv", mutate_bytes(content.encode(), rng)), rng)


def names(rng: Random) -> Case:
    name, suffix = rng.choice(
        [
            (b"g001_433.92M_250k", ".cu8"),
            (b"gate_868.3MHz_1Msps", ".cs16"),
            (b"gqrx_20240131_120000_145800000_1800000_fc", ".raw"),
            (b"HackRF-20240131_120000-433_92MHz-2MSps-2MHz", ".complex"),
            (b"SDRSharp_20240131_120000Z_433920000Hz_IQ", ".cf32"),
        ]
    )
    stem = os.fsdecode(mutate_bytes(name, rng).replace(b"/", b"").replace(b"\0", b"")[:240])
    return open_and_read(written(stem + suffix, TONE.tobytes()), rng)


def labels(rng: Random) -> Case:
    rows = [["file", "label", "Sample rate (MHz)", "fc", "datatype", "day"]]
    rows += [[str(written(name, b"12")), "a", "2.4", "433.920.000", "cu8", 1] for name in ("a.cu8", "day/b.cu8")]
    delimiter = rng.choice(",;\t")
    changed = (row if isinstance(row, list) else [row] for row in mutate_tree(rows, rng, []))
    content = "\n".join(delimiter.join(map(str, row)) for row in changed).encode(errors="replace")
    return partial(read_table, written("labels.csv", rng.choice([content, mutate_bytes(content, rng)])))


# Model folders


@cache
def sound_model(kind: str) -> dict[str, bytes]:
    parts = {"features": {"a": FEATURE_OF.get(kind, "spectrogram")}, "sample_rate": 1e6, "length": 512}
    parts["models"] = {"a": {"kind": kind} | own(MODELS[kind].Params, SMALL)}
    recipe = load_recipe(written("sound.yaml", as_yaml(PLAIN | parts)))
    spec, feature = recipe.models["a"], recipe.features["a"].transform
    card = Card(
        kind=kind,
        settings=spec.params.model_dump(),
        classes=[] if spec.pretrains else ["a", "b"],
        background=[] if spec.pretrains else ["b"],
        window=feature.window,
        feature_kind=feature.kind,
        feature_settings=feature.params.model_dump(),
        task=task_of(spec, recipe.design, feature),
        longest_burst_s=1e-3,
        crop={"center_frequency": 1e8},
        traffic=[(1e4, 1e-4, 1e-3, 0.0)],
        flatten_floor=True,
    )
    torch.manual_seed(0)
    model = Model.untrained(card)
    if hasattr(MODELS[kind], "fit"):
        MODELS[kind].fit(spec.params, model.network, torch.rand(8, *feature.shape), torch.arange(8) % 2)
    model.save(Path())
    return {name: Path(name).read_bytes() for name in (CARD, WEIGHTS)}


def load_and_predict(files: dict[str, bytes]) -> Case:
    for name, content in files.items():
        written(f"model/{name}", content)

    def case() -> None:
        model = rf.load_model("model")
        window = model.card.window
        if model.classes and window.length <= 4096 and getattr(model.feature.params, "method", "emd") == "emd":
            model.predict(np.random.default_rng(0).normal(size=2048) + np.pad(9 * TONE, 992), window.sample_rate)

    return case


def model_folder(rng: Random) -> Case:
    files = sound_model(rng.choice(MODELS.kinds()))
    card = json.loads(files[CARD])
    changes = [{CARD: as_json(card, rng, list(card))} for _ in range(3)] + [
        {WEIGHTS: mutate_bytes(files[WEIGHTS], rng)}
    ]
    changes.append(
        {CARD: json.dumps(card | {"classes": ["a", "b", "c"], "task": card["task"] | {"outputs": 3}}).encode()}
    )
    for section, registry, kind in (("settings", MODELS, "kind"), ("feature_settings", FEATURES, "feature_kind")):
        settings = card[section] | strained(registry[card[kind]].Params, rng, varies=False)
        changes.append({CARD: json.dumps(card | {section: settings}).encode()})
    return load_and_predict(files | rng.choice(changes))


# Running

MAKERS = [recipe_text, recipe_values, recipe_extends, recipe_set, recipe_signals, recipe_models]
MAKERS += [wav, sigmf, numpy, matlab, hdf5, digital_rf, pytorch, text, names, labels, model_folder]
PARSERS = {maker.__name__: maker for maker in MAKERS}


def prepared(parser: str, seed: int, number: int, root: Path) -> Case:
    """Write a case's files in a fresh folder, which becomes the current one."""
    shutil.rmtree(root / "case", ignore_errors=True)
    (root / "case").mkdir()
    os.chdir(root / "case")
    return PARSERS[parser](Random(f"{parser} {seed} {number}"))


def limit_memory() -> None:
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + 4 * MEMORY_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def outcome_of(parser: str, seed: int, number: int, root: Path) -> str:
    """`accepted`, `refused` or the fault. A timer that runs out ends the process."""
    case, before, outcome = prepared(parser, seed, number, root), peak_bytes(), "accepted"
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    signal.alarm(WALL_SECONDS)
    try:
        case()
    except rf.InputError as error:
        outcome = "out of memory" if isinstance(error.__context__, MemoryError) else "refused"
    except Exception as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        outcome = f"{type(error).__name__} in {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.alarm(0)
    return "out of memory" if peak_bytes() - before > MEMORY_BYTES else outcome


def fuzz(parser: str, seed: int, seconds: float, root: Path) -> dict[int, str]:
    """Each case's outcome. They run in a process of their own, which is replaced after a fault."""
    outcomes: dict[int, str] = {}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), limit_memory) as worker:
            while time.monotonic() < end:
                number = len(outcomes)
                try:
                    outcomes[number] = worker.submit(outcome_of, parser, seed, number, root).result()
                except BrokenProcessPool:
                    outcomes[number] = "crashed or hung"
                if outcomes[number] not in ("accepted", "refused"):
                    break
    return outcomes


def warm_up(root: Path) -> None:
    """Run the sound samples, so that no case is charged for importing or compiling."""
    os.chdir(root)
    for kind in MODELS.kinds():
        load_and_predict(sound_model(kind))()
    for sections in SECTIONS:
        load_and_plan(as_yaml(PLAIN | sections), [], times_models=True)()
    rf.emd(TONE.real)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", default=list(PARSERS), help=f"Default: {', '.join(PARSERS)}.")
    options.add_argument("--seconds", type=float, default=240, help="For all the parsers together.")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--case", type=int)
    given, root, faults = options.parse_args(), Path(tempfile.mkdtemp(prefix="fuzz")), 0
    torch.set_num_threads(1)  # a pool of threads does not survive a fork
    warnings.simplefilter("ignore")
    if given.case is not None:
        print(f"Its files are in {root / 'case'}.")
        prepared(given.parsers[0], given.seed, given.case, root)()
        return
    warm_up(root)
    for parser in given.parsers:
        outcomes = fuzz(parser, given.seed, given.seconds / len(given.parsers), root)
        counts = Counter(outcomes.values())
        print(f"{parser}: {len(outcomes):,} cases, {counts.pop('accepted', 0):,} accepted", flush=True)
        counts.pop("refused", 0)
        for fault, count in counts.items():
            print(f"  {count} x {fault}: cases {[number for number in outcomes if outcomes[number] == fault][:4]}")
        faults += counts.total()
    shutil.rmtree(root)
    sys.exit(f"{faults} faults." if faults else 0)


if __name__ == "__main__":
    main()
