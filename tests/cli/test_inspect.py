from pathlib import Path

import numpy as np
import pytest

from support import cli, noise, pulses, through_receiver


@pytest.mark.parametrize("amplitude", [0.5, 2])
def test_inspect_gives_the_facts_the_bursts_and_a_picture(said, amplitude):
    iq = through_receiver(
        amplitude * pulses(100_000, width=5000, period=50_000, count=2, start=20_000, frequency=-3e4), 0
    )
    np.clip(iq.view(np.float32) * 128 + 128.5, 0, 255).astype(np.uint8).tofile("g1_433.92M_250k.cu8")
    facts = said("inspect", "g1_433.92M_250k.cu8")
    assert (facts["sample_rate"], facts["center_frequency"], facts["samples"]) == (250e3, 433.92e6, 100_000)
    assert facts["dc"] == pytest.approx([0.1, 0], abs=0.01)
    assert facts["clipped_share"] == pytest.approx(0.1 * (amplitude > 1), abs=0.001)
    np.testing.assert_allclose(
        [(b["start_s"], b["end_s"]) for b in facts["bursts"]], [(0.08, 0.1), (0.28, 0.3)], atol=2e-3
    )
    assert all(burst["low_hz"] < -30e3 < burst["high_hz"] for burst in facts["bursts"])
    assert Path(facts["picture"]).read_bytes().startswith(b"\x89PNG")


def test_inspect_samples_a_long_file_and_says_so(tmp_path):
    with (tmp_path / "long.cf32").open("wb") as file:
        file.write(noise(2**20).tobytes())
        file.truncate(20 * 2**30)
    done = cli("inspect", file.name, "--sample-rate", "20M", "--data", tmp_path)
    assert "all this is from 2.5% of it" in done.stdout
