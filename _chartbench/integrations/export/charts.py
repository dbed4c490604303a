"""Charts in the form that all export formats share, and the scoring of a reply to an exported chart."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from _chartbench.analysis.outcome import Outcome
from _chartbench.dataset.images import PreparedImage, prepare_image
from _chartbench.dataset.row import Row, RowTask, row_fields
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError
from _chartbench.prompts.answer import answer_text
from _chartbench.runners.contract import Failure, Replies, Reply, Request
from _chartbench.runners.tasks.catalog import create_task
from _chartbench.runners.tasks.options import TaskOptions

NAME = "chartbench_e"  # of the dataset or task in the other tool
IMAGE_TAG = "<image>"

# The tools replace these in a prompt, and have no way to escape them. The last four are ms-swift's.
_PLACEHOLDER = re.compile("<(image|video|audio|bbox|ref-object|cot-process|start-image)>")
_NOT_FOR_SCORING = ("prompt", "geometry")
_ROWS_PER_GROUP = 50


@dataclass(frozen=True, slots=True)
class Chart:
    """A chart with the prompt and images that `run` sends."""

    row: Row
    prompt: str  # with `IMAGE_TAG` in the place of each image
    images: list[PreparedImage]

    @property
    def answer(self) -> str:
        """The ideal reply."""
        return str(self.row.answer) if self.row.task is RowTask.MATCH else answer_text(self.row.values)

    @property
    def truth(self) -> str:
        """The row as JSON, margins included. As text, it has one column type for every suite."""
        fields = row_fields(self.row).items()
        kept = {name: value for name, value in fields if value is not None and name not in _NOT_FOR_SCORING}
        return msgspec.json.encode(kept).decode()


@dataclass(frozen=True, slots=True)
class ChartSet:
    """What a format writes."""

    rows: Sequence[Row]
    charts: Iterable[Chart]  # can be read once; each image is loaded when it is reached
    stem: str  # of the data file, such as "train"


def make_chart(row: Row, request: Request) -> Chart:
    texts = [part for part in request.parts if isinstance(part, str)]
    if tag := _PLACEHOLDER.search("".join(texts)):
        raise InputError(
            f"The prompt of the chart {row.sample_id} contains {tag[0]}, which other tools take for a "
            "placeholder. Rename the series or category that holds it."
        )
    prompt = "".join(part if isinstance(part, str) else IMAGE_TAG for part in request.parts)
    return Chart(row, prompt, [prepare_image(part) for part in request.parts if isinstance(part, Path)])


def read_truth(truth: str) -> Row:
    """The row that `Chart.truth` holds."""
    return row_from(json.loads(truth))


def score_reply(row: Row, reply: Reply | Failure) -> Outcome:
    """The outcome that `run` gives for this reply."""
    task = create_task(row.task.value, [row], TaskOptions())
    outcome: Outcome = task.outcome(task.items(1)[0], Replies(reply))
    return outcome


def write_parquet(
    path: Path, columns: Mapping[str, pa.DataType], records: Iterable[tuple[Chart, Mapping[str, Any]]]
) -> None:
    """Write each record with its chart's images, in a column `images` that `datasets` decodes."""
    image = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    features = json.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}})
    schema = pa.schema({**columns, "images": pa.list_(image)}, metadata={"huggingface": features})
    whole = (
        {**record, "images": [{"bytes": each.content} for each in chart.images]} for chart, record in records
    )
    with pq.ParquetWriter(path, schema, write_statistics=False) as writer:
        while group := list(islice(whole, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))
