"""DePlot, which ignores the prompt: it turns one chart into a table with its own labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from PIL import Image
from torchvision.transforms.functional import pil_to_tensor

from _chartbench.dataset.images import open_prepared
from _chartbench.errors import InputError, option
from _chartbench.runners.contract import Reply, Request, Usage
from _chartbench.runners.models.hf.readers.decoding import (
    Ending,
    Generation,
    Sampler,
    TokenLimit,
    Vocabulary,
    clear_generation_config,
    decode,
    most_repeats,
)
from _chartbench.runners.models.hf.readers.images import Size, shrink_warning
from _chartbench.runners.models.hf.sampling import sampling_of
from _chartbench.runners.options import Decoding

MODEL_TYPE = "pix2struct"

_HEADER = "Generate underlying data table of the figure below:"  # what it was trained on
_FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"  # saves a download
_DEFAULT_TOKENS = 512
_LABEL_TOKENS = 64  # a table has a title and names, unlike a matrix
_ACCEPTED = ("max_tokens", "temperature", "param")


def check_settings(name: str, decoding: Decoding, *, constrained: bool) -> None:
    if constrained:
        raise InputError(f"{name} writes tables and no JSON, so it cannot be constrained. Drop +constrained.")
    if refused := [key for key in decoding.given() if key not in _ACCEPTED]:
        raise InputError(
            f"{name} takes no prompt and scales each chart itself, so {option(refused[0])} would have no "
            "effect. Leave it out."
        )


class DePlotReader:
    def __init__(self, network: Any, processor: Any, decoding: Decoding, *, max_pixels: int | None) -> None:
        self._network = network
        self._vocabulary = Vocabulary(network, processor.tokenizer)
        self._images = processor.image_processor
        self._images.is_vqa = False  # we draw the header
        self._max_tokens = decoding.max_tokens
        self._sampling = sampling_of(decoding)
        self._patch = self._images.patch_size["width"], self._images.patch_size["height"]
        area = self._patch[0] * self._patch[1]
        # It scales every image up to its budget, and was trained on no more patches than its default.
        most = self._images.max_patches
        self._patches = min(most, max(1, max_pixels // area)) if max_pixels else most
        self.max_pixels = self._patches * area
        clear_generation_config(network, self._vocabulary)
        if network.device.type == "cpu":  # there, torch's fused attention is slow for one token in bfloat16
            network.decoder.set_attn_implementation("eager")

    def read(self, requests: Sequence[Request]) -> list[Reply | None]:
        charts = list(map(_chart, requests))
        pages = [
            self._images.render_header(pil_to_tensor(chart), _HEADER, font_path=str(_FONT))
            for chart in charts
        ]
        inputs = self._images(pages, max_patches=self._patches, return_tensors="pt")
        grids = inputs["flattened_patches"][:, :, :2].amax(dim=1).int().tolist()  # a patch's row and column
        rows = list(map(self._generation, requests))
        decode(self._network, inputs, rows)
        return list(map(self._reply, rows, (chart.size for chart in charts), pages, grids))

    def _generation(self, request: Request) -> Generation:
        tokens = request.max_tokens + _LABEL_TOKENS if request.max_tokens else _DEFAULT_TOKENS
        limit = TokenLimit(self._max_tokens or tokens, most_repeats(request.schema or {}))
        return Generation(self._vocabulary, limit, Sampler(self._sampling, request))

    def _reply(self, row: Generation, chart: Size, page: Any, grid: list[int]) -> Reply | None:
        if row.ending is None or row.ending is Ending.NOT_FINITE:
            return None
        (down, across), (page_height, page_width) = grid, page.shape[-2:]
        below_header = chart[1] * page_width / chart[0] / page_height  # the chart's share of the height
        shown = across * self._patch[0], round(down * self._patch[1] * below_header)
        budget = self.max_pixels if self._patches < self._images.max_patches else None
        return Reply(
            text=row.text.strip(),
            is_table=True,
            finish_reason=row.ending.finish,
            warning=shrink_warning(chart, shown, budget=budget),
            usage=Usage(down * across, len(row.tokens)),
            image_size=shown,
        )


def _chart(request: Request) -> Image.Image:
    images = [part for part in request.parts if isinstance(part, Path)]
    if len(images) != 1:
        raise InputError(
            f"DePlot reads exactly one image, and this question has {len(images)}. "
            "Use it on charts of the read task."
        )
    return open_prepared(images[0])
