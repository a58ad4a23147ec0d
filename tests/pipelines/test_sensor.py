import time

import dagster as dg

from rffactory.pipelines.sensor import captures_sensor
from rffactory.recipe.load import load_recipe
from rffactory.resources.store import Store
from support import DEVICES, record_devices, run, write


def test_only_a_finished_capture_starts_a_run_and_only_one(tmp_path, monkeypatch):
    def runs_after(seconds):
        nonlocal now, cursor
        now += seconds
        with dg.build_sensor_context(cursor=cursor, resources={"store": Store(root=str(tmp_path / "data"))}) as context:
            result, cursor = sensor(context), context.cursor
        return isinstance(result, dg.RunRequest)

    text, now, cursor = DEVICES + "watch: 1 s\nfeatures: {}\nmodels: {}", time.time(), None
    record_devices(tmp_path, 3)
    record_devices(tmp_path / "more", 5)
    run(tmp_path, text)
    monkeypatch.setattr("rffactory.pipelines.sensor.time", type("Clock", (), {"time": lambda: now}))
    sensor = captures_sensor(load_recipe(write(tmp_path, text)), "sensor", "job")
    assert [runs_after(0), runs_after(9)] == [False, False]

    content = (tmp_path / "more/quick/4.cf32").read_bytes()
    (tmp_path / "quick/3.cf32.part").write_bytes(content[:80_000])
    assert [runs_after(0), runs_after(9)] == [False, False]
    with (tmp_path / "quick/4.cf32").open("wb", buffering=0) as copying:
        copying.write(content[:80_003])
        assert [runs_after(0), runs_after(9)] == [False, False]
        copying.write(content[80_003:160_000])  # and now it could be a whole recording
        assert [runs_after(0), runs_after(9)] == [False, False]
        copying.write(content[160_000:])
    assert [runs_after(0), runs_after(0.5), runs_after(0.6), runs_after(9)] == [False, False, True, False]
