import os
import shutil
import subprocess
import sys

import pytest

from support import CHECKOUT, write


@pytest.mark.parametrize(
    ("fault", "advice"),
    [("sys.version_info = (3, 10, 9)", "needs Python 3.11"), ("sys.modules['ensurepip'] = None", "python3-venv")],
)
def test_a_python_that_will_not_do_is_refused_before_anything_is_made(tmp_path, fault, advice):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    write(tmp_path / "site", f"import sys; {fault}", "sitecustomize.py")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PIP_NO_INDEX": "1"}
    command = ["make", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, advice in done.stderr) == (2, True)
    assert not (tmp_path / ".venv").exists()
