"""One large build on a Dask cluster of one worker, and then of two."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack

from common import command, free_port

import rffactory as rf

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SETTINGS = ["--set=models={}", "--set=sweeps={}", "--set=embeddings={}", "--set=mixed.keep=true", "--until=mixed"]
SHARE = 0.15  # of the 17,744 vectors

if __name__ == "__main__":
    with ExitStack() as running:

        def start(*arguments: str) -> None:
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.terminate)

        start("scheduler", "--port", str(port := free_port()))
        times, sums = [], []
        for workers in (1, 2):
            start("worker", address := f"tcp://127.0.0.1:{port}", "--nthreads", "1")
            for share in (0.0001, SHARE):  # the first warms the workers up
                with tempfile.TemporaryDirectory() as data:
                    options = "--data", data, "--scheduler", address, "--scale", share
                    outcome, seconds = command("run", "drone_paper", *options, *SETTINGS)
                    summary = rf.open_dataset(outcome["folder"]).summary("mixed").tolist()
            times, sums = [*times, seconds], [*sums, summary]
            print(f"{workers} workers: {len(summary)} vectors in {seconds:.0f} s", flush=True)
    print(f"Ratio {times[0] / times[1]:.2f}; the vectors are {'equal' if sums[0] == sums[1] else 'NOT equal'}")
    shared = 2 * (times[0] - times[1])
    print(f"{shared / len(summary) * 1e3:.0f} ms of a worker for each vector, and {times[0] - shared:.0f} s unshared")
