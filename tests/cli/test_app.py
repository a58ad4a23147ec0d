import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from rffactory.detect.alarms import USUAL_PER_HOUR
from support import SMALL, cli, program, write


def test_help_imports_nothing_heavy():
    code = "import sys, rffactory.cli.app; print(*{'numpy', 'torch', 'dagster', 'pydantic'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_run_ends_with_the_scores_and_the_reports_path(small, tmp_path):
    shutil.copytree(small, tmp_path / "small", symlinks=True)
    lines = cli("run", write(tmp_path, SMALL), "--data", tmp_path).stdout.splitlines()
    score = json.loads((small / "report/metrics.json").read_text())["models"]["cnn"]["balanced_accuracy"]
    assert lines[2].split()[:2] == ["cnn", f"{score:.3f}"]
    assert lines[-1] == f"Report: {tmp_path / 'small/report/index.html'}"


@pytest.mark.parametrize("command", ["predict", "live", "evaluate"])
def test_help_gives_the_librarys_rate_of_false_alarms(command):
    assert re.search(rf"hour of background. Default: {USUAL_PER_HOUR:g}\b", " ".join(cli(command, "-h").stdout.split()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "dem"], "Did you mean 'demo'"),
        (["run", "demo", "--until", "mix"], "Did you mean 'mixed'"),
        (["run", "demo", "--set", "length=3"], "length: must be"),
        (["plan", "demo", "--only", "bets"], "Error: --only=[bets]: only: "),
        (["plan", "demo", "--scale", "1%"], "Error: --scale=1%: scale: must be"),
        (["plan", "gone.yaml"], "no such recipe file"),
        (["predict", "nowhere", "a.cu8"], "not a model folder"),
        (["list", "fks"], "Did you mean"),
        (["ui", "--recipes", "nowhere"], "not a folder"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))  # which `ui` sets for the server
    done = cli(*arguments)
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_process_prints_nothing_beside_that_message(tmp_path):
    done = program("rffactory", "run", "demo", "--until", "mix", cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
