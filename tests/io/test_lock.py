import pytest

from _chartbench.errors import InputError
from _chartbench.io.lock import lock_folder


def test_a_folder_has_one_writer_until_its_lock_is_released(tmp_path):
    def lock():
        return lock_folder(tmp_path / "new", ".work/lock", named_by="out")

    with lock(), pytest.raises(InputError, match=r"new is in use by another process.*`out`"), lock():
        pass
    with lock():
        assert (tmp_path / "new" / ".work").is_dir()
