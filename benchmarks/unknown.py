"""Leave each ISM device out of training in turn: its files should be `unknown`, and the others' still right."""

import tempfile
from pathlib import Path

import numpy as np
from common import command, ism_classes, ism_folder

import rffactory as rf
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model

RECIPE = "sample_rate: 250 kHz\nlength: 32768\nexamples_per_class: 200\nmodels: {best: {epochs: 16}}\nclasses:\n"


def shares(model: Model, dataset: Dataset, left_out: Path) -> tuple[float, float]:
    """Of the left-out device's files, those called unknown; and of the others' test files, those named."""

    def said(path: Path | str) -> str:
        return model.predict(rf.open_recording(path, 250e3, "cu8")).label

    tested = dataset.examples.query("split == 'test'")[["label", "source"]].drop_duplicates().to_numpy()
    unknown = np.mean([said(path) == "unknown" for path in left_out.glob("*.data")])
    return float(unknown), float(np.mean([said(path) == label for label, path in tested]))


if __name__ == "__main__":
    found = []
    for device in sorted(path for path in ism_folder().iterdir() if path.is_dir()):
        with tempfile.TemporaryDirectory() as data:
            (recipe := Path(data, "ism.yaml")).write_text(RECIPE + ism_classes())
            root = Path(command("run", recipe, "--data", data, f"--set=classes.{device.name}=null")[0]["folder"])
            found.append(shares(rf.load_model(root / "models/best", unknown=True), rf.open_dataset(root), device))
        print(f"Without {device.name}: {found[-1][0]:.0%} unknown, {found[-1][1]:.0%} of the others right", flush=True)
    print("Mean: {:.1%} unknown, {:.1%} right".format(*np.mean(found, axis=0)))
