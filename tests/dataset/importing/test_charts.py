import json
import os
import sys

import pytest
from PIL import Image


@pytest.fixture
def own(tmp_path):
    folder = tmp_path / "own"
    folder.mkdir()
    Image.new("RGB", (60, 40), "red").save(folder / "sales.PNG")
    Image.new("RGB", (60, 40), "blue").save(folder / "net trade.bmp")
    (folder / "sales.csv").write_text("Year,Sales\n2019,5\n2020,\n2021,7\n")
    (folder / "net trade.csv").write_text("Trade\nRegion;In;Out\nNorth;1,5;2\n")
    (folder / "._sales.csv").write_bytes(b"\0")
    return folder


def test_imported_charts_are_scored_without_their_gaps(cli, own, tmp_path):
    out, pred, report = tmp_path / "set", tmp_path / "pred.jsonl", tmp_path / "report.json"
    assert cli("import", "--images", own, "--tables", own, "--out", out).code == 0
    pred.write_text(
        '{"sample_id": "sales", "values": [[5, 99, 7]]}\n{"sample_id": "net trade", "values": [[1.5], [9]]}\n'
    )
    assert cli("score", "--truth", out, "--pred", pred, "--out", report).code == 0
    scored = json.loads(report.read_text())
    assert (scored["oa"], scored["floor"]) == (0.75, None)


@pytest.mark.slow
def test_an_imported_folder_opens_with_load_dataset(cli, own, tmp_path):
    import datasets

    cli("import", "--images", own, "--tables", own, "--out", tmp_path / "set")
    trade, sales = datasets.load_dataset(str(tmp_path / "set"), split="test", cache_dir=tmp_path / "cache")
    assert (trade["title"], trade["image"].getpixel((0, 0))) == ("Trade", (0, 0, 255))
    assert (sales["values"], sales["geometry"], sales["difficulty_tier"]) == ([[5, None, 7]], None, None)


def test_every_problem_is_named_and_nothing_is_written(cli, own, tmp_path):
    (own / "sales.PNG").write_bytes((own / "sales.PNG").read_bytes()[:60])
    (own / "net trade.csv").write_text("k,v\na,some\n")
    (own / "alone.csv").write_text("k,v\na,1\n")
    finished = cli("import", "--images", own, "--tables", own, "--out", tmp_path / "set")
    assert finished.code == 2
    for problem in ("alone.csv has no image", "sales.PNG: damaged", "net trade.csv, line 2, column 2"):
        assert problem in finished.stderr
    assert not (tmp_path / "set").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_unicode_is_refused(cli, own, tmp_path):
    for name in ("sales.PNG", "sales.csv"):
        (own / name).rename(own / name.replace("sales", os.fsdecode("Zürich".encode("cp1252"))))
    finished = cli("import", "--images", own, "--tables", own, "--out", tmp_path / "set")
    assert (finished.code, "Rename the file" in finished.stderr) == (2, True)
