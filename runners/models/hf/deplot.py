"""DePlot, which ignores the prompt: it turns one chart into a table with its own labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from torchvision.transforms.functional import pil_to_tensor

from _chartbench.dataset.images import open_prepared
from _chartbench.errors import InputError
from _chartbench.runners.contract import Reply, Request, Usage
from _chartbench.runners.models.hf.decoding import TokenLimit, decode, make_greedy, most_repeats

MODEL_TYPE = "pix2struct"

_HEADER = "Generate underlying data table of the figure below:"  # what it was trained on
_FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"  # saves a download
_DEFAULT_TOKENS = 512
_LABEL_TOKENS = 64  # a table has a title and names, unlike a matrix


class DePlotReader:
    def __init__(
        self, network: Any, processor: Any, *, max_pixels: int | None, max_tokens: int | None
    ) -> None:
        self._network = network
        self._tokenizer = processor.tokenizer
        self._images = processor.image_processor
        self._images.is_vqa = False  # we draw the header
        self._max_tokens = max_tokens
        patch = self._images.patch_size["height"] * self._images.patch_size["width"]
        # It scales every image up to its budget, and was trained on no more patches than its default.
        most = self._images.max_patches
        self._patches = min(most, max(1, max_pixels // patch)) if max_pixels else most
        self.max_pixels = self._patches * patch
        make_greedy(network, self._tokenizer)
        if network.device.type == "cpu":  # there, torch's fused attention is slow for one token in bfloat16
            network.decoder.set_attn_implementation("eager")

    def read(self, requests: Sequence[Request]) -> list[Reply]:
        pages = [self._page(request) for request in requests]
        inputs = self._images(pages, max_patches=self._patches, return_tensors="pt")
        patches = inputs["attention_mask"].count_nonzero(dim=1).tolist()
        decoded = decode(self._network, inputs, [self._token_limit(request) for request in requests])
        return [
            Reply(
                text=self._tokenizer.decode(table.tokens, skip_special_tokens=True).strip(),
                is_table=True,
                finish_reason=table.finish,
                usage=Usage(input_tokens, len(table.tokens)),
            )
            for table, input_tokens in zip(decoded, patches, strict=True)
        ]

    def _page(self, request: Request) -> Any:
        images = [part for part in request.parts if isinstance(part, Path)]
        if len(images) != 1:
            raise InputError(
                f"DePlot reads exactly one image, and this question has {len(images)}. "
                "Use it on charts of the read task."
            )
        chart = pil_to_tensor(open_prepared(images[0]))
        return self._images.render_header(chart, _HEADER, font_path=str(_FONT))

    def _token_limit(self, request: Request) -> TokenLimit:
        tokens = request.max_tokens + _LABEL_TOKENS if request.max_tokens else _DEFAULT_TOKENS
        return TokenLimit(self._max_tokens or tokens, most_repeats(request.schema or {}))
