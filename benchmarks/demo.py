"""Time the demo: a first build, a second that changes nothing, one changed model, and --help."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import command

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        command("run", "demo", "--data", data, "--scale", 0.02)  # which compiles
    with tempfile.TemporaryDirectory() as data:
        for title, options in (("first", []), ("again", []), ("one epoch", ["--set", "models.best.epochs=1"])):
            outcome, seconds = command("run", "demo", "--data", data, *options)
            built = [stage for stage, state in outcome["stages"].items() if state == "built"]
            score = outcome["models"]["best"]["balanced_accuracy"]
            if title == "first":
                manifests = [json.loads(path.read_text()) for path in Path(data).glob("demo/stages/*/manifest.json")]
                audit = sum(manifest["seconds"] for manifest in manifests if "checks" in manifest)
                print(f"The audit took {audit:.1f} s, which adds {audit / (seconds - audit):.1%}")
            print(f"{title}: {seconds:.1f} s, balanced accuracy {score:.3f}, built {', '.join(built) or 'nothing'}")
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "rffactory", "--help"], check=True, stdout=subprocess.DEVNULL)
    print(f"--help: {time.perf_counter() - began:.2f} s")
