"""Charts as conversations to learn from, and the score as a reward. Both take the forms that TRL uses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from _chartbench.metric.references import SUITES_WITH_MARGINS, PerChart, paired
from _chartbench.metric.scoring import UNSTATED_TOLERANCE, score_pairs
from _chartbench.prompts.answer import answer_text

Message = Mapping[str, Any]


def reward(
    completions: Iterable[str | Sequence[Message] | None],
    values: Iterable[object],
    *,
    tolerance: float = UNSTATED_TOLERANCE,
    margins: PerChart = None,
    series_names: PerChart = None,
    categories: PerChart = None,
    by_name: bool = False,
    suite: PerChart = None,
    **kwargs: object,
) -> list[float]:
    """Each chart's share of right cells, and 0 for a completion that does not parse. Their mean is `oa`.

    A completion is a text or a list of messages. A trainer passes every column of its dataset, so
    charts with margins are scored by them, and unknown keywords are ignored. A completion that labels
    its numbers is placed by name only with `by_name`, since otherwise it ignores the asked format.
    """
    if by_name and series_names is None and categories is None:
        raise ValueError("by_name needs series_names and categories. Keep those columns in the dataset.")
    names = {"series_names": series_names, "categories": categories} if by_name else {}
    suites = list(suite) if isinstance(suite, Iterable) and not isinstance(suite, str) else None
    if suites is not None and not any(name in SUITES_WITH_MARGINS for name in suites):
        margins = suites = None  # such columns are the user's own
    pairs = paired(completions, values, margins=margins, suites=suites, **names)
    return [chart.score for chart in score_pairs([(_reply(said), truth) for said, truth in pairs], tolerance)]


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
