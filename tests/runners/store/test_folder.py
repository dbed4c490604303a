import re

from _chartbench.runners.store.folder import model_key


def test_a_registry_key_is_its_own_folder():
    assert model_key("qwen2.5-vl-72b") == "qwen2.5-vl-72b"


def test_other_names_get_distinct_folders_that_every_system_allows():
    names = ["hf:a/b", "hf:a_b", "hf:A/b", "hf:a/b+constrained", "hf:../..", "nul", "end.", "模型", "x" * 300]

    keys = [model_key(name) for name in names]

    assert len(set(keys)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{8,70}", key) for key in keys)
