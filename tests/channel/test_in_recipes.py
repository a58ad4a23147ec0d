"""Impairments in a dataset: presets, a class's own, the table and the audit."""

import numpy as np
import pytest
from scipy import stats

import rffactory as rf
from rffactory.core.errors import SettingError
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.render import Renderer
from rffactory.dataset.table import Drawer, make_table
from rffactory.recipe.design import parse_design
from rffactory.recipe.yaml_text import parse_yaml
from support import RATE, carrier, decibels, likeness, mean_power, peak_hz, run, share_in_boxes, statuses

HEAD = "sample_rate: 250 kHz\nlength: 2048\nexamples_per_class: 20\n"
TONE = "classes: {a: {simulate: tone, frequency: 31250}}\n"
QPSK = "simulate: psk, order: 4, symbol_rate: 25k, frequency: {uniform: [30k, 80k]}"


def design_of(text):
    return parse_design(parse_yaml(HEAD + text, "test")[0])


def unbuilt(text, view=None):
    """The table, the examples and their renderer."""
    design, catalog = design_of(text), Catalog.load(None)
    drawer = Drawer(design, design.views[view] if view else design.conditions, catalog, {})
    examples = [one for label, spec in design.classes.items() for one in drawer.examples_of(label, range(spec.count))]
    return make_table(drawer), examples, Renderer(design, catalog, None)


@pytest.mark.parametrize("real", ["false", "true"])
def test_a_preset_with_all_else_added_passes_the_audit(tmp_path, real):
    text = f"""{HEAD}real: {real}
classes:
  modem: {{{QPSK}, impairments: [cabled, spectral_inversion]}}
  pulses: {{simulate: lfm, bandwidth: 20k, duration: 1 ms, period: 3 ms, frequency: {{uniform: [30k, 80k]}}}}
  nothing: {{background: true}}
preset: over_the_air
channel: [clipping, flat_fading, shadowing]
receiver: [ripple, clipping, {{kind: interference, offset: 20k}}]
"""
    outcome = run(tmp_path, text, "--until", "mixed")
    checks = ("nothing_silent_or_broken", "snr_matches_label", "energy_in_bursts", "no_shortcut")
    assert {statuses(outcome)[name] for name in checks} == {"passed"}
    dataset = rf.open_dataset(outcome["folder"])
    alone = [dataset.renderer.mixed(one, dataset.renderer.raw(one).iq) for one in map(dataset.example, range(60))]
    assert np.array_equal(dataset.mixed, alone)
    assert "flat_fading.k_db" not in dataset.view(preset="cabled").examples


def test_every_draw_of_a_preset_is_a_column_and_added_steps_change_none():
    table, examples, _ = unbuilt(TONE + "preset: over_the_air")
    drawn = sum(len(step["parameters"]) for step in examples[0].components[0].channel + examples[0].receiver)
    columns = table.filter(like=".")
    assert columns.shape[1] == drawn
    assert list(columns.loc[:, columns.nunique() == 1]) == ["shadowing.deviation_db", "agc.max_gain_db"]
    assert not table["iq_imbalance.gain_db"].equals(table["receiver.iq_imbalance.gain_db"])
    more = unbuilt(TONE + "preset: over_the_air\nchannel: {kind: clipping, headroom_db: [1, 2]}")[0]
    assert more.drop(columns="clipping.headroom_db").equals(table)
    assert unbuilt(TONE + "channel: over_the_air\nreceiver: over_the_air")[0].equals(table)
    assert unbuilt(TONE + "preset: cabled\nviews: {air: {preset: over_the_air}}", "air")[0].equals(table)


@pytest.mark.parametrize(("rate", "length"), [(1e-3, 16), (1e12, 16), (1e-3, 2**24), (1e12, 2**24)])
def test_a_preset_loads_at_any_rate_and_length(rate, length):
    text = {"sample_rate": rate, "length": length, "classes": {"a": {"simulate": "tone"}}, "preset": "over_the_air"}
    steps = {step.kind: step for step in parse_design(text).conditions.channel}
    assert steps["frequency_offset"].parameters["offset"].values == pytest.approx((-rate / 1000, rate / 1000))


