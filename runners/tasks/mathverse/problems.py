"""MathVerse's problems, from the Hub's Parquet files or the authors' JSON."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, field

from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.prompts.choice import option_letters
from _chartbench.runners.saved.records import Record
from _chartbench.runners.tasks import published
from _chartbench.runners.tasks.mathverse.grading.grade import Grade, grade_choice, grade_free_form
from _chartbench.runners.tasks.options import TaskOptions

REPOSITORY = "AI4Math/MathVerse"
SPLITS = ("testmini", "testmini_text_only")

_OPTION = re.compile(r"^ *\(?([A-Z])[:.)] ?", re.MULTILINE)


class Version(StrEnum):
    TEXT_DOMINANT = "Text Dominant"
    TEXT_LITE = "Text Lite"
    TEXT_ONLY = "Text Only"
    VISION_INTENSIVE = "Vision Intensive"
    VISION_DOMINANT = "Vision Dominant"
    VISION_ONLY = "Vision Only"


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One version of a problem."""

    sample_id: str
    fingerprint: str
    problem_index: str
    version: Version
    subject: str
    subfield: str
    question: str  # in full, for a judge: the model may have seen it only in the image
    query_direct: str
    query_cot: str
    images: tuple[str, ...] = ()
    answer: str
    multiple_choice: bool
    options: tuple[str, ...]  # empty where no version's text gives them

    def grade(self, reply: str, *, cut_off: bool = False) -> Grade:
        if self.multiple_choice:
            return grade_choice(reply, self.answer, self.options, cut_off=cut_off)
        return grade_free_form(reply, self.answer, cut_off=cut_off)


class _Metadata(Struct):
    subject: str | None = None
    subfield: str | None = None


class _Record(Struct):
    problem_index: str | int
    problem_version: Version
    answer: str | int | float
    question_type: str
    query_wo: str
    query_cot: str
    question: str | None = None
    question_for_eval: str | None = None
    image: published.StoredImage = None
    metadata: _Metadata = field(default_factory=_Metadata)


class AuthorsRecord(Record):
    """A line of a prediction file: ours, or one in the output format of MathVerse's authors."""

    NO_ID: ClassVar[str] = 'there is no "sample_id", nor "problem_index" and "problem_version". Add one'

    problem_index: str | int | None = None
    problem_version: str | None = None

    def identifier(self) -> object:
        if self.sample_id is None and self.problem_index is not None and self.problem_version:
            return _problem_id(self.problem_index, self.problem_version)
        return super().identifier()


def is_authors_output(path: Path) -> bool:
    """Whether a prediction file holds the problems too, as the authors' output format does."""
    return all(record.get("query_cot") for _, record in read_records(path, dict[str, Any]))


def _problem_id(problem_index: str | int, version: str) -> str:
    return f"{problem_index}:{version}"


def load_problems(options: TaskOptions, *, images: bool = True) -> list[Problem]:
    data, wanted = options.data or REPOSITORY, published.chosen_splits(options.split, SPLITS)
    found = published.by_id(
        (origin, _problem(record))
        for files in published.find_splits(data, SPLITS, wanted).values()
        for file in files
        for origin, record in published.read_table(file, _Record)
        if ("testmini_text_only" if record.problem_version is Version.TEXT_ONLY else "testmini") in wanted
    )
    if not found:
        raise InputError(
            f"{data} holds no problems of {' or '.join(wanted)}. "
            f"Check {option('data')} and {option('split')}."
        )
    problems = _sample([problem for _, problem in found.values()], options.max_samples)
    drawn = {
        found[each.sample_id][0]: each.sample_id for each in problems if each.version is not Version.TEXT_ONLY
    }
    files = published.image_files(drawn, "image", options.dataset_root) if images else {}
    if lacking := [origin for origin, names in files.items() if not names]:
        raise InputError(f"{lacking[0].place}: the image is missing. Fix the row, or give {option('blind')}.")
    return [replace(problem, images=files.get(found[problem.sample_id][0], ())) for problem in problems]


def _problem(record: _Record) -> Problem:
    question, answer = record.question_for_eval or record.question or "", str(record.answer)
    multiple_choice = record.question_type == "multi-choice"
    return Problem(
        sample_id=_problem_id(record.problem_index, record.problem_version),
        fingerprint=published.fingerprint_of(record.query_wo, answer),
        problem_index=str(record.problem_index),
        version=record.problem_version,
        subject=record.metadata.subject or "unknown",
        subfield=record.metadata.subfield or "unknown",
        question=question,
        query_direct=record.query_wo,
        query_cot=record.query_cot,
        answer=answer,
        multiple_choice=multiple_choice,
        options=(_options(record.question or "") or _options(question)) if multiple_choice else (),
    )


def _options(question: str) -> tuple[str, ...]:
    """The last run of lines that open with A, B, C and so on."""
    _, *pieces = _OPTION.split(question)
    letters, texts = pieces[::2], pieces[1::2]
    start = "".join(letters).rfind("A")
    in_order = start >= 0 and letters[start:] == option_letters(len(letters) - start)
    return tuple(text.strip() for text in texts[start:]) if in_order and letters[start + 1 :] else ()


def _sample(problems: Sequence[Problem], count: int | None) -> list[Problem]:
    """Whole problems, until there are `count` items."""
    versions = defaultdict(list)
    for problem in problems:
        versions[problem.problem_index].append(problem)
    chosen: list[Problem] = []
    for index in published.in_random_order(versions) if count else versions:
        if count and len(chosen) >= count:
            break
        chosen += _completed(versions[index])
    return chosen


def _completed(versions: Sequence[Problem]) -> list[Problem]:
    """The authors' JSON gives Vision Only no question at all, so it borrows the fullest version's."""
    fullest = max(versions, key=lambda problem: (bool(problem.options), len(problem.question)))
    return [
        replace(each, question=each.question or fullest.question, options=each.options or fullest.options)
        for each in versions
    ]
