import io
import re

import numpy as np
import pytest
from PIL import Image

from _chartbench.cli.main import main
from _chartbench.dataset.taxonomy import ChartType, Probe, Split
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows, make_samples

RECIPE = CoreRecipe(probe=Probe.VERSIONS)


@pytest.fixture(scope="module")
def families():
    return [{row.variant: row for row in make_rows(RECIPE, Split.TEST, n)} for n in range(len(ChartType))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("probe") / "versions"
    with pytest.raises(SystemExit):
        main(["build", "--probe", "versions", "--out", str(out), "--total-samples", "18", "--workers", "1"])
    return out


def table_in(prompt):
    """Series x category, or nothing if the prompt has no table."""
    lines = [line.split(" | ")[1:] for line in prompt.splitlines() if " | " in line][1:]
    return [[float(cell) for cell in series] for series in zip(*lines, strict=True)]


def test_each_version_shows_the_values_where_its_name_says(families):
    for family in families:
        truth = family["base"].values
        shown = {name: (row.image is not None, table_in(row.prompt) == truth) for name, row in family.items()}
        assert shown == {
            "text_only": (False, True),
            "text_dominant": (True, True),
            "labeled": (True, False),
            "base": (True, False),
            "vision_only": (True, False),
            "conflict": (True, False),
            "blind": (False, False),
        }
        assert all(row.values == truth for row in family.values())
        assert len({row.fingerprint for row in family.values()}) == 7
        assert family["blind"].prompt == family["base"].prompt
        assert family["base"].categories[0] not in family["vision_only"].prompt


def test_only_its_numbers_tell_a_false_table_from_a_true_one(families):
    for family in families:
        false, true = family["conflict"], family["text_dominant"]
        assert table_in(false.prompt) == false.text_values
        assert (np.abs(np.divide(false.text_values, false.values) - 1) >= 0.15 - 1e-9).all()
        assert re.sub(r"[-\d.]", "", false.prompt) == re.sub(r"[-\d.]", "", true.prompt)
        if false.chart_type == "pie":
            assert sum(false.text_values[0]) == pytest.approx(100)
        if false.chart_type == "box":
            assert (np.diff(false.text_values, axis=0) > 0).all()


def test_a_false_table_is_in_round_hundreds_where_the_true_one_is(families):
    conflicts = [family["conflict"] for family in families]
    large = [
        row for row in conflicts if np.abs(row.values).min() > 2000 and not np.mod(row.values, 100).any()
    ]
    assert large
    assert not any(np.mod(row.text_values, 100).any() for row in large)


def test_the_instructions_are_drawn_whole_below_an_unchanged_chart():
    pixels = {
        sample.row.variant: np.asarray(Image.open(io.BytesIO(image)))
        for sample in make_samples(RECIPE, Split.TEST, 17)
        for image in sample.images.values()
    }
    base = pixels["base"]
    chart, panel = np.split(pixels["vision_only"], [len(base)])
    assert (chart == base).all()
    assert (pixels["conflict"] == base).all()
    ink = (panel != base[0, 0]).any(axis=2)
    assert ink.mean() > 0.05
    assert not ink[-8:].any()
    assert not ink[:, -8:].any()


@pytest.mark.slow
def test_a_reader_that_trusts_the_text_has_that_weakness_and_no_other(folder, run_reader):
    report = run_reader(folder, lambda row: table_in(row.prompt) or row.values)
    assert {name: each["difference"] for name, each in report["effects"].items() if each["difference"]} == {
        "conflict": -1
    }
    assert [name for name, each in report["effects"].items() if each["significant"]] == ["conflict"]
    assert (report["text_reliance"]["follows_text"], report["text_reliance"]["follows_image"]) == (1, 0)


@pytest.mark.slow
def test_a_reader_of_the_image_has_no_text_reliance_and_fails_only_when_blind(folder, run_reader):
    report = run_reader(folder, lambda row: row.values if row.image else table_in(row.prompt))
    assert [name for name, each in report["effects"].items() if each["significant"]] == ["blind"]
    assert (report["text_reliance"]["follows_text"], report["text_reliance"]["follows_image"]) == (0, 1)


@pytest.mark.slow
def test_load_dataset_opens_it_with_no_image_where_a_version_has_none(folder, tmp_path):
    import datasets

    rows = datasets.load_dataset(str(folder), split="test", cache_dir=str(tmp_path)).select(range(7))
    assert {row["variant"] for row in rows if row["image"] is None} == {"text_only", "blind"}
