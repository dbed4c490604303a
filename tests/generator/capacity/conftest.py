import numpy as np
import pytest
from PIL import Image

from _chartbench.cli.main import main
from _chartbench.dataset.folder.layout import INDEX
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import read_rows
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows


@pytest.fixture(scope="session")
def default_rows():
    """The rows of the default build, without images."""
    return [row for index in range(720) for row in make_rows(make_recipe("capacity"), Split.TEST, index)]


@pytest.fixture(scope="session")
def every_rung(tmp_path_factory):
    """A built folder with one chart of each rung. Tests do not change it."""
    folder = tmp_path_factory.mktemp("capacity") / "charts"
    with pytest.raises(SystemExit) as stop:
        main(
            ["build", "--suite", "capacity", "--out", str(folder), "--total-samples", "72", "--workers", "1"]
        )
    assert not stop.value.code
    return folder


@pytest.fixture(scope="session")
def chart_of(every_rung):
    """Gives the row and the pixels of a ladder's rung."""
    rows = {(row.ladder, row.rung): row for row in read_rows(every_rung / INDEX)}
    return lambda *rung: (rows[rung], np.array(Image.open(every_rung / rows[rung].image)))
