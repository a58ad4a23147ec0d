from pathlib import Path

import pytest

from rffactory.recordings.formats.names import read_name


@pytest.mark.parametrize(
    ("name", "rate", "centre", "datatype"),
    [
        ("g001_433.92M_250k.cu8", 250e3, 433.92e6, "cu8"),
        ("gate 2_868M_1024k.CS16", 1024e3, 868e6, "ci16"),
        ("gate_868.3MHz_1Msps.cf32", 1e6, 868.3e6, "cf32"),
        ("gqrx_20240131_120000_145800000_1800000_fc.raw", 1.8e6, 145.8e6, "cf32"),
        ("SDRSharp_20240131_120000Z_433920000Hz_IQ.wav", None, 433.92e6, None),
        ("SDRSharp_20140131_120000Z_1090000kHz_IQ.wav", None, 1090e6, None),
        ("HDSDR_20240131_120000Z_7100kHz_RF.wav", None, 7.1e6, None),
        ("baseband_137100000Hz_17-31-42_10-11-2024.wav", None, 137.1e6, None),
        ("20171127T104156Z_77500_receiver_iq.wav", None, 77.5e3, None),
        ("HackRF-20240131_120000-433_92MHz-2_5MSps-2MHz.complex16s", 2.5e6, 433.92e6, "ci8"),
        ("RTL-SDR-2_45GHz-250KSps.complex16u", 250e3, 2.45e9, "cu8"),
        ("wifi_20MHz_40Msps.bin", 40e6, None, None),
        ("take_2.5Msps.complex32s", 2.5e6, None, "ci16"),
    ],
)
def test_a_program_s_names_are_understood(name, rate, centre, datatype):
    assert read_name(Path("433M_250k") / name) == (rate, centre, datatype)


@pytest.mark.parametrize(
    "name",
    [
        "f2404_fs16.896_one_hop.iq",
        "dot11a_6mbps_qos_data.dat",
        "signal.1.92M.dat",
        "gfile001.data",
        "gate_5m_10k.bin",
        "lte_20MHz.raw",
        "qpsk_8sps.bin",
        "take_2_5Msps.bin",
        "take_2,5Msps.bin",
        "HDSDR_20240131_120000Z_7100kHz_AF.wav",
    ],
)
def test_other_names_say_nothing(name):
    assert read_name(Path(name)) == (None, None, None)
