import shutil

import pytest
from PIL import Image

from _chartbench.runners.contract import Request


@pytest.fixture(params=["qwen2_5_vl", "qwen3_vl"])
def either_qwen(request, tiny_model):
    return tiny_model(request.param)


@pytest.fixture
def qwen(tiny_model):
    return tiny_model("qwen2_5_vl")


@pytest.fixture
def copied(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "copy")


@pytest.fixture
def pictures(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "linear.png")
    Image.radial_gradient("L").resize((300, 200)).save(tmp_path / "radial.png")
    return tmp_path / "linear.png", tmp_path / "radial.png"


@pytest.fixture
def mixed(pictures):
    first, second = pictures
    return [
        Request("one image", (first, "Read it."), 12),
        Request("a long prompt", (second, "Read it with care. " * 5), 20),
        Request("no image", ("What is 2 + 2?",), 7),
        Request("two images", ("A:", first, "B:", second, "Which?"), 12),
    ]


@pytest.fixture
def deplot(tmp_path):
    from tests.runners.tiny_models import save_tiny_deplot

    return save_tiny_deplot(tmp_path / "deplot")
