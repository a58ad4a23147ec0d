import numpy as np

from support import carrier, computed, likeness


def test_imfs_tell_a_tone_from_its_mirror_image():
    (up, down), axes = computed("imf", np.array([carrier(512, 30e3), carrier(512, -30e3)]))
    assert list(axes["channel"]) == ["i1", "i2", "i3", "q1", "q2", "q3"]
    assert likeness(up[0] + 1j * up[3], carrier(512, 30e3)) > 0.999
    assert likeness(down[0] + 1j * down[3], carrier(512, -30e3)) > 0.999
