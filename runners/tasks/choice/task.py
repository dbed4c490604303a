"""Multiple choice between captions or between figures, as SciFIBench and the match probe pose it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, Self

from _chartbench.analysis.findings import Advice
from _chartbench.analysis.outcome import Facet
from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.read.advice import closest_probe
from _chartbench.analysis.summary import summarize
from _chartbench.analysis.wording import Figures, percent, points, tally
from _chartbench.dataset.taxonomy import Probe
from _chartbench.errors import InputError
from _chartbench.metric.matrix import Status
from _chartbench.prompts.choice import choice_parts, option_letters
from _chartbench.runners.contract import JUDGE_TOKENS, Item, Replies, Request, Script
from _chartbench.runners.saved.records import SavedAnswer
from _chartbench.runners.tasks.catalog import SavedFormat
from _chartbench.runners.tasks.choice.letters import read_letters
from _chartbench.runners.tasks.judged import (
    Decider,
    JudgedOutcome,
    answer_text,
    count_deciders,
    judgement,
    quoted,
)
from _chartbench.runners.tasks.options import TaskOptions

CHOICE_OPTIONS = ("blind", "shuffle_options", "judged")

_ANSWER_TOKENS = 1024  # the prompt asks for a letter, but models often reason first
_JUDGE_PROMPT = """Below is a reply to a multiple-choice question with the options {letters}.

{reply}

