"""`--tables` as users meet it."""

import json
import pickle
from itertools import islice

import pytest

import chartbench_e
from _chartbench.dataset.folder.layout import CARD, INDEX, SUMMARY
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import read_all_rows
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows
from tests.dataset.charts import contents

QUICK = {"renderers": "matplotlib", "media": "thumbnail"}


@pytest.fixture
def tables(tmp_path):
    folder = tmp_path / "tables"
    folder.mkdir()
    (folder / "rain.csv").write_text("City,Rain\nOslo,763.25\nRome,-\nLima,210\n")
    (folder / "sales.csv").write_text("Year,Sales\n2019,12\n2020,15\n2021,19\n")
    return folder


@pytest.fixture
def build(cli, tables, tmp_path):
    def run(*flags, out="charts"):
        quick = [part for name, value in QUICK.items() for part in (f"--{name}", value)]
        return cli(
            "build", "--suite", "realistic", "--tables", tables, "--out", tmp_path / out, *quick, *flags
        )

    return run


def test_a_build_has_a_chart_of_each_fair_table_and_names_the_others(build, cli, tables, tmp_path):
    (tables / "empty.csv").write_text("City,Snow\nRome,0\nLima,0\n")
    done, charts = build(), tmp_path / "charts"
    assert "empty: every value is zero" in done.stderr
    truth = {row.source_table: row.values for row in read_all_rows(charts / INDEX)}
    assert truth == {"rain": [[763.25, None, 210]], "sales": [[12, 15, 19]]}
    assert "every value is zero" in (charts / SUMMARY).read_text()
    assert "license: other" in (charts / CARD).read_text()
    assert cli("audit", charts, "--workers", 1).code == 0


def test_a_report_has_a_floor_and_counts_the_charts_of_one_table_as_one_unit(build, cli, tmp_path):
    def report(count):
        build("--total-samples", count, "--workers", 1, out=str(count))
        rows = read_all_rows(tmp_path / str(count) / INDEX)
        return chartbench_e.analyze(
            [json.dumps({"values": row.values}) if row.source_table == "rain" else "" for row in rows],
            chartbench_e.load(data_dir=tmp_path / str(count), split="test", cache_dir=tmp_path / "cache"),
        )

    once, thrice = report(2), report(6)
    assert (thrice["oa"], thrice["floor"] is None) == (0.5, False)
    assert thrice["intervals"]["oa"] == pytest.approx(once["intervals"]["oa"])


def test_a_build_says_when_it_is_too_small_for_every_table(build):
    assert "Drawing 1 of the 2 tables" in build("--total-samples", 1).stderr


def test_no_table_is_in_two_splits_even_as_a_copy_under_another_name(build, tables, tmp_path):
    (tables / "copy.csv").write_text("Year,Income\n2021,19\n2020,15\n2019,12\n")
    assert build("--total-samples", 2, "--train-samples", 2, "--workers", 1).code == 0
    rows = read_all_rows(tmp_path / "charts" / INDEX)
    splits = [sorted({row.source_table for row in rows if row.split == split}) for split in ("train", "test")]
    assert sorted(splits) == [["copy", "sales"], ["rain"]]


def test_the_splits_get_seven_one_and_two_tenths_whatever_the_seed_and_filters(tables):
    for number in range(18):
        (tables / f"{number}.csv").write_text(f"City,Rain\nOslo,{number + 20}\nRome,31\n")

    def names(**options):
        recipe = make_recipe("realistic", tables=tables, table_splits="train,validation,test", **options)
        return {
            split: set(dict(each))
            for split, each in recipe.table_contents.divided(recipe.table_splits).items()
        }

    whole = names()
    assert {split: len(each) for split, each in whole.items()} == {"train": 14, "validation": 2, "test": 4}
    assert names(seed=7, chart_types="line") == {
        split: {"sales"} for split in whole if "sales" in whole[split]
    }


def test_load_refuses_a_train_split_that_would_hold_the_tables_of_the_test_split(tables):
    with pytest.raises(chartbench_e.InputError, match="table_splits='train,test'"):
        chartbench_e.load("realistic", split="train", tables=tables, streaming=True)


def test_the_training_stream_draws_its_own_tables_again_and_again(tables):
    stream = chartbench_e.load(
        "realistic", "train", tables=tables, table_splits="train,test", streaming=True, **QUICK
    )
    assert len({example["source_table"] for example in islice(stream, 3)}) == 1


def test_load_does_not_serve_cached_charts_of_a_table_that_was_edited(tables, tmp_path):
    def sales():
        return chartbench_e.load("realistic", tables=tables, cache_dir=tmp_path / "cache", **QUICK)["test"][1]

    assert sales()["values"] == [[12, 15, 19]]
    (tables / "sales.csv").write_text("Year,Sales\n2019,12\n2020,15\n2021,21\n")
    assert sales()["values"] == [[12, 15, 21]]


def test_tables_are_refused_beside_a_built_folder(build, tables, tmp_path):
    build()
    with pytest.raises(chartbench_e.InputError, match="already built"):
        chartbench_e.load(data_dir=tmp_path / "charts", tables=tables, cache_dir=tmp_path / "cache")


def test_a_build_is_not_resumed_after_a_table_was_edited(build, tables):
    assert (build().code, build().code) == (0, 0)
    (tables / "sales.csv").write_text("Year,Sales\n2019,12\n2020,15\n2021,21\n")
    done = build()
    assert done.code == 2
    assert "other table contents" in " ".join(done.stderr.split())


def test_a_worker_draws_the_tables_as_they_were_when_the_build_began(tables):
    sent = pickle.dumps(make_recipe("realistic", tables=tables, **QUICK))
    (tables / "sales.csv").unlink()
    assert make_rows(pickle.loads(sent), Split.TEST, 1)[0].values == [[12, 15, 19]]


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_the_workers(build, tmp_path):
    for workers in (1, 2):
        assert (
            build("--total-samples", 2, "--train-samples", 2, "--workers", workers, out=str(workers)).code
            == 0
        )
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_paired_variants_share_values_and_margins_and_keep_the_users_language(tables):
    rows = make_rows(make_recipe("realistic", tables=tables, probe="pairs"), Split.TEST, 1)
    assert [row.variant for row in rows] == ["base", "vega", "thumbnail", "scan", "photo"]
    assert len({str((row.values, row.margins, row.pair_id, row.language)) for row in rows}) == 1


def test_the_decimal_mark_and_the_encoding_are_those_given(tables):
    (tables / "rain.csv").write_bytes("Město;Déšť\nPlzeň;1,250\nBrno;2,500\n".encode("cp1250"))
    recipe = make_recipe("realistic", tables=tables, decimal="comma", encoding="cp1250", **QUICK)
    [row] = make_rows(recipe, Split.TEST, 0)
    assert (row.categories, row.values) == (["Plzeň", "Brno"], [[1.25, 2.5]])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--require-tag axis_offset", "plain axes"),
        ("--chart-types scatter", "Only these figures can show a table"),
        ("--probe pairs", "nothing to vary"),
        ("--total-samples 1 --train-samples 1 --validation-samples 1", "No table is left for the split test"),
        ("--table-splits train", "--table-splits train,test"),
    ],
)
def test_options_that_do_not_fit_the_tables_are_refused(build, tmp_path, flags, message):
    done = build(*flags.split())
    assert (done.code, (tmp_path / "charts").exists()) == (2, False)
    assert message in " ".join(done.stderr.split())


def test_an_option_of_tables_is_refused_without_them():
    with pytest.raises(chartbench_e.InputError, match="only to your own tables"):
        make_recipe("realistic", decimal="comma")
