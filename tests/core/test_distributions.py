import numpy as np
import pytest
from scipy import stats

from rffactory.core.distributions import parse_distribution, parse_varying
from rffactory.core.errors import SettingError
from rffactory.core.registry import SIGNALS
from rffactory.core.units import Hertz


def draws(data, annotation=Hertz):
    distribution, rng = parse_distribution(data, annotation, ()), np.random.default_rng(0)
    return [distribution.draw(rng) for _ in range(2000)]


@pytest.mark.parametrize(
    ("data", "theory"),
    [
        ({"uniform": ["1 kHz", "3 kHz"]}, stats.uniform(1000, 2000)),
        ({"loguniform": [10, "10 kHz"]}, stats.loguniform(10, 10_000)),
        ({"normal": ["1 kHz", 50]}, stats.truncnorm(-3, 3, 1000, 50)),
    ],
)
def test_draws_follow_theory(data, theory):
    assert stats.kstest(draws(data), theory.cdf).pvalue > 0.001


def test_discrete_forms_reach_both_ends():
    assert set(draws({"from": -0.3, "to": 0.3, "step": 0.1})) == {-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3}
    assert set(draws({"uniform": [2, 4]}, int)) == {2, 3, 4}
    assert set(draws(["1k", "2k"])) == set(draws({"choice": [1000, 2000]})) == {1000, 2000}


def test_one_of_keeps_settings_together_and_yields_to_one_given_beside_it():
    pairs = [{"symbol_rate": "1k", "order": 2}, {"Symbol Rate": "2k", "order": 8}]
    rng, model = np.random.default_rng(0), SIGNALS["psk"].Params
    together = parse_varying("psk", model, {"one_of": pairs}, (), ())
    assert {tuple(together.draw(rng).values()) for _ in range(30)} == {(1e3, 2), (2e3, 8)}
    assert [own["order"] for own in parse_varying("psk", model, {"one_of": pairs, "order": 4}, (), ()).corners()] == [
        4,
        4,
    ]
    with pytest.raises(SettingError, match="symbol_rate: is required"):
        parse_varying("psk", model, {"one_of": [*pairs, {"order": 4}]}, (), ())
