import json

import pytest
from huggingface_hub import constants

from _chartbench.errors import InputError
from _chartbench.runners.tasks import scifibench
from _chartbench.runners.tasks.catalog import load_task
from _chartbench.runners.tasks.options import TaskOptions
from tests.dataset.loopback_hub import LoopbackHub, Repository
from tests.runners.tasks.published_sets import SPLITS, picture, write_mathverse, write_scifibench


@pytest.fixture
def upload(tmp_path, monkeypatch):
    with LoopbackHub() as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
        monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")

        def upload(name, folder, configs):
            files = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.parquet")}
            card = f"---\nconfigs: {json.dumps(configs)}\n---\n".encode()
            hub.repositories[f"datasets/{name}"] = Repository(
                private=False, files=files | {"README.md": card}
            )

        yield upload


def test_only_the_wanted_split_is_downloaded(upload, tmp_path):
    files = [{"split": split, "path": f"data/{split}-*"} for split in SPLITS]
    upload(
        scifibench.REPOSITORY,
        write_scifibench(tmp_path / "set"),
        [{"config_name": "default", "data_files": files}],
    )
    task = load_task("scifibench", TaskOptions(split="CS_Caption2Figure"))[0]
    assert [len(item.images) for item in task.questions] == [5] * 5
    assert [file.name for file in (tmp_path / "downloads").rglob("*.parquet")] == [
        "CS_Caption2Figure-00000-of-00001.parquet"
    ]


def test_both_of_mathverses_configs_load_with_their_images(upload, tmp_path):
    configs = [
        {"config_name": name, "data_files": [{"split": name, "path": f"{name}.parquet"}]}
        for name in ("testmini", "testmini_text_only")
    ]
    upload("AI4Math/MathVerse", write_mathverse(tmp_path / "set", problems=1), configs)
    task = load_task("mathverse", TaskOptions())[0]
    images = [[part.read_bytes() for part in task.request(item).parts[:-1]] for item in task.truth]
    assert images == [[picture(1)]] * 5 + [[]]


def test_a_dataset_that_the_hub_lacks_is_bad_input(upload):
    with pytest.raises(InputError, match="org/absent could not be read"):
        load_task("mathverse", TaskOptions(data="org/absent"))
