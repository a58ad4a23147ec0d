import numpy as np
import pytest

import rffactory as rf
from support import likeness


@pytest.mark.parametrize(("kind", "native"), [("its_g5", 10e6), ("lte_v2x", 15.36e6), ("nr_v2x", 15.36e6)])
@pytest.mark.parametrize("rate", [11.52e6, 25e6, 61.44e6, 23_456_789])
def test_any_rate_gives_the_same_waveform(kind, native, rate):
    settings = {"aligned": True, "phase": 0, "seed": 4}
    own = rf.simulate(kind, sample_rate=native, length=6000, **settings)
    other = rf.simulate(kind, sample_rate=rate, length=int(6000 * rate / native), **settings)
    places = np.arange(500, 3000, 7)
    assert likeness(np.sinc(places[:, None] * native / rate - np.arange(6000)) @ own, other[places]) > 0.998


@pytest.mark.parametrize("kind", ["its_g5", "lte_v2x", "nr_v2x"])
def test_a_short_example_of_sparse_traffic_is_never_empty(kind):
    sparse = {"gap": 0.1} if kind == "its_g5" else {"load": 0}
    examples = [rf.simulate(kind, sample_rate=20e6, length=64, seed=seed, **sparse) for seed in range(40)]
    assert min(map(np.count_nonzero, examples)) >= 32


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("its_g5", {"data_rate": 54}, "Choose from 3, 4.5, 6"),
        ("lte_v2x", {"bandwidth": "15 MHz"}, "Choose from 10 MHz, 20 MHz"),
        ("lte_v2x", {"bandwidth": "20 MHz"}, "raise `sample_rate`"),
        ("nr_v2x", {"symbols": 10, "references": 4}, "no room"),
    ],
)
def test_what_the_standard_lacks_is_refused(kind, settings, words):
    with pytest.raises(rf.InputError, match=words):
        rf.simulate(kind, sample_rate=15.36e6, length=100, **settings)
