"""SciFIBench (Roberts et al. 2024): match scientific figures and their captions."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Struct, field

from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.prompts.choice import MAX_OPTIONS, option_letters
from _chartbench.runners.tasks import published
from _chartbench.runners.tasks.catalog import TaskEntry, Truth
from _chartbench.runners.tasks.choice.task import CHOICE_FORMAT, CHOICE_OPTIONS, ChoiceItem, ChoiceTask
from _chartbench.runners.tasks.options import TaskOptions

NAME = "scifibench"
REPOSITORY = "jonathan-roberts1/SciFIBench"
SPLITS = ("CS_Figure2Caption", "CS_Caption2Figure", "General_Figure2Caption", "General_Caption2Figure")


class _Record(Struct, rename="pascal"):
    question: str
    options: list[str]
    answer: str
    images: list[published.StoredImage]
    id: int | str = field(name="ID")
    category: str | None = None


def _load(options: TaskOptions, images: bool) -> Truth[ChoiceItem]:
    data, wanted = options.data or REPOSITORY, published.chosen_splits(options.split, SPLITS)
    named = wanted[0] if len(wanted) == 1 else None
    found = published.by_id(
        (origin, _item(record, split or named, origin))
        for split, files in published.find_splits(data, SPLITS, wanted).items()
        if split in (None, *wanted)
        for file in files
        for origin, record in published.read_table(file, _Record)
    )
    if not found:
        raise InputError(
            f"{data} holds no questions of {' or '.join(wanted)}. "
            f"Check {option('data')} and {option('split')}."
        )
    chosen = dict(found[sample_id] for sample_id in _sample(list(found), options.max_samples))
    if not images or options.blind:
        return Truth(list(chosen.values()))
    files = published.image_files(chosen, "Images", options.dataset_root)
    return Truth([_with_images(item, files[origin], origin) for origin, item in chosen.items()])


def _reopen(truth_file: Path) -> list[ChoiceItem]:
    return [item for _, item in read_records(truth_file, ChoiceItem)]


ENTRY = TaskEntry(
    accepts=CHOICE_OPTIONS, load=_load, reopen=_reopen, create=partial(ChoiceTask, NAME), saved=CHOICE_FORMAT
)


def _item(record: _Record, split: str | None, origin: published.Origin) -> ChoiceItem:
    direction = "Caption2Figure" if len(record.images) > 1 else "Figure2Caption"
    subset = split.partition("_")[0] if split else "custom"
    count = len(record.images) if len(record.images) > 1 else len(record.options)
    answer = record.answer.strip(" ()").upper()
    if not 2 <= count <= MAX_OPTIONS or len(record.options) not in (0, count):
        raise InputError(
            f"{origin.place}: there are {len(record.options)} options and {len(record.images)} images. "
            f"Give 2 to {MAX_OPTIONS} options, with one image or an image each."
        )
    if answer not in option_letters(count):
        raise InputError(
            f"{origin.place}: the Answer {record.answer!r} is none of the {count} options' letters. Fix it."
        )
    captions = tuple(re.sub(r"^\s*[A-Z]\)\s*", "", option) for option in record.options)
    sample_id = f"{split or f'{subset}_{direction}'}:{record.id}"
    return ChoiceItem(
        sample_id=sample_id,
        fingerprint=published.fingerprint_of(record.question, record.options, answer),
        unit=sample_id,
        question=record.question,
        captions=("",) * count if len(record.images) > 1 else captions,
        images=(),
        answer=answer,
        facets=(
            ("direction", direction),
            ("subset", subset),
            ("split", f"{subset}_{direction}"),
            ("category", record.category or "unknown"),
        ),
    )


def _with_images(item: ChoiceItem, images: tuple[str, ...], origin: published.Origin) -> ChoiceItem:
    if len(images) != (1 if any(item.captions) else len(item.captions)):
        raise InputError(f"{origin.place}: an image is missing. Fix the row, or give {option('blind')}.")
    return replace(item, images=images)


def _sample(sample_ids: list[str], count: int | None) -> list[str]:
    """A random sample, taken from each split in turn."""
    if count is None:
        return sample_ids
    by_split = defaultdict(list)
    for sample_id in sample_ids:
        by_split[sample_id.partition(":")[0]].append(sample_id)
    turns = zip_longest(*map(published.in_random_order, by_split.values()))
    return list(filter(None, chain.from_iterable(turns)))[:count]
