import numpy as np
import torch

import rffactory as rf
from rffactory.core.registry import MODELS
from rffactory.models.base import Task
from support import computed, noise

V2X_PAIR = (("its_g5", {"payload": 4000}), ("lte_v2x", {}))


def test_the_cyclic_test_has_its_false_alarm_rate_and_names_the_strongest_line():
    module, task = MODELS["cyclic_test"], Task(axes={"line": 3}, outputs=3, wraps=False, uses_carrier=False)
    quiet, _ = computed("cyclic_lines", noise(2000 * 2048).reshape(2000, -1), 10e6)
    test = module.build(module.Params(false_alarm=0.1), task)
    np.testing.assert_allclose((quiet > test.threshold).mean(axis=0), 0.1, atol=4 * (0.09 / 2000) ** 0.5)
    sent = [rf.simulate(kind, sample_rate=10e6, length=20_000, **own) for kind, own in V2X_PAIR]
    lines = torch.from_numpy(computed("cyclic_lines", np.array(sent), 10e6)[0])
    module.fit(module.Params(), test, lines, torch.arange(2))
    assert test(lines).argmax(1).tolist() == [0, 1]
    assert np.array_equal(test(torch.from_numpy(quiet)).argmax(1) == 2, quiet.max(axis=1) < test.threshold)
