from dataclasses import replace

import pytest

from _chartbench.dataset.row import Row
from _chartbench.errors import InputError
from _chartbench.prompts.builder import build_prompt
from _chartbench.runners.tasks.options import PromptMode, TaskOptions
from _chartbench.runners.tasks.read import ReadTask

ROW = Row(
    sample_id="cb_1",
    image="images/1.png",
    prompt="The stored prompt.",
    values=[[1, 2]],
    series_names=["Sales"],
    categories=["North", "South"],
    chart_type="waterfall",
)


def parts(row, **options):
    return ReadTask([row], TaskOptions(**options)).request(row).parts


def test_a_chart_is_shown_before_the_prompt_of_its_type(tmp_path):
    prompt = build_prompt("waterfall", ["Sales"], ["North", "South"])

    assert parts(ROW, dataset_root=str(tmp_path)) == (tmp_path.resolve() / "images/1.png", prompt)


def test_the_unified_prompt_is_the_same_for_every_type():
    unified = {"prompt_mode": PromptMode.UNIFIED}

    assert parts(ROW, **unified) == parts(replace(ROW, chart_type="pie"), **unified) != parts(ROW)


def test_a_probe_keeps_its_prompt_and_may_show_no_image():
    assert parts(replace(ROW, probe="versions", image=None)) == ("The stored prompt.",)


def test_an_imported_chart_keeps_its_prompt_unless_the_user_brings_one(tmp_path):
    imported = replace(ROW, chart_type=None)
    (tmp_path / "chart_reading_prompt.txt").write_text("Mine.")

    assert parts(imported)[1] == "The stored prompt."
    assert parts(imported, prompts_dir=str(tmp_path))[1] == "Mine."


def test_a_chart_without_an_image_is_not_asked_blind():
    with pytest.raises(InputError, match="cb_1 names no image"):
        parts(replace(ROW, image=None))
