"""Instruction-tuned vision-language models: Qwen2.5-VL, Qwen3-VL, SmolVLM and their like."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from _chartbench.dataset.images import open_prepared
from _chartbench.runners.contract import Finish, Part, Reply, Request, Usage
from _chartbench.runners.models.hf.decoding import Decoded, TokenLimit, decode, make_greedy, most_repeats

_DEFAULT_TOKENS = 2048  # for a request that names no limit
_REASONING_TOKENS = 8192
_THINK, _END_OF_THOUGHT = "<think>", "</think>"

_DEFAULT_PIXELS = 1280 * 1024  # more than any chart of ours has


class ChatReader:
    def __init__(
        self,
        network: Any,
        processor: Any,
        *,
        max_pixels: int | None,
        max_tokens: int | None,
        constrained: bool,
    ) -> None:
        self._network = network
        self._processor = processor
        self._max_tokens = max_tokens
        self.max_pixels = max_pixels or _default_pixels(processor.image_processor, network.device.type)
        self._scales_itself = set_image_budget(processor.image_processor, self.max_pixels)
        tokenizer = processor.tokenizer
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        end_tokens = make_greedy(network, tokenizer)
        self._grammars = None
        if constrained:
            from _chartbench.runners.models.hf.grammar import Grammars

            self._grammars = Grammars(tokenizer, end_tokens)
        opening = processor.apply_chat_template(self._conversation(("?",)), add_generation_prompt=True)
        self._opens_a_thought = opening.rstrip().endswith(_THINK)

    def read(self, requests: Sequence[Request]) -> list[Reply]:
        inputs = self._processor.apply_chat_template(
            [self._conversation(request.parts) for request in requests],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True, "padding_side": "left"},  # a reply must follow its prompt
        )
        masks = [self._grammars.mask([request.schema for request in requests])] if self._grammars else []
        decoded = decode(self._network, inputs, [self._token_limit(request) for request in requests], masks)
        input_tokens = inputs["attention_mask"].sum(dim=1).tolist()
        return list(map(self._reply, requests, decoded, input_tokens))

    def _conversation(self, parts: Sequence[Part]) -> list[dict[str, Any]]:
        content = [
            {"type": "image", "image": self._image(part)}
            if isinstance(part, Path)
            else {"type": "text", "text": part}
            for part in parts
        ]
        return [{"role": "user", "content": content}]

    def _image(self, path: Path) -> Image.Image:
        image = open_prepared(path)
        scale = math.sqrt(self.max_pixels / (image.width * image.height))
        if scale < 1 and not self._scales_itself:
            image.thumbnail((image.width * scale, image.height * scale), Image.Resampling.LANCZOS)
        return image

    def _is_constrained(self, request: Request) -> bool:
        return self._grammars is not None and request.schema is not None

    def _thinks(self, request: Request) -> bool:
        return self._opens_a_thought and not self._is_constrained(request)

    def _token_limit(self, request: Request) -> TokenLimit:
        tokens = request.max_tokens or _DEFAULT_TOKENS
        if self._is_constrained(request):  # room for the longest numbers that the grammar allows
            return TokenLimit(self._max_tokens or 2 * tokens)
        if self._thinks(request):
            return TokenLimit(self._max_tokens or tokens + _REASONING_TOKENS)
        return TokenLimit(self._max_tokens or tokens, most_repeats(request.schema or {}))

    def _reply(self, request: Request, decoded: Decoded, input_tokens: int) -> Reply:
        tokenizer = self._processor.tokenizer
        text = tokenizer.decode(decoded.tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        reasoning, closed, answer = text.rpartition(_END_OF_THOUGHT)
        if self._thinks(request) and not closed and decoded.finish is Finish.LENGTH:
            reasoning, answer = answer, ""  # cut off while reasoning, so there is no answer
        reasoning_tokens = len(tokenizer.encode(reasoning, add_special_tokens=False))
        return Reply(
            text=answer.strip(),
            reasoning=reasoning.strip().removeprefix(_THINK).strip() or None,
            finish_reason=decoded.finish,
            usage=Usage(input_tokens, len(decoded.tokens), reasoning_tokens),
        )


def _tile_edge(image_processor: Any) -> int | None:
    """The tile size of a model that cuts images into square tiles, as SmolVLM does."""
    edge: int | None = (getattr(image_processor, "max_image_size", None) or {}).get("longest_edge")
    return edge


def _default_pixels(image_processor: Any, device: str) -> int:
    """The default image area. On a CPU it is one tile: each takes seconds, and the next size has five."""
    edge = _tile_edge(image_processor)
    return edge * edge if edge and device == "cpu" else _DEFAULT_PIXELS


def set_image_budget(image_processor: Any, max_pixels: int) -> bool:
    """Make the processor scale to `max_pixels`, to avoid resampling twice. False if it cannot."""
    if edge := _tile_edge(image_processor):
        tiles_across = math.isqrt(max_pixels) // edge
        image_processor.do_image_splitting = tiles_across > 1
        image_processor.size.longest_edge = max(tiles_across, 2) * edge
        return tiles_across > 0
    if hasattr(image_processor, "merge_size") and image_processor.size.longest_edge:  # Qwen: both are areas
        image_processor.size.longest_edge = max_pixels
        image_processor.size.shortest_edge = min(image_processor.size.shortest_edge, max_pixels)
        return True
    return False
