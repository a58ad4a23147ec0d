import pytest
from hypothesis import given
from hypothesis import strategies as st

from rffactory.core.units import DECIBELS, HERTZ, SECONDS, show


@pytest.mark.parametrize(
    "text", [250000, "250e3", "250 kHz", "250kHz", "250 KHZ", "250k", "0.25 MHz", "0.25 mhz", "250 kS/s", ".25 MSps"]
)
def test_a_rate_as_people_type_it(text):
    assert HERTZ.parse(text) == 250_000


def test_times_and_levels():
    assert [SECONDS.parse(text) for text in ("20 ms", "20000 us", "20000 \N{MICRO SIGN}s", "0.02s")] == [0.02] * 4
    assert DECIBELS.parse("\N{MINUS SIGN}3 dB") == -3


@pytest.mark.parametrize("text", ["2,4 MHz", "250,000", "20 ms", "fast", "", True, None, [1]])
def test_what_is_no_rate_is_refused(text):
    with pytest.raises(ValueError, match=r"comma|cannot read"):
        HERTZ.parse(text)


@given(st.floats(1, 1e11))
def test_a_shown_rate_reads_back(value):
    assert HERTZ.parse(show(value, "Hz")) == pytest.approx(value, rel=1e-3)
