"""Under a real Dagster daemon: a schedule's tick, a half-copied capture, and then the whole capture."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
import numpy as np
from common import command, free_port

import rffactory as rf

RECIPE = """
name: nightly
sample_rate: 250 kHz
length: 2048
examples_per_class: 40
labels: {recordings: ../captures, sample_rate: 250 kHz}
watch: 4 s
reseed: true
"""


def capture(name: str, seed: int) -> bytes:
    link = {"symbol_rate": {"quick": 20e3, "slow": 5e3}[name], "duration": 0.02, "start": 0.04}
    iq = rf.simulate("psk", sample_rate=250e3, length=32768, seed=seed, **link)
    return (iq + np.float32(0.03) * rf.simulate("white", sample_rate=250e3, length=32768, seed=seed)).tobytes()


def wait_for(happened: Callable[[], bool]) -> float:
    began = time.monotonic()
    while not happened():
        assert time.monotonic() - began < 400, "it never happened"
        time.sleep(0.5)
    return time.monotonic() - began


def main(folder: Path) -> None:
    for seed, name in enumerate(["quick", "slow"] * 4):
        (folder / "captures" / name).mkdir(parents=True, exist_ok=True)
        (folder / "captures" / name / f"{seed}.cf32").write_bytes(capture(name, seed))
    (folder / "recipes").mkdir()
    (recipe := folder / "recipes/nightly.yaml").write_text(RECIPE)
    first = command("run", recipe, "--data", folder / "data", "--set=generation=earlier")[0]["build"]
    tick = datetime.now(UTC) + timedelta(seconds=130)
    recipe.write_text(f'{RECIPE}schedule: "{tick.minute} {tick.hour} * * *"')

    def latest() -> str:
        return rf.open_dataset(folder / "data/nightly").build

    def runs() -> list[str]:
        with dg.DagsterInstance.from_config(str(folder / "data/.dagster")) as instance:
            return [
                run.tags.get("dagster/schedule_name") or run.tags["dagster/sensor_name"] for run in instance.get_runs()
            ]

    ui = [sys.executable, "-m", "rffactory", "ui", "--recipes", "recipes", "--port", str(free_port())]
    with subprocess.Popen(ui, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: latest() != first)
            print(f"The schedule made a new report. Runs: {runs()}", flush=True)
            second, content = latest(), capture("quick", 99)
            with (folder / "captures/quick/new.cf32").open("wb", buffering=0) as file:
                file.write(content[:160_000])
                time.sleep(30)
                print(f"30 s into a stalled copy. Runs: {runs()}", flush=True)
                file.write(content[160_000:])
            print(f"A new report {wait_for(lambda: latest() != second):.0f} s after the copy ended. Runs: {runs()}")
        finally:
            os.kill(server.pid, signal.SIGINT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