@pytest.mark.parametrize(
    ("step", "law"),
    [("{kind: shadowing, deviation_db: 5}", stats.norm(scale=5).cdf), ("{kind: flat_fading, doppler: 0}", None)],
)
def test_a_fade_changes_the_snr_by_what_the_table_says(step, law):
    table, examples, renderer = unbuilt(f"classes: {{a: {{simulate: tone, examples: 200}}}}\nchannel: {step}")
    parts = [renderer.parts(example, renderer.raw(example).iq) for example in examples]
    measured = np.array([decibels(mean_power(signal) / mean_power(noise)) for signal, noise in parts])
    np.testing.assert_allclose(measured, table["faded_snr_db"], atol=1e-3)
    rayleigh = lambda gain_db: 1 - np.exp(-(10 ** (gain_db / 10)))  # noqa: E731
    assert stats.kstest(measured - table["snr_db"], law or rayleigh).pvalue > 1e-3


def test_the_table_and_the_boxes_follow_offsets_and_inversion():
    table, examples, renderer = unbuilt("""
classes: {a: {simulate: tone, frequency: {uniform: [40k, 50k]}, impairments: {kind: frequency_offset, offset: 7k}}}
channel: [frequency_offset, {kind: spectral_inversion, inverted: [true, false]}, {kind: frequency_offset, offset: 20k}]
""")
    sign = np.where(table["spectral_inversion.inverted"], -1, 1)
    assert set(sign) == {-1, 1}
    np.testing.assert_allclose(table["low_hz"], sign * (table["frequency"] + 8e3) + 20e3)
    for example, low, turned in zip(examples, table["low_hz"], sign, strict=True):
        clip = renderer.raw(example)
        assert peak_hz(clip.iq) == pytest.approx(low, abs=RATE / 2048)
        assert share_in_boxes(clip.iq, clip.boxes) > 0.949  # what 8 bins hold of a tone midway between two
        assert np.add(example.slack_hz, low) == pytest.approx([68e3, 78e3] if turned > 0 else [-38e3, -28e3])


def test_a_transmitter_leaks_at_its_carrier_and_a_receiver_at_the_centre():
    text = (
        "classes: {a: {simulate: lfm, bandwidth: 40k, frequency: 62.5k, start: 1 ms, duration: 4 ms}}\nsnr_db: clean\n"
    )
    for section, where in (("channel", 62.5e3), ("receiver", 0)):
        _, [example, *_], renderer = unbuilt(text + f"{section}: {{kind: dc_offset, level_db: -6}}")
        assert peak_hz(renderer.mixed(example, renderer.raw(example).iq)) == where
    plain, passed = (unbuilt(text + more) for more in ("", "channel: {kind: clipping, headroom_db: 40}"))
    np.testing.assert_allclose(*(renderer.raw(examples[0]).iq for _, examples, renderer in (plain, passed)), atol=1e-5)


def test_a_hopper_passes_through_its_transmitter_in_place():
    link = "simulate: tone, frequency: 20k, duration: 1 ms, period: 2 ms, hop_channels: 4, hop_spacing: 30k"
    _, examples, renderer = unbuilt(f"classes: {{a: {{{link}, impairments: ripple}}}}\npreset: over_the_air")
    assert min(share_in_boxes(clip.iq, clip.boxes) for clip in map(renderer.raw, examples)) > 0.9


def test_interference_follows_the_signal_and_is_where_one_might_be_without_it():
    text = f"classes: {{a: {{{QPSK}}}, b: {{background: true}}}}\nreceiver: {{kind: interference, offset: -30k}}"
    table = unbuilt(text)[0].set_index("label")
    np.testing.assert_allclose(table["interference.frequency"]["a"], table["frequency"]["a"] - 30e3)
    assert stats.kstest(table["interference.frequency"]["b"], stats.uniform(0, 50e3).cdf).pvalue > 1e-3


OWN = "[{kind: iq_imbalance, gain_db: {uniform: [-2, 2]}, phase_deg: {uniform: [-10, 10]}}, phase_noise]"
RADIOS = f"classes: {{a: &radio {{{QPSK}, impairments: {OWN}}}, b: *radio}}\n"


