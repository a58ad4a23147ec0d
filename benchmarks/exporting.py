"""Time `rf.export` of a simulated dataset whose vectors are stored, and of one whose vectors are rendered on demand."""

import resource
import tempfile
import time
from pathlib import Path

from common import command

import rffactory as rf

RECIPE = """
sample_rate: 1 MHz
length: 32768
examples_per_class: 1000
classes:
  low: {simulate: tone, frequency: -100 kHz}
  high: {simulate: tone, frequency: 100 kHz}
"""

if __name__ == "__main__":
    for keep in (True, False):
        with tempfile.TemporaryDirectory() as data:
            (recipe := Path(data, "tones.yaml")).write_text(RECIPE)
            folder = command("run", recipe, "--data", data, "--until", "mixed", f"--set=keep={keep}")[0]["folder"]
            for kind in ("hdf5", "sigmf"):
                rf.export(folder, Path(data, f"warm_up_{kind}"), format=kind, split="val")
                began = time.process_time()
                rf.export(folder, Path(data, kind), format=kind)
                seconds, memory = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
                print(f"keep: {keep}, {kind}: {seconds:.1f} s; peak memory so far {memory:.0f} MB")
