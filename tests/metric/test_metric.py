import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

METRIC = Path(__file__).parents[2] / "metric"

# None in sys.modules makes any import of the package fail, as if it were not installed.
RUN_THE_CARD = """
import doctest, sys
sys.modules.update(_chartbench=None, chartbench_e=None)
result = doctest.testfile("metric/README.md", module_relative=False, encoding="utf-8")
sys.exit(result.failed or result.attempted < 5)
"""


@pytest.mark.slow
def test_the_cards_examples_run_without_the_package(tmp_path):
    shutil.copytree(METRIC, tmp_path / "metric")
    environment = {**os.environ, "HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    finished = subprocess.run(
        [sys.executable, "-c", RUN_THE_CARD], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
