"""verl's configuration, dataset and reward manager. Its trainer needs GPUs and Ray, and is not started."""

from pathlib import Path

import numpy as np
import pytest
import torch
import verl
from hydra import compose, initialize_config_dir
from verl.trainer.ppo.reward import load_reward_manager
from verl.utils import hf_processor
from verl.utils.dataset.rl_dataset import RLHFDataset

from tests.integrations.export.replies import image_count, reply


@pytest.fixture
def config(exported, readme_arguments):
    overrides = readme_arguments(exported("verl"), "verl.trainer.main_ppo")
    with initialize_config_dir(str(Path(verl.__file__).parent / "trainer/config"), version_base=None):
        return compose("ppo_trainer", [*overrides, "data.filter_overlong_prompts=true"])


def reward(manager, example, text):
    tokens = torch.tensor([manager.tokenizer.encode(text)])
    batch = verl.DataProto.from_dict(
        tensors={"responses": tokens, "attention_mask": torch.ones_like(tokens)},
        non_tensors={key: np.array([example[key]]) for key in ("data_source", "reward_model", "extra_info")},
    )
    return manager.loop.run_until_complete(manager.run_single(batch))["reward_score"]


def test_the_dataset_keeps_every_chart_and_the_reward_follows_its_rule(config, rows, tiny_model):
    processor = hf_processor(str(tiny_model("qwen2_5_vl")))
    dataset = RLHFDataset(config.data.val_files, processor.tokenizer, config.data, processor)
    manager = load_reward_manager(config, processor.tokenizer)
    assert len(dataset) == len(rows)
    for index, row in enumerate(rows):
        example = dataset[index]
        prompt = processor.apply_chat_template(example["raw_prompt"], tokenize=False)
        assert prompt.count("<|vision_start|>") == image_count(row)
        assert [reward(manager, example, reply(row, error=error)) for error in (0.9, 1.1)] == [1, 0]
