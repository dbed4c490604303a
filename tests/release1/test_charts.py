"""A released seed gives the same rows, prompts, pixels and blind floor as in release 1."""

from collections import defaultdict
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import pytest
from PIL import Image

import chartbench_e
from tests.release1.support import (
    assert_kept,
    chartbench,
    column_digests,
    digest,
    expected,
    keys_of,
    provider,
    read,
)
from tests.runners.loopback import completion

pytestmark = pytest.mark.slow

LIBRARIES = ("imagecodecs", "matplotlib", "numpy", "pillow")  # these decide the pixels
BUILDS = {
    "standard": "--total-samples 54",  # each type in each annotation mode
    "advanced": "--total-samples 54 --challenge-level advanced",
    "extreme": "--total-samples 54 --challenge-level extreme",
    "validation": "--validation-samples 6",
    "train": "--train-samples 6",
    "random": "--total-samples 12 --task-mode random --seed 7",
    "filters": "--total-samples 6 --chart-types line,pie --tiers L2,L3 --annotation-modes partial,unlabeled",
    "tag": "--total-samples 6 --require-tag truncated_axis",
    "pairs": "--total-samples 18 --probe pairs",
    "pairs_extreme": "--total-samples 2 --probe pairs --challenge-level extreme",
    "versions": "--total-samples 18 --probe versions",
    "match": "--total-samples 18 --probe match",
}
# The build whose charts are sent, and the flags that `run` sends them with.
RUNS = {
    "default": ("standard", ""),
    "type_specific": ("extreme", "--prompt-mode type_specific"),
    "unified": ("extreme", "--prompt-mode unified"),
    "pairs": ("pairs_extreme", ""),
    "versions": ("versions", "--max-samples 14"),
    "match": ("match", "--max-samples 8"),
    "match_shuffled": ("match", "--max-samples 4 --shuffle-options --repeats 2"),
    "match_blind": ("match", "--max-samples 4 --blind"),
}
LOADS = {
    "standard": {"split": "test"},
    "extreme": {"name": "extreme", "split": "test"},
    "train": {"split": "train"},
    "random": {"split": "test", "task_mode": "random", "seed": 7},
    "tag": {"split": "test", "require_tag": "truncated_axis"},
    "pairs": {"split": "test", "probe": "pairs"},
}


def rows_of(build):
    """Builds the set in the working folder, if it is not there yet."""
    if not Path(build).exists():
        chartbench(f"build --out {build} --format files --workers 1 {BUILDS[build]}")
    return read(f"{build}/metadata/index.jsonl")


def pixels_of(build):
    """A digest of the decoded images of each chart type."""
    by_type = defaultdict(list)
    for row in rows_of(build):
        for name in filter(None, row.get("images") or [row["image"]]):
            with Image.open(Path(build, name)) as image:
                by_type[row["chart_type"]].append((image.size, digest(image.convert("RGB").tobytes())))
    return {chart_type: digest(images) for chart_type, images in by_type.items()}


def floor_of(build):
    rows_of(build)
    chartbench(f"run --truth-index {build} --models baseline:blind --out blind --run-id {build} --run-eval")
    [folder] = Path("blind", build).glob("models/*/repeat_01")
    replies = sorted((line["sample_id"], line["response"]) for line in read(folder / "raw_responses.jsonl"))
    report = read(folder / "report.json")
    return {
        "replies": digest(replies),
        "score": report[report["headline"]],
        "floor": report["floor"],
        "effects": keys_of(report.get("effects")),
    }


def prompts_of(run):
    """A digest of the messages that a provider gets, with a file's name in place of each image."""
    build, flags = RUNS[run]
    rows_of(build)
    names = {path.read_bytes(): path.name for path in sorted(Path(build).glob("images/*"))}
    with provider(lambda _: completion("A")) as server:
        chartbench(f"run --truth-index {build} --models gpt-5.2 --out prompts --run-id {run} {flags}")
    messages = []
    for request in server.requests:
        images = (names[image] for image in request.images)
        [message] = request.body["messages"]
        messages.append([part.get("text") or next(images) for part in message["content"]])
    return {"requests": len(messages), "messages": digest(sorted(messages))}


def record():
    return {
        "rows": {build: column_digests(rows_of(build)) for build in BUILDS},
        "libraries": {name: version(name) for name in LIBRARIES},
        "pixels": {build: pixels_of(build) for build in BUILDS},
        "floor": {build: floor_of(build) for build in BUILDS},
        "prompts": {run: prompts_of(run) for run in RUNS},
    }


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("builds")):
        yield expected("charts")


@pytest.mark.parametrize("build", BUILDS)
def test_every_key_of_every_row_keeps_its_value(pinned, build):
    assert_kept(pinned["rows"][build], column_digests(rows_of(build)))


@pytest.mark.parametrize("build", BUILDS)
def test_the_images_keep_their_pixels(pinned, build):
    if others := [f"{name} {then}" for name, then in pinned["libraries"].items() if version(name) != then]:
        pytest.skip(f"The pixels were pinned on {', '.join(others)}, and another version is installed.")
    assert_kept(pinned["pixels"][build], pixels_of(build))


@pytest.mark.parametrize("build", BUILDS)
def test_the_blind_baseline_keeps_its_replies_and_its_floor(pinned, build):
    assert_kept(pinned["floor"][build], floor_of(build))


@pytest.mark.parametrize("run", RUNS)
def test_a_provider_is_sent_the_same_prompts(pinned, run):
    assert_kept(pinned["prompts"][run], prompts_of(run))


@pytest.mark.parametrize("build", LOADS)
def test_load_gives_the_pinned_rows(pinned, build):
    loaded = list(chartbench_e.load(**LOADS[build], num_samples=2, streaming=True))
    built = [{key: row[key] for key in row if key != "image"} for row in rows_of(build)]
    assert len(loaded) >= 2
    assert_kept(built[: len(loaded)], loaded)


@pytest.mark.usefixtures("pinned")
def test_the_pins_cover_every_chart_type_perturbation_and_trap():
    rows = [row for level in ("standard", "advanced", "extreme") for row in rows_of(level)]
    assert len({(row["chart_type"], row["annotation_mode"], row["challenge_level"]) for row in rows}) == 162
    assert {tag for row in rows for tag in row["perceptual_tags"]} == {"noise", "blur", "jpeg", "occlusion"}
    assert len({tag for row in rows for tag in row["semantic_risk_tags"]}) == 5
