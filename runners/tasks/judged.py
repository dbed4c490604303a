"""Shared code of the tasks that may call a judge: a reply's answer text, and who decided its verdict."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.analysis.outcome import Outcome
from _chartbench.metric.matrix import Status
from _chartbench.metric.reasoning import is_refusal, without_reasoning
from _chartbench.runners.contract import Failure, Finish, Replies, Reply

_QUOTED_CHARACTERS = 12_000  # the judge sees only the end of a longer reply, which limits its cost
_LONGEST_REFUSAL = 400  # characters; a longer text may give up on one step and still reach an answer
_BOX_OPENS, _BOX_CLOSES = "<|begin_of_box|>", "<|end_of_box|>"  # GLM's marks around its answer
_END_TOKEN = re.compile(
    r"</s>|<eos>|<end_of_\w+>|<turn\|>|\[EOS\]|<[|｜](?:\w*_end|end[\w▁]*|eo[tms]\w*|return)[|｜]>",
    re.IGNORECASE,
)
_OTHER_TOKEN = re.compile(r"<s>|<bos>|<pad>|<[|｜][\w▁]+[|｜]>")
_DECLINES = re.compile(
    r"\bI(?:['’]m| am)? (?:\w+ly )?(?:can(?:not|['’]?t| not)|won['’]t|will not|unable|not able|"
    r"(?:must |have to )?decline|do(?:n['’]t| not) (?:see|have the ability|have access))\b|"
    r"^\W*(?:sorry\W+)?(?:unable to|can(?:not|['’]t))(?! be\b)",
    re.IGNORECASE,
)
_ANSWERS_ANYWAY = re.compile(
    r"\b(?:but|however|still|so)\b(?!,? (?:I\b(?! think| guess| get| would)|if|please|you|we can))",
    re.IGNORECASE,
)


class Decider(StrEnum):
    RULES = auto()
    JUDGE = auto()
    UNDECIDED = auto()  # the rules failed and there was no judge: it counts as wrong
    JUDGE_FAILED = auto()  # the judge has given no usable reply, or is yet to be asked: it counts neither way


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgedOutcome(Outcome):
    decided_by: Decider | None  # None where no reply came

    @property
    def undecided(self) -> bool:
        return self.decided_by is Decider.UNDECIDED

    def details(self) -> dict[str, object]:
        return {"decided_by": self.decided_by}


@dataclass(frozen=True, slots=True)
class AnswerText:
    """A model's answer, without its reasoning."""

    text: str
    status: Status  # its status if no answer is found in the text
    mock: bool = False

    @property
    def cut_off(self) -> bool:
        return self.status is Status.TRUNCATED

    @property
    def worth_judging(self) -> bool:
        """An empty reply, a refusal and an unfinished reply hold no answer for a judge to find."""
        return self.status is Status.NO_ANSWER and bool(self.text)

    @property
    def decider_without_judge(self) -> Decider | None:
        return Decider.RULES if self.status.answered else None


def answer_text(answer: Reply | Failure | None) -> AnswerText:
    if not isinstance(answer, Reply):
        return AnswerText("", Status.MISSING if answer is None else Status.REQUEST_FAILED)
    text = _visible_text(answer)
    if answer.finish_reason is Finish.LENGTH:
        return AnswerText(text, Status.TRUNCATED, answer.mock)
    refused = answer.finish_reason is Finish.REFUSAL or is_plain_refusal(text)
    return AnswerText(text, Status.REFUSED if refused else Status.NO_ANSWER, answer.mock)


def is_plain_refusal(text: str) -> bool:
    """Whether a short text says that its writer cannot answer, and does not go on to answer anyway."""
    if len(text) > _LONGEST_REFUSAL:
        return False
    declines = _DECLINES.search(text)
    return not _ANSWERS_ANYWAY.search(text, declines.end()) if declines else is_refusal(text)


def _visible_text(reply: Reply) -> str:
    """A reply up to its end token, without reasoning and special tokens."""
    text = without_reasoning(reply.text).replace(_BOX_OPENS, "\\boxed{").replace(_BOX_CLOSES, "}")
    turns = (_OTHER_TOKEN.sub("", turn).strip() for turn in _END_TOKEN.split(text))
    return next(filter(None, turns), "")


def judgement(replies: Replies, request_id: str) -> str | None:
    """The judge's reply, or None if it was not reached or did not finish."""
    reply = replies.judgements.get(request_id)
    if isinstance(reply, Reply) and reply.finish_reason is Finish.STOP:
        return _visible_text(reply)
    return None


def quoted(reply: str) -> str:
    """A reply as a judge's prompt shows it."""
    return f"<reply>\n{reply[-_QUOTED_CHARACTERS:].replace('</reply>', '')}\n</reply>"


def count_deciders(outcomes: Sequence[JudgedOutcome]) -> dict[str, int]:
    counts = Counter(outcome.decided_by for outcome in outcomes)
    return {decider.value: counts[decider] for decider in Decider}
