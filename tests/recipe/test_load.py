import pytest

from rffactory.build.stages import stages_of
from rffactory.core.errors import InputError
from rffactory.recipe.load import load_recipe
from support import write

BASE = """\
name: base
sample_rate: 250 kHz
length: 1024
classes:
  pager: {simulate: fsk, symbol_rate: 1200, deviation: 4.5 kHz}
  off: {background: true}
models:
  cnn: {kind: compact_cnn, features: spec, epochs: 3}
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("length:", "lenght:", r":3: lenght: .*Did you mean 'length'"),
        ("fsk,", "16-QAM,", r":5: classes.pager.simulate: .*Write qam, with `order: 16`"),
        ("fsk,", "fskk,", r":5: classes.pager.simulate: .*Did you mean 'fsk'"),
        ("simulate", "simulat", r":5: classes.pager.simulat: .*Did you mean 'simulate'"),
        ("deviation", "deviaton", r":5: classes.pager.deviaton: .*Did you mean 'deviation'"),
        (", deviation: 4.5 kHz", "", r":5: classes.pager.deviation: is required"),
        ("4.5 kHz", "4.5 ms", r":5: classes.pager.deviation: cannot read '4.5 ms'"),
        ("4.5 kHz", "{uniform: [1 kHz, 200 kHz]}", r":5: classes.pager: the signal spans"),
        ("4.5 kHz", "{unifrom: [1, 2]}", r"deviation: .*Did you mean 'uniform'"),
        ("4.5 kHz", "{uniform: [2, 1]}", r"deviation: the bounds are the wrong way round"),
        ("4.5 kHz", ".nan", r"deviation: must be"),
        ("250 kHz", "2,4 MHz", r":2: sample_rate: the comma"),
        ("1024", "-5", r":3: length: must be greater than or equal to 16"),
        ("1024", "1e12", r":3: length: must be less than"),
        ("off", "Unknown", r":6: classes.Unknown: .*another name"),
        ("  off:", "  pager:", r':6: duplicate key "pager"'),
        ("name: ", "name:\N{NO-BREAK SPACE}", r"no-break spaces"),
        ("  off:", "\toff:", r":6: a tab"),
        ("features: spec", "features: spek", r":8: models.cnn.features: .*Did you mean 'spec'"),
        ("cnn:", "../cnn:", r":8: models.../cnn: .*cannot be a name"),
        ("name: base", "name: ../base", r":1: name: .*cannot be a name"),
        ("name: base", "split: {train: 0.8, test: 0.4}", r":1: split: the shares add up to 1.2"),
        ("name: base", "schedule: {cron: '0 25 * * *'}", r":1: schedule.cron: '25' is not"),
        ("name: base", "channel: [quantize]", r":1: channel.0: quantize belongs under `receiver`"),
        ("name: base", "features: {spec: {n_fft: 2048}}", r":1: features.spec: n_fft is 2048"),
        ("name: base", "extends: recipe.yaml", r":1: extends: .*circle"),
        ("name: base", "name: !!python/object/apply:os.getcwd []", r":1: the tag"),
        ("epochs: 3", "start: cnn", r":8: models.cnn.start: .*circle"),
        ("epochs: 3", "labelled: 0.9", r":8: models.cnn.labelled: .*only 0.8"),
        ("epochs: 3", "ignore: {kind: tone, weight: 3}", r":8: models.cnn.ignore: .*no `weight`"),
        ("name: base", "overlaps: {count: 0, signals: {a: {simulate: tone}}}", r":1: overlaps.count: must be greater"),
        ("name: base", "channel: [fadeing]", r":1: channel.0.kind: .*Did you mean 'fading'"),
        ("epochs: 3", "view: loud", r":8: models.cnn.view: there is no view"),
        ("epochs: 3", "per_snr: true, snr_db: {uniform: [0, 1]}", r":8: models.cnn: .*list of levels"),
        ("compact_cnn", "template_cnn", r":8: models.cnn: .*kind: iq"),
        ("compact_cnn", "vit_mae, patch: 64", r":8: models.cnn: .*too small to mask"),
        ("epochs: 3}", "}\n  b: {kind: vit, start: cnn}", r":9: models.b.start: vit can start from vit or vit_mae"),
        (
            "compact_cnn, features: spec, epochs: 3}",
            "vit_mae}\n  b: {kind: vit, start: cnn, depth: 2}",
            r":9: models.b.depth: must be 12",
        ),
        (
            "name: base",
            "sweeps: {s: {model: cnn, settings: {widht: [4]}}}",
            r":1: sweeps.s.settings.widht: .*mean 'width'",
        ),
        ("name: base", "sweeps: {s: {model: cnn, settings: {start.epochs: [4]}}}", r":1: .*has no `start`"),
        ("name: base", "only: cn", r":1: only: .*Did you mean 'cnn'"),
        ("name: base", "views: {v: {signals: {frequncy: 1}}}", r":1: views.v.signals.frequncy: .*mean 'frequency'"),
        ("name: base", "views: {v: {signals: {frequency: 1M}}}", r":1: views.v.signals: the signal spans"),
        ("name: base", "a: &a [*a, *a]", r"too deeply"),
        ("name: base", 'name: "\\U99999999"', r"not valid YAML"),
        ("name: base", "%YAML 1.9\n---", r"not valid YAML"),
        ("name: base", "seed: !!int ''", r"not valid YAML"),
        ("name: base", "extends: ~no-such-user", r":1: extends: .*no such home folder"),
        ("name: base", 'labels: "a\\0b"', r":1: labels: .*character that none may"),
        ("name: base", "noise: {recordings: %s}" % ("x" * 300), r":1: noise.recordings: .*too long for a path"),
        ("250 kHz", "1e-300", r":2: sample_rate: must be greater"),
        ("4.5 kHz", "1, frequency: 1e308", r":5: classes.pager.frequency: must be less"),
        ("4.5 kHz", "1, spreading: {uniform: [1, 13]}", r":5: classes.pager.spreading: must be 1, 7, 11 or 13"),
    ],
)
def test_a_mistake_gives_the_file_the_line_the_key_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"recipe.yaml.*{message}"):
        load_recipe(write(tmp_path, BASE.replace(old, new)))


@pytest.mark.parametrize(
    "typed",
    [
        BASE.replace("\n", "\r\n").encode(),
        BASE.encode("utf-8-sig"),
        BASE.encode("utf-16"),
        BASE.replace("250 kHz", "250e3").replace("fsk", "FSK").replace("sample_rate", "Sample-Rate").encode(),
    ],
)
def test_a_recipe_as_people_save_it_is_the_same_recipe(tmp_path, typed):
    (tmp_path / "typed.yaml").write_bytes(typed)
    one, other = (stages_of(load_recipe(file)) for file in (write(tmp_path, BASE), tmp_path / "typed.yaml"))
    assert [one[key].version for key in one if key != "report"] == [
        other[key].version for key in one if key != "report"
    ]


def test_left_out_settings_give_a_model_and_class_names_stay_text(tmp_path):
    recipe = load_recipe(write(tmp_path, BASE.partition("models")[0].replace("pager", "007")))
    assert list(recipe.design.classes) == ["007", "off"]
    assert (recipe.models["best"].kind, recipe.features["spec"].transform.kind) == ("compact_cnn", "spectrogram")


def test_a_label_that_looks_like_a_number_stays_as_typed(tmp_path):
    recipe = load_recipe(write(tmp_path, BASE.replace("{background: true}", "{recordings: a.csv, label: 433.90}")))
    assert recipe.design.recorded()[0][1].choice.label == "433.90"
