"""Typical settings for any signal, and its speed with them, by this process's CPU time."""

import time
from typing import Any

import rffactory as rf
from rffactory.core.registry import SIGNALS

RATE = 20e6
REQUIRED = {"symbol_rate": RATE / 8, "deviation": RATE / 16, "bandwidth": RATE / 4, "spacing": RATE / 256}
TYPICAL: dict[str, dict[str, Any]] = {
    "am": {"audio_bandwidth": RATE / 16},
    "fm": {"audio_bandwidth": RATE / 32, "deviation": RATE / 8},
}


def settings(kind: str, length: int) -> dict[str, Any]:
    """What a signal must be given to fill a good share of the band."""
    fields, known = SIGNALS[kind].Params.model_fields, REQUIRED | {"duration": length / RATE}
    return {name: known[name] for name, field in fields.items() if field.is_required()} | TYPICAL.get(kind, {})


def samples_per_second(kind: str, length: int) -> float:
    given, calls, began = settings(kind, length), 0, time.process_time()
    while (spent := time.process_time() - began) < 0.1:
        rf.simulate(kind, sample_rate=RATE, length=length, seed=(calls := calls + 1), **given)
    return calls * length / spent
