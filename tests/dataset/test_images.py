from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import ExifTags, Image

from _chartbench.dataset.images import (
    PreparedImage,
    check_image,
    locate_image,
    open_image,
    open_prepared,
    prepare_image,
)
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


def test_a_transparent_image_gets_a_white_background(tmp_path):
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


GREY, WHITE = (0x40, 0x40, 0x40), (255, 255, 255)


def chart(mode="RGB", paper="white", ink=GREY, size=(32, 16)):
    """Ink on the left half."""
    image = Image.new(mode, size, paper)
    image.paste(Image.new(mode, (size[0] // 2, size[1]), ink))
    return image


def save_rotated(path, format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    chart().transpose(Image.Transpose.ROTATE_90).save(path, format, exif=exif, quality=100)


def save_deep_colour(path):
    path.write_bytes(imagecodecs.png_encode(np.asarray(chart(), np.uint16) * 257))


UNUSUAL = {
    "alpha": lambda path: chart("RGBA", (0, 0, 0, 0)).save(path, "PNG"),
    "grey with alpha": lambda path: chart("LA", (0, 0), (0x40, 255)).save(path, "PNG"),
    "transparent colour": lambda path: chart(paper="black").save(path, "PNG", transparency=(0, 0, 0)),
    "transparent WebP": lambda path: chart("RGBA", (0, 0, 0, 0)).save(path, "WEBP", lossless=True),
    "16-bit grey": lambda path: chart("I;16", 0xFFFF, 0x4040).save(path, "PNG"),
    "16-bit transparent": lambda path: chart("I;16", 7, 0x4040).save(path, "PNG", transparency=7),
    "16-bit colour": save_deep_colour,
    "32-bit": lambda path: chart("I", 0xFFFF, 0x4040).save(path, "TIFF"),
    "floats": lambda path: chart("F", 1.0, 0.252).save(path, "TIFF"),
    "CMYK": lambda path: chart().convert("CMYK").save(path, "JPEG", quality=100),
    "rotated JPEG": lambda path: save_rotated(path, "JPEG"),
    "rotated PNG": lambda path: save_rotated(path, "PNG"),
    "animated": lambda path: chart().save(path, "GIF", save_all=True, append_images=[chart(ink="red")]),
}


@pytest.mark.parametrize("save", UNUSUAL.values(), ids=UNUSUAL)
def test_an_unusual_image_is_prepared_as_a_plain_upright_picture(tmp_path, save):
    save(path := tmp_path / "chart")

    prepared = prepare_image(path)

    sent = Image.open(BytesIO(prepared.content))
    assert (prepared.converted, sent.mode, sent.size, sent.info) == (True, "RGB", (32, 16), {})
    assert (sent.getpixel((4, 8)), sent.getpixel((28, 8))) == (GREY, WHITE)
    assert open_prepared(path).tobytes() == sent.tobytes()


@pytest.mark.parametrize(
    ("mode", "format"), [("RGB", "PNG"), ("RGBA", "PNG"), ("P", "GIF"), ("L", "JPEG"), ("RGB", "WEBP")]
)
def test_an_ordinary_image_is_sent_unchanged(tmp_path, mode, format):
    chart().convert(mode).save(path := tmp_path / "chart", format)

    assert prepare_image(path) == PreparedImage(path.read_bytes(), f"image/{format.lower()}", converted=False)


def test_a_long_edge_is_scaled_to_4096_pixels_for_hosted_and_local_models(tmp_path):
    chart(size=(8192, 100)).save(path := tmp_path / "chart.png")

    assert Image.open(BytesIO(prepare_image(path).content)).size == open_prepared(path).size == (4096, 50)


@pytest.mark.parametrize(("limit", "size"), [(100_000, (200, 200)), (50_000, (150, 150))])
def test_a_heavy_image_is_compressed_before_it_is_scaled(tmp_path, monkeypatch, limit, size):
    monkeypatch.setattr("_chartbench.dataset.images._MOST_SENT_BYTES", limit)
    noise = np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)
    Image.fromarray(noise).save(path := tmp_path / "photo.png")

    prepared = prepare_image(path)

    assert len(prepared.content) <= limit
    assert (prepared.mime, open_prepared(path).size) == ("image/jpeg", size)


@pytest.mark.parametrize(
    ("ink", "panel", "background"),
    [("white", "none", (0, 0, 0)), ("black", "none", (255, 255, 255)), ("black", "white", (255, 255, 255))],
)
def test_text_on_a_transparent_ground_stays_visible(tmp_path, ink, panel, background):
    figure = Figure(facecolor="none")
    axes = figure.subplots(subplot_kw={"facecolor": panel})
    axes.bar(["North", "South", "East"], [3, 5, 4])
    axes.tick_params(colors=ink)
    axes.spines[:].set_visible(False)
    figure.savefig(tmp_path / "chart.png")
    assert open_image(tmp_path / "chart.png").getpixel((0, 0)) == background
