import numpy as np
import pytest
import torch

import rffactory as rf
from rffactory.models import iq_net
from rffactory.models.base import Task
from rffactory.recipe.load import load_recipe
from rffactory.recordings.formats.radioml import CLASSES


def network(channels, length):
    torch.manual_seed(0)
    task = Task(axes={"channel": channels, "time": length}, outputs=3, wraps=True, uses_carrier=False)
    return iq_net.build(iq_net.Params(width=8), task).eval()


def rows(iq):
    return torch.view_as_real(torch.as_tensor(iq, dtype=torch.complex64)).T[None]


def test_its_scores_depend_on_the_signal_and_not_on_the_carriers_phase():
    net, iq = network(2, 512), rf.simulate("qam", sample_rate=8, length=512, symbol_rate=1)
    torch.testing.assert_close(net(rows(iq * np.exp(1j))), net(rows(iq)))
    assert (net(rows(iq.conj())) - net(rows(iq))).abs().max() > 1e-4


def test_real_samples_are_iq_with_no_q():
    x = torch.randn(2, 1, 16)
    torch.testing.assert_close(network(1, 16)(x), network(2, 16)(torch.cat([x, 0 * x], dim=1)))


@pytest.mark.parametrize("order", [2, 4, 8, 16])
def test_psks_moments_begin_at_its_order(order):
    i, q = rows(np.exp(2j * np.pi * np.arange(32) / order + 0.3j)).split(1, dim=1)
    np.testing.assert_allclose(iq_net._moments(i, q)[0, :5], 2 ** np.arange(5) >= order, atol=2e-3)


def test_the_modulations_recipe_has_radiomls_classes():
    assert sorted(load_recipe("modulations").design.classes) == sorted(CLASSES)
