"""`init` and then `run`, unchanged, on three awkward simulated folders; then `predict` on captures with other seeds."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from captures import SCENES, save
from common import command

import rffactory as rf

SAMPLES = {"timing": 2**22, "crowded": 2**23, "wide": 2**24}
TRIALS = 5


def main(name: str, folder: Path) -> None:
    scene, rate = SCENES[name]
    captures = save(scene(SAMPLES[name], 0), folder / name)
    written, _ = command("init", captures, "--sample-rate", rate, "--output", folder / f"{name}.yaml")
    outcome, seconds = command("run", written["recipe"], "--data", folder / "data")
    best, model = outcome["models"]["best"], rf.load_model(Path(outcome["folder"], "models", "best"))
    loud = np.mean([score for snr, score in best["by_snr"].items() if float(snr) >= 0])
    print(f"{name}: {model.card.window}; {seconds:.0f} s; {best['balanced_accuracy']:.3f}, and {loud:.3f} from 0 dB up")
    trials = [scene(SAMPLES[name] // 16, 10 + 10 * trial) for trial in range(TRIALS)]
    for label in trials[0]:
        results = [model.predict(trial[label], rate) for trial in trials]
        places = [(one.low_hz + one.high_hz) / 2e6 for result in results for one in result.detections]
        where = f"from {min(places):.2f} to {max(places):.2f} MHz" if places else "nowhere"
        print(f"  {label}: {sum(result.label == label for result in results)} of {TRIALS} named; detected {where}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES))
    for scene_name in parser.parse_args().scenes:
        with tempfile.TemporaryDirectory() as scratch:
            main(scene_name, Path(scratch))
