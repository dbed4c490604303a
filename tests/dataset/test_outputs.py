import pytest

from _chartbench.dataset.folder.writing import write_folder
from _chartbench.dataset.outputs import check_outputs
from _chartbench.errors import InputError
from tests.dataset.charts import chart, png, write_lines


@pytest.mark.parametrize("name", ["metadata/index.jsonl", "metadata/summary.json", "README.md"])
@pytest.mark.parametrize("command", ["score", "compare", "audit", "subset"])
def test_no_command_writes_over_a_file_of_a_set(cli, tmp_path, command, name):
    charts, row = tmp_path / "charts", chart(0)
    write_folder(charts, [row], lambda _: png(0))
    pred = write_lines(tmp_path / "pred.jsonl", [{"sample_id": row.sample_id, "values": row.values}])
    arguments = {
        "score": ["--truth", charts, "--pred", pred],
        "compare": [pred, pred, "--truth", charts],
        "audit": [charts],
        "subset": ["--index", charts, "--per-task", 1],
    }
    before = (charts / name).read_bytes()
    finished = cli(command, *arguments[command], "--out", charts / name)
    assert (finished.code, "belongs to the set" in finished.stderr) == (2, True)
    assert (charts / name).read_bytes() == before


def test_a_report_may_be_kept_beside_a_set_and_replaced(cli, tmp_path):
    charts, row = tmp_path / "charts", chart(0)
    write_folder(charts, [row], lambda _: png(0))
    pred = write_lines(tmp_path / "pred.jsonl", [{"sample_id": row.sample_id, "values": row.values}])
    for _ in range(2):
        assert cli("score", "--truth", charts, "--pred", pred, "--out", charts / "report.json").code == 0


@pytest.mark.parametrize("name", ["charts/metadata/index.jsonl", "mine.jsonl"])
def test_a_file_is_known_under_a_second_name(tmp_path, name):
    """A hard link stands in for another spelling on a file system that ignores case."""
    write_folder(tmp_path / "charts", [chart(0)], lambda _: png(0))
    (tmp_path / "mine.jsonl").touch()
    second = (tmp_path / name).with_name("SECOND.jsonl")
    second.hardlink_to(tmp_path / name)
    with pytest.raises(InputError, match="Choose another output"):
        check_outputs(written=[second], read=[tmp_path / "mine.jsonl"])


def test_a_sets_index_is_kept_where_it_is_a_link(tmp_path):
    write_folder(tmp_path / "charts", [chart(0)], lambda _: png(0))
    index = tmp_path / "charts/metadata/index.jsonl"
    index.symlink_to(index.rename(tmp_path / "blob"))
    with pytest.raises(InputError, match="belongs to the set"):
        check_outputs(written=[index], read=[])
