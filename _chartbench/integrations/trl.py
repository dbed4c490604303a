"""Charts as conversations to learn from, and the score as a reward. Both take the forms that TRL uses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from _chartbench.metric.matrix import shape_of
from _chartbench.metric.parse import read_prediction
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, check_tolerance, paired, score_chart
from _chartbench.prompts.answer import answer_text

Message = Mapping[str, Any]


def reward(
    completions: Iterable[str | Sequence[Message] | None],
    values: Iterable[object],
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    **kwargs: object,
) -> list[float]:
    """Each chart's share of right cells, and 0 for a completion that does not parse. Their mean is `oa`.

    A completion is a text or a list of messages. A trainer's other keywords are ignored.
    """
    check_tolerance(tolerance)
    return [
        score_chart(read_prediction(_reply(completion), shape_of(truth)).values, truth, tolerance).score
        for completion, truth in paired(completions, values)
    ]


def _reply(completion: object) -> object:
    """Of a conversation, what the model said last."""
    messages = [completion] if isinstance(completion, Mapping) else completion
    if not (isinstance(messages, list | tuple) and all(map(_is_message, messages))):
        return completion
    said = [each.get("content") for each in messages if each.get("role", "assistant") == "assistant"]
    content = said[-1] if said else None
    if isinstance(content, list | tuple):
        return "".join(part.get("text") or "" for part in content)
    return content


def _is_message(entry: object) -> bool:
    return isinstance(entry, Mapping) and ("role" in entry or "content" in entry)


def as_chat(example: Mapping[str, Any]) -> dict[str, list[Message]]:
    """An example's `prompt` and `completion` as messages. The image stays in its own column."""
    image = [{"type": "image", "text": None}] if example["image"] is not None else []
    return {
        "prompt": [{"role": "user", "content": [*image, _text(example["prompt"])]}],
        "completion": [{"role": "assistant", "content": [_text(answer_text(example["values"]))]}],
    }


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def chat_features() -> dict[str, Any]:
    """The `datasets` features of what `as_chat` gives."""
    from datasets import Value

    messages = [{"role": Value("string"), "content": [{"type": Value("string"), "text": Value("string")}]}]
    return {"prompt": messages, "completion": messages}
