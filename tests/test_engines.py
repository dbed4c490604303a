import os
from itertools import count, islice

import pytest

from _chartbench.engines import Engine, start_workers
from _chartbench.errors import InputError


def test_workers_take_jobs_only_as_they_need_them():
    jobs = count()
    with start_workers(Engine.LOCAL, 2, jobs=10**9) as workers:
        assert len(set(islice(workers.map(abs, jobs), 10))) == 10
    assert next(jobs) <= 14


def test_a_dead_worker_says_how_to_go_on():
    with (
        start_workers(Engine.LOCAL, 2, jobs=2) as workers,
        pytest.raises(InputError, match="same command again"),
    ):
        list(workers.map(os._exit, [1, 1]))


def test_ray_names_its_extra_where_it_is_absent(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("_chartbench.errors.find_spec", lambda _: None)
    done = cli("build", "--out", tmp_path / "out", "--engine", "ray")
    assert (done.code, '".[ray]"' in done.stderr, (tmp_path / "out").exists()) == (2, True, False)
