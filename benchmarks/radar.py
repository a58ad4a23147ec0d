"""Build a radar recipe, and print each model's accuracy at each SNR."""

import argparse
import json
from pathlib import Path

from common import command

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=["radar", "radar_small"])
    parser.add_argument("--data", default="data")
    options = parser.parse_args()
    outcome, seconds = command("run", options.recipe, "--data", options.data)
    timings = json.loads(Path(outcome["report"]).with_name("metrics.json").read_text())["timings"]
    for name, model in outcome["models"].items():
        print(f"{name}: {model['parameters']:,} parameters, {timings[name]['inference_s'] * 1e3:.2f} ms per example")
        for view, scores in {"": model, **model["views"]}.items():
            levels = " ".join(f"{score:.3f}" for score in scores["by_snr"].values())
            print(f"  {view:<10} mean {scores['balanced_accuracy']:.3f}  by SNR {levels}")
    print(f"The command took {seconds / 60:.1f} minutes.")
