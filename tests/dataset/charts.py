"""Small rows and images, for tests of files that have no need of a drawn chart."""

import io
import json

from PIL import Image

from _chartbench.dataset.row import Row, Sample


def png(shade):
    file = io.BytesIO()
    Image.new("RGB", (4, 3), (shade % 256, 0, 0)).save(file, "PNG")
    return file.getvalue()


def chart(number, split="test", **fields):
    name = f"{split}_{number}"
    defaults = {"image": f"images/{name}.png", "values": [[number + 0.5, None]], "split": str(split)}
    return Row(sample_id=name, **(defaults | fields))


def samples(split, index):
    row = chart(index, split, chart_type="pie")
    return [Sample(row, {row.image: png(index)})]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
