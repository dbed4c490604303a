"""The page of `view`: a set's charts with their truth, prompts and tags, before any model has seen them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.summary import slice_indices
from _chartbench.analysis.wording import counted
from _chartbench.dataset.outputs import check_outputs
from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_pieces
from _chartbench.progress import notify
from _chartbench.report.html.browser import Reading, Selection, count_replies, fit_charts
from _chartbench.report.html.page import environment
from _chartbench.report.html.selection import in_turn
from _chartbench.report.tables.slices import MAX_SLICES
from _chartbench.runners.contract import Item, Part, Replies, Reply, Script, Task
from _chartbench.runners.tasks.catalog import load_task
from _chartbench.runners.tasks.options import TaskOptions

MAX_CHARTS = 1000
MAX_BYTES = 100_000_000


@dataclass(frozen=True, slots=True)
class View:
    shown: int
    total: int
    noun: str


def write_view(task_name: str, options: TaskOptions, out: Path, *, ids: Collection[str] = ()) -> View:
    """Write the page of the set `options.data`, or of its charts with these `ids`."""
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"{option('out', out)} is not an HTML file. Give a name such as charts.html.")
    check_outputs(written=[out], read=[options.data])
    task, _ = load_task(task_name, options)
    items, noun = _with_ids(task.items(1), ids), task.presentation.noun
    outcomes = [task.outcome(item, Replies(None)) for item in items.values()]
    slices = _largest_slices(outcomes)
    template = environment().get_template("view.html.jinja")
    context = {
        "name": Path(str(options.data)).resolve().name,
        "split": options.split,
        "noun": noun,
        "total": len(items),
        "browser": {"noun": noun, "total": len(items), "counts": count_replies("", outcomes, slices)},
    }
    room = MAX_BYTES - len(template.render(context, selection=Selection()).encode())
    candidates = ([_truth(task, items[name])] for name in islice(_by_priority(outcomes, slices), MAX_CHARTS))
    selection = fit_charts(candidates, items, room)
    write_pieces(out, template.generate(context, selection=selection))
    if selection.without_images:
        notify(
            f"The page shows {counted(selection.without_images, noun)} without an image: it is missing or "
            f"damaged. If the images are elsewhere, give their {option('dataset_root')}."
        )
    return View(len(selection.charts), len(items), noun)


def _with_ids(items: Sequence[Item], ids: Collection[str]) -> dict[str, Item]:
    by_id = {item.sample_id: item for item in items}
    for name in ids:
        if name not in by_id:
            raise InputError(
                f"{option('ids')}: the set has no {name!r}. Its ids look like {items[0].sample_id!r}. "
                f"Check the spelling and the {option('split')}."
            )
    return {name: by_id[name] for name in ids} or by_id


def _largest_slices(outcomes: Sequence[Outcome]) -> set[Facet]:
    by_dimension = defaultdict(list)
    for facet, _ in sorted(slice_indices(outcomes).items(), key=lambda each: -len(each[1])):
        by_dimension[facet[0]].append(facet)
    return {facet for facets in by_dimension.values() for facet in facets[:MAX_SLICES]}


def _by_priority(outcomes: Sequence[Outcome], slices: set[Facet]) -> Iterator[str]:
    """Sample ids from each slice in turn. A chart comes together with its paired variants."""
    members: dict[str, list[str]] = defaultdict(list)
    units: dict[Facet | None, set[str]] = defaultdict(set)
    for outcome in outcomes:
        members[outcome.unit].append(outcome.sample_id)
        for facet in [None, *filter(slices.__contains__, outcome.facets)]:
            units[facet].add(outcome.unit)
    return chain.from_iterable(members[unit] for unit in in_turn(units.values(), set()))


def _truth(task: Task[Any, Any], item: Item) -> Reading:
    """The truth as a reply, so that the browser can show it and mark it in the image."""
    reply = Reply(text=task.scripted_reply(item, Script.TRUTH))
    try:
        question: Sequence[Part] = task.request(item).parts
    except InputError as error:  # `run` would refuse this chart, and here is the place to learn why
        question = [f"This cannot be sent to a model. {error}"]
    return Reading(task=task, item=item, outcome=task.outcome(item, Replies(reply)), question=question)
