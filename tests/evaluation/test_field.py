import html
import json
import shutil

import numpy as np
import pytest

import rffactory as rf
from support import RATE, build, carrier, cli, noise, write


def take(folder, name, kind, level, **settings):
    iq = level * rf.simulate(kind, sample_rate=RATE, length=250_000, frequency=30e3, **settings)
    (iq + noise(250_000, len(name))).astype(np.complex64).tofile(folder / f"{name}.cf32")


def test_captures_are_scored_by_column_over_folds_and_a_strange_label_is_refused(small, tmp_path):
    take(tmp_path, "near", "tone", 3)
    take(tmp_path, "far", "tone", 1e-3)
    take(tmp_path, "empty", "tone", 0)
    rows = "file;Label;Distance\nfar.cf32;Beacon;1000 m\nnear.cf32;beacon;90 m\nempty.cf32;background;\n"
    for fold in ("fold_1", "fold_2"):
        shutil.copytree(small / "models/cnn", tmp_path / "model" / fold)
    command = (
        "evaluate",
        tmp_path / "model",
        write(tmp_path, rows, "labels.csv"),
        "--sample-rate=250k",
        "--data",
        tmp_path,
    )
    found = json.loads(cli(*command, "--by", "distance", "--json").stdout)
    by_distance = {name: own["second"]["classification"] for name, own in found["by"]["distance"].items()}
    assert list(by_distance.items())[:2] == [
        ("90 m", {"mean": 1, "deviation": 0}),
        ("1000 m", {"mean": 0, "deviation": 0}),
    ]
    assert found["overall"]["second"]["detection"]["mean"] == 0.75
    assert found["overall"]["window"]["detection"]["mean"] == pytest.approx(0.75, abs=0.03)
    assert (found["overall"]["window"]["count"], found["false_alarms"], found["folds"]) == (3 * 244, 0, 2)
    assert "no column called 'angle'" in cli(*command, "--by", "angle", "-o", tmp_path / "a").stderr
    write(tmp_path, rows.replace("Beacon", "doorbell"), "labels.csv")
    assert "no class of this model called 'doorbell'" in cli(*command, "-o", tmp_path / "a").stderr


def test_a_shift_from_simulation_is_warned_of_and_the_report_says_how_to_rebuild(small, tmp_path):
    iq = 3 * rf.simulate("psk", sample_rate=RATE, length=250_000, symbol_rate=30e3, order=4)
    iq = (iq + 0.9 * np.roll(iq, 9)) * carrier(len(iq), 7e3) + noise(len(iq))
    (iq.view(np.float64) * 8).round().astype(np.int8).tofile(tmp_path / "echo.cs8")
    take(tmp_path, "far", "tone", 1e-3)

    def evaluated(rows):
        labels, folder = write(tmp_path, f"file,label\n{rows}", "labels.csv"), tmp_path / str(len(rows))
        said = cli("evaluate", small / "models/cnn", labels, "--sample-rate=250k", "--closed-set", "-o", folder).stdout
        return said, json.loads((folder / "metrics.json").read_text()), (folder / "index.html").read_text()

    own = json.loads((small / "report/metrics.json").read_text())
    said, found, page = evaluated("echo.cs8,modem\nfar.cf32,beacon")
    assert found["trained"]["test_score"] == pytest.approx(own["models"]["cnn"]["balanced_accuracy"])
    assert found["answers"][1] == {"capture": "far.cf32", "label": "beacon", "seconds": {"no signal": 1}}
    assert all("simulated signals alone" in text and "These captures score 0.50" in text for text in (said, page))
    assert all(fact in page for fact in (own["build"], "Seed 3", f"numpy {np.__version__}", "<th>Test</th>"))
    recipe = html.unescape(page.partition("<pre>")[2].partition("</pre>")[0])
    assert np.array_equal(build(tmp_path, recipe).mixed[:], rf.open_dataset(small).mixed[:])
    assert "These captures score" not in evaluated("echo.cs8,modem")[0]
