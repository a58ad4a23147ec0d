import pytest

from rffactory.evaluation import drone_field


def test_the_simulated_field_has_the_free_space_losses():
    losses = [120 - drone_field.snr_db(distance, 0) for distance in drone_field.DISTANCES_M[:4]]
    assert losses == pytest.approx([81.0, 90.8, 95.2, 96.7], abs=0.06)
    assert len(drone_field.simulated_takes()) == 7 * 7 * 3
