"""Constrained decoding: llguidance masks every token that would leave a request's JSON schema."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from transformers import LogitsProcessor

# JSON allows endless digits and white space, and a small model will write them until it is cut off.
_NUMBER_BOUNDS = {"minimum": -1e15, "maximum": 1e15, "multipleOf": 1e-6}
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ?", "key_separator": ": ?"}
_PART_OF_NUMBER = re.compile(r"[\d.-]")  # also in tokens such as "[-"

Schema = Mapping[str, Any]


def grammar_of(schema: Schema) -> str:
    """A grammar for the schema's JSON on one line, after the space with which some tokenizers begin."""
    document = json.dumps({**_with_bounded_numbers(schema), "x-guidance": _LAYOUT})
    return f'start: " "? answer\nanswer: %json {document}'


def _with_bounded_numbers(schema: Any) -> Any:
    if not isinstance(schema, Mapping):
        return schema
    bounds = _NUMBER_BOUNDS if schema.get("type") == "number" else {}
    return bounds | {key: _with_bounded_numbers(value) for key, value in schema.items()}


class Grammars:
    """Compiles schemas for one tokenizer, whose vocabulary takes a second to index."""

    def __init__(self, tokenizer: Any, end_tokens: Sequence[int]) -> None:
        self._vocabulary = from_tokenizer(tokenizer, eos_token=list(end_tokens))
        self._numeric = [
            token for text, token in tokenizer.get_vocab().items() if _PART_OF_NUMBER.search(text)
        ]

    def mask(self, schemas: Sequence[Schema | None]) -> "_Mask":
        """The logits processor for one batch. A row without a schema is unconstrained."""
        matchers = {row: self._matcher(schema) for row, schema in enumerate(schemas) if schema}
        return _Mask(matchers, self._numeric)

    def _matcher(self, schema: Schema) -> LLMatcher:
        matcher = LLMatcher(self._vocabulary, grammar_of(schema), log_level=0)
        if matcher.is_error():
            raise ValueError(f"The schema cannot be enforced: {matcher.get_error()}")
        return matcher


class _Mask(LogitsProcessor):
    def __init__(self, matchers: Mapping[int, LLMatcher], numeric: list[int]) -> None:
        self._matchers = matchers
        self._numeric = numeric
        self._started = False

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        latest = tokens[:, -1].tolist()
        for row, matcher in self._matchers.items():
            # A row that has ended is padded, which stops its matcher. It then allows only the end.
            if self._started and not matcher.is_stopped():
                matcher.consume_token(latest[row])
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
            known = min(len(allowed), scores.shape[1])  # a network may have spare rows, or lack added tokens
            if (wanted := int(scores[row].argmax())) >= known or not allowed[wanted]:
                allowed = self._punctuation_first(allowed)
            scores[row, known:] = -torch.inf
            scores[row, :known].masked_fill_(allowed[:known].to(scores.device) == 0, -torch.inf)
        self._started = True
        return scores

    def _punctuation_first(self, allowed: torch.Tensor) -> torch.Tensor:
        """Allow only non-numeric tokens, if there are any, after the model's first choice was masked.

        Otherwise its second choice could change a number: 2 followed by a masked comma would become 2.25.
        """
        punctuation = allowed.clone()
        punctuation[self._numeric] = 0
        return punctuation if punctuation.any() else allowed
