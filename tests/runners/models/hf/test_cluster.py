import json
import subprocess

import pytest

from _chartbench.runners.models.hf.cluster import plan_shares
from tests.cluster import wait_until
from tests.runners.bench import lines


def node(alive=True, **resources):
    return {"Alive": alive, "Resources": resources}


def test_each_living_gpu_gets_a_replica():
    nodes = [node(CPU=8.0), node(CPU=32.0, GPU=2.0), node(CPU=4.0, GPU=1.0), node(False, GPU=8.0)]
    assert [share["num_gpus"] for share in plan_shares(nodes, None)] == [1, 1, 1]


def test_on_cpus_each_node_gets_a_replica():
    nodes = [node(), node(CPU=4.0), node(CPU=32.0, GPU=2.0)]
    assert plan_shares(nodes, "cpu") == [{"num_cpus": 32}, {"num_cpus": 4}]


def replies(run):
    [record] = run.glob("models/*/repeat_01/raw_responses.jsonl")
    return sorted(
        (line["sample_id"], line["response"], line["usage"]["output_tokens"]) for line in lines(record)
    )


@pytest.mark.model
@pytest.mark.slow
def test_a_cluster_gives_the_local_replies_though_a_worker_is_killed(
    ray_cluster, tiny_model, built_set, cli, tmp_path
):
    run = ["run", "--data", built_set, "--models", f"hf:{tiny_model('qwen3_vl')}", "--out", tmp_path]
    run += ["--max-tokens", 24, "--max-pixels", 128**2, "--batch-size", 2]
    assert cli(*run, "--run-id", "here").code == 0

    with ray_cluster.start(
        *run, "--run-id", "there", "--engine", "ray", stderr=subprocess.PIPE, text=True
    ) as command:

        def busy():
            assert command.poll() is None, command.stderr.read()
            return [worker for each in (0, 1) for worker in ray_cluster.workers(each, "Replica.answer")]

        wait_until(busy, seconds=600)[0].kill()
        notices = command.stderr.read()

    assert command.returncode == 0, notices
    assert "a worker was lost" in notices
    assert replies(tmp_path / "there") == replies(tmp_path / "here")
    assert (
        json.loads((tmp_path / "there" / "run_config.json").read_text())["models"][0]["details"]["workers"]
        == 2
    )
