"""Opening the images that rows name, and preparing them so that all models see the same."""

import base64
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.row import Row, Sample
from _chartbench.errors import InputError, option

MAX_IMAGE_PIXELS = 50_000_000  # a chart has under 2 million, and an A4 page at 600 dpi 35 million

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")

# What every provider takes. Anthropic's limit is the lowest: 5 MB in base64.
_LONGEST_SENT_EDGE = 4096
_MOST_SENT_BYTES = 3_750_000
_SENT_FORMATS = ("PNG", "JPEG", "MPO", "WEBP", "GIF")
_PNG_BIT_DEPTH = 24  # its offset in the file
_LEAST_STROKE_PIXELS = 200  # a few words; fewer may be the rounded corners of a white panel


@dataclass(frozen=True, slots=True)
class PreparedImage:
    """An image file as models get it."""

    content: bytes
    mime: str
    converted: bool  # else these are the stored bytes

    @property
    def data_url(self) -> str:
        return data_url(self.mime, self.content)


def data_url(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def stored_sample(root: Path, row: Row) -> Sample:
    return Sample(row, {name: _existing(locate_image(root, name)).read_bytes() for name in row.image_names})


def check_image(path: Path) -> str:
    """Check an image's format and size from its header alone. Returns its MIME type."""
    with _opened(path) as image:
        return _mime(image)


def open_image(path: Path) -> Image.Image:
    """The image as a viewer shows it: upright, in RGB, and on a plain background where it is transparent."""
    with _opened(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):
            image = _eight_bit_grey(image)
        if image.has_transparency_data:
            image = image.convert("RGBA")
            image = Image.alpha_composite(Image.new("RGBA", image.size, _background(image)), image)
        return image.convert("RGB")


def prepare_image(path: Path, min_pixels: int | None = None) -> PreparedImage:
    """An ordinary file as it is. Any other becomes what `open_image` shows, within the size limits.

    An image with fewer pixels than `min_pixels` is scaled up to that area.
    """
    with _opened(path) as image:
        content = path.read_bytes()
        if image.width * image.height >= (min_pixels or 0) and _is_ordinary(image, content):
            return PreparedImage(content, _mime(image), converted=False)
    return _converted(path, hash(content), min_pixels)


def open_prepared(path: Path) -> Image.Image:
    """The pixels of `prepare_image`, in RGB, for a model that takes no files."""
    prepared = prepare_image(path)
    return Image.open(BytesIO(prepared.content)).convert("RGB") if prepared.converted else open_image(path)


def prepared_size(path: Path, min_pixels: int | None = None) -> tuple[int, int]:
    """The width and height that `prepare_image` gives at most, from the header alone."""
    with _opened(path) as image:
        return _within_edge(_at_least(image.size, min_pixels), _LONGEST_SENT_EDGE)


def _background(image: Image.Image) -> str:
    """White, unless most strokes that stand free on the transparent ground are light, as in a dark theme."""
    from scipy.ndimage import maximum_filter, minimum_filter

    opaque = np.asarray(image.getchannel("A")) > 127
    width = max(5, max(image.size) // 150)  # wider than the strokes of text
    strokes = np.asarray(image.convert("L"))[opaque & ~maximum_filter(minimum_filter(opaque, width), width)]
    light, dark = int((strokes > 200).sum()), int((strokes < 80).sum())
    return "black" if light > max(dark, _LEAST_STROKE_PIXELS) else "white"


def _mime(image: Image.Image) -> str:
    return "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]


def _is_ordinary(image: Image.Image, content: bytes) -> bool:
    """Whether every decoder shows the same pixels, and every provider takes the file."""
    if image.format not in _SENT_FORMATS or image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA"):
        return False
    if max(image.size) > _LONGEST_SENT_EDGE or len(content) > _MOST_SENT_BYTES:
        return False
    if image.format == "PNG" and content[_PNG_BIT_DEPTH] > 8:  # Pillow opens 16-bit colour as plain RGB
        return False
    if image.format != "MPO" and getattr(image, "is_animated", False):
        return False
    # A PNG's own `getexif` decodes the whole image, in case the chunk comes last.
    exif = image.getexif() if b"eXIf" in content else Image.Image.getexif(image)
    if exif.get(ExifTags.Base.Orientation) in range(2, 9):
        return False
    return not image.has_transparency_data or image.convert("RGBA").getchannel("A").getextrema() == (255, 255)


@lru_cache(maxsize=16)  # the models of a run get each chart at about the same time
def _converted(path: Path, content_hash: int, min_pixels: int | None) -> PreparedImage:
    """As PNG. A photo that is too large for that becomes a JPEG, and is scaled down until it fits."""
    image, edge = open_image(path), _LONGEST_SENT_EDGE
    image.info.clear()  # the colour profile and the EXIF data describe the stored file
    while True:
        scaled = image.resize(_within_edge(_at_least(image.size, min_pixels), edge), Image.Resampling.LANCZOS)
        for name, settings in (("PNG", {}), ("JPEG", {"quality": 92, "subsampling": 0})):
            scaled.save(buffer := BytesIO(), name, **settings)
            if buffer.tell() <= _MOST_SENT_BYTES:
                return PreparedImage(buffer.getvalue(), Image.MIME[name], converted=True)
        edge = max(scaled.size) * 3 // 4


def _at_least(size: tuple[int, int], pixels: int | None) -> tuple[int, int]:
    scale = max(1, math.sqrt((pixels or 0) / math.prod(size)))
    return math.ceil(size[0] * scale), math.ceil(size[1] * scale)


def _within_edge(size: tuple[int, int], edge: int) -> tuple[int, int]:
    scale = min(1, edge / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Scale deep greys to 8 bits. Pillow's `convert` would turn every grey above 255 white."""
    grey = np.asarray(image)
    ranges = (65_535,) if image.mode.startswith("I;16") else (1, 255, 65_535)  # 32-bit files state none
    white = next((top for top in ranges if grey.max() <= top), grey.max())
    scaled = np.clip(grey * 255.0 / white, 0, 255).astype(np.uint8)
    if "transparency" in image.info:
        scaled[grey == image.info["transparency"]] = 255
    return Image.fromarray(scaled)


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
