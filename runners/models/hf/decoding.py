"""Greedy decoding of a batch, in which each reply ends exactly where it would have ended alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import GenerationConfig, StoppingCriteria

from _chartbench.runners.contract import Finish

_LONGEST_LOOP = 64  # tokens in the repeated sequence
_SHORTEST_RUN = 48  # tokens in all its repeats; fewer could be indentation or a round number


@dataclass(frozen=True, slots=True)
class TokenLimit:
    """When a reply is cut off."""

    tokens: int
    repeats: int | None = None  # the most repetitions in a valid answer, if known; more is a loop


@dataclass(frozen=True, slots=True)
class Decoded:
    tokens: list[int]
    finish: Finish


def most_repeats(schema: Mapping[str, Any]) -> int | None:
    """The length of a schema's longest array: None if it has none, or one without a bound."""

    def lengths(part: object) -> list[int | None]:
        if not isinstance(part, Mapping):
            return []
        own = [part.get("maxItems")] if part.get("type") == "array" else []
        return own + [length for child in part.values() for length in lengths(child)]

    found = lengths(schema)
    return None if None in found else max(filter(None, found), default=None)


def is_looping(tokens: Sequence[int], repeats: int) -> bool:
    """Whether the tokens end in one sequence repeated more than `repeats` times."""
    for period in range(1, _LONGEST_LOOP + 1):
        run = max(period * (repeats + 1), _SHORTEST_RUN)
        if run <= len(tokens) and tokens[-run:-period] == tokens[period - run :]:
            return True
    return False


def make_greedy(network: Any, tokenizer: Any) -> list[int]:
    """Replace the checkpoint's decoding settings with greedy ones, and return the end tokens.

    Its repetition penalty would apply even without sampling, and a matrix repeats digits.
    """
    own = network.generation_config
    listed = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    ends = list(dict.fromkeys(token for token in [*listed, tokenizer.eos_token_id] if token is not None))
    network.generation_config = GenerationConfig(
        do_sample=False,
        use_cache=True,
        bos_token_id=own.bos_token_id,
        decoder_start_token_id=own.decoder_start_token_id,
        eos_token_id=ends,
        pad_token_id=tokenizer.pad_token_id,
    )
    return ends


def decode(
    network: Any, inputs: Any, limits: Sequence[TokenLimit], masks: Sequence[Any] = ()
) -> list[Decoded]:
    """Generate from a processor's output. Call `make_greedy` on the network first."""
    stopper = _RowStopper(limits, network.generation_config.eos_token_id)
    with torch.inference_mode():
        network.generate(
            **inputs.to(network.device, dtype=network.dtype),
            max_new_tokens=max(limit.tokens for limit in limits),
            stopping_criteria=[stopper],
            logits_processor=list(masks),
        )
    return [stopper.ended[row] for row in range(len(limits))]


class _RowStopper(StoppingCriteria):
    """Collects each row's tokens until that row ends."""

    def __init__(self, limits: Sequence[TokenLimit], end_tokens: Collection[int]) -> None:
        self._limits = limits
        self._end_tokens = end_tokens
        self._tokens: list[list[int]] = [[] for _ in limits]
        self.ended: dict[int, Decoded] = {}

    def __call__(self, batch: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        for row, token in enumerate(batch[:, -1].tolist()):
            if row not in self.ended:
                self._take(row, token)
        return torch.tensor([row in self.ended for row in range(len(batch))], device=batch.device)

    def _take(self, row: int, token: int) -> None:
        tokens, limit = self._tokens[row], self._limits[row]
        if token in self._end_tokens:
            self.ended[row] = Decoded(tokens, Finish.STOP)
            return
        tokens.append(token)
        if len(tokens) >= limit.tokens or (limit.repeats and is_looping(tokens, limit.repeats)):
            self.ended[row] = Decoded(tokens, Finish.LENGTH)
