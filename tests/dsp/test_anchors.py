import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rffactory.dsp.anchors import CHUNK, SPAN, anchors
from support import carrier, noise


@given(first=st.integers(0, CHUNK), length=st.integers(2000, 9000))
def test_a_slice_has_the_anchors_of_its_parent(first, length):
    whole = noise(CHUNK + 9000)
    of_parent, own = anchors(whole, 32), anchors(whole[first : first + length], 32)
    inside = of_parent[(of_parent["start"] >= first) & (of_parent["start"] + SPAN <= first + length)]
    assert len(own) > length / 100
    assert (own["hash"].tolist(), (own["start"] + first).tolist()) == (
        inside["hash"].tolist(),
        inside["start"].tolist(),
    )


def test_silence_and_a_periodic_tone_have_no_anchors():
    for iq in (np.zeros(50_000), np.ones(50_000), np.tile(carrier(250, 1e3), 200)):
        assert not len(anchors(iq.astype(np.complex64), 32))
