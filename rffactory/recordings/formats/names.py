"""What a file's name says of its rate, centre and datatype.

Only whole conventions count. A loose `20MHz`, `5m` or `6mbps` is as often a bandwidth, a distance or a bit rate.
"""

import re
from pathlib import Path
from typing import NamedTuple

from rffactory.core.errors import InputError
from rffactory.core.units import HERTZ, MAX_HERTZ, MIN_RATE
from rffactory.recordings.faults import require
from rffactory.recordings.recording import Stated

DATATYPES = {f".{name}": name for name in ("cf32", "cf64", "ci32", "ci16", "ci8", "cu16", "cu8")}
DATATYPES |= {".fc32": "cf32", ".cfile": "cf32", ".cs32": "ci32", ".cs16": "ci16", ".sc16": "ci16"}
DATATYPES |= {".cs8": "ci8", ".sc8": "ci8"}
# Universal Radio Hacker counts the bits of I and Q together.
DATATYPES |= {".complex": "cf32", ".complex16s": "ci8", ".complex16u": "cu8"}
DATATYPES |= {".complex32s": "ci16", ".complex32u": "cu16"}

_NUMBER = r"\d+(?:\.\d+)?"
_START, _END = r"(?<![^\W_])(?<!\d[.,])", r"(?![^\W_])"
_GQRX = r"gqrx_\d{8}_\d{6}_(?P<centre>\d+)_(?P<rate>\d+)_fc"
# In `2_5Msps` the underscore may be a decimal point.
_WHOLE = "".join(rf"(?<!{_START}\d{{{digits}}}_)" for digits in (1, 2, 3))
_CONVENTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _GQRX,
        # Universal Radio Hacker, with `_` for the decimal point: HackRF-20240131_120000-433_92MHz-2MSps-2MHz
        r"-(?P<centre>\d+(?:[_.]\d+)?[kMG]?)Hz-(?P<rate>\d+(?:[_.]\d+)?[kMG]?)Sps",
        # rtl_433: g001_433.92M_250k. A small `m` would be metres.
        rf"{_START}(?P<centre>{_NUMBER}(?-i:M))_(?P<rate>{_NUMBER}k){_END}",
        # SDR# and HDSDR: SDRSharp_20240131_120000Z_433920000Hz_IQ, HDSDR_20240131_120000Z_7100kHz_RF
        rf"\d{{8}}_\d{{6}}Z?_(?P<centre>{_NUMBER}[kMG]?)Hz(?!_AF){_END}",
        # SDR++: baseband_433920000Hz_12-00-00_31-01-2024
        r"baseband_(?P<centre>\d+)Hz_",
        # KiwiSDR: 20171127T104156Z_77500_HB9RYZ_iq
        r"\d{8}T\d{6}Z_(?P<centre>\d+)_(?:.*_)?iq\.wav$",
        # rtl_433's spelled-out units: 868.3MHz_1Msps. A bare `8sps` would be samples a symbol.
        rf"{_START}(?:{_WHOLE}(?P<tuned>{_NUMBER}[kMG]?)Hz[_ -]|{_WHOLE})(?P<rate>{_NUMBER}[kMG]|\d{{5,}})sps{_END}",
    )
]


class Named(NamedTuple):
    sample_rate: float | None
    center_frequency: float | None
    datatype: str | None


def read_name(path: Path) -> Named:
    match = next(filter(None, (convention.search(path.name) for convention in _CONVENTIONS)), None)
    groups = match.groupdict() if match else {}
    said = {key: HERTZ.parse(text.replace("_", ".")) for key, text in groups.items() if text}
    if said.get("tuned", 0) > said.get("rate", 0):  # Less than the rate, it is more likely a bandwidth.
        said["centre"] = said["tuned"]
    datatype = DATATYPES.get(path.suffix.lower())
    if path.suffix.lower() == ".raw" and re.search(_GQRX, path.name, re.IGNORECASE):
        datatype = "cf32"
    return Named(said.get("rate") or None, said.get("centre"), datatype)


def tuning(
    path: Path, stated: Stated, sample_rate: float | None = None, center_frequency: float | None = None
) -> tuple[float, float | None]:
    """The rate and centre: as stated, or else as the file gives them, or else from its name."""
    named = read_name(path)
    rate = stated.sample_rate or sample_rate or named.sample_rate
    require(path, sample_rate=rate)
    assert rate
    centres = (stated.center_frequency, center_frequency, named.center_frequency)
    centre = next((float(centre) for centre in centres if centre is not None), None)
    for setting, value, least in (("sample_rate", rate, MIN_RATE), ("center_frequency", centre or 0, -MAX_HERTZ)):
        if not least <= value <= MAX_HERTZ:
            raise InputError(
                f"{path}: it gives {value:g} Hz as its `{setting}`, which no receiver has. Give the true one."
            )
    return float(rate), centre
