"""Inspect a long recording, and build from it on one core. Needs 20 GB of disk at its default size."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from captures import received
from common import command

import rffactory as rf
from rffactory.core.memory import keep_freed_memory
from rffactory.core.window import Window
from rffactory.dsp.mix import white_noise
from rffactory.recordings.index import hash_files, survey_of

PIECE, RATE, LENGTH = 2**24, 20e6, 2**17
RECIPE = f"""
sample_rate: {RATE}
length: {LENGTH}
examples_per_class: 1000
classes:
  link: {{recordings: long.cf32, sample_rate: {RATE}}}
"""


def main(folder: Path, gigabytes: float) -> None:
    link = {"symbol_rate": 1e6, "order": 4, "frequency": 3e6, "duration": 5e-4, "period": 5e-3}
    piece = received(0.2 * rf.simulate("psk", sample_rate=RATE, length=PIECE, **link), 0, level=0.02)
    rng = np.random.default_rng(1)
    with (path := folder / "long.cf32").open("wb") as file:
        for _ in range(round(gigabytes * 1e9 / piece.nbytes)):
            (piece + 0.02 * white_noise(PIECE, rng)).tofile(file)  # the audit refuses a file that repeats itself
    (recipe := folder / "long.yaml").write_text(RECIPE)
    facts, seconds = command("inspect", path, "--sample-rate", RATE, "--data", folder)
    print(f"inspect: {seconds:.1f} s for {facts['samples']:,} samples, of which it read {facts['share_read']:.1%}")
    for title in ("build to `mixed`", "the same again"):
        _, seconds = command("run", recipe, "--data", folder, "--workers", 1, "--until", "mixed")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
        print(
            f"{title}: {seconds:.1f} s, {facts['samples'] / seconds / 1e6:.0f} MS/s; peak memory so far {peak:.0f} MB"
        )

    for _ in range(10):
        with (part := folder / "part.cf32").open("ab") as file:
            piece.tofile(file)
    recording, dataset = rf.open_recording(part, RATE), rf.open_dataset(folder / "long")
    keep_freed_memory()  # as a build does
    for _ in ("warm up", "time"):
        began = time.process_time()
        hash_files(recording), survey_of(recording, Window(sample_rate=RATE, length=LENGTH))
        indexed = time.process_time()
        cut = sum(len(dataset.renderer.raw(dataset.example(row)).iq) for row in range(len(dataset)))
        ended = time.process_time()
    print(f"indexing: {len(recording) / (indexed - began) / 1e6:.0f} MS/s")
    print(f"cutting: {cut / (ended - indexed) / 1e6:.0f} MS/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=20)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().gigabytes)
