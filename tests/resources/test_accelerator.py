import subprocess
import sys
import threading

from rffactory.core.locks import taking_turns
from support import SMALL, cli, write

HOLD = "import sys; from rffactory.core.locks import *\nwith taking_turns(Path(sys.argv[1]), ''): input('held\\n')"


def test_a_lock_is_waited_for_and_is_freed_by_its_holders_death(tmp_path):
    def take():
        with taking_turns(tmp_path / "lock", "another run"):
            taken.set()

    taken, pipes = threading.Event(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path / "lock"], **pipes) as holder:
        assert holder.stdout.readline() == b"held\n"
        threading.Thread(target=take, daemon=True).start()
        assert not taken.wait(0.5)
        holder.kill()
    assert taken.wait(30)


def test_a_device_that_is_not_there_is_refused_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setenv("RFFACTORY_DEVICE", "cuda:99")
    result = cli("run", write(tmp_path, SMALL), "--data", tmp_path)
    assert (result.exit_code, "no device 'cuda:99'. Choose from cpu" in result.stderr) == (2, True)
    assert not list(tmp_path.glob("small/stages/examples-*"))
    assert cli("run", tmp_path / "recipe.yaml", "--data", tmp_path, "--until=examples", "--device=CPU").exit_code == 0
