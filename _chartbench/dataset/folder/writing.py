"""Writing a built folder, in small batches that any worker can make and that survive a kill."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec

from _chartbench.dataset.folder.card import card_text
from _chartbench.dataset.folder.layout import CARD, DATA, IMAGES, INDEX, SUMMARY, WORK, Format, locate_image
from _chartbench.dataset.folder.parquet import columns_of, count_rows, shard_name, shards_of, write_samples
from _chartbench.dataset.folder.summary import Origin, Summary, read_summary, summarize
from _chartbench.dataset.folder.workspace import PLAN, check_usable, claimed, clear_work, install
from _chartbench.dataset.images import stored_sample
from _chartbench.dataset.row import Row, Sample, row_fields
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import stream_rows
from _chartbench.engines import Engine, Workers, start_workers
from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_json, write_json_lines, write_text
from _chartbench.progress import notify, progress

MakeSamples = Callable[[Split, int], Sequence[Sample]]  # the samples of a split's index

_BATCH_SIZE = 10  # indexes that a worker takes at once, and the most that it loses in a kill
SHARD_SIZE = 1000  # indexes in a Parquet file


@dataclass(frozen=True, slots=True)
class _Span:
    split: Split
    indexes: range

    def cut(self, size: int) -> list["_Span"]:
        starts = range(0, len(self.indexes), size)
        return [_Span(self.split, self.indexes[start : start + size]) for start in starts]


@dataclass(frozen=True, slots=True)
class _Folder:
    """Where a build keeps its pieces. Workers on other machines get a copy."""

    out: Path
    format: Format

    @property
    def image_root(self) -> Path:
        return self.out if self.format.has_files else self.out / WORK

    def batch_file(self, batch: _Span) -> Path:
        return self.out / WORK / "rows" / f"{batch.split}-{batch.indexes.start}.jsonl"

    def rows(self, spans: Iterable[_Span]) -> Iterator[Row]:
        for span in spans:
            for batch in span.cut(_BATCH_SIZE):
                yield from stream_rows(self.batch_file(batch))

    def is_done(self, batch: _Span) -> bool:
        return self.batch_file(batch).exists() and _has_images(self.image_root, self.rows([batch]))


def write_folder(
    out: Path, rows: Sequence[Row], read_image: Callable[[str], bytes], *, format: Format = Format.BOTH
) -> Summary:
    """Make a built folder of rows that exist already, such as imported ones, as its test split."""

    def make_samples(_: Split, index: int) -> list[Sample]:
        return [Sample(rows[index], {name: read_image(name) for name in rows[index].image_names})]

    options = {"rows_fingerprint": sha256(msgspec.json.encode(list(rows))).hexdigest()[:16]}
    origin = Origin(name="imported", command=None, options=options, format=format)
    return fill_folder(out, origin, {Split.TEST: len(rows)}, make_samples, workers=1)


def fill_folder(
    out: Path,
    origin: Origin,
    sizes: Mapping[Split, int],
    make_samples: MakeSamples,
    *,
    engine: Engine = Engine.LOCAL,
    workers: int | None = None,
) -> Summary:
    """Make whatever `out` still lacks. The bytes depend neither on the workers nor on interruptions."""
    check_usable(out, origin)
    folder = _Folder(out.resolve(), origin.format)
    spans = [_Span(split, range(size)) for split, size in sizes.items() if size]
    if (out / SUMMARY).exists():
        summary = read_summary(out / SUMMARY)
        if is_intact(out, summary):
            clear_work(out)
            notify(f"{out} holds these charts already.")
            return summary
        notify(f"Files in {out} are missing or changed. Making them again.")
    jobs = sum(len(span.cut(_BATCH_SIZE)) for span in spans)
    with start_workers(engine, workers, jobs=jobs) as pool, claimed(out, origin):
        _make_batches(pool, folder, spans, make_samples)
        summary = summarize(origin, folder.rows(spans))
        results = _write_shards(pool, folder, spans, summary) if origin.format.has_parquet else []
        if origin.format.has_files:
            results.append(_write_index(folder, spans))
        write_text(out / WORK / CARD, card_text({Path(): summary}, address="path/to/this/folder"))
        write_json(out / WORK / SUMMARY, summary)
        for name in (*results, CARD, SUMMARY):
            install(out, name)
    return summary


def is_intact(folder: Path, summary: Summary) -> bool:
    """Whether a finished folder still has the rows and files of its summary. No image is opened."""
    try:
        if summary.origin.format.has_parquet:
            counts = {split: sum(map(count_rows, shards_of(folder, split))) for split in summary.splits}
            if counts != summary.splits:
                return False
        if summary.origin.format.has_files:
            found = summarize(summary.origin, stream_rows(folder / INDEX))
            if found.truth_fingerprint != summary.truth_fingerprint:
                return False
            if not _has_images(folder, stream_rows(folder / INDEX)):
                return False
    except InputError:
        return False
    return (folder / CARD).is_file()


def _has_images(root: Path, rows: Iterable[Row]) -> bool:
    """Whether every image exists. An empty file, as a power cut can leave, does not count."""
    paths = (root / name for row in rows for name in row.image_names)
    return all(path.is_file() and path.stat().st_size for path in paths)


def _make_batches(pool: Workers, folder: _Folder, spans: Sequence[_Span], make_samples: MakeSamples) -> None:
    (folder.image_root / IMAGES).mkdir(exist_ok=True)
    batches = (batch for span in spans for batch in span.cut(_BATCH_SIZE))
    wanted = [batch for batch in batches if not folder.is_done(batch)]
    total = sum(len(span.indexes) for span in spans)
    with progress("Charts", total, done=total - sum(len(batch.indexes) for batch in wanted)) as advance:
        for count in pool.map(partial(_make_batch, folder, make_samples), wanted):
            advance(count)


def _make_batch(folder: _Folder, make_samples: MakeSamples, batch: _Span) -> int:
    """Write a batch's images, then its rows. The rows' file marks the batch as done."""
    if not (folder.out / PLAN).exists():
        raise InputError(
            f"A worker cannot see {folder.out}. Give an {option('out')} that has this path on every node."
        )
    rows = []
    for index in batch.indexes:
        for sample in make_samples(batch.split, index):
            rows.append(row_fields(sample.row))
            for name, content in sample.images.items():
                _write_image(locate_image(folder.image_root, name), content)
    write_json_lines(folder.batch_file(batch), rows)
    return len(batch.indexes)


def _write_image(path: Path, content: bytes) -> None:
    """Write an image unless it is there already: a node presumed dead must not truncate a finished file."""
    with suppress(FileNotFoundError):
        if path.read_bytes() == content:
            return
    path.write_bytes(content)


def _write_shards(pool: Workers, folder: _Folder, spans: Sequence[_Span], summary: Summary) -> list[Path]:
    shards = [shard for span in spans for shard in span.cut(SHARD_SIZE)]
    wanted = [shard for shard in shards if not _is_written(folder.out / WORK / _shard_file(shard), summary)]
    with progress("Parquet files", len(shards), done=len(shards) - len(wanted)) as advance:
        for _ in pool.map(partial(_write_shard, folder, summary), wanted):
            advance(1)
    return [_shard_file(shard) for shard in shards]


def _is_written(shard: Path, summary: Summary) -> bool:
    """A file that an earlier release left may lack a column, and a set's files must all have the same."""
    return shard.exists() and columns_of(shard) == summary.fields


def _write_shard(folder: _Folder, summary: Summary, shard: _Span) -> None:
    samples = (stored_sample(folder.image_root, row) for row in folder.rows([shard]))
    write_samples(folder.out / WORK / _shard_file(shard), samples, summary)


def _shard_file(shard: _Span) -> Path:
    return DATA / shard_name(shard.split, shard.indexes.start // SHARD_SIZE)


def _write_index(folder: _Folder, spans: Sequence[_Span]) -> Path:
    """The rows are encoded again, since batches that an earlier release left may lack a key."""
    write_json_lines(folder.out / WORK / INDEX, map(row_fields, folder.rows(spans)))
    return INDEX
