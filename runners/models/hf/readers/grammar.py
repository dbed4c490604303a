"""Constrained decoding: llguidance masks every token that would leave a request's JSON schema."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

# JSON allows endless digits and white space, and a small model will write them until it is cut off.
# A schema's `multipleOf` would bound the decimals too, but llguidance 1.7 then bans negative numbers.
_TERMINALS = r"""
NUMBER: /-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,6})?/
COMMA: /, ?/
COLON: /: ?/
"""
_PART_OF_NUMBER = re.compile(r"[\d.-]")  # also in tokens such as "[-"

Schema = Mapping[str, Any]


def grammar_of(schema: Schema) -> str:
    """A grammar for the schema's JSON on one line, after the space with which some tokenizers begin."""
    return f'start: " "? {_rule(schema)}{_TERMINALS}'


def _rule(schema: Schema) -> str:
    """The rule, in llguidance's Lark syntax, for an object, an array of fixed length, or a number."""
    match schema:
        case {"type": "number"}:
            return "NUMBER"
        case {"type": "array", "items": items, "minItems": length} if schema.get("maxItems") == length:
            item = _rule(items)
            rest = f"(COMMA {item}){{{length - 1},{length - 1}}}" if length > 1 else ""
            return f'"[" {item} {rest} "]"'
        case {"type": "object", "properties": properties}:
            pairs = (f"{json.dumps(json.dumps(key))} COLON {_rule(each)}" for key, each in properties.items())
            return f'"{{" {" COMMA ".join(pairs)} "}}"'
    raise ValueError(f"The schema cannot be enforced: {json.dumps(schema)}")


class Grammars:
    """Compiles schemas for one tokenizer, whose vocabulary takes a second to index."""

    def __init__(self, tokenizer: Any, end_tokens: Sequence[int]) -> None:
        self._vocabulary = from_tokenizer(tokenizer, eos_token=list(end_tokens))
        self._numeric = [
            token for text, token in tokenizer.get_vocab().items() if _PART_OF_NUMBER.search(text)
        ]

    def matcher(self, schema: Schema) -> "Matcher":
        matcher = LLMatcher(self._vocabulary, grammar_of(schema), log_level=0)
        if matcher.is_error():
            raise ValueError(f"The schema cannot be enforced: {matcher.get_error()}")
        return Matcher(matcher, self._numeric)


class Matcher:
    """Holds one answer to its grammar."""

    def __init__(self, matcher: LLMatcher, numeric: list[int]) -> None:
        self._matcher = matcher
        self._numeric = numeric

    def enforce(self, wanted: int, scores: torch.Tensor, draw: Callable[[torch.Tensor], int]) -> int:
        """The next token: the wanted one if the grammar allows it, else one drawn from those it allows."""
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        known = min(len(allowed), len(scores))  # a network may have spare rows, or lack added tokens
        token = wanted
        if wanted >= known or not allowed[wanted]:
            banned = self._punctuation_first(allowed)[:known].to(scores.device) == 0
            finite = scores[:known].nan_to_num()  # an allowed token at -inf must still beat the banned ones
            token = draw(finite.masked_fill(banned, -torch.inf))
        self._matcher.consume_token(token)
        return token

    def _punctuation_first(self, allowed: torch.Tensor) -> torch.Tensor:
        """Allow only non-numeric tokens, if there are any, after the model's first choice was masked.

        Otherwise its second choice could change a number: 2 followed by a masked comma would become 2.25.
        """
        punctuation = allowed.clone()
        punctuation[self._numeric] = 0
        return punctuation if punctuation.any() else allowed
