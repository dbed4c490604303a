"""Every file that release 1 wrote is still written, with at least the same keys."""

import csv
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import chartbench_e
from tests.release1.support import assert_kept, chartbench, copy_stored, expected, keys_of, provider, read
from tests.runners.loopback import completion

RUN = "run --models gpt-5.2 --out out --run-id run --run-eval"
COMMANDS = {
    "build": "build --out out/charts --total-samples 1 --workers 1",
    "subset": "subset --index charts --out out/subset.jsonl",
    "import": "import --images charts/images --tables tables --out out/imported",
    "audit": "audit charts --workers 1 --out out/audit.json",
    "score": "score --truth charts --pred pred.jsonl --out out/report.json --details out/details.jsonl",
    "compare": "compare pred.jsonl run/models/gpt-5.2 --truth charts --out out/comparison.json",
    "report": "report run --out out",
    "run_read": f"{RUN} --truth-index charts --repeats 2",
    "run_match": f"{RUN} --truth-index match --task match",
    "run_scifibench": f"{RUN} --data scifibench --task scifibench --split CS_Figure2Caption",
    "run_mathverse": f"{RUN} --data mathverse --task mathverse",
}
REPLIES = ["[[1, 2]]", 'So: {"values": [[7, 7, 5, 9, 6, 66, 0]]}']


def keys_in(path):
    if path.suffix == ".parquet":
        return keys_of(pq.read_table(path).to_pylist())
    if path.suffix == ".csv":
        return keys_of(list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())))
    return keys_of(read(path)) if path.suffix in (".json", ".jsonl") else {}


def files_of(name):
    Path("tables").mkdir(exist_ok=True)
    for image in Path("charts/images").iterdir():
        Path("tables", f"{image.stem}.csv").write_text("Year,Sales\n2020,1.5\n2021,2.5\n")
    with provider(lambda request: completion(REPLIES[1] if '"values"' in request.text else "B")):
        chartbench(COMMANDS[name])
    out = Path("out").rename(f"out_{name}")
    files = (path for path in sorted(out.rglob("*.*")) if path.is_file() and not path.name.endswith(".lock"))
    return {path.relative_to(out).as_posix(): keys_in(path) for path in files}


def results():
    charts = read("charts/metadata/index.jsonl")
    truth = [chart["values"] for chart in charts]
    return {
        "score": chartbench_e.score(REPLIES, truth),
        "reward": chartbench_e.reward(REPLIES, truth),
        "parse_reply": [chartbench_e.parse_reply(reply, (1, 7)) for reply in REPLIES],
        "rms_f1": chartbench_e.rms_f1("Year | Sales\n2020 | 19", "Year | Sales\n2020 | 20"),
        "analyze": keys_of(chartbench_e.analyze(REPLIES, charts)),
    }


def metric_result():
    truth = [chart["values"] for chart in read("charts/metadata/index.jsonl")]
    return chartbench_e.load_metric(cache_dir="metric").compute(predictions=REPLIES, references=truth)


def pilot_keys():
    chartbench("pilot --models gpt-5.2 --mock-from-truth --out pilot")
    return {path.name: keys_in(path) for path in sorted(Path("pilot").glob("comparison.*"))}


def record():
    copy_stored()
    files = {name: files_of(name) for name in COMMANDS}
    return {"files": files, "results": results(), "metric": metric_result(), "pilot": pilot_keys()}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_writes_the_same_files_with_their_keys(stored, name):
    assert_kept(expected("outputs")["files"][name], files_of(name))


def test_the_python_functions_keep_their_results(stored):
    assert_kept(expected("outputs")["results"], results())


@pytest.mark.slow
def test_the_evaluate_metric_keeps_its_result(stored):
    assert_kept(expected("outputs")["metric"], metric_result())


@pytest.mark.slow
def test_a_pilot_s_comparison_keeps_its_keys(stored):
    assert_kept(expected("outputs")["pilot"], pilot_keys())
