import pytest
from PIL import Image

from _chartbench.dataset.images import check_image, locate_image, open_image
from _chartbench.errors import InputError
from tests.dataset.charts import png


@pytest.mark.parametrize("name", ["../other.png", "images/../../other.png", "link/other.png"])
def test_no_image_path_leads_out_of_the_root(tmp_path, name):
    (tmp_path / "root").mkdir()
    (tmp_path / "root" / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="outside the dataset root"):
        locate_image(tmp_path / "root", name)


def test_the_type_is_told_by_content(tmp_path):
    (tmp_path / "chart.jpg").write_bytes(png(1))
    assert check_image(tmp_path / "chart.jpg") == "image/png"


def test_a_transparent_image_lies_on_white(tmp_path):
    Image.new("RGBA", (1, 1), (0, 0, 0, 0)).save(tmp_path / "chart.png")
    assert open_image(tmp_path / "chart.png").getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bits_of_grey_keep_their_shade(tmp_path):
    Image.new("I;16", (1, 1), 0x4040).save(tmp_path / "chart.png")
    assert open_image(tmp_path / "chart.png").getpixel((0, 0)) == (0x40, 0x40, 0x40)


def test_an_image_past_the_pixel_limit_is_refused(tmp_path):
    Image.new("1", (8000, 7000)).save(tmp_path / "chart.png", compress_level=1)
    with pytest.raises(InputError, match="limit of 50,000,000 pixels"):
        check_image(tmp_path / "chart.png")


@pytest.mark.parametrize("content", [b"", b"text", png(1)[:45]])
def test_a_damaged_image_is_named(tmp_path, content):
    (tmp_path / "chart.png").write_bytes(content)
    with pytest.raises(InputError, match=r"chart\.png: damaged"):
        open_image(tmp_path / "chart.png")
