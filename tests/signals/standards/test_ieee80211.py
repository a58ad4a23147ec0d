import numpy as np
import pytest

import rffactory as rf
from rffactory.signals.standards.ieee80211 import MODES, packet, packet_length

ANNEX_G = (
    bytes.fromhex("0402002e006008cd37a60020d6013cf1006008ad3baf0000")
    + b"Joy, bright spark of divinity,\nDaughter of Elysium,\nFire-insired we trea"
    + bytes.fromhex("da5799ed")
)


def test_the_annex_g_packet_has_the_printed_samples():
    iq = packet(ANNEX_G, MODES[5], seed=0b1011101)
    printed = {0: 0.023 + 0.023j, 1: -0.132 + 0.002j, 160: -0.055 + 0.023j, 161: 0.012 - 0.098j, 321: 0.033 - 0.044j}
    printed |= {402: 0.011 - 0.100j, 561: -0.099 - 0.048j, 801: 0.029 + 0.025j, 880: -0.006 + 0.005j}
    assert len(iq) == 881
    np.testing.assert_allclose(iq[list(printed)], list(printed.values()), atol=7.1e-4)


def test_the_annex_g_packet_equals_the_whole_table(recordings):
    table = np.load(recordings / "wifi/npy/ieee_full_packet_test_case.npy")
    later_edition = ANNEX_G[:-4] + bytes.fromhex("673321b6")  # which corrects the checksum
    np.testing.assert_allclose(packet(later_edition, MODES[5], seed=0b1011101), table, atol=7.2e-4)


@pytest.mark.parametrize(
    ("rate", "data_bits", "points"),
    [(3, 24, 2), (4.5, 36, 2), (6, 48, 4), (9, 72, 4), (12, 96, 16), (18, 144, 16), (24, 192, 64), (27, 216, 64)],
)
def test_each_rate_has_its_length_and_constellation(rate, data_bits, points):
    iq = rf.simulate("its_g5", sample_rate=10e6, length=60_000, data_rate=rate, payload=2000, gap=1, aligned=True)
    symbols = -(-(22 + 8 * 2000) // data_bits)
    assert np.flatnonzero(iq)[-1] == 400 + 80 * symbols
    cells = np.fft.fft(iq[400:][: 80 * symbols].reshape(-1, 80)[:, 16:])
    data = cells[:, [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15]] / cells[0, 7]
    assert len(np.unique(data.round(2) + 0.0)) == points


@pytest.mark.parametrize("size", [1, 14, 15, 100, 4095])
def test_a_packets_length_is_known_without_making_it(size):
    assert [packet_length(size, mode) for mode in MODES] == [len(packet(bytes(size), mode, seed=1)) for mode in MODES]
