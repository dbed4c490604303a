"""MathVerse (Zhang et al. 2024): each problem in six versions, which move its facts from text to diagram."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from _chartbench.analysis.findings import Advice
from _chartbench.analysis.presentation import Measure, Presentation
from _chartbench.analysis.read.advice import closest_probe
from _chartbench.analysis.stats.paired import pair_up, paired_tests
from _chartbench.analysis.summary import overall_figures, summarize
from _chartbench.analysis.wording import Figures, counted, percent, points, points_range, tally
from _chartbench.dataset.taxonomy import Probe
from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.metric.matrix import Status
from _chartbench.prompts.choice import option_letters
from _chartbench.runners.contract import JUDGE_TOKENS, Replies, Request, Script
from _chartbench.runners.tasks.catalog import SavedFormat, TaskEntry, Truth
from _chartbench.runners.tasks.judged import (
    Decider,
    JudgedOutcome,
    answer_text,
    count_deciders,
    judgement,
    quoted,
)
from _chartbench.runners.tasks.mathverse import chain_of_thought
from _chartbench.runners.tasks.mathverse.chain_of_thought import Marking
from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict
from _chartbench.runners.tasks.mathverse.grading.grade import Grade
from _chartbench.runners.tasks.mathverse.grading.judge_verdict import read_verdict
from _chartbench.runners.tasks.mathverse.problems import (
    AuthorsRecord,
    Problem,
    Version,
    is_authors_output,
    load_problems,
)
from _chartbench.runners.tasks.options import PromptMode, TaskOptions

_ANSWER_TOKENS = 2048
_JUDGE_PROMPT = """Decide whether a reply to a mathematics problem gives the correct answer.

Problem: {question}
Correct answer: {answer}

{reply}

Compare only the reply's final answer with the correct one, and do not solve the problem. An equivalent \
form counts, as does the content of the correct option for its letter. Respond with 1 if they agree, and 0 \
if not."""

