import pytest
from hypothesis import given
from hypothesis import strategies as st

from rffactory.core.clip import Box


@given(low=st.floats(-300, 300), width=st.floats(0.1, 99))
def test_a_wrapped_box_stays_in_band_and_keeps_its_width(low, width):
    pieces = Box(0, 1, low, low + width).in_band(100)
    assert all(-50 <= piece.low_hz <= piece.high_hz <= 50 for piece in pieces)
    assert sum(piece.high_hz - piece.low_hz for piece in pieces) == pytest.approx(width)


@pytest.mark.parametrize(
    ("band", "folded"), [((10, 20), (10, 20)), ((-20, -10), (10, 20)), ((-5, 20), (0, 20)), ((40, 65), (35, 50))]
)
def test_a_real_signal_folds_its_box(band, folded):
    assert Box(0, 1, *band).in_band(100, real=True) == [Box(0, 1, *folded)]
