"""Conversations with image files, for supervised fine-tuning in LLaMA-Factory and ms-swift."""

from hashlib import sha256
from pathlib import Path

from _chartbench.dataset.folder.layout import IMAGES
from _chartbench.dataset.images import PreparedImage
from _chartbench.integrations.export.charts import NAME, Chart, ChartSet
from _chartbench.io.writing import write_json, write_json_lines

_DATASET_INFO = {
    "formatting": "sharegpt",
    "columns": {"messages": "messages", "images": "images"},
    "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
}
_USAGE = """\
Each line of `{file}` is a conversation: the prompt, and the true answer.
Image paths are relative to this folder.

With LLaMA-Factory:

```sh
llamafactory-cli train --stage sft --do_train --dataset_dir "$DIR" --dataset {name} --cutoff_len 8192 \\
  --model_name_or_path Qwen/Qwen2.5-VL-3B-Instruct --template qwen2_vl --image_max_pixels 4194304 \\
  --finetuning_type lora --bf16 --output_dir output/lora
```

Its default `image_max_pixels` would shrink the charts, and its default `cutoff_len` can cut off an answer.

With ms-swift and qwen-vl-utils:

```sh
ROOT_IMAGE_DIR="$DIR" swift sft --dataset "$DIR/{file}" --model Qwen/Qwen2.5-VL-3B-Instruct \\
  --tuner_type lora --torch_dtype bfloat16 --output_dir output/lora
```
"""


def write(folder: Path, chart_set: ChartSet) -> str:
    file = f"{chart_set.stem}.jsonl"
    (folder / IMAGES).mkdir()
    write_json_lines(folder / file, (_conversation(folder, chart) for chart in chart_set.charts))
    write_json(folder / "dataset_info.json", {NAME: {"file_name": file, **_DATASET_INFO}})
    return _USAGE.format(file=file, name=NAME)


def _conversation(folder: Path, chart: Chart) -> dict[str, object]:
    return {
        "sample_id": chart.row.sample_id,
        "messages": [
            {"role": "user", "content": chart.prompt},
            {"role": "assistant", "content": chart.answer},
        ],
        "images": [_save(folder, image) for image in chart.images],
    }


def _save(folder: Path, image: PreparedImage) -> str:
    """Named by content: ms-swift looks in the working directory first, where another export may be."""
    path = IMAGES / f"{sha256(image.content).hexdigest()[:24]}.{image.mime.removeprefix('image/')}"
    (folder / path).write_bytes(image.content)
    return path.as_posix()
