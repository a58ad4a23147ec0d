"""What people and programs call the same things, in headers and as variables."""

import re

RATE_NAMES = {"fs", "sr", "srate", "samprate", "samplerate", "samplingrate", "samplingfrequency", "samplingfreq"}
RATE_NAMES |= {"samplefrequency", "samplespersecond"}
CENTRE_NAMES = {f"{centre}{word}" for centre in ("center", "centre") for word in ("freq", "frequency")} | {"fc"}
IQ_NAMES = [("i", "q"), ("re", "im"), ("real", "imag"), ("real", "imaginary"), ("r", "i"), ("inphase", "quadrature")]
IQ_NAMES += [("idata", "qdata"), ("datai", "dataq"), ("isamples", "qsamples"), ("realpart", "imaginarypart")]


def squeeze(name: str) -> str:
    """`Sample Rate`, `sample_rate` and `sampleRate` are all `samplerate`."""
    return re.sub(r"[\W_]", "", name.casefold())