Which option does the reply finally choose? An option that it only discusses or rejects is not chosen. \
Do not solve the question. Respond with that one letter, or with NONE if it chooses none or several."""
# The word that the prompt asks for, or a "none" beside which no letter is named.
_JUDGE_FINDS_NONE = re.compile(r"\bNONE\b|\A(?!.*\b[A-Z]\b).*\b[Nn]one\b|\A\W*[Nn]one\b(?! of)", re.DOTALL)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceItem:
    sample_id: str
    fingerprint: str | None
    unit: str
    question: str
    captions: tuple[str, ...]  # an option each; empty strings where the options are figures
    images: tuple[str, ...]  # the one figure, or an option each; none if they were not loaded
    answer: str  # the true option's letter, in the published order
    facets: tuple[Facet, ...]
    order: str | None = None  # the published letters, in their shuffled order
    repeat: int = 1

    @property
    def letters(self) -> list[str]:
        return option_letters(len(self.captions))

    @property
    def shown_answer(self) -> str:
        return self.letters[self.order.index(self.answer)] if self.order else self.answer

    def shown(self, options: Sequence[str]) -> list[str]:
        return [options[self.letters.index(letter)] for letter in self.order or self.letters]

    def shuffled(self, repeat: int) -> "ChoiceItem":
        """The true option moves on one place each repeat, so a few repeats try it in every place."""
        order = [letter for letter in self.letters if letter != self.answer]
        Random(f"{self.sample_id}/{repeat}").shuffle(order)
        place = (Random(self.sample_id).randrange(len(self.letters)) + repeat) % len(self.letters)
        order.insert(place, self.answer)
        return replace(self, order="".join(order), repeat=repeat)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceOutcome(JudgedOutcome):
    """Its `answer` is the letter as the model saw it."""

    item: ChoiceItem

    @property
    def published_answer(self) -> object:
        """The letter that the chosen option has without a shuffle."""
        if self.answer is None or self.item.order is None:
            return self.answer
        return self.item.order[self.item.letters.index(str(self.answer))]

    @property
    def truth(self) -> str:
        return self.item.answer

    def agreement_with(self, other: Self) -> float:
        return float(self.published_answer == other.published_answer)

    def details(self) -> dict[str, object]:
        return {"decided_by": self.decided_by, "option_order": self.item.order}


def _facts(report: Figures) -> Iterator[str]:
    yield from tally("Decided by", report["decided_by"])
    if bias := report["position_bias"]:
        leanings = ", ".join(f"{letter} {points(each['bias'])}" for letter, each in bias.items())
        yield f"Chosen more often than true, in points: {leanings}."
    if (spread := report.get("shuffle", {}).get("spread")) is not None:
        yield f"The best and the worst order of options are {percent(spread)} points apart."


@dataclass
class ChoiceTask:
    name: str
    questions: Sequence[ChoiceItem]
    options: TaskOptions
    headline = "accuracy"
    presentation = Presentation(
        advice=Advice(closest_probe(Probe.MATCH, "charts to match with captions")), facts=_facts
    )

    @property
    def truth(self) -> Sequence[Item]:
        return self.questions

    def items(self, repeat: int) -> Sequence[ChoiceItem]:
        return [item.shuffled(repeat) if self.options.shuffle_options else item for item in self.questions]

    def request(self, item: ChoiceItem) -> Request:
        figures = [] if self.options.blind else item.images
        if figures and not any(item.captions):
            figures = item.shown(figures)
        parts = choice_parts(item.question, item.shown(item.captions), [Path(each) for each in figures])
        return Request(item.sample_id, parts, max_tokens=_ANSWER_TOKENS, option_order=item.order)

    def scripted_reply(self, item: ChoiceItem, script: Script) -> str:
        guess = Random(f"guess/{item.sample_id}").choice(item.letters)
        return f"The answer is {item.shown_answer if script is Script.TRUTH else guess}."

    def judge_requests(self, item: ChoiceItem, replies: Replies) -> Sequence[Request]:
        _, decider = self._read(item, replies)
        if _judge_id(item) in replies.judgements or decider is not Decider.JUDGE_FAILED:
            return []
        prompt = _JUDGE_PROMPT.format(
            letters=", ".join(item.letters), reply=quoted(answer_text(replies.answer).text)
        )
        return [Request(_judge_id(item), (prompt,), max_tokens=JUDGE_TOKENS)]

    def outcome(self, item: ChoiceItem, replies: Replies) -> ChoiceOutcome:
        answer = answer_text(replies.answer)
        letter, decider = self._read(item, replies)
        return ChoiceOutcome(
            sample_id=item.sample_id,
            unit=item.unit,
            status=Status.OK if letter else answer.status,
            score=float(letter == item.shown_answer),
            answer=letter,
            facets=item.facets,
            floor=1 / len(item.letters),
            fingerprint=item.fingerprint,
            mock=answer.mock,
            unjudged=decider is Decider.JUDGE_FAILED,
            decided_by=decider,
            item=item,
        )

    def summary(self, outcomes: Sequence[ChoiceOutcome]) -> dict[str, Any]:
        report = summarize(outcomes, task=self.name, headline=self.headline) | {
            "blind": self.options.blind,
            "decided_by": count_deciders(outcomes),
            "position_bias": _position_bias([outcome for outcome in outcomes if outcome.complete]),
        }
        if any(outcome.item.order for outcome in outcomes):
            report["shuffle"] = _spread_over_orders([outcome for outcome in outcomes if outcome.complete])
        return report

    def _read(self, item: ChoiceItem, replies: Replies) -> tuple[str | None, Decider | None]:
        answer = answer_text(replies.answer)
        letters = read_letters(answer.text, item.shown(item.captions), cut_off=answer.cut_off)
        if letters in item.letters:
            return letters, Decider.RULES
        if not answer.worth_judging:
            return None, answer.decider_without_judge
        if not self.options.judged:
            return None, Decider.UNDECIDED
        text = judgement(replies, _judge_id(item)) or ""
        letters = read_letters(text, [""] * len(item.letters))
        if letters in item.letters:
            return letters, Decider.JUDGE
        return None, Decider.JUDGE if _JUDGE_FINDS_NONE.search(text) else Decider.JUDGE_FAILED


def _with_saved_order(item: ChoiceItem, saved: SavedAnswer) -> ChoiceItem:
    if saved.option_order is None:
        return item
    if sorted(saved.option_order) != item.letters:
        raise InputError(
            f"{saved.place}: option_order must hold each of {''.join(item.letters)} once. Fix it."
        )
    return replace(item, order=saved.option_order)


CHOICE_FORMAT = SavedFormat(item_as_shown=_with_saved_order)


def _judge_id(item: ChoiceItem) -> str:
    return f"{item.sample_id}/letter"


def _position_bias(outcomes: Sequence[ChoiceOutcome]) -> dict[str, dict[str, float | None]]:
    """For each place: how often it is chosen, how often it is true, and the accuracy when it is."""
    chosen = [outcome for outcome in outcomes if outcome.answer]
    bias: dict[str, dict[str, float | None]] = {}
    for letter in option_letters(max((len(outcome.item.letters) for outcome in chosen), default=0)):
        picked = fmean(outcome.answer == letter for outcome in chosen)
        true = fmean(outcome.item.shown_answer == letter for outcome in chosen)
        scores = [outcome.score for outcome in outcomes if outcome.item.shown_answer == letter]
        bias[letter] = {
            "chosen": picked,
            "true": true,
            "bias": picked - true,
            "accuracy": fmean(scores) if scores else None,
        }
    return bias


def _spread_over_orders(outcomes: Sequence[ChoiceOutcome]) -> dict[str, Any]:
    scores = defaultdict(list)
    for outcome in outcomes:
        scores[outcome.item.repeat].append(outcome.score)
    accuracies = [fmean(scores[repeat]) for repeat in sorted(scores)]
    return {"accuracies": accuracies, "spread": max(accuracies) - min(accuracies) if accuracies[1:] else None}
