"""Made-up rows in the exact schemas that SciFIBench and MathVerse have on the Hub."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
SCIFIBENCH = pa.schema(
    [
        ("ID", pa.int64()),
        ("Question", pa.string()),
        ("Options", pa.list_(pa.string())),
        ("Answer", pa.string()),
        ("Category", pa.string()),
        ("Images", pa.list_(IMAGE)),
    ]
)
SPLITS = ["CS_Figure2Caption", "CS_Caption2Figure", "General_Figure2Caption", "General_Caption2Figure"]
VERSIONS = ["Text Dominant", "Text Lite", "Vision Intensive", "Vision Dominant", "Vision Only"]


def picture(shade):
    file = io.BytesIO()
    Image.new("RGB", (32, 32), (shade, 0, 0)).save(file, "PNG")
    return file.getvalue()


def shade_of(image):
    return Image.open(io.BytesIO(image)).convert("RGB").getpixel((0, 0))[0]


def scifibench_row(split, number, count=5):
    """Each figure is one shade of red, and its caption names the shade."""
    shades, true = [10 * number + place for place in range(count)], number % count
    by_figure = split.endswith("Figure2Caption")
    letters = "ABCDEFG"[:count]
    texts = [f"Shade {shade}." if by_figure else f"Figure {place + 1}" for place, shade in enumerate(shades)]
    return {
        "ID": number,
        "Question": "Which caption fits?" if by_figure else f"Which figure fits: Shade {shades[true]}.",
        "Options": [f"{letter}) {text}" for letter, text in zip(letters, texts, strict=True)],
        "Answer": letters[true],
        "Category": ["cs.CV", "cs.LG"][number % 2],
        "Images": [
            {"bytes": picture(shade), "path": None} for shade in ([shades[true]] if by_figure else shades)
        ],
    }


def write_scifibench(folder, rows_per_split=5, count=5):
    (folder / "data").mkdir(parents=True)
    for split in SPLITS:
        rows = [scifibench_row(split, number, count) for number in range(rows_per_split)]
        pq.write_table(
            pa.Table.from_pylist(rows, SCIFIBENCH), folder / f"data/{split}-00000-of-00001.parquet"
        )
    (folder / "data/Figure2Caption-00000-of-00001.parquet").write_text("an older file")
    return folder


def mathverse_row(number, version):
    """Odd problems are multiple choice with the answer B; an even one's answer is ten times its number."""
    choices = "\nChoices:\nA:30°\nB:45°\nC:60°\nD:90°" if number % 2 else ""
    question = f"Problem {number} as {version}. Find x.{choices}"
    shown = "" if version == "Vision Only" else question
    return {
        "sample_index": str(number),
        "problem_index": str(number),
        "problem_version": version,
        "question": shown,
        "image": "" if version == "Text Only" else f"images_version_1-4/image_{number}.png",
        "answer": "B" if number % 2 else rf"$x={10 * number} \mathrm{{~cm}}$",
        "question_type": "multi-choice" if number % 2 else "free-form",
        "metadata": {
            "split": "testmini",
            "source": "made up",
            "subject": "Plane Geometry",
            "subfield": ["Length", "Angle"][number % 2],
        },
        "query_wo": f"Answer directly. {shown}",
        "query_cot": f"Reason first. {shown}",
    }


def write_mathverse(folder, problems=4):
    folder.mkdir(parents=True)
    for name, versions in {"testmini": VERSIONS, "testmini_text_only": ["Text Only"]}.items():
        rows = [
            mathverse_row(number, version)
            | {"question_for_eval": mathverse_row(number, "Text Dominant")["question"]}
            | ({"image": {"bytes": picture(number), "path": "image.png"}} if name == "testmini" else {})
            for number in range(1, problems + 1)
            for version in versions
        ]
        pq.write_table(pa.Table.from_pylist(rows), folder / f"{name}.parquet")
    return folder


def write_json(path, rows):
    path.write_text(json.dumps(rows, indent=4))
    return path
