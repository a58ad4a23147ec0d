"""One receiver for each standard, written from its text, decodes both real captures and our packets."""

import binascii

import numpy as np
import pytest
from scipy import signal

import rffactory as rf
from rffactory.core.window import Window
from rffactory.signals.base import complete, render

RATE = 10e6
ADVERTISING = (0x8E89BED6).to_bytes(4, "little")


def lsb_first(data):
    return [byte >> place & 1 for byte in data for place in range(8)]


def turns_after(iq, rate, symbol_rate, pattern):
    """Each symbol's turn of phase, from the end of the best match to a `pattern` of signs."""
    iq = signal.resample_poly(iq, round(10 * symbol_rate / 1e5), round(rate / 1e5))
    iq = signal.convolve(iq, signal.firwin(31, 0.15), "same")
    turns = np.angle(iq[10:] * iq[:-10].conj())
    start = signal.correlate(np.clip(turns, -1, 1), np.kron(pattern, np.eye(10)[0]), "valid").argmax()
    return turns[start::10][len(pattern) :]


def receive_ble(iq, rate, address, channel, symbol_rate=1e6, crc_start=b"\x55\x55\x55"):
    """The header and payload, and whether the CRC is right. The registers are as the Core specification draws them."""
    pattern = 2 * np.array(lsb_first(b"\xaa" + address)) - 1
    bits = (turns_after(np.pad(iq, 50), rate, symbol_rate, pattern) > 0).astype(int).tolist()
    if channel is not None:
        register = [1, *map(int, f"{channel:06b}")]
        for place in range(len(bits)):
            bits[place] ^= (out := register.pop())
            register.insert(0, out)
            register[4] ^= out
    end, register = 16 + 8 * int(np.packbits(bits[8:16], bitorder="little")[0]), lsb_first(crc_start)
    for bit in bits[:end]:
        register.insert(0, back := register.pop() ^ bit)
        for tap in (1, 3, 4, 6, 9, 10):
            register[tap] ^= back
    return np.packbits(bits[:end], bitorder="little").tobytes(), bits[end : end + 24] == register[::-1]


def receive_802154(iq, rate):
    """The frame, and whether its FCS is right. Half-sine O-QPSK is MSK, so the chips show in the turns of phase."""
    zero, eight = "11011001110000110101001000101110", "10001100100101100000011101111011"
    table = np.array([[int(chip) for chip in (row * 2)[32 - 4 * k :][:32]] for row in (zero, eight) for k in range(8)])

    def turns_of(chips):
        return np.where(chips[..., 1:] ^ chips[..., :-1] ^ np.arange(chips.shape[-1] - 1) % 2, -1, 1)

    turns = turns_after(np.pad(iq, 50), rate, 2e6, turns_of(table[[0] * 8 + [7, 10]].ravel()))
    nibbles = (turns[: len(turns) // 32 * 32].reshape(-1, 32)[:, 1:] @ turns_of(table).T).argmax(axis=1).tolist()
    size, *data = (low + 16 * high for low, high in zip(nibbles[::2], nibbles[1::2], strict=False))
    frame = bytes(data[:size])
    return frame, len(frame) == size > 2 and not binascii.crc_hqx(np.packbits(lsb_first(frame)).tobytes(), 0)


def captured(recordings, name):
    return np.fromfile(recordings / "bluetooth_zigbee" / f"{name}.dat", np.complex64)


@pytest.mark.parametrize(("name", "channel", "size"), [("BLE", None, 124), ("BLE_whitening", 0, 120)])
def test_the_ble_receiver_decodes_real_packets(recordings, name, channel, size):
    address = bytes.fromhex("7856341200")  # this transmitter's own, and so is its CRC's start
    unit, right = receive_ble(captured(recordings, name), RATE, address, channel, crc_start=b"\xff\xff\0")
    assert (len(unit) - 2, right) == (size, True)


def test_the_802154_receiver_decodes_real_frames(recordings):
    assert receive_802154(captured(recordings, "802154_short_includeCRC"), RATE) == (b"123xZ", True)
    assert receive_802154(captured(recordings, "802154_capture2"), RATE) == (bytes(range(2, 242, 2)), False)  # no FCS


@pytest.mark.parametrize(
    ("rate", "symbol_rate", "channel", "size"), [(RATE, 1e6, 0, 255), (2.4e6, 1e6, 37, 6), (14e6, 2e6, 21, 100)]
)
def test_ble_decodes(rate, symbol_rate, channel, size):
    settings = {"symbol_rate": symbol_rate, "channel_index": channel, "payload": size, "aligned": True, "gap": 1}
    iq = rf.simulate("ble", sample_rate=rate, length=22_000, **settings)
    unit, right = receive_ble(iq, rate, ADVERTISING, channel, symbol_rate)
    assert (len(unit) - 2, right) == (size, True)
    assert np.count_nonzero(iq) == round(8 * (size + 9 + symbol_rate / 1e6) * rate / symbol_rate)
    assert not receive_ble(iq, rate, ADVERTISING, channel + 1, symbol_rate)[1]


@pytest.mark.parametrize(("kind", "rate", "size"), [("ieee802154", RATE, 127), ("zigbee", 4.5e6, 11)])
def test_802154_decodes(kind, rate, size):
    iq = rf.simulate(kind, sample_rate=rate, length=44_000, payload=size, aligned=True, gap=1)
    frame, right = receive_802154(iq, rate)
    assert (len(frame), right) == (size, True)
    assert np.ptp(np.abs(iq[iq != 0][5:-5])) < 1e-5
    assert not receive_802154(iq.conj(), rate)[1]


@pytest.mark.parametrize(("kind", "name"), [("ble", "BLE_whitening"), ("ieee802154", "802154")])
def test_a_packet_is_as_wide_as_a_real_one(recordings, kind, name):
    def width(iq):
        frequencies, density = map(np.fft.fftshift, signal.welch(iq, RATE, detrend=False, return_onesided=False))
        return np.ptp(np.interp([0.025, 0.975], density.cumsum() / density.sum(), frequencies))

    ours = rf.simulate(kind, sample_rate=RATE, length=2**17)
    assert width(ours) == pytest.approx(width(captured(recordings, name)), rel=0.08)


@pytest.mark.parametrize(("kind", "byte_s"), [("ble", 8e-6), ("ieee802154", 32e-6)])
@pytest.mark.parametrize("rate", [RATE, 200e6])
def test_a_burst_is_one_whole_packet_that_fills_it(kind, byte_s, rate):
    window, rng = Window(sample_rate=rate, length=round(1e-3 * rate)), np.random.default_rng(0)
    clip = render(kind, complete(kind, {"duration": 0.7e-3}, window, rng), window, rng)
    [box] = clip.boxes
    assert 0.7e-3 - byte_s < box.end_s - box.start_s <= 0.7e-3
    assert (receive_ble(clip.iq, rate, ADVERTISING, 0) if kind == "ble" else receive_802154(clip.iq, rate))[1]
