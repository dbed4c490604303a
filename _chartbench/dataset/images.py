"""Finding and opening the images that rows name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps

from _chartbench.dataset.row import Row, Sample
from _chartbench.errors import InputError, option

MAX_IMAGE_PIXELS = 50_000_000  # a chart has under 2 million, and an A4 page at 600 dpi 35 million

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def locate_image(root: Path, name: str) -> Path:
    """The path of a row's image. Images are sent to providers, so it may not lead outside the root."""
    try:
        path = (root / name).resolve()
    except (ValueError, RuntimeError):  # a null byte; a loop of links
        raise InputError(f"The image path {name!r} is not a usable file name. Fix the index.") from None
    if not path.is_relative_to(root.resolve()):
        raise InputError(
            f"The image path {name!r} leads outside the dataset root {root}. "
            f"Move the image under that folder, or give a {option('dataset_root')} that holds it."
        )
    return path


def stored_sample(root: Path, row: Row) -> Sample:
    return Sample(row, {name: _existing(locate_image(root, name)).read_bytes() for name in row.image_names})


def check_image(path: Path) -> str:
    """Check an image's format and size from its header alone. Returns its MIME type."""
    with _opened(path) as image:
        return "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]


def open_image(path: Path) -> Image.Image:
    """The image as a viewer shows it: upright, in RGB, and on white where it is transparent."""
    with _opened(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith("I;16"):  # `convert` would turn every grey above 255 of 65,535 white
            image = image.convert("I").point(lambda grey: grey / 257).convert("L")
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return image.convert("RGB")


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path}: no such image. Check the index and {option('dataset_root')}.")
    return path


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    _existing(path)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_FORMATS)
        with image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise InputError(
            f"{path}: the image has more than the limit of {MAX_IMAGE_PIXELS:,} pixels. Scale it down."
        ) from None
    except PermissionError:
        raise
    except (OSError, SyntaxError, ValueError):  # Pillow's decoders raise all three
        raise InputError(
            f"{path}: damaged, or not an image in one of {', '.join(_FORMATS)}. Replace the file."
        ) from None
