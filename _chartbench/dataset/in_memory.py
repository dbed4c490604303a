"""A `datasets.Dataset` as files in the cache, which a run reads like any other index and its images."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec
from huggingface_hub import cached_assets_path
from PIL import Image

from _chartbench.dataset.folder.layout import IMAGES
from _chartbench.dataset.images import check_image
from _chartbench.dataset.row import Row, RowTask, row_fields
from _chartbench.dataset.suites import suite_of
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError, option
from _chartbench.io.writing import replacing, write_json_lines

_ROWS_PER_BATCH = 50  # held in memory with their images


def cache_dataset(dataset: Any) -> Path:
    """Write a Dataset's index and images, and return the index's path.

    Files are named by their content, under one root. So any selection of the same charts resumes a run.
    """
    if missing := [name for name in ("image", "values") if name not in dataset.column_names]:
        raise InputError(
            f"The Dataset has no column `{missing[0]}`; it has {', '.join(dataset.column_names) or 'none'}. "
            "Give it `image`, and `values` with a list of numbers for each series."
        )
    root: Path = cached_assets_path("chartbench-e", "datasets")
    rows: dict[str, Row] = {}
    for position, record in enumerate(_records(dataset)):
        try:
            row = _row(root, record)
        except ValueError as error:
            raise InputError(f"The Dataset, row {position}: {error}. Fix or remove this row.") from None
        if rows.setdefault(row.sample_id, row) is not row:
            raise InputError(
                f"The Dataset, row {position}: the chart {row.sample_id!r} occurs twice. "
                "Remove one, or give each row a `sample_id` of its own."
            )
        _refuse_edited_prompt(row)
    if not rows:
        raise InputError("The Dataset holds no charts. Check its filter.")
    records = list(map(row_fields, rows.values()))
    index = root / f"{_hash(msgspec.json.encode(records))}.jsonl"
    write_json_lines(index, records)
    return index


def _records(dataset: Any) -> Iterator[Mapping[str, Any]]:
    """The rows with their images' stored bytes, unless a transform of the user's decides what they show."""
    if dataset.format["type"] == "custom":
        yield from dataset
        return
    for batch in dataset.with_format("arrow").iter(_ROWS_PER_BATCH):
        yield from batch.to_pylist()


def _row(root: Path, record: Mapping[str, Any]) -> Row:
    fields = dict(record, prompt=_prompt_text(record.get("prompt")))
    if record.get("image") is not None:
        fields["image"] = _cache_image(root, record["image"])
    if record.get("images"):
        fields["images"] = [_cache_image(root, image) for image in record["images"]]
    if record.get("sample_id") is None:  # not the position, which changes with every filter
        fields["sample_id"] = f"chart_{_hash(repr((fields.get('image'), fields['prompt'])).encode())[:12]}"
    return row_from(fields)


def _prompt_text(prompt: object) -> object:
    """The text of a prompt that is one message, as `chat=True` gives it."""
    match prompt:
        case [{"role": "user", "content": str(text)}]:
            return text
        case [{"role": "user", "content": [*parts]}] if all(isinstance(part, Mapping) for part in parts):
            return "\n".join(part["text"] for part in parts if part.get("text"))
        case list():
            raise ValueError("`prompt` must be a text, or a single message from the user")
    return prompt


def _refuse_edited_prompt(row: Row) -> None:
    """A generated chart is asked with its suite's template, so an edit of the column would be lost."""
    if row.task is RowTask.READ and row.prompt not in (None, suite_of(row).prompt(row, False, None)):
        raise InputError(
            f"The Dataset's `prompt` for {row.sample_id} is not the benchmark's, and would not be sent. "
            f"Remove the column, and change the prompt with {option('prompts_dir')} or inside your function."
        )


def _cache_image(root: Path, image: object) -> str:
    content = _image_bytes(image)
    name = f"{IMAGES}/{_hash(content)}"
    if not (root / name).exists():
        with replacing(root / name) as file:
            file.write(content)
    try:
        check_image(root / name)
    except InputError as error:
        (root / name).unlink()
        cause = str(error).removeprefix(f"{root / name}: ").partition(". ")[0]
        raise ValueError(f"its image is unusable ({cause})") from None
    return name


def _image_bytes(image: object) -> bytes:
    match image:
        case bytes(content) | {"bytes": bytes(content)}:
            return content
        case str(path) | {"path": str(path)}:
            try:
                return Path(path).read_bytes()
            except OSError as error:
                raise ValueError(f"its image {path[:200]} cannot be read ({error.strerror})") from None
        case Image.Image():
            is_png = image.mode in ("1", "L", "LA", "P", "RGB", "RGBA")
            image.save(buffer := BytesIO(), "PNG" if is_png else "TIFF")
            return buffer.getvalue()
    raise ValueError(f"its image is of type {type(image).__name__}, and not a PIL image, a path or bytes")


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]
