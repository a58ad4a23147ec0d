import binascii

import numpy as np
import py3gpp
import pytest
from py3gpp.nrPDSCHDMRS import PDSCHDMRScinit
from scipy import signal

import rffactory as rf
from rffactory.signals import lte_v2x, nr_v2x
from rffactory.signals.cores.symbols import constellation
from rffactory.signals.standards.sidelink import Carrier, gold
from support import likeness, mean_power

MODEM_WORD = bytes.fromhex("40e26800")


def rng():
    return np.random.default_rng(0)


def demodulate(iq, carrier, start=0):
    """The first 13 symbols of an LTE subframe, by the defining sum."""
    n_fft = carrier.n_fft
    firsts = start + np.cumsum(carrier.prefixes[0] + n_fft)[:13] - n_fft
    waves = np.exp(
        -2j * np.pi * np.outer(np.arange(n_fft), np.arange(12 * carrier.blocks) - 6 * carrier.blocks + 0.5) / n_fft
    )
    return iq[firsts[:, None] + np.arange(n_fft)] @ waves


def test_the_lte_control_channel_has_the_modems_bits():
    assert binascii.crc_hqx(MODEM_WORD, 0) == 0x224E
    assert np.packbits(lte_v2x.control_bits(MODEM_WORD)).tobytes().hex().startswith("1f11d488")


def matches(capture, grid, carrier, symbols):
    """For each symbol, the best correlation of our samples with the capture's, within a prefix of their place."""
    ours, ends = carrier.frame(grid, 0).iq, np.cumsum(carrier.prefixes[0] + carrier.n_fft)
    spans = [np.arange(ends[symbol] - carrier.n_fft, ends[symbol]) for symbol in symbols]
    fine = [signal.resample(samples, 4 * len(samples)) for samples in (ours, capture[: len(ours) + 200])]
    return [max(likeness(fine[0][4 * span], fine[1][4 * span + lag]) for lag in range(-200, 200)) for span in spans]


def test_lte_reference_symbols_and_control_match_a_real_modem(recordings):
    capture = np.fromfile(next(recordings.glob("lte_v2x/*qc9150*")), np.complex64)
    carrier = lte_v2x.Params().carrier
    # The cyclic shift of the control channel's reference is the one choice that the control word does not fix.
    grids = [lte_v2x.transmission(MODEM_WORD, 20, 0, shift, 4, rng()) for shift in (0, 3, 6, 9)]
    found = [min(matches(capture, np.pad(own, [(0, 0), (240, 120)]), carrier, lte_v2x.REFERENCE)) for own in grids]
    assert max(found) > 0.9
    ours, heard = grids[np.argmax(found)][:, :24], demodulate(capture, carrier)[:, 240:264]
    assert min(likeness(heard[symbol], ours[symbol] * heard[2] / ours[2]) for symbol in lte_v2x.DATA) > 0.9


@pytest.mark.parametrize(("name", "bandwidth", "identity"), [("p50_c252", 10e6, 252), ("p100_c335", 20e6, 335)])
def test_lte_synchronisation_equals_another_generators(recordings, name, bandwidth, identity):
    capture = np.fromfile(next(recordings.glob(f"lte_v2x/*{name}*")), np.complex64)
    carrier, ours = lte_v2x.Params(bandwidth=bandwidth).carrier, lte_v2x.sync_subframe(identity, rng())
    theirs = demodulate(capture, carrier)[:, 6 * carrier.blocks - 36 :][:, :72]
    assert min(likeness(ours[symbol], theirs[symbol]) for symbol in (1, 2, 4, 6, 9, 11, 12)) > 0.99