def test_a_classs_own_values_are_drawn_once_and_survive_reseeding_and_scenes():
    def values(text, suffix=""):
        table = unbuilt(text)[0]
        return table.groupby(f"label{suffix}")[f"own.iq_imbalance.gain_db{suffix}"].agg(set).to_dict()

    own = values(RADIOS)
    assert len(own["a"]) == len(own["b"]) == 1
    assert own["a"] != own["b"]
    assert own == values(RADIOS + "generation: later") == values(RADIOS + "emitters: 2", "_2")
    assert own != values(RADIOS + "seed: 1")


def test_a_classs_ripple_is_the_same_everywhere_and_its_phase_noise_is_not():
    def shapes(step):
        radio = f"{{simulate: lfm, bandwidth: 200k, phase: 0, impairments: {step}}}"
        _, examples, renderer = unbuilt(f"classes: {{a: {radio}, b: {radio}}}\nemitters: 2\ngeneration: later")
        found = {"a": [], "b": []}
        for example in examples:
            for drawn, clip in zip(example.components, renderer.components(example), strict=True):
                found[drawn.label].append(clip.iq)
        return min(likeness(own[0], iq) for own in found.values() for iq in own), likeness(found["a"][0], found["b"][0])

    within, between = shapes("{kind: ripple, depth_db: 10}")
    assert between < 0.99 < 0.99999 < within
    assert shapes("{kind: phase_noise, linewidth: 100}")[0] < 0.9


def test_two_transmitters_of_one_modulation_are_told_apart_by_their_own_impairments_alone():
    def accuracy(classes):
        table, examples, renderer = unbuilt(classes + "snr_db: 20")
        rows = [renderer.mixed(example, renderer.raw(example).iq) for example in examples]
        rows = [iq * carrier(2048, -hz) for iq, hz in zip(rows, table["frequency"], strict=True)]
        cues, train = np.array([abs(np.mean(iq**2)) for iq in rows]), (table["split"] == "train").to_numpy()
        means = [cues[train & (table["label"] == label)].mean() for label in "ab"]
        return np.mean((abs(cues - means[1]) < abs(cues - means[0]))[~train] == (table["label"] == "b")[~train])

    skewed = "{%s, examples: 60, impairments: {kind: iq_imbalance, gain_db: %s, phase_deg: 0}}"
    assert accuracy(f"classes: {{a: {skewed % (QPSK, 0.5)}, b: {skewed % (QPSK, 4)}}}\n") > 0.95
    assert accuracy(f"classes: {{a: {skewed % (QPSK, 4)}, b: {skewed % (QPSK, 4)}}}\n") < 0.75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("receiver: spectral_inversion", "belongs under `channel`, where the boxes"),
        ("receiver: carrier_drift", "belongs under `channel`, where the boxes"),
        ("receiver: {kind: phase_noise, linewidth: {uniform: [1, 1k]}}", "out of their boxes"),
        ("channel: agc", "belongs under `receiver`"),
        ("channel: {kind: dc_offset, level_db: 0}", "counts as its signal"),
        ("channel: {kind: ripple, period: 10}", "Raise `period` to 1.953 kHz"),
        ("channel: {kind: clock_offset, ppm_per_s: 1e9}", "over 10%"),
        ("receiver: {kind: spur, frequency: 126k}", "holds only ±125 kHz"),
        ("receiver: {kind: interference, frequency: 0, offset: 0}", "Keep one"),
        ("receiver: {kind: gain_step, at: 1}", "past the end"),
        ("real: true\nchannel: spectral_inversion", "its own mirror image"),
        ("real: true\nreceiver: iq_imbalance", "no I and Q"),
        ("real: true\nreceiver: {kind: amplifier, phase_deg: 1}", "no phase to turn"),
        ("preset: over_the_air\nsnr_definition: {per: sum}", "preset: flat_fading changes a signal's SNR"),
        ("preset: cable", "Did you mean 'cabled'"),
        ("channel: {kind: cabled, bits: 4}", "a preset has no settings"),
        ("classes: {a: {simulate: tone, impairments: shadowing}}", "SNRs of its own"),
        ("classes: {a: {simulate: tone, impairments: spur}}", "belongs under `receiver`"),
        ("classes: {a: {background: true, impairments: ripple}}", "no clean signal"),
    ],
)
def test_what_cannot_be_right_is_refused(text, message):
    with pytest.raises(SettingError, match=message):
        design_of(text if text.startswith("classes") else TONE + text)