# In each pair the second version keeps the problem, and loses the diagram or some of the text.
_GAPS = (
    (Version.TEXT_DOMINANT, Version.TEXT_ONLY),
    (Version.TEXT_DOMINANT, Version.TEXT_LITE),
    (Version.TEXT_LITE, Version.VISION_INTENSIVE),
    (Version.TEXT_LITE, Version.VISION_DOMINANT),
    (Version.VISION_DOMINANT, Version.VISION_ONLY),
    (Version.TEXT_DOMINANT, Version.VISION_ONLY),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class MathOutcome(JudgedOutcome):
    version: Version
    marking: Marking | None = None  # only with `cot_score`

    @property
    def complete(self) -> bool:
        return self.scored and not (self.marking and self.marking.failed)

    def measures(self) -> dict[str, float | None]:
        return {"cot_score": self.marking.score} if self.marking else {}

    def details(self) -> dict[str, object]:
        steps = {"steps": self.marking.steps} if self.marking else {}
        return {"decided_by": self.decided_by, **self.measures(), **steps}


def _facts(report: Figures) -> Iterator[str]:
    if report["all"] is not None:
        yield f"All, the published mean over the versions with an image: {percent(report['all'])}%."
    yield from tally("Decided by", report["decided_by"])
    if cot := report.get("cot"):
        yield (
            f"Steps were marked in {counted(cot['scored'], 'reply', 'replies')}, and could not be in "
            f"{cot['failed']:,}. Right answers by wrong steps: {cot['right_by_wrong_steps']:,}."
        )
        if gap := cot["gap"]:
            yield f"CoT score − accuracy: {points(gap['difference'])} ({points_range(gap['interval'])})."
        yield from tally("Wrong steps", cot["errors"])


@dataclass(frozen=True)
class MathVerse:
    truth: Sequence[Problem]
    options: TaskOptions
    name = "mathverse"
    headline = "accuracy"
    presentation = Presentation(
        measures={"cot_score": Measure("CoT score")},
        advice=Advice(closest_probe(Probe.VERSIONS, "the same values as text and as image")),
        facts=_facts,
    )

    def __post_init__(self) -> None:
        _require_judge(self.options)

    def items(self, repeat: int) -> Sequence[Problem]:
        return self.truth

    def request(self, item: Problem) -> Request:
        query = item.query_direct if self.options.prompt_mode is PromptMode.DIRECT else item.query_cot
        images = () if self.options.blind else item.images
        return Request(item.sample_id, (*map(Path, images), query), max_tokens=_ANSWER_TOKENS)

    def scripted_reply(self, item: Problem, script: Script) -> str:
        if script is Script.TRUTH:
            return f"The answer is {item.answer}"
        letters = option_letters(len(item.options))
        return Random(f"guess/{item.sample_id}").choice(letters) if letters else ""

    def judge_requests(self, item: Problem, replies: Replies) -> Sequence[Request]:
        answer, requests = answer_text(replies.answer), []
        _, decider = self._grade(item, replies)
        if decider is Decider.JUDGE_FAILED and _judge_id(item) not in replies.judgements:
            prompt = _JUDGE_PROMPT.format(
                question=item.question or "(not given)", answer=item.answer, reply=quoted(answer.text)
            )
            requests.append(Request(_judge_id(item), (prompt,), max_tokens=JUDGE_TOKENS))
        if self.options.cot_score:
            requests += chain_of_thought.step_requests(item, replies)
        return requests

    def outcome(self, item: Problem, replies: Replies) -> MathOutcome:
        answer = answer_text(replies.answer)
        grade, decider = self._grade(item, replies)
        score = float(grade.verdict is Verdict.RIGHT)
        marking = None
        if self.options.cot_score:
            final = None if decider in (None, Decider.JUDGE_FAILED) else score
            marking = chain_of_thought.marking(item, replies, final, self.options.alpha)
        return MathOutcome(
            sample_id=item.sample_id,
            unit=item.problem_index,
            status=Status.OK if score or grade.answer else answer.status,
            score=score,
            answer=grade.answer,
            facets=(
                ("version", item.version.value),
                ("subject", item.subject),
                ("subfield", f"{item.subject}: {item.subfield}"),  # "Length" is both plane and solid
                ("question_type", "multi-choice" if item.multiple_choice else "free-form"),
            ),
            floor=1 / len(item.options) if item.options else 0.0,
            fingerprint=item.fingerprint,
            mock=answer.mock,
            unjudged=decider is Decider.JUDGE_FAILED,
            decided_by=decider,
            version=item.version,
            marking=marking,
        )

    def summary(self, outcomes: Sequence[MathOutcome]) -> dict[str, Any]:
        report = summarize(outcomes, task=self.name, headline=self.headline)
        if figures := _all_with_image(outcomes):
            report["slices"]["version"]["All"] = figures
        report |= {
            "all": figures and figures["accuracy"],
            "blind": self.options.blind,
            "decided_by": count_deciders(outcomes),
            "gaps": _gaps(outcomes),
        }
        if self.options.cot_score:
            marked = [(each, each.marking) for each in outcomes if each.marking and each.status.answered]
            report["cot"] = chain_of_thought.summarize_steps(marked, self.options.alpha)
        return report

    def _grade(self, item: Problem, replies: Replies) -> tuple[Grade, Decider | None]:
        answer = answer_text(replies.answer)
        grade = item.grade(answer.text, cut_off=answer.cut_off)
        if grade.verdict is not Verdict.UNDECIDED:
            return grade, Decider.RULES
        if not answer.worth_judging and not grade.answer:
            return grade, answer.decider_without_judge
        if not self.options.judged:
            return grade, Decider.UNDECIDED
        if verdict := read_verdict(judgement(replies, _judge_id(item)) or ""):
            return replace(grade, verdict=verdict), Decider.JUDGE
        return grade, Decider.JUDGE_FAILED


def _load(options: TaskOptions, images: bool) -> Truth[Problem]:
    _require_judge(options)  # before anything is downloaded
    needs_images = options.cot_score or (images and not options.blind)  # the judge of steps sees the diagram
    return Truth(load_problems(options, images=needs_images))


def _reopen(truth_file: Path) -> list[Problem]:
    return [problem for _, problem in read_records(truth_file, Problem)]


ENTRY = TaskEntry(
    accepts=("blind", "judged", "cot_score"),
    prompt_modes=(PromptMode.DIRECT, PromptMode.COT),
    load=_load,
    reopen=_reopen,
    create=MathVerse,
    saved=SavedFormat(record=AuthorsRecord, holds_truth=is_authors_output),
)


def _require_judge(options: TaskOptions) -> None:
    if options.cot_score and not options.judged:
        raise InputError(
            f"{option('cot_score')} needs a judge to mark the steps. Add {option('judge', 'MODEL')}."
        )


def _judge_id(item: Problem) -> str:
    return f"{item.sample_id}/answer"


def _all_with_image(outcomes: Sequence[MathOutcome]) -> dict[str, Any] | None:
    """The authors' "All": the mean of the five versions with an image. None unless all five are there."""
    drawn = [outcome for outcome in outcomes if outcome.version is not Version.TEXT_ONLY]
    scores = [
        [outcome.score for outcome in drawn if outcome.version is version and not outcome.unjudged]
        for version in Version
        if version is not Version.TEXT_ONLY
    ]
    if not all(scores):
        return None
    return overall_figures(drawn, "accuracy") | {"accuracy": fmean(map(fmean, scores))}


def _gaps(outcomes: Sequence[MathOutcome]) -> dict[str, dict[str, Any]]:
    answers = [
        replace(each, marking=None) for each in outcomes
    ]  # a failed step marking does not affect accuracy
    by_version = {version: [each for each in answers if each.version is version] for version in Version}
    paired = {
        f"{more} - {less}": pairs
        for more, less in _GAPS
        if (pairs := pair_up(by_version[less], by_version[more], key=attrgetter("unit")))
    }
    return paired_tests(paired)
