import json

import pytest
from openpyxl import Workbook
from PIL import Image

import chartbench_e
from _chartbench.dataset.importing.tags import check_tag_values, read_tags
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError

TAGS = {"a": {"source": "OECD", "year": "2020"}, "fig 1.2": {"source": "UN, Geneva"}}


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "tags.csv").write_text(text)
        return read_tags(tmp_path / "tags.csv", ["a", "fig 1.2"])

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        'chart,source,year\na,OECD,2020\nfig 1.2,"UN, Geneva",\n',
        "My tags;;\n\n;source;year\na.png;OECD;2020\nfig 1.2.PNG;UN, Geneva\n\nBy our lab\n",
        "source\tfile\tyear\nOECD\tpng/a.png\t2020\nUN, Geneva\tC:\\png\\fig 1.2.png\t\nIMF\tunused.png\t1\n",
    ],
)
def test_one_table_of_tags_may_be_saved_in_many_ways(read, text):
    assert read(text) == TAGS


def test_tags_may_be_in_a_workbook(tmp_path):
    book = Workbook()
    for row in [["id", "source", "year"], ["a", "OECD", 2020], ["fig 1.2", "UN, Geneva"]]:
        book.active.append(row)
    book.save(tmp_path / "tags.xlsx")
    assert read_tags(tmp_path / "tags.xlsx", TAGS) == TAGS


def test_a_chart_without_a_line_gets_a_notice(read, capsys):
    assert read("id,kind\na,bar") == {"a": {"kind": "bar"}}
    assert "such as 'fig 1.2'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,kind\nx,bar", "names none of the charts"),
        ("a,bar\nfig 1.2,pie", "A1.*no header"),
        ("id,kind\na,bar\nfig 12,pie", "A3.*'fig 12' names no chart"),
        ("id,kind\na,bar\na.png,pie", "A3.*other tags"),
        ("id,kind,kind\na,bar,pie", "C1.*two columns"),
        ("id,kind\na,bar,stacked", "C2.*no name"),
    ],
)
def test_a_doubtful_table_of_tags_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_column_of_free_text_is_no_tag():
    with pytest.raises(InputError, match="'caption' has 101 values"):
        check_tag_values({"caption": str(number)} for number in range(101))


@pytest.mark.parametrize("own", [["mine"], "mine", {"a": 1}, [{"name": "a", "value": 1}], None])
def test_another_kind_of_user_tags_in_a_truth_file_is_ignored(own):
    assert not hasattr(row_from({"sample_id": "a", "values": [[1]], "user_tags": own}), "user_tags")


@pytest.fixture
def tagged(cli, tmp_path):
    def run(format):
        for name in "abc":
            Image.new("RGB", (9, 9)).save(tmp_path / f"{name}.png")
            (tmp_path / f"{name}.csv").write_text("k,v\nx,10\ny,20")
        tags, out = tmp_path / "tags.csv", tmp_path / "set"
        tags.write_text("chart,source\na,OECD\nb,<b>UN\nc,\n")
        folders = ("--images", tmp_path, "--tables", tmp_path)
        assert cli("import", *folders, "--tags", tags, "--out", out, "--format", format).code == 0
        return out

    return run


def scores_by_source(report):
    return {value: figures["oa"] for value, figures in report["slices"]["source"].items()}


@pytest.mark.parametrize("format", ["files", "parquet"])
def test_tags_become_slices(cli, tagged, tmp_path, format):
    pred, report = tmp_path / "pred.jsonl", tmp_path / "report.json"
    answers = {"a": [[10, 20]], "b": [[10, 99]], "c": [[0, 0]]}
    pred.write_text(json.dumps([{"sample_id": name, "values": each} for name, each in answers.items()]))
    assert cli("score", "--truth", tagged(format), "--pred", pred, "--out", report).code == 0
    assert scores_by_source(json.loads(report.read_text())) == {"OECD": 1, "<b>UN": 0.5}


@pytest.mark.slow
def test_tags_survive_a_dataset(tagged, tmp_path):
    import datasets

    charts = datasets.load_dataset(str(tagged("both")), split="test", cache_dir=tmp_path / "cache")
    report = chartbench_e.analyze(["[[10, 20]]", "[[10, 99]]", None], charts)
    assert scores_by_source(report) == {"OECD": 1, "<b>UN": 0.5}
