import numpy as np
import pytest
from PIL import Image

from _chartbench.dataset.truth import read_rows


@pytest.fixture(scope="session")
def pictured(built_set):
    """Each row of the built set, with its pixels."""
    rows = read_rows(built_set / "metadata/index.jsonl")
    return [(row, np.asarray(Image.open(built_set / row.image))) for row in rows]
