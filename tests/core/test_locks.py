import subprocess
import sys
import threading

from rffactory.core.locks import taking_turns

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
