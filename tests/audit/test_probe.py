import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from rffactory.audit import probe
from rffactory.audit.probe import Probe

GROUPS = np.arange(24).repeat(5)


LABELS = GROUPS % 3


def test_the_closed_form_equals_refitting_without_each_group():
    values, targets = np.random.default_rng(0).normal(size=(120, 6)), np.eye(3)[LABELS]
    model = KernelRidge(alpha=probe.RIDGE, kernel="precomputed")
    refitted = cross_val_predict(model, probe._kernel(values), targets, groups=GROUPS, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(Probe.of(values, LABELS, GROUPS).weights @ targets, refitted, atol=1e-4)


def test_groups_that_differ_but_not_by_class_give_even_p_values():
    rng, p_values = np.random.default_rng(1), []
    for _ in range(200):
        values = 3 * rng.normal(size=(24, 6))[GROUPS] + rng.normal(size=(120, 6))
        p_values.append(Probe.of(values, LABELS, GROUPS).p_value())
    assert np.mean(np.less(p_values, 0.1)) == pytest.approx(0.1, abs=3 * (0.09 / 200) ** 0.5)
