from importlib.metadata import version


def test_a_repeated_flag_keeps_its_last_value_and_warns(cli, tmp_path):
    finished = cli(
        "build", "--out", tmp_path / "a", "--total-samples", 5, "--total-samples=1", "--workers", 1
    )
    assert len(list((tmp_path / "a" / "images").iterdir())) == 1
    assert "--total-samples is given 2 times" in finished.stderr


def test_version_prints_the_installed_version(cli):
    finished = cli("--version")
    assert (finished.code, finished.stdout) == (0, f"chartbench-e {version('chartbench-e')}\n")
