"""Scores the steps of a reply. A judge first lists them, seeing nothing else, and then marks each."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from _chartbench.runners.contract import Replies, Request
from _chartbench.runners.tasks.hearing import judgement, quoted
from _chartbench.runners.tasks.mathverse_data import Problem

_JUDGE_TOKENS = 2048
_OPENINGS_TRIED = 20  # brackets at which a judge's JSON may start

_LIST_PROMPT = """Below is a solution to a mathematics problem.

{reply}

List its key steps in order, each in one sentence that keeps its numbers. Do not solve the problem, and do \
not correct or add anything. Respond with JSON only: {{"steps": ["...", "..."]}}. \
If it gives only an answer, respond with {{"steps": []}}."""

_MARK_PROMPT = """Mark each step of a solution to this mathematics problem.

Problem: {question}
Correct answer: {answer}

Steps:
{steps}

Give a step the mark 1 if it is correct, and 0 if it is wrong or rests on a wrong step. Give the reason, and \
for a 0 the kind of error: perception (the diagram is misread), knowledge (a wrong fact or formula), reasoning \
(it does not follow) or calculation. Respond with JSON only, with exactly {count} entries in the steps' order: \
{{"steps": [{{"reason": "...", "mark": 0 or 1, "error": "..." or null}}]}}"""


class ErrorKind(StrEnum):
    PERCEPTION = auto()
    KNOWLEDGE = auto()
    REASONING = auto()
    CALCULATION = auto()
    UNSPECIFIED = auto()  # the judge named none of the four


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    text: str
    correct: bool
    reason: str
    error: ErrorKind | None


class _Mark(msgspec.Struct):
    mark: bool
    reason: str | None = None
    error: str | None = None


def step_requests(problem: Problem, reply: str, replies: Replies) -> list[Request]:
    list_id, mark_id = _request_ids(problem)
    if list_id not in replies.judgements:
        return [Request(list_id, (_LIST_PROMPT.format(reply=quoted(reply)),), max_tokens=_JUDGE_TOKENS)]
    steps = _listed(judgement(replies, list_id))
    if not steps or mark_id in replies.judgements:
        return []
    prompt = _MARK_PROMPT.format(
        question=problem.question or "(in the image)",
        answer=problem.answer,
        steps="\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1)),
        count=len(steps),
    )
    return [Request(mark_id, (*map(Path, problem.images), prompt), max_tokens=_JUDGE_TOKENS)]


def marked_steps(problem: Problem, replies: Replies) -> tuple[Step, ...] | None:
    """None if either judgement failed or cannot be read."""
    list_id, mark_id = _request_ids(problem)
    steps = _listed(judgement(replies, list_id))
    if not steps:
        return None if steps is None else ()
    try:
        marks = msgspec.convert(_entries(judgement(replies, mark_id)), list[_Mark], strict=False)
    except msgspec.ValidationError:
        return None
    return tuple(map(_step, steps, marks)) if len(marks) == len(steps) else None


def cot_score(steps: Sequence[Step], final: float, alpha: float) -> float:
    return alpha * fmean(step.correct for step in steps) + (1 - alpha) * final


def count_errors(steps: Sequence[Step]) -> dict[str, int]:
    counts = Counter(step.error for step in steps)
    return {kind.value: counts[kind] for kind in ErrorKind}


def _request_ids(problem: Problem) -> tuple[str, str]:
    return f"{problem.sample_id}/steps", f"{problem.sample_id}/marks"


def _listed(said: str | None) -> list[str] | None:
    numbered = re.findall(r"^(?:Step )?\d+[.):] +(\S.*)", said or "", re.MULTILINE)
    entries = numbered or _entries(said)
    if entries is None or not all(isinstance(step, str) and re.search(r"\w", step) for step in entries):
        return None  # also where the judge echoed the prompt's "..."
    return entries


def _entries(said: str | None) -> list[Any] | None:
    """The list under "steps", or a bare list, wherever in the text it stands."""
    # Judges copy LaTeX into JSON without escaping it.
    text = re.sub(
        r'\\(["\\]|u[0-9a-fA-F]{4}|n(?![a-z]))?', lambda found: found[0] if found[1] else r"\\", said or ""
    )
    for opening in list(re.finditer(r'\{|\[(?=\s*["{])', text))[:_OPENINGS_TRIED]:
        try:
            content, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        entries = content.get("steps") if isinstance(content, dict) else content
        if isinstance(entries, list):
            return entries
    return None


def _step(text: str, mark: _Mark) -> Step:
    kind = next((kind for kind in ErrorKind if kind in (mark.error or "").lower()), ErrorKind.UNSPECIFIED)
    return Step(text=text, correct=mark.mark, reason=mark.reason or "", error=None if mark.mark else kind)