def test_an_lte_subframe_has_negated_prefixes_a_guard_and_single_carrier_data():
    iq = rf.simulate("lte_v2x", sample_rate=15.36e6, length=15360, order=16, aligned=True)
    np.testing.assert_allclose(iq[:80], -iq[1024:1104], atol=1e-5)
    assert np.flatnonzero(iq)[-1] == 15360 - 1096 - 1
    cells = demodulate(iq, lte_v2x.Params().carrier)
    assert len(np.unique((np.fft.ifft(cells[0, 24:], norm="ortho") / abs(cells[2, 24])).round(2))) == 16
    assert mean_power(cells[2, :24]) / mean_power(cells[2, 24:]) == pytest.approx(2, rel=1e-3)


def test_sequences_and_constellations_equal_py3gpps():
    bits = rng().integers(2, size=2400)
    for order, name in {4: "qpsk", 16: "16qam", 64: "64qam", 256: "256qam"}.items():
        values = bits.reshape(-1, order.bit_length() - 1) @ 2 ** np.arange(order.bit_length() - 1)[::-1]
        np.testing.assert_allclose(constellation(order)[values], py3gpp.nrSymbolModulate(bits, name), atol=1e-6)
    for seed in (1, 510, 2**31 - 1):
        assert np.array_equal(gold(seed, 500), py3gpp.nrPRBS(seed, 500))
    for sector, group in ((0, 0), (1, 335), (0, 200)):
        grid = nr_v2x.sync_slot(336 * sector + group, rng())
        assert np.array_equal(grid[1, 2:129], np.roll(py3gpp.nrPSS(sector), -22))
        assert np.array_equal(grid[4, 2:129], py3gpp.nrSSS(3 * group + sector))


def test_an_nr_slot_has_py3gpps_reference_signals_and_repeats_its_first_symbol():
    def theirs(identity, symbol, count):
        bits = py3gpp.nrPRBS(PDSCHDMRScinit(14, 7, symbol, identity, 0) % 2**31, 2 * count)
        return py3gpp.nrSymbolModulate(bits, "qpsk")

    grid = nr_v2x.data_slot(nr_v2x.Params(bandwidth=20e6, references=3, order=64), 7, (99, 4321), rng())
    np.testing.assert_allclose(grid[6, :600:2], theirs(4321, 6, 300), atol=1e-6)
    np.testing.assert_allclose(grid[1, 120:600:2], theirs(4321, 1, 300)[60:], atol=1e-6)
    np.testing.assert_allclose(grid[2, 1:120:12], theirs(99, 2, 30)[::3], atol=1e-6)
    assert np.array_equal(grid[0], grid[1])
    assert not grid[:, 600:].any()


@pytest.mark.parametrize(
    ("bandwidth", "spacing", "n_fft", "prefixes"),
    [(10, 15, 1024, (80, 72)), (20, 15, 2048, (160, 144)), (10, 30, 512, (44, 36)), (50, 30, 2048, (176, 144))],
)
def test_nr_numerology_and_waveform_equal_py3gpps(bandwidth, spacing, n_fft, prefixes):
    params = nr_v2x.Params(bandwidth=bandwidth * 1e6, spacing=spacing * 1e3, radio_frequency=5.895e9 + 5e3)
    carrier, grid = params.carrier, nr_v2x.data_slot(params, 0, (1, 2), rng())
    assert (carrier.n_fft, *carrier.prefixes[0, :2]) == (n_fft, *prefixes)
    assert sum(map(carrier.slot_length, range(carrier.slots))) == carrier.sample_rate / 1000
    config = py3gpp.nrCarrierConfig(NSizeGrid=carrier.blocks, SubcarrierSpacing=spacing)
    theirs, info = py3gpp.nrOFDMModulate(config, grid.T.astype(complex), CarrierFrequency=params.radio_frequency)
    assert info["Nfft"] == n_fft
    assert likeness(carrier.frame(grid, 0).iq, theirs) > 0.99999


def test_at_60_khz_only_every_other_slot_has_a_long_prefix():
    assert [Carrier(24, 60e3).slot_length(slot) for slot in range(4)] == [7688, 7672, 7688, 7672]
