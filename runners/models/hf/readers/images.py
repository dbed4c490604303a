"""The image budget of a local model, and the size at which its processor really shows an image."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from _chartbench.dataset.images import open_prepared
from _chartbench.errors import InputError, option

Size = tuple[int, int]  # width and height

_DEFAULT_PIXELS = 1280 * 1024  # more than any chart of ours has
_ROUNDING = 16  # pixels that a side may lose when it is rounded to whole patches


@dataclass(frozen=True, slots=True)
class ImageBudget:
    max_pixels: int
    processor_obeys: bool  # else we scale images down, and the processor resizes them as it likes

    def fit(self, image: Image.Image) -> Image.Image:
        scale = math.sqrt(self.max_pixels / (image.width * image.height))
        if scale < 1 and not self.processor_obeys:
            image.thumbnail((image.width * scale, image.height * scale), Image.Resampling.LANCZOS)
        return image

    def open(self, path: Path) -> Image.Image:
        return self.fit(open_prepared(path))


def set_image_budget(
    image_processor: Any, device: str, max_pixels: int | None, min_pixels: int | None = None
) -> ImageBudget:
    """Have the processor scale to the budget where it can, to avoid resampling twice."""
    edge = _tile_edge(image_processor)
    # On a CPU the default is one tile: each takes seconds, and the next size has five.
    most = max_pixels or max(edge * edge if edge and device == "cpu" else _DEFAULT_PIXELS, min_pixels or 0)
    if edge:
        tiles_across = math.isqrt(most) // edge
        image_processor.do_image_splitting = tiles_across > 1
        image_processor.size.longest_edge = max(tiles_across, 2) * edge
        return ImageBudget(most, processor_obeys=tiles_across > 0)
    if not _scales_by_area(image_processor):
        return ImageBudget(most, processor_obeys=False)
    # GLM-V counts a still image as two frames.
    is_glm = type(image_processor).__name__.startswith("Glm")
    frames, size = image_processor.temporal_patch_size if is_glm else 1, image_processor.size
    size.longest_edge = frames * most
    size.shortest_edge = frames * min_pixels if min_pixels else min(size.shortest_edge or 0, frames * most)
    return ImageBudget(most, processor_obeys=True)


def check_min_pixels(name: str, image_processor: Any) -> None:
    if not _scales_by_area(image_processor):
        raise InputError(
            f"{name} scales images to sizes of its own, so {option('min_pixels')} would have no effect. "
            "Leave it out."
        )


def shown_size(inputs: Mapping[str, Any], image_processor: Any, given: Size) -> Size | None:
    """The size of the one image in a processor's output. None if the output has an unknown layout."""
    if "image_grid_thw" in inputs:  # Qwen, GLM
        _, rows, columns = inputs["image_grid_thw"][0].tolist()
        return columns * image_processor.patch_size, rows * image_processor.patch_size
    if "image_position_ids" in inputs:  # Gemma 4
        columns, rows = (inputs["image_position_ids"][0].amax(dim=0) + 1).tolist()
        return columns * image_processor.patch_size, rows * image_processor.patch_size
    shape = list(getattr(inputs.get("pixel_values"), "shape", ()))
    if len(shape) not in (4, 5) or shape[-3] != 3:
        return None
    *counts, _, height, width = shape
    tiles = max(1, math.prod(counts) - 1)  # several tiles come with an overview
    grids = [(across, tiles // across) for across in range(1, tiles + 1) if tiles % across == 0]
    across, down = min(grids, key=lambda grid: abs(math.log(grid[0] * given[1] / (grid[1] * given[0]))))
    return across * width, down * height


def shrink_warning(original: Size, shown: Size, *, budget: int | None) -> str | None:
    """What the user is told of a smaller image. `budget` is None if a larger one would not help."""
    if all(side >= own - _ROUNDING for side, own in zip(shown, original, strict=True)):
        return None
    remedy = (
        f"Raise {option('max_pixels')} from {budget} to avoid it."
        if budget
        else f"This model takes no larger image, whatever {option('max_pixels')} allows."
    )
    return f"the chart is scaled down before the model sees it, which can hide small marks. {remedy}"


def _tile_edge(image_processor: Any) -> int | None:
    """The tile size of a model that cuts images into square tiles, as SmolVLM does."""
    edge: int | None = (getattr(image_processor, "max_image_size", None) or {}).get("longest_edge")
    return edge


def _scales_by_area(image_processor: Any) -> bool:
    """Whether `shortest_edge` and `longest_edge` are the least and most pixels, as for Qwen."""
    size = getattr(image_processor, "size", None)
    return hasattr(image_processor, "merge_size") and bool(getattr(size, "longest_edge", None))
