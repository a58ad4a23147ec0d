"""Time and peak anonymous memory of whole commands, at a size and at ten times that size."""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from common import line

NETWORK = ["models.best.epochs=1", "models.best.width=4", "length=1024"]
CASES = {  # the stage to stop at, settings, and the smaller count of each class
    "Table to features, 4,096 samples": ("features", [], 1000),
    "Table to features, 262,144 samples": ("features", ["length=262144"], 20),
    "Table to network, fresh noise": ("models", NETWORK, 1000),
    "Table to network, stored features": ("models", [*NETWORK, "models.best.fresh_noise=false"], 1000),
}


def measure(until: str, settings: list[str], count: int) -> tuple[float, float]:
    """Milliseconds for each example, and megabytes. On one worker, so that one process holds it all."""
    with tempfile.TemporaryDirectory() as data:
        options = [f"--set={one}" for one in (*settings, f"examples_per_class={count}")]
        arguments = line("run", "demo", "--data", data, "--until", until, "--workers=1", *options)
        began, peak = time.perf_counter(), 0
        with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                with suppress(OSError, IndexError):
                    peak = max(
                        peak, int(Path(f"/proc/{process.pid}/status").read_text().split("RssAnon:")[1].split()[0])
                    )
                time.sleep(0.02)
            assert json.loads(process.communicate()[0])["stages"]
        return (time.perf_counter() - began) / (6 * count) * 1e3, peak / 1e3


if __name__ == "__main__":
    for title, (until, settings, count) in CASES.items():
        (small_ms, small_mb), (large_ms, large_mb) = (measure(until, settings, times * count) for times in (1, 10))
        print(f"{title}: {6 * count:,} examples {small_ms:.2f} ms each, {small_mb:.0f} MB; ", end="")
        print(f"ten times that {large_ms:.2f} ms, {large_mb:.0f} MB ({large_mb / small_mb - 1:+.0%})", flush=True)
