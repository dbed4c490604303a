"""A model's chat template: which settings it honours, and how requests become the network's input."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from _chartbench.errors import InputError, option
from _chartbench.runners.contract import Part, Request
from _chartbench.runners.models.hf.readers.decoding import THINK
from _chartbench.runners.options import Decoding

_QUESTION = Request("", ("?",))


class ChatTemplate:
    """Refuses a setting that the template would drop in silence."""

    def __init__(self, name: str, processor: Any, decoding: Decoding) -> None:
        if not processor.chat_template:
            raise InputError(f"{name} has no chat template. Use the model's instruction-tuned checkpoint.")
        self._name = name
        self._processor = processor
        self._system_prompt = decoding.system_prompt
        self._variables: dict[str, object] = {}
        if decoding.system_prompt and decoding.system_prompt.strip() not in self._render():
            raise self._refusal("takes no system prompt", option("system_prompt"))
        if decoding.reasoning_effort:
            if not self._depends_on("reasoning_effort", "low", "high"):
                raise self._refusal("has no reasoning effort", option("reasoning_effort"))
            self._variables["reasoning_effort"] = decoding.reasoning_effort
        if decoding.thinking is not None:
            if self._depends_on("enable_thinking", True, False):
                self._variables["enable_thinking"] = decoding.thinking
            elif not (decoding.thinking and self.opens_thought()):
                raise self._refusal("has no switch for thinking", option("thinking", decoding.thinking))

    def opens_thought(self) -> bool:
        """Whether the prompt ends inside `<think>`."""
        return self._render().rstrip().endswith(THINK)

    def inputs(self, requests: Sequence[Request], open_image: Callable[[Path], object]) -> Any:
        return self._processor.apply_chat_template(
            [self._conversation(request, open_image) for request in requests],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True, "padding_side": "left"},  # a reply must follow its prompt
            **self._variables,
        )

    def _conversation(self, request: Request, open_image: Callable[[Path], object]) -> list[dict[str, Any]]:
        def content(part: Part) -> dict[str, object]:
            if isinstance(part, Path):
                return {"type": "image", "image": open_image(part)}
            return {"type": "text", "text": part}

        turns = request.turns(self._system_prompt)
        return [{"role": role, "content": list(map(content, parts))} for role, parts in turns]

    def _render(self, **variables: object) -> str:
        try:
            prompt: str = self._processor.apply_chat_template(
                self._conversation(_QUESTION, str), add_generation_prompt=True, **self._variables | variables
            )
        except TemplateError as error:
            raise InputError(
                f"The chat template of {self._name} fails: {str(error).rstrip('.')}. "
                f"Leave out any {option('system_prompt')} or {option('reasoning_effort')} that it rejects."
            ) from None
        return prompt

    def _depends_on(self, variable: str, one: object, other: object) -> bool:
        is_named = variable in str(self._processor.chat_template)  # transformers warns of an unknown name
        return is_named and self._render(**{variable: one}) != self._render(**{variable: other})

    def _refusal(self, lack: str, given: str) -> InputError:
        return InputError(f"The chat template of {self._name} {lack}. Leave out {given}.")
