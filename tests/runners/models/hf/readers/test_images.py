import json

import pytest
from PIL import Image

from _chartbench.errors import InputError
from _chartbench.runners.contract import Request
from _chartbench.runners.models.hf.readers.images import check_min_pixels, set_image_budget, shown_size
from tests.runners.models.hf.asking import ask

pytestmark = pytest.mark.model

CHART = (960, 640)


def shown(processor, max_pixels, size=CHART):
    image = set_image_budget(processor, "cpu", max_pixels).fit(Image.new("RGB", size))
    return shown_size(processor([[image]], return_tensors="pt"), processor, image.size)


@pytest.mark.parametrize(
    ("max_pixels", "size", "expected"),
    [
        (None, CHART, (512, 512)),
        (1024**2 - 1, CHART, (512, 512)),
        (1024**2, CHART, (1024, 1024)),
        (1024**2, (1000, 400), (1024, 512)),
        (1536**2, (640, 960), (1024, 1536)),
    ],
)
def test_smolvlm_sees_whole_tiles(max_pixels, size, expected):
    from transformers import AutoProcessor

    processor = AutoProcessor.from_pretrained("HuggingFaceTB/SmolVLM-500M-Instruct").image_processor
    assert shown(processor, max_pixels, size) == expected


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("Qwen2VL", {}, (952, 644)),  # the nearest multiples of 28
        ("Glm4v", {}, (952, 644)),
        ("Gemma3", {"size": {"width": 896, "height": 896}}, (896, 896)),
        ("Gemma4", {}, (960, 624)),  # it has no `size`; 280 tokens of 48 pixels square allow 20 by 13
        (
            "GotOcr2",
            {"size": {"width": 448, "height": 448}, "crop_to_patches": True},
            (1344, 896),
        ),  # InternVL
    ],
)
def test_the_size_is_read_from_the_processors_output(name, settings, expected):
    import transformers

    assert shown(getattr(transformers, f"{name}ImageProcessor")(**settings), 700_000) == expected


def test_a_processor_with_its_own_sizes_refuses_min_pixels():
    from transformers import Gemma3ImageProcessor

    with pytest.raises(InputError, match="`min_pixels` would have no effect"):
        check_min_pixels("gemma", Gemma3ImageProcessor())


@pytest.mark.parametrize(
    ("options", "size", "shrunk"),
    [
        ({"max_pixels": 112**2}, (112, 112), True),
        ({"max_pixels": 300**2}, (252, 252), False),  # 256, rounded to patches
        ({"max_pixels": 400**2, "min_pixels": 330**2}, (336, 336), False),
    ],
)
def test_a_reply_has_the_image_size_and_warns_if_it_shrank(qwen, pictures, options, size, shrunk):
    _, [reply] = ask(qwen, [Request("q", (pictures[0], "?"), 1)], **options)
    assert (reply.image_size, "Raise `max_pixels`" in (reply.warning or "")) == (size, shrunk)


def test_deplots_size_leaves_out_its_header(deplot, pictures):
    _, [reply] = ask(deplot, [Request("q", (pictures[0], "?"), 1)], max_tokens=1)

    width, height = reply.image_size
    assert width == 112  # 7 by 8 patches of 16 pixels, in a budget of 64
    assert 100 < height < 128
    assert "scaled down" in reply.warning


def test_a_run_records_the_largest_size_over_its_commands_and_reports_it(qwen, cli, tmp_path):
    charts, run = tmp_path / "charts", tmp_path / "run"
    cli("build", "--suite", "capacity", "--out", charts, "--total-samples", 2, "--workers", 1)
    rows = [json.loads(line) for line in (charts / "metadata/index.jsonl").read_text().splitlines()]
    for row, size in zip(rows, [(560, 280), (112, 56)], strict=True):
        Image.new("RGB", size).save(charts / row["image"])
    command = ["run", "--data", charts, "--models", f"hf:{qwen}", "--out", tmp_path, "--run-id", "run"]
    command += ["--max-tokens", 2, "--max-pixels", 290 * 145, "--run-eval"]

    first, second = cli(*command, "--max-samples", 1), cli(*command)

    assert json.loads((run / "run_config.json").read_text())["models"][0]["details"]["image_size"] == [
        280,
        140,
    ]
    assert (first.stderr.count("scaled down"), second.stderr.count("scaled down")) == (1, 0)
    assert "280×140" in (run / "leaderboard.md").read_text()
    assert "280×140" in (run / "report.html").read_text()
