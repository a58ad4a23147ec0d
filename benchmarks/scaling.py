"""Time and peak memory of whole commands from recipe to `mixed`, at a size and at ten times that size."""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor

from common import command

SIZES = {4096: (1000, 10_000), 262_144: (20, 200)}  # length: examples per class


def measure(length: int, per_class: int) -> str:
    with tempfile.TemporaryDirectory() as data:
        settings = ["--set", f"length={length}", "--set", f"examples_per_class={per_class}", "--data", data]
        _, seconds = command("run", "demo", "--until", "mixed", *settings)
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        count = command("plan", "demo", *settings)[0]["examples"]
    return f"{count:,} x {length:,}: {seconds:.1f} s, {count * length / seconds / 1e6:.1f} MS/s, {megabytes:.0f} MB"


if __name__ == "__main__":
    for length, counts in SIZES.items():
        for per_class in counts:
            with ProcessPoolExecutor(1) as fresh:  # a process's peak is never reset
                print(fresh.submit(measure, length, per_class).result())
