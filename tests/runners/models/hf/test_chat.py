import pytest
from PIL import Image

pytestmark = pytest.mark.model


@pytest.mark.parametrize(("max_pixels", "tiles"), [(512**2, 1), (1024**2 - 1, 1), (1024**2, 2 * 2 + 1)])
def test_the_image_budget_sets_smolvlms_tiles(max_pixels, tiles):
    from transformers import Idefics3ImageProcessor

    from _chartbench.runners.models.hf.chat import set_image_budget

    processor = Idefics3ImageProcessor(size={"longest_edge": 2048}, max_image_size={"longest_edge": 512})
    assert set_image_budget(processor, max_pixels)
    shown = processor([[Image.new("RGB", (960, 640))]], return_tensors="pt")["pixel_values"]
    assert shown.shape == (1, tiles, 3, 512, 512)
