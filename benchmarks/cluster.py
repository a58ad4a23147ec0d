"""One large build on a Dask cluster of one worker, and then of two."""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from common import command, free_port

import rffactory as rf

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DATA_ONLY = ["--set=models={}", "--set=sweeps={}", "--set=embeddings={}"]
CASES = {  # a recipe, the share of it that is built, and its last stage
    "features": ("drone", 0.12, "features/bursts"),
    "vectors": ("drone_paper", 0.15, "mixed"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stored", nargs="?", default="features", choices=CASES, help="The vectors take 22 GB.")
    recipe, scale, stage = CASES[parser.parse_args().stored]
    settings = [*DATA_ONLY, f"--until={stage}", f"--set=mixed.keep={stage == 'mixed'}"]
    with ExitStack() as running:

        def start(*arguments: str) -> None:
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.terminate)

        start("scheduler", "--port", str(port := free_port()))
        times, sums = [], []
        for workers in (1, 2):
            start("worker", address := f"tcp://127.0.0.1:{port}", "--nthreads", "1")
            for share in (0.0001, scale):  # the first warms the workers up
                with tempfile.TemporaryDirectory() as data:
                    options = "--data", data, "--scheduler", address, "--scale", share
                    outcome, seconds = command("run", recipe, *options, *settings)
                    summary = rf.open_dataset(outcome["folder"]).summary(stage).tolist()
            times, sums = [*times, seconds], [*sums, summary]
            print(f"{workers} workers: {len(summary)} vectors in {seconds:.0f} s", flush=True)
    print(f"Ratio {times[0] / times[1]:.2f}; the arrays are {'equal' if sums[0] == sums[1] else 'NOT equal'}")
    shared = 2 * (times[0] - times[1])
    print(f"{shared / len(summary) * 1e3:.0f} ms of a worker for each vector, and {times[0] - shared:.0f} s unshared")
