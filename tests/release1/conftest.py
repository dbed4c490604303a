import pytest

from tests.release1.support import copy_stored


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The working folder, which holds a copy of what release 1 stored."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    copy_stored()
    return tmp_path
