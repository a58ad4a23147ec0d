"""Kill builds at random moments. The last good build must open after each, and each must resume to the same files."""

import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from common import command, line

import rffactory as rf

KILLS = 20
SETTINGS = ["--set=examples_per_class=150", "--set=models.best.epochs=4", "--set=models.best.width=4", "--workers=1"]


def contents(root: Path) -> list[bytes]:
    dataset = rf.open_dataset(root)
    arrays = [array[:].tobytes() for array in (dataset.raw, dataset.mixed, dataset.features["spec"])]
    return [*arrays, rf.load_model(root / "models/best").network.state_dict()["head.weight"].numpy().tobytes()]


def begun(data: Path) -> subprocess.Popen[bytes]:
    """Another seed's build, over a copy of the first, once its imports are over and it has begun to write."""
    shutil.rmtree(data, ignore_errors=True)
    shutil.copytree(data.with_name("first"), data, symlinks=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(line("run", "demo", "--data", data, "--set=seed=8", *SETTINGS), **quiet)
    while len(list(data.glob("demo/stages/examples-*"))) < 2:
        time.sleep(0.005)
    return process


def main(data: Path) -> None:
    command("run", "demo", "--data", data.with_name("first"), *SETTINGS)
    process, began = begun(data), time.monotonic()
    process.wait()
    lasts, rng, killed, same = time.monotonic() - began, random.Random(0), 0, 0
    old, new = contents(data.with_name("first") / "demo"), contents(data / "demo")
    while killed < KILLS:
        process = begun(data)
        time.sleep(rng.uniform(0, lasts))
        process.kill()
        if process.wait():
            where = [path.parent.name.rpartition("-")[0] for path in data.glob("demo/stages/*/scratch")]
            opens = contents(data / "demo") in (old, new)
            command("run", "demo", "--data", data, "--set=seed=8", *SETTINGS)
            killed, same = killed + 1, same + (opens and contents(data / "demo") == new)
            print(
                f"Killed in {', '.join(where) or 'no stage'}: {same} of {killed} opened, and resumed alike", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "data"))
