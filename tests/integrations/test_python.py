"""`chartbench_e.run`: its models, its charts and its result."""

import json
import shutil
import signal

import datasets
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import chartbench_e
from chartbench_e import InputError
from tests.runners.bench import lines, read_truly


@pytest.fixture(autouse=True)
def assets_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    cache = tmp_path_factory.mktemp("datasets")
    return lambda *name, **options: chartbench_e.load(*name, split="test", cache_dir=cache, **options)


def read_one(image, prompt):
    return read_truly(image, prompt).replace("0]]", "00]]")  # the second value is ten times too large


def oracle(charts):
    """Knows each chart of a Dataset by its pixels."""
    values = {chart["image"].convert("RGB").tobytes(): chart["values"] for chart in charts}
    return lambda image, prompt: json.dumps({"values": values[image.tobytes()]})


def own_charts(**columns):
    images = [Image.new("RGB", (56, 28), (number, 0, 0)) for number in (1, 2)]
    return datasets.Dataset.from_dict({"image": images, "values": [[[10, 20]], [[20, 40]]]} | columns)


def test_functions_and_names_share_a_leaderboard_under_their_keys(bench):
    run = bench.call({"all": read_truly, "half": read_one, "hosted": "gpt-5.2"})

    assert {name: scores["oa"] for name, scores in run.scores.items()} == {"all": 1, "half": 0.5, "hosted": 1}
    assert (run.folder, run.report, run.missing) == (bench.folder, bench.folder / "report.html", [])
    assert "hosted" in run.report.read_text()
    assert json.loads(json.dumps(run.scores["half"])) == bench.report(model="half")


def test_a_list_names_each_function_after_itself(bench):
    run = bench.call([read_truly, lambda image, prompt: "", "gpt-5.2,baseline:blind"])

    assert list(run.scores) == ["read_truly", "lambda", "gpt-5.2", "baseline:blind"]


def test_the_commands_open_the_folder_and_resume_its_named_models(bench):
    bench.call([read_one, "gpt-5.2"])
    folder = bench.folder
    (folder / "report.html").unlink()

    assert (bench.run().code, bench.asked) == (0, [])
    assert bench.cli("report", folder).code == 0
    flags = ("--a-model", "gpt-5.2", "--b-model", "read_one", "--fail-if-worse")
    assert bench.cli("compare", folder, folder, *flags).code == 3


def test_each_call_adds_a_model_and_only_reused_replies_are_announced(bench, capsys):
    bench.call({"step-1": read_one})
    added = bench.call({"step-2": read_truly})
    assert "reused" not in capsys.readouterr().err
    assert [(name, scores["oa"]) for name, scores in added.scores.items()] == [("step-1", 0.5), ("step-2", 1)]

    again = bench.call({"step-1": read_truly})
    assert "step-1: 6 stored replies are reused" in capsys.readouterr().err
    assert again.scores["step-1"]["oa"] == 0.5


def test_the_command_does_not_offer_to_finish_a_function(bench):
    bench.call({"mine": read_truly}, max_samples=1)

    stderr = bench.run().stderr

    assert "Only chartbench_e.run can finish it" in stderr
    assert "--models gpt-5.2 " in stderr.partition("Finish it with")[2]


@pytest.mark.parametrize("other", ["gpt-5.2+constrained", "openai:other", read_truly])
def test_a_key_cannot_pass_to_another_model(bench, other):
    bench.call({"base": "gpt-5.2"})

    with pytest.raises(InputError, match="a setting of base has changed"):
        bench.call({"base": other})


def test_the_result_shows_the_same_table_as_text_and_as_html(bench):
    run = bench.call({"<b>half</b>": read_one})

    [row] = BeautifulSoup(run._repr_html_(), "html.parser").select("tbody tr")
    cells = [cell.text for cell in row.select("td")]
    assert cells[:3] == ["1", "<b>half</b>", "50.0"]
    assert " ".join(cells) in " ".join(repr(run).split())


def test_a_dry_run_calls_nothing_and_writes_nothing(bench):
    run = bench.call(lambda image, prompt: pytest.fail("called"), dry_run=True, repeats=7)

    assert "42" in repr(run)
    assert not bench.folder.exists()


