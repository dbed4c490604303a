"""Preparing a Hub repository's files: a Parquet-only folder for each config, and one shared card."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path

from _chartbench.dataset.folder.card import card_text
from _chartbench.dataset.folder.layout import CARD, DATA, INDEX, METADATA, SUMMARY, Format, require_finished
from _chartbench.dataset.folder.parquet import (
    read_parquet_rows,
    read_samples,
    shard_name,
    shards_of,
    write_samples,
)
from _chartbench.dataset.folder.summary import Summary, read_summary, summarize
from _chartbench.dataset.folder.writing import SHARD_SIZE, is_intact
from _chartbench.dataset.images import stored_sample
from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.truth import read_all_rows, stream_rows
from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_json, write_text
from _chartbench.progress import notify

Files = dict[Path, Path]  # path in the repository -> local file

SUBSET_SEPARATOR = "-"  # as in CONFIG-SUBSET; a config's own name cannot contain it

_METRIC = Path(__file__).parents[2] / "metric"
_SIBLING_IMPORT = re.compile(r"^from \.(\w+) import", re.MULTILINE)


def checked_summary(folder: Path, config: str | None) -> Summary:
    """Check that a built folder is complete and unchanged. Returns its summary, named for the config."""
    require_finished(folder)
    if not (folder / SUMMARY).is_file():
        raise InputError(f"{folder} has no {SUMMARY}. Give a folder that `build` or `import` wrote.")
    summary = read_summary(folder / SUMMARY)
    if not is_intact(folder, summary):
        raise InputError(f"{folder} no longer holds what its summary says. Run its build or import again.")
    if config is not None and not re.fullmatch(r"\w+", config, re.ASCII):
        raise InputError(f"{option('config')} is {config!r}. Give a name of letters, digits and underscores.")
    return replace(summary, origin=replace(summary.origin, name=config or summary.origin.name))


def stage_dataset(
    folder: Path, summary: Summary, kept: Mapping[Path, Summary], repo: str, scratch: Path
) -> Files:
    """Stage a config for the folder and for each subset, and a card that also lists the `kept` configs."""
    place = Path(summary.origin.name)
    configs = {place: replace(summary, origin=replace(summary.origin, format=Format.PARQUET))}
    files: Files = {}
    if summary.origin.format.has_parquet:
        files |= {place / DATA / shard.name: shard for shard in _shards(folder, summary)}
    else:
        _write_shards(scratch / place, _samples(folder, summary), summary)
    for path, rows in _subsets(folder, summary):
        subset = _subset_summary(configs[place], path, rows)
        if Path(subset.origin.name) in configs:
            raise InputError(f"{path} and another subset would both be {subset.origin.name}. Rename one.")
        ids = {row.sample_id for row in rows}
        chosen = (sample for sample in _samples(folder, summary) if sample.row.sample_id in ids)
        _write_shards(scratch / subset.origin.name, chosen, summary)
        configs[Path(subset.origin.name)] = subset
        files[place / METADATA / path.name] = path
    for name, staged in configs.items():
        write_json(scratch / name / SUMMARY, staged)
    write_text(scratch / CARD, card_text({**kept, **configs}, address=repo))
    return files | _files_in(scratch)


def stage_metric(repo: str, scratch: Path) -> Files:
    """Stage the metric's Space. `evaluate` loads the script named after the Space, and its imports."""
    script, name = _METRIC / "metric.py", repo.rpartition("/")[2]
    siblings = _SIBLING_IMPORT.findall(script.read_text(encoding="utf-8"))
    if "." in name or name in siblings:
        raise InputError(
            f"`evaluate` could not import a metric named {name!r}. Give another {option('repo')}."
        )
    card = (_METRIC / CARD).read_text(encoding="utf-8")
    write_text(scratch / CARD, card.replace('evaluate.load("./metric")', f'evaluate.load("{repo}")'))
    write_text(scratch / "index.html", _space_page(repo))
    modules = {Path(f"{sibling}.py"): _METRIC / f"{sibling}.py" for sibling in siblings}
    return {Path(f"{name}.py"): script} | modules | _files_in(scratch)


def _space_page(repo: str) -> str:
    """A static Space shows this page, and needs no server."""
    return (
        '<!doctype html>\n<meta charset="utf-8">\n<title>ChartBench-E</title>\n'
        f'<p>The ChartBench-E metric: <code>evaluate.load("{repo}")</code>. Its card is README.md.</p>\n'
    )


def _subsets(folder: Path, summary: Summary) -> Iterator[tuple[Path, list[Row]]]:
    """The files in `metadata/` that hold only the folder's own rows. Users keep predictions there too."""
    for path in sorted(set((folder / METADATA).glob("*.jsonl")) - {folder / INDEX}):
        try:
            listed = {row.sample_id: row for row in read_all_rows(path)}
        except InputError:
            listed = {}
        rows = [row for row in _rows(folder, summary) if listed.get(row.sample_id) == row]
        if listed and len(rows) == len(listed):
            yield path, rows
        else:
            notify(f"Leaving out {path}: it is not a subset of this folder's rows.")


def _subset_summary(whole: Summary, path: Path, rows: list[Row]) -> Summary:
    name = whole.origin.name + SUBSET_SEPARATOR + re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    options = whole.origin.options | {"subset": f"{whole.origin.name}/{METADATA}/{path.name}"}
    return replace(
        summarize(replace(whole.origin, name=name, options=options), rows), libraries=whole.libraries
    )


def _shards(folder: Path, summary: Summary) -> list[Path]:
    return [shard for split in summary.splits for shard in shards_of(folder, split)]


def _rows(folder: Path, summary: Summary) -> Iterator[Row]:
    if summary.origin.format.has_files:
        return stream_rows(folder / INDEX)
    return chain.from_iterable(map(read_parquet_rows, _shards(folder, summary)))


def _samples(folder: Path, summary: Summary) -> Iterator[Sample]:
    if summary.origin.format.has_files:
        return (stored_sample(folder, row) for row in stream_rows(folder / INDEX))
    return chain.from_iterable(map(read_samples, _shards(folder, summary)))


def _write_shards(out: Path, samples: Iterable[Sample], summary: Summary) -> None:
    for split, of_split in groupby(samples, lambda sample: sample.row.split_name):
        for number, first in enumerate(of_split):
            shard = chain([first], islice(of_split, SHARD_SIZE - 1))  # noqa: B031 (the group continues)
            write_samples(out / DATA / shard_name(split, number), shard, summary)


def _files_in(folder: Path) -> Files:
    return {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
