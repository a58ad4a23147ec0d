import pytest

import rffactory as rf
from rffactory.core import tasks


def test_a_worker_without_the_data_folder_is_refused(tmp_path):
    with pytest.raises(rf.InputError, match=r"cannot write to .* a disk that all share"):
        tasks.run_checked(tasks.versions(), str(tmp_path / "token"), tasks.packed(abs, -1))
