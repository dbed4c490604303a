"""Instruction-tuned vision-language models: Qwen2.5-VL, Qwen3-VL, SmolVLM and their like."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from _chartbench.dataset.images import open_prepared, prepared_size
from _chartbench.errors import option
from _chartbench.runners.contract import Finish, Reply, Request, Usage
from _chartbench.runners.models.hf.readers.decoding import (
    END_OF_THOUGHT,
    THINK,
    Ending,
    Generation,
    Phase,
    Sampler,
    TokenLimit,
    Vocabulary,
    clear_generation_config,
    decode,
    most_repeats,
)
from _chartbench.runners.models.hf.readers.images import Size, set_image_budget, shown_size, shrink_warning
from _chartbench.runners.models.hf.readers.template import ChatTemplate
from _chartbench.runners.models.hf.sampling import sampling_of
from _chartbench.runners.options import Decoding

_DEFAULT_TOKENS = 2048  # for a request that names no limit
_THINKING_TOKENS = 40_960  # what Qwen advises for its thinking models


class ChatReader:
    def __init__(
        self,
        name: str,
        network: Any,
        processor: Any,
        decoding: Decoding,
        *,
        max_pixels: int | None,
        constrained: bool,
    ) -> None:
        self._network = network
        self._tokenizer = tokenizer = processor.tokenizer
        self._image_processor = processor.image_processor
        self._max_tokens = decoding.max_tokens
        self._sampling = sampling_of(decoding)
        self._template = ChatTemplate(name, processor, decoding)
        self._first_phase = Phase.THINKING if self._template.opens_thought() else Phase.OPENING
        self._budget = set_image_budget(
            self._image_processor, network.device.type, max_pixels, decoding.min_pixels
        )
        self.max_pixels = self._budget.max_pixels
        self._measured: dict[Size, tuple[Size | None, str | None]] = {}
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self._vocabulary = Vocabulary(network, tokenizer)
        clear_generation_config(network, self._vocabulary)
        self._grammars = None
        if constrained:
            from _chartbench.runners.models.hf.readers.grammar import Grammars

            self._grammars = Grammars(tokenizer, self._vocabulary.end_tokens)

    def read(self, requests: Sequence[Request]) -> list[Reply | None]:
        inputs = self._template.inputs(requests, self._budget.open)
        padded = zip(inputs["input_ids"], inputs["attention_mask"], strict=True)
        prompts = [tokens[mask.bool()].tolist() for tokens, mask in padded]
        rows = list(map(self._generation, requests, prompts))
        decode(self._network, inputs, rows)
        return list(map(self._reply, requests, rows, map(len, prompts)))

    def _generation(self, request: Request, prompt: list[int]) -> Generation:
        matcher = self._grammars.matcher(request.schema) if self._grammars and request.schema else None
        tokens = (request.max_tokens or _DEFAULT_TOKENS) * (2 if matcher else 1)  # for the longest numbers
        limit = TokenLimit(
            self._max_tokens or tokens,
            repeats=most_repeats(request.schema or {}),
            thinking=0 if self._max_tokens else _THINKING_TOKENS,
        )
        sampler = Sampler(self._sampling, request, prompt)
        return Generation(self._vocabulary, limit, sampler, phase=self._first_phase, matcher=matcher)

    def _reply(self, request: Request, row: Generation, input_tokens: int) -> Reply | None:
        if row.ending is None or row.ending is Ending.NOT_FINITE:
            return None
        reasoning, closed, answer = row.text.rpartition(END_OF_THOUGHT)
        size, warning = self._largest_image(request)
        if row.has_thought and not closed and row.ending.finish is Finish.LENGTH:
            reasoning, answer = answer, ""  # cut off while thinking, so there is no answer
            if row.ending is Ending.LOOP:
                warning = (
                    "its thought repeated itself, and was cut off. Greedy decoding causes this; "
                    f"Qwen advises {option('temperature', 0.6)}."
                )
        reasoning_tokens = len(self._tokenizer.encode(reasoning, add_special_tokens=False))
        return Reply(
            text=answer.strip(),
            reasoning=reasoning.strip().removeprefix(THINK).strip() or None,
            finish_reason=row.ending.finish,
            provider_finish_reason="repetition" if row.ending is Ending.LOOP else None,
            warning=warning,
            usage=Usage(input_tokens, len(row.tokens), reasoning_tokens),
            image_size=size,
        )

    def _largest_image(self, request: Request) -> tuple[Size | None, str | None]:
        """The size at which the request's largest image is shown, and a warning if it was scaled down."""
        sizes = {prepared_size(part): part for part in request.parts if isinstance(part, Path)}
        if not sizes:
            return None, None
        largest = max(sizes, key=lambda size: size[0] * size[1])
        if largest not in self._measured:
            self._measured[largest] = self._measure(sizes[largest])
        return self._measured[largest]

    def _measure(self, path: Path) -> tuple[Size | None, str | None]:
        """Processes the image alone, since a batch pads its images to one size."""
        original, fitted = open_prepared(path).size, self._budget.open(path)
        inputs = self._template.inputs([Request("", (path,))], lambda _: fitted)
        shown = shown_size(inputs, self._image_processor, fitted.size)
        budget = self.max_pixels if self._budget.processor_obeys else None
        return shown, (
            shrink_warning(original, fitted.size, budget=self.max_pixels)
            or shrink_warning(original, shown or original, budget=budget)
        )
