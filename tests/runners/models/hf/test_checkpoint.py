import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from _chartbench.errors import InputError
from _chartbench.runners.models.hf.checkpoint import find_checkpoint


def save(folder, config_name, config, weights=b"weights"):
    folder.mkdir(exist_ok=True)
    (folder / config_name).write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(weights)
    return str(folder)


def test_a_folders_revision_follows_its_weights_and_not_its_name(tmp_path):
    def revision(name, weights):
        return find_checkpoint(save(tmp_path / name, "config.json", {"model_type": "x"}, weights)).revision

    assert revision("a", b"1") == revision("b", b"1") != revision("a", b"2")


def test_an_adapters_base_may_be_named_relative_to_it(tmp_path):
    base = save(tmp_path / "base", "config.json", {"model_type": "qwen3_vl"})
    adapter = save(tmp_path / "lora", "adapter_config.json", {"base_model_name_or_path": "../base"})
    checkpoint = find_checkpoint(adapter)
    assert (checkpoint.base.name, checkpoint.adapter.name, checkpoint.model_type) == (
        base,
        adapter,
        "qwen3_vl",
    )


@pytest.mark.parametrize(
    ("base", "message"), [("/gone/for/good", "neither a folder"), (".", "an adapter too")]
)
def test_an_adapter_without_a_base_is_bad_input(tmp_path, base, message):
    with pytest.raises(InputError, match=f"adapter_config.json: base_model_name_or_path .*{message}"):
        find_checkpoint(save(tmp_path, "adapter_config.json", {"base_model_name_or_path": base}))


def test_a_folder_without_a_model_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"neither config\.json nor"):
        find_checkpoint(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "x"}')
    with pytest.raises(InputError, match="holds no weights"):
        find_checkpoint(str(tmp_path))


@pytest.mark.parametrize("source", ["", "./absent", "a/b/c", "two words", "https://example.org/owner/name"])
def test_what_is_neither_a_folder_nor_an_id_is_bad_input(source):
    with pytest.raises(InputError, match="neither a folder nor a Hub id"):
        find_checkpoint(source)


@pytest.fixture
def refusing_hub(monkeypatch, tmp_path):
    """A Hub on loopback that answers for `<status>/<error code>` with just that."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            _, status, code, *_ = self.path.split("/")
            self.send_response(int(status))
            self.send_header("X-Error-Code", code)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("repo", "message"),
    [
        ("404/RepoNotFound", "Check the spelling"),
        ("401/GatedRepo", "hf auth login"),
        ("404/RevisionNotFound", "has no revision v2"),
        ("404/EntryNotFound", "has no config.json"),
        ("403/Firewall", "cannot be downloaded .*403"),
    ],
)
def test_weights_that_cannot_be_had_get_a_cause_and_a_remedy(refusing_hub, repo, message):
    with pytest.raises(InputError, match=f"^{repo} .*{message}"):
        find_checkpoint(repo, "v2")
