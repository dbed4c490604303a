"""Separates a model's reasoning from its answer."""

import re
from typing import NamedTuple

_TAG = re.compile(
    r"""(?=[<◁\[])(?:  # the lookahead lets the search skip ahead
        (?P<close></(?:\w{1,10}:)?(?:think|thinking|thought|reasoning)>|◁/think▷|\[/THINK\]
        |<\|end_of_thought\|>|<\|channel\|>final|<channel\|>)
      | <(?:\w{1,10}:)?(?:think|thinking|thought|reasoning)>|◁think▷|\[THINK\]
        |<\|begin_of_thought\|>|<\|channel\|>analysis|<\|channel>thought
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"""\b(?:can(?:not|['’]?t|\ not)|could(?:\ not|n['’]t)|won['’]t|unable\ to|not\ able\ to|impossible\ to)
    \ (?:\w+ly\ )?(?:answer|help|assist|give|provide|read|see|tell|determine|extract|estimate
    |view|make\ out)\b|无法(?:加载|查看|看|读取|识别)""",
    re.VERBOSE | re.IGNORECASE,
)


class Split(NamedTuple):
    text: str  # the reply without its reasoning
    concluded: bool  # a closing tag shows that what follows is no draft
    still_thinking: bool  # the reply ends inside its reasoning


def split_reasoning(reply: str) -> Split:
    """Some templates put the opening tag in the prompt, so all before a lone closing tag is reasoning."""
    said: list[str] = []
    position, thinking, concluded = 0, False, False
    for tag in _TAG.finditer(reply):
        if not thinking:
            said = [] if tag["close"] else said
            said.append("" if tag["close"] else reply[position : tag.start()])
        position, concluded = tag.end(), bool(tag["close"])
        thinking = not concluded
    if not thinking:
        said.append(reply[position:])
    return Split("\n".join(filter(None, said)), concluded, thinking)


def without_reasoning(reply: str) -> str:
    return split_reasoning(reply).text


def is_refusal(text: str) -> bool:
    """Whether the text says that its writer cannot or will not answer."""
    return bool(_REFUSAL.search(text))
