"""Pipe simulated 8-bit samples to `rffactory live` at a radio's pace, and count what it drops."""

import argparse
import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

import numpy as np
import psutil

from rffactory.dataset.catalog import Catalog
from rffactory.dataset.table import Drawer
from rffactory.dsp.mix import unit_power
from rffactory.dsp.resample import resample
from rffactory.evaluation.drone_field import link_second, traffic_second
from rffactory.recipe.load import load_recipe

PARTS = 50


def send(second: bytes, seconds: int, pipe: IO[bytes]) -> None:
    began, size = time.monotonic(), len(second) // PARTS
    for part in range(seconds * PARTS):
        time.sleep(max(began + (part + 1) / PARTS - time.monotonic(), 0))
        pipe.write(memoryview(second)[part % PARTS * size :][:size])
    print(f"The radio was held up by {time.monotonic() - began - seconds:.2f} s in all")
    pipe.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default="data/drone/models/best")
    parser.add_argument("--rate", type=float, default=14e6)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    design = load_recipe("drone").design
    drawer = Drawer(design, design.conditions, Catalog.load(None), {})
    iq = resample(
        unit_power(traffic_second(drawer, "live")) + link_second(drawer, "Taranis", 0, "live"), int(options.rate)
    )
    second = (iq.view(np.float32) * 16).round().clip(-128, 127).astype(np.int8).tobytes()
    command = [sys.executable, "-m", "rffactory", "live", options.model, f"--sample-rate={options.rate}"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, "--datatype=ci8", "--port=0"], **pipes) as live:
        next(line for line in live.stderr if b"http://" in line)
        threading.Thread(target=send, args=(second, options.seconds, live.stdin)).start()
        process, lines, memory = psutil.Process(live.pid), [], []
        began = sum(process.cpu_times()[:2])
        for line in live.stdout:
            lines.append(json.loads(line))
            memory.append(process.memory_info().rss / 1e6)
            used = sum(process.cpu_times()[:2]) - began
    right = sum(line["label"] == "Taranis" for line in lines)
    print(f"{right} of {options.seconds} seconds named the link; {lines[-1]['dropped_windows']} windows were dropped")
    halves = (max(half) for half in np.array_split(memory, 2))
    print(
        "It used {:.0%} of one core; peak memory by halves: {:.0f} and {:.0f} MB".format(
            used / options.seconds, *halves
        )
    )
