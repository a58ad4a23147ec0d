import json

import pytest
from jsonschema import Draft7Validator

from rffactory.core.registry import SIGNALS
from rffactory.recipe.draft import BUNDLED, recipe_files
from rffactory.recipe.json_schema import BUNDLED_SCHEMA
from rffactory.recipe.yaml_text import parse_yaml
from support import CHECKOUT, cli, write

PLUGIN = """
import rffactory as rf

@rf.register("signal")
class Warble:
    class Params(rf.SignalParams):
        swing: rf.Hertz = 10e3
        shape: complex = 1j

    generate = None
"""


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(json.loads(BUNDLED_SCHEMA.read_text("utf-8")))


def data(text):
    return parse_yaml(text, "")[0]


def test_the_bundled_copy_is_up_to_date_and_a_schema(validator):
    assert BUNDLED_SCHEMA.read_text("utf-8") == cli("schema").stdout, "Run `make reference`."
    Draft7Validator.check_schema(validator.schema)


@pytest.mark.parametrize(
    "file", recipe_files(BUNDLED) + recipe_files(CHECKOUT / "benchmarks"), ids=lambda one: one.stem
)
def test_it_accepts_our_recipes(validator, file):
    validator.validate(data(file.read_text("utf-8")))


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("length: 1024", "length", "lenght"),
        ("length: 1024", "1024", "8"),
        ("sample_rate: 2.4 MS/s", "MS/s", "ms/z"),
        ("preset: cabled", "cabled", "cable"),
        ("classes: {a: {simulate: tone}}", "tone", "tome"),
        ("classes: {a: {simulate: tone, duration: 5 µs}}", "µs", "kHz"),
        ("classes: {a: {simulate: fsk, deviation: 1k}}", "fsk", "psk"),
        ("classes: {a: {simulate: psk, order: {grid: [2, 4]}}}", "grid", "grod"),
        ("classes: {a: {simulate: psk, rolloff: {uniform: [0.1, 1]}}}", "1]", "2]"),
        ("classes: {a: {simulate: psk, rolloff: {uniform: [0.1, 1]}}}", "1]", "1, 1]"),
        ("classes: {a: {simulate: fsk, one_of: [{bt: 1}, {bt: null}]}}", "bt: 1", "bandwidth: 1"),
        ("classes: {a: {examples: null}, b: null}", "examples", "exmples"),
        ("classes: {a: {recordings: 007, duration: {max: 1 s}}}", "duration: {max: 1 s}", "period: 1 s"),
        ("classes: {a: {components: [{simulate: tone, gain_db: -3 dB}]}}", "gain_db: -3 dB", "weight: 3"),
        ("classes: {a: {background: true, recordings: [a, b], weight: 2}}", "true", "sometimes"),
        ("labels: {recordings: a, from: csv, clean: false}", "csv", "tsv"),
        ("noise: [white, {kind: coloured, exponent: 2, weight: 2}]", "white", "wite"),
        ("noise: {recordings: a, time: [0, 1]}", "time: [0, 1]", "clean: true"),
        ("channel: [cabled, {kind: fading, profile: [epa, eva]}]", "eva", "ava"),
        ("receiver: {kind: quantize, bits: 4}", "quantize", "clipping"),
        ("snr_db: {from: 0, to: 9, step: 3}", ", step: 3", ""),
        ("snr_db: [clean, 0]", "clean", "loud"),
        ("split: {train: 0.8, test: {day: [3, 4]}}", "test", "tset"),
        ("views: {v: {signals: {phase: null}}}", "phase", "faze"),
        ("features: {a: iq, b: {n_fft: 64, keep: false}}", "iq", "qi"),
        ("models: {a: {epochs: 3}}", "epochs", "epoch"),
        ("models: {a: {kind: mlp, epochs: 3}}", "mlp", "svm"),
        ("models: {a: {kind: vit, augment: crop, betas: [0.9, 0.99]}}", "0.99", "1"),
        ("sweeps: {s: {model: a, settings: {start.patch: [8, 16]}}}", "patch", "pitch"),
        ("schedule: {cron: '@daily', timezone: UTC}", "timezone", "zone"),
    ],
)
def test_it_tells_a_line_from_the_same_with_a_mistake(validator, text, right, wrong):
    validator.validate(data(text))
    assert not validator.is_valid(data(text.replace(right, wrong)))


def test_it_has_the_plugins_that_are_named(validator, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(SIGNALS), "added", {})
    monkeypatch.setattr("rffactory.core.plugins.loaded", {})
    monkeypatch.syspath_prepend(tmp_path)
    recipe = data("classes: {a: {simulate: warble, swing: [1 kHz, 2 kHz], shape: 2j}}")
    printed = cli("schema", "--plugin", write(tmp_path, PLUGIN, "parts.py")).stdout
    Draft7Validator(json.loads(printed)).validate(recipe)
    assert not validator.is_valid(recipe)
