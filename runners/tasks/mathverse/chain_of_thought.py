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

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.stats.intervals import paired_difference
from _chartbench.runners.contract import Replies, Request
from _chartbench.runners.tasks.judged import answer_text, judgement, quoted
from _chartbench.runners.tasks.mathverse.problems import Problem

_JUDGE_TOKENS = 2048
_OPENINGS_TRIED = 20  # brackets at which a judge's JSON may start
# Judges copy LaTeX into JSON without escaping it. Half a surrogate pair is no escape either: UTF-8 lacks it.
_BACKSLASH = re.compile(
    r'\\(?P<escape>["\\]|n(?![a-z])|u(?i:d[89ab]\w\w\\ud[c-f]\w\w|(?!d[89a-f])[0-9a-f]{4}))?'
)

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
for a 0 the kind of error: perception (the diagram is misread), knowledge (a wrong fact or formula), \
reasoning (it does not follow) or calculation. Respond with JSON only, with exactly {count} entries in the \
steps' order: {{"steps": [{{"reason": "...", "mark": 0 or 1, "error": "..." or null}}]}}"""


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


@dataclass(frozen=True, slots=True)
class Marking:
    steps: tuple[Step, ...] | None  # None if either judgement failed or cannot be read
    score: float | None  # None also for a bare right answer, which has no steps to mark

    @property
    def failed(self) -> bool:
        return self.steps is None


class _Mark(msgspec.Struct):
    mark: bool
    reason: str | None = None
    error: str | None = None


def step_requests(problem: Problem, replies: Replies) -> list[Request]:
    if not (reply := answer_text(replies.answer).text):
        return []
    list_id, mark_id = _request_ids(problem)
    if list_id not in replies.judgements:
        prompt = _LIST_PROMPT.format(reply=quoted(reply))
        return [Request(list_id, (prompt,), _JUDGE_TOKENS, _steps_schema({"type": "string"}))]
    steps = _listed(judgement(replies, list_id))
    if not steps or mark_id in replies.judgements:
        return []
    prompt = _MARK_PROMPT.format(
        question=problem.question or "(in the image)",
        answer=problem.answer,
        steps="\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1)),
        count=len(steps),
    )
    kinds = [kind.value for kind in ErrorKind if kind is not ErrorKind.UNSPECIFIED]
    mark = _object_schema(reason={"type": "string"}, mark={"enum": [0, 1]}, error={"enum": [*kinds, None]})
    schema = _steps_schema(mark, minItems=len(steps), maxItems=len(steps))
    return [Request(mark_id, (*map(Path, problem.images), prompt), _JUDGE_TOKENS, schema)]


def marking(problem: Problem, replies: Replies, final: float | None, alpha: float) -> Marking:
    """`final` is the answer's own score, where it is known."""
    steps = _marked_steps(problem, replies) if answer_text(replies.answer).text else ()
    if steps is None or final is None:
        return Marking(steps, None)
    if not steps:
        return Marking(steps, None if final else 0.0)
    return Marking(steps, alpha * fmean(step.correct for step in steps) + (1 - alpha) * final)


def summarize_steps(marked: Sequence[tuple[Outcome, Marking]], alpha: float) -> dict[str, Any]:
    gaps = [(each.score - outcome.score, outcome.unit) for outcome, each in marked if each.score is not None]
    right = [each.steps for outcome, each in marked if outcome.score and each.steps]
    lucky = sum(not all(step.correct for step in steps) for steps in right)
    errors = Counter(step.error for _, each in marked for step in each.steps or ())
    return {
        "alpha": alpha,
        "scored": len(gaps),
        "failed": sum(not outcome.complete for outcome, _ in marked),
        "without_steps": sum(each.steps == () for _, each in marked),
        "gap": paired_difference(*zip(*gaps, strict=True)).as_dict() if gaps else None,
        "right_by_wrong_steps": lucky,
        "right_by_wrong_steps_share": lucky / len(right) if right else None,
        "errors": {kind.value: errors[kind] for kind in ErrorKind},
    }


def _marked_steps(problem: Problem, replies: Replies) -> tuple[Step, ...] | None:
    list_id, mark_id = _request_ids(problem)
    steps = _listed(judgement(replies, list_id))
    if not steps:
        return None if steps is None else ()
    try:
        marks = msgspec.convert(_entries(judgement(replies, mark_id)), list[_Mark], strict=False)
    except msgspec.ValidationError:
        return None
    return tuple(map(_step, steps, marks)) if len(marks) == len(steps) else None


def _request_ids(problem: Problem) -> tuple[str, str]:
    return f"{problem.sample_id}/steps", f"{problem.sample_id}/marks"


def _steps_schema(entry: dict[str, Any], **bounds: int) -> dict[str, Any]:
    """Holds a `+constrained` judge to the format that the prompt asks for."""
    return _object_schema(steps={"type": "array", "items": entry, **bounds})


def _object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _listed(text: str | None) -> list[str] | None:
    numbered = re.findall(r"^(?:Step )?\d+[.):] +(\S.*)", text or "", re.MULTILINE)
    entries = numbered or _entries(text)
    if entries is None or not all(isinstance(step, str) and re.search(r"\w", step) for step in entries):
        return None  # also where the judge echoed the prompt's "..."
    return entries


def _entries(text: str | None) -> list[Any] | None:
    """The list under "steps", or a bare list, wherever in the text it stands."""
    text = _BACKSLASH.sub(lambda found: found[0] if found["escape"] else r"\\", text or "")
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