@pytest.mark.parametrize(
    ("models", "flags", "message"),
    [
        ([], {}, "names no model"),
        (None, {}, "is not a model"),
        ({"a": 3}, {}, "is not a model"),
        ({"a": "all"}, {}, "Unknown model 'all'"),
        ("function:ask", {}, "Unknown model"),
        ({1000: read_truly}, {}, "1000 cannot name a model"),
        ([read_truly, read_truly], {}, "Two models have the name 'read_truly'"),
        ({"a": read_truly, "A": read_one}, {}, "Two models"),
        (lambda image: "", {}, "cannot be called with an image and a prompt"),
        (chartbench_e.batched(lambda charts: []), {}, "cannot be called with"),
        (read_truly, {"max_sample": 2}, "Did you mean `max_samples`"),
        (read_truly, {"repeats": "2"}, "`repeats` cannot be '2'"),
        (read_truly, {"temperature": 0}, "cannot honour `temperature`"),
        (read_truly, {"max_tokens": 9}, "cannot honour `max_tokens`"),
        (read_truly, {"shots": 1}, "cannot honour `shots`"),
        (read_truly, {"batch_size": 4}, "chartbench_e.batched"),
        (read_truly, {"device": "cpu"}, "`device` applies to hf:"),
        (read_truly, {"run_eval": False}, "always scores"),
        (read_truly, {"data": None}, "No charts are named"),
        (read_truly, {"data": "mimi"}, "no set of that name"),
        (read_truly, {"data": {"values": [[1]]}}, "The charts are of type dict"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(bench, models, flags, message):
    with pytest.raises(InputError, match=message):
        bench.call(models, **flags)

    assert not bench.folder.exists()


def test_sigterm_reaches_the_programs_own_handler_after_the_report_is_written(bench):
    def ask(image, prompt):
        signal.raise_signal(signal.SIGTERM)
        return read_truly(image, prompt)

    seen = []
    earlier = signal.signal(signal.SIGTERM, lambda *_: seen.append(bench.report(model="ask")["complete"]))
    try:
        bench.call(ask)
    finally:
        signal.signal(signal.SIGTERM, earlier)

    assert (seen, len(bench.response_log(model="ask"))) == ([False], 1)


def test_a_folder_and_any_selection_of_its_dataset_resume_one_run(bench, built_set, load):
    charts = load(data_dir=built_set)
    ask = oracle(charts)
    pies = charts.filter(lambda kind: kind == "pie", input_columns="chart_type")
    chat = load(data_dir=built_set, chat=True).shuffle(seed=1).select(range(9)).with_format("numpy")

    assert bench.call(ask, data=pies).scores["lambda"]["n"] == 3
    bench.call(ask, data=chat)
    scores = bench.call(ask, data=built_set).scores["lambda"]

    assert (scores["n"], scores["oa"], len(bench.response_log(model="lambda"))) == (54, 1, 54)


@pytest.mark.parametrize(
    "options", [{"name": "capacity", "chat": True}, {"probe": "versions"}, {"probe": "match"}], ids=str
)
def test_a_dataset_keeps_its_truth_as_a_build_writes_it(bench, load, options):
    build = ["--suite", "capacity"] if "name" in options else ["--probe", options["probe"]]
    bench.cli("build", "--out", bench.root / "built", "--total-samples", 2, "--workers", 1, *build)

    bench.call(lambda image, prompt: "A", data=load(num_samples=2, **options))

    without_images = dict.fromkeys(["image", "images"])
    stored, built = map(
        lines, (bench.folder / "truth_subset.jsonl", bench.root / "built/metadata/index.jsonl")
    )
    assert [row | without_images for row in stored] == [row | without_images for row in built]


def test_a_users_own_dataset_is_reported_with_its_pictures_after_its_files_are_gone(bench):
    paths = [str(bench.image(row)) for row in bench.rows[:2]]
    run = bench.call(read_truly, data=own_charts(image=paths, notes=["a", "b"]))
    pictures = run.report.read_text().count("data:image/")
    shutil.rmtree(bench.root / "set")

    assert run.scores["read_truly"]["oa"] == 1
    assert bench.cli("report", run.folder).code == 0
    assert run.report.read_text().count("data:image/") == pictures >= 2


def test_a_users_own_prompts_and_transform_reach_the_function(bench):
    seen = []
    charts = own_charts(prompt=["One?", "Two?"]).with_transform(
        lambda batch: batch | {"image": [image.resize((9, 9)) for image in batch["image"]]}
    )

    bench.call(lambda image, prompt: seen.append((image.size, prompt)) or "", data=charts)

    assert seen == [((9, 9), "One?"), ((9, 9), "Two?")]


@pytest.mark.parametrize(("split", "count"), [(None, 1), ("train", 2)])
def test_a_dataset_dict_gives_its_test_split_or_the_one_named(bench, split, count):
    splits = datasets.DatasetDict(train=own_charts(), test=own_charts().select([0]))

    assert bench.call(read_truly, data=splits, split=split).scores["read_truly"]["n"] == count


@pytest.mark.parametrize(
    ("charts", "message"),
    [
        (lambda: own_charts().select([]), "holds no charts"),
        (lambda: own_charts().rename_column("values", "table"), "no column `values`; it has image, table"),
        (lambda: own_charts().select([0, 1, 0]), "row 2: the chart .* occurs twice"),
        (lambda: own_charts(values=[[[1]], [[1, 2], [3]]]), "row 1: "),
        (lambda: own_charts(image=[b"text", b"text"]), r"row 0: its image is unusable \(damaged"),
        (lambda: own_charts(image=["gone.png"] * 2), "row 0: its image gone.png cannot be read"),
        (lambda: own_charts(image=[1, 2]), "row 0: its image is of type int"),
        (lambda: own_charts(prompt=["Mine"] * 2, chart_type=["pie"] * 2), "would not be sent"),
        (lambda: own_charts(prompt=[[{"role": "system", "content": "?"}]] * 2), "a single message"),
        (lambda: own_charts().to_iterable_dataset(), "may be endless"),
    ],
)
def test_a_bad_dataset_is_refused_with_the_cause(bench, charts, message):
    with pytest.raises(InputError, match=message):
        bench.call(read_truly, data=charts())

    assert not bench.folder.exists()
