import pytest

from rffactory.recordings.files import find_captures
from rffactory.recordings.labels import find_labels, is_background
from rffactory.recordings.recording import Stated
from support import noise


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        ("cc1101 cc2500 lora", {"cc1101": 1, "cc2500": 1, "lora": 1}),
        ("link1 link2", {"link1": 1, "link2": 1}),
        ("bell_1 bell_2 bell_3 background_1 noise_2", {"bell": 3, "background": 2}),
        ("2024-01-01_bell 2024-01-02_bell 2024-01-01_back_gate", {"bell": 2, "back_gate": 1}),
        ("bell/g001_433.92M_250k bell/g002_433.92M_250k", {"bell": 2}),
        ("day1/bell/a day1/gate/a day2/bell/a day2/gate/a", {"bell": 2, "gate": 2}),
        ("bell/day1/a bell/day2/a gate/day1/a gate/day2/a", {"bell": 2, "gate": 2}),
        ("bell/a noise/a background/a built/stages/lock", {"bell": 1, "background": 2}),
        (" ".join(f"{name}_{n}" for name in "ab" for n in range(300)), {"a": 300, "b": 300}),
    ],
    ids=range(9),
)
def test_classes_are_found_as_people_name_their_files(tmp_path, files, classes):
    for name in files.split():
        (path := tmp_path / "all" / (name if name.endswith("lock") else f"{name}.cf32")).parent.mkdir(
            parents=True, exist_ok=True
        )
        noise(8).tofile(path)
    found = find_labels("all", tmp_path, Stated(sample_rate=1e6), None).classes
    assert {
        name: sum(len(find_captures(one, tmp_path)) for one in own.patterns) for name, own in found.items()
    } == classes
    assert max(len(own.patterns) for own in found.values()) <= 2


def test_only_a_name_for_no_signal_is_a_background():
    assert all(map(is_background, ["Noise", "noise_2", "Empty band", "wifi_background", "no signal", "idle"]))
    assert not any(map(is_background, ["drone_idle", "noise_jammer", "tank_empty", "bgr"]))
