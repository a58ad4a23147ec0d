"""The signals that send points of a constellation, each through a receiver that shares no code with it."""

import numpy as np
import pytest
from scipy import signal

import rffactory as rf


def matched(kind, symbols=3700, **settings):
    """Two samples a symbol after the ideal matched filter, from a second at 20 kS/s."""
    iq = rf.simulate(kind, sample_rate=20_000, length=20_000, symbol_rate=symbols, rolloff=0.25, phase=0, **settings)
    edge = np.clip((np.abs(np.fft.fftfreq(len(iq), symbols / 20_000)) - 0.375) / 0.25, 0, 1)
    return signal.resample(np.fft.ifft(np.fft.fft(iq) * np.cos(np.pi / 2 * edge)), 2 * symbols)[80:-80]


def assert_lands_on(points, constellation):
    """Every point is near one of the constellation's, whatever the gain, and all of those are used."""
    constellation = np.ravel(constellation)
    points = points * np.abs(constellation).max() / np.quantile(np.abs(points), 0.998)
    nearest = constellation[np.abs(points[:, None] - constellation).argmin(axis=1)]
    gain = np.vdot(nearest, points).real / np.vdot(nearest, nearest).real
    assert np.abs(points / gain - nearest).max() < 0.02 * np.abs(constellation).max()
    assert set(nearest) == set(constellation)


@pytest.mark.parametrize(
    ("settings", "levels"), [({"order": 2}, [0, 1]), ({"order": 8}, range(8)), ({"bipolar": True}, [-3, -1, 1, 3])]
)
def test_ask_lands_on_its_levels(settings, levels):
    assert_lands_on(matched("ask", **settings)[::2], levels)


@pytest.mark.parametrize(("order", "side", "corner"), [(16, 4, 0), (32, 6, 1), (64, 8, 0), (128, 12, 2), (256, 16, 0)])
def test_qam_lands_on_a_square_less_its_corners(order, side, corner):
    levels = range(1 - side, side, 2)
    points = [complex(i, q) for i in levels for q in levels if min(abs(i), abs(q)) < side - 2 * corner]
    assert len(points) == order
    assert_lands_on(matched("qam", order=order)[::2], points)


@pytest.mark.parametrize(
    "rings",
    [
        [(1, 4, 45), (2.85, 12, 15)],
        [(1, 4, 45), (2.84, 12, 15), (5.27, 16, 0)],
        [(1, 8, 22.5), (2.2, 16, 11.25), (3.6, 20, 9), (5.2, 20, 9)],
    ],
)
def test_apsk_lands_on_dvbs_rings(rings):
    points = [r * np.exp(1j * np.radians(first + 360 * k / count)) for r, count, first in rings for k in range(count)]
    assert_lands_on(matched("apsk", order=len(points))[::2], points)


def test_128apsk_has_dvbs_share_of_points_on_each_ring():
    radii = np.abs(matched("apsk", order=128)[::2])
    radii *= 3.819 / np.quantile(radii, 1 - 24 / 128)
    counts, _ = np.histogram(radii, [0.95, 1.05, 1.66, 1.77, 2.07, 2.17, 2.63, 2.8, 3.77, 3.87])
    assert counts[::2].sum() == len(radii)
    np.testing.assert_allclose(counts[::2] / len(radii), np.array([16, 16, 16, 32, 48]) / 128, atol=0.03)


def test_oqpsk_has_q_half_a_symbol_behind_i():
    halves = matched("oqpsk")
    assert_lands_on(halves[::2].real + 1j * halves[1::2].imag, [1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
    assert np.abs(halves).min() > 0.5 * np.abs(halves).mean()  # QPSK passes through zero


@pytest.mark.parametrize("kind", ["qam", "oqpsk", "gmsk"])
def test_timing_moves_the_symbol_clock(kind):
    early, late = (rf.simulate(kind, sample_rate=8, length=800, symbol_rate=1, timing=one) for one in (0, 3 / 8))
    np.testing.assert_allclose(late[:700] / late[0], early[3:703] / early[3], atol=1e-4)


@pytest.mark.parametrize("n_fft", [128, 200, 211, 101])  # its own rate, then by FFT, and by a filter up and down
def test_ofdm_lands_on_its_constellation_at_any_rate(n_fft):
    iq = rf.simulate("ofdm", sample_rate=n_fft * 1e3, length=40 * n_fft, spacing=1e3, prefix=1, order=16, phase=0)
    grid = np.fft.fft(np.roll(iq.reshape(20, -1)[:, n_fft // 2 :][:, :n_fft], n_fft // 2, axis=1))[:, np.r_[-32:32]]
    assert_lands_on(grid.ravel(), [complex(i, q) for i in (-3, -1, 1, 3) for q in (-3, -1, 1, 3)])


def test_ofdm_can_carry_the_primary_synchronisation_of_lte():
    iq = rf.simulate("ofdm", sample_rate=128e3, length=20 * 128, spacing=1e3, subcarriers=72, prefix=0, sync_every=5)
    middle, n = np.fft.fft(iq.reshape(20, 128))[:, np.r_[-31:0, 1:32]], np.arange(62)
    standard = np.exp(-1j * np.pi * np.outer([25, 29, 34], np.where(n < 31, n * (n + 1), (n + 1) * (n + 2))) / 63)
    match = np.abs(middle @ standard.conj().T).max(axis=1) / np.linalg.norm(middle, axis=1) / 62**0.5
    assert np.diff(np.flatnonzero(match > 0.9999)).tolist() == [5, 5, 5]
    with pytest.raises(rf.InputError, match="63 `subcarriers`"):
        rf.simulate("ofdm", sample_rate=128e3, length=128, spacing=1e3, subcarriers=62, sync_every=5)


@pytest.mark.parametrize("order", [2, 4, 8])
@pytest.mark.parametrize("symbols", [2000, 3700])  # the second gives 5.405 samples per symbol
def test_psk_through_a_matched_filter_lands_on_its_constellation(order, symbols):
    iq = rf.simulate("psk", sample_rate=20_000, length=20_000, order=order, symbol_rate=symbols, phase=0)
    edge = np.clip((np.abs(np.fft.fftfreq(len(iq), symbols / 20_000)) - 0.325) / 0.35, 0, 1)
    matched = np.fft.ifft(np.fft.fft(iq) * np.cos(np.pi / 2 * edge))
    points = signal.resample(matched, symbols * 8)[::8][20:-20]
    nearest = np.rint(np.angle(points) / (2 * np.pi) * order)
    assert np.abs(points - np.exp(2j * np.pi * nearest / order)).max() < 0.05
    assert len(np.unique(nearest % order)) == order
