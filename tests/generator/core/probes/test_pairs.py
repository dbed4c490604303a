import json
from dataclasses import fields, replace

import pytest

from _chartbench.dataset.taxonomy import ChallengeLevel, ChartType, Probe, Split
from _chartbench.dataset.truth import read_rows
from _chartbench.generator.core.probes.bases import sample_base
from _chartbench.generator.core.probes.pairs import variants_of
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows, make_samples
from tests.analysis.charts import write_lines

RECIPE = CoreRecipe(probe=Probe.PAIRS)
ALWAYS = {"base", "labeled", "noise", "blur", "jpeg", "occlusion"}


@pytest.fixture(scope="module")
def families():
    """For each chart type, a base and its variants by variant."""
    return {
        chart_type: {row.variant: row for row in make_rows(RECIPE, Split.TEST, index)}
        for index, chart_type in enumerate(ChartType)
    }


@pytest.mark.parametrize(
    ("chart_type", "further"),
    [
        ("bar_v", {"truncated_axis", "log_scale", "chart_type"}),
        ("grouped_bar_h", {"truncated_axis", "log_scale", "legend_confusion", "chart_type"}),
        ("pie", {"legend_confusion", "chart_type"}),
        ("waterfall", {"chart_type"}),
        ("combo", {"truncated_axis"}),
        ("box", set()),
    ],
)
def test_variants_that_cannot_apply_are_left_out(families, chart_type, further):
    assert set(families[chart_type]) == ALWAYS | further


def test_variants_share_their_values_and_carry_the_one_tag_they_are_named_for(families):
    for chart_type, family in families.items():
        base = family["base"]
        assert (base.chart_type, base.axis_scale, base.y_axis_truncated) == (chart_type, "linear", False)
        assert len({row.fingerprint for row in family.values()}) == len(family)
        for variant, row in family.items():
            assert (row.values, row.categories, row.pair_id) == (base.values, base.categories, base.pair_id)
            assert row.annotation_mode == ("labeled" if variant == "labeled" else "unlabeled")
            assert (row.chart_type != base.chart_type) == (variant == "chart_type")
            tags = {*row.perceptual_tags, *row.semantic_risk_tags} - {"dual_axis", "compositional_reasoning"}
            assert tags == {variant} - {"base", "labeled", "chart_type"}


def test_every_value_of_every_variant_meets_the_fairness_rule(families):
    for row in (row for family in families.values() for row in family.values()):
        for series in zip(row.values, row.labeled, row.geometry.resolution, strict=True):
            assert all(
                label or 0.05 * abs(value) >= 2 * step for value, label, step in zip(*series, strict=True)
            )


def test_a_variant_differs_in_one_field_of_the_spec():
    base = sample_base(
        replace(RECIPE, challenge_level=ChallengeLevel.EXTREME), Split.TEST, 1, variants_of, truncatable=True
    )
    for variant in variants_of(base).values():
        assert sum(getattr(variant, each.name) != getattr(base, each.name) for each in fields(base)) == 1


def test_each_variant_has_an_image_of_its_own_and_the_same_one_every_time():
    samples = make_samples(RECIPE, Split.TEST, 5)
    assert len({sample.images[sample.row.image] for sample in samples}) == len(samples) == 9
    assert make_samples(RECIPE, Split.TEST, 5) == samples


@pytest.mark.parametrize(
    "option", [("--tiers", "L4"), ("--annotation-modes", "labeled"), ("--require-tag", "blur")]
)
def test_a_filter_on_what_the_variants_vary_is_refused(cli, tmp_path, option):
    finished = cli("build", "--probe", "pairs", "--out", tmp_path / "out", *option)
    assert finished.code == 2
    assert f"{option[0]} does not go with --probe pairs" in finished.stderr


def read_every_axis_as_linear(row):
    """Takes each mark's height from the geometry, so it is exact wherever the axis is linear."""
    [axis] = row.geometry.axes
    bottom, top = axis.point_low[1], axis.point_high[1]
    return [
        [axis.low + (axis.high - axis.low) * (bottom - y) / (bottom - top) for _, y in series]
        for series in row.geometry.anchors
    ]


@pytest.mark.slow
def test_a_reader_that_ignores_log_scales_has_that_weakness_and_no_other(cli, tmp_path, run_reader):
    out = tmp_path / "pairs"
    options = ["--total-samples", 20, "--chart-types", "line,multi_line", "--workers", 1]
    assert cli("build", "--probe", "pairs", "--out", out, *options).code == 0
    rows = read_rows(out / "metadata/index.jsonl")
    assert sum(row.variant == "base" for row in rows) == 20

    report = run_reader(out, read_every_axis_as_linear)
    effects = dict(report["effects"])
    assert effects.pop("log_scale")["interval"][1] < -0.3
    assert len(effects) == 8
    assert all(each["difference"] == 0 and not each["significant"] for each in effects.values())
    assert {name for name, count in report["diagnosis"].items() if count} == {"log_as_linear"}

    lines = ({"sample_id": row.sample_id, "values": read_every_axis_as_linear(row)} for row in rows)
    pred, again = write_lines(tmp_path / "pred.jsonl", lines), tmp_path / "again.json"
    cli("score", "--truth", out, "--pred", pred, "--out", again)
    assert json.loads(again.read_text()) == report
