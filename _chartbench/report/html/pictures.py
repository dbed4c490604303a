"""Images as data URLs, small enough that a page can hold a few hundred."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from _chartbench.dataset.images import check_image, data_url, open_image
from _chartbench.errors import InputError

_UNCHANGED_BYTES = 100_000  # a file up to this size is embedded as it is
_UNCHANGED_TYPES = ("image/png", "image/jpeg", "image/webp")
_LONGEST_SIDE = 1200  # pixels
_JPEG_QUALITY = 80


@dataclass(frozen=True, slots=True)
class Picture:
    url: str
    width: int  # of the original, to which the geometry refers
    height: int


def embed(path: Path) -> Picture | None:
    """None if the image is gone or damaged: the report is still written without it."""
    try:
        media_type = check_image(path)
        if media_type in _UNCHANGED_TYPES and path.stat().st_size <= _UNCHANGED_BYTES:
            with Image.open(path) as stored:
                return Picture(data_url(media_type, path.read_bytes()), *stored.size)
        image = open_image(path)
    except (InputError, OSError):
        return None
    size, content = image.size, io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(content, "JPEG", quality=_JPEG_QUALITY)
    return Picture(data_url("image/jpeg", content.getvalue()), *size)
