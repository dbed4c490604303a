import json
import re

import pytest

import chartbench_e
from tests.manual.pages import example

TRUTH = [[100, 200]]
HALF_RIGHT = '{"values": [[105, 220]]}'


def test_the_reward_is_the_share_of_right_cells_and_zero_without_an_answer():
    completions = ["[[100, 200]]", HALF_RIGHT, "[[100]]", "I cannot tell.", "", None]
    assert chartbench_e.reward(completions, [TRUTH] * 6) == [1, 0.5, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "completion",
    [
        [{"role": "assistant", "content": HALF_RIGHT}],
        [{"role": "assistant", "content": [{"type": "text", "text": HALF_RIGHT}]}],
        [
            {"role": "assistant", "content": "[[100, 200]]"},
            {"role": "assistant", "content": HALF_RIGHT},
            {"role": "tool", "content": "[[100, 200]]"},
        ],
    ],
)
def test_of_a_conversation_the_models_last_message_counts(completion):
    assert chartbench_e.reward(completions=[completion], values=[TRUTH], prompts=["?"], seed=[1]) == [0.5]


@pytest.mark.parametrize(
    "completion", [[], [{"role": "assistant"}], [{"role": "user", "content": "[[100, 200]]"}]]
)
def test_a_conversation_in_which_the_model_says_nothing_earns_nothing(completion):
    assert chartbench_e.reward([completion], [TRUTH]) == [0]


def test_the_rewards_tolerance_can_be_set():
    assert chartbench_e.reward([HALF_RIGHT], [TRUTH], tolerance=0.1) == [1]


def test_completions_and_values_must_pair_up():
    with pytest.raises(ValueError, match=r"2 .* 1 "):
        chartbench_e.reward(["a", "b"], [TRUTH])


@pytest.mark.slow
def test_a_chat_asks_the_plain_prompt_and_its_completion_earns_the_full_reward():
    plain, chat = (
        next(iter(chartbench_e.load(split="train", streaming=True, chat=chat))) for chat in (False, True)
    )
    [question], [answer] = chat["prompt"], chat["completion"]
    assert [part["type"] for part in question["content"]] == ["image", "text"]
    assert question["content"][1]["text"] == plain["prompt"]
    assert json.loads(answer["content"][0]["text"]) == {"values": plain["values"]}
    assert chartbench_e.reward([chat["completion"]], [chat["values"]]) == [1]


@pytest.fixture
def recipe(tiny_model, tmp_path, monkeypatch):
    """Runs a recipe from the manual for one step of a tiny model on the CPU, and returns its trainer."""
    import trl

    def run(method, architecture, charts, **settings):
        config = getattr(trl, f"{method}Config")
        settings |= {"max_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "report_to": "none"}
        program = example("docs/training-data.md", f"{method}Trainer(")
        program = program.replace("Qwen/Qwen2.5-VL-3B-Instruct", tiny_model(architecture).as_posix())
        program = re.sub("from trl import .*", "", program.replace("num_samples=8000", charts))
        names = {
            f"{method}Config": lambda **given: config(**given | settings),
            f"{method}Trainer": getattr(trl, f"{method}Trainer"),
        }
        monkeypatch.chdir(tmp_path)
        exec(program, names)
        return names["trainer"]

    return run


def assert_lora_over_bfloat16(model):
    weights = dict(model.named_parameters())
    trained = {name for name in weights if weights[name].requires_grad}
    assert trained
    assert all("lora_" in name for name in trained)
    assert {str(weights[name].dtype) for name in weights if "lora_" not in name} == {"torch.bfloat16"}


@pytest.mark.model
def test_the_sft_recipe_gives_an_adapter_that_run_can_score(recipe, built_set, cli, tmp_path):
    trainer = recipe("SFT", "qwen2_5_vl", "streaming=True")
    assert_lora_over_bfloat16(trainer.model)
    assert any(weights.any() for name, weights in trainer.model.named_parameters() if "lora_B" in name)

    small = ["--max-samples", 2, "--max-tokens", 4, "--max-pixels", 10_000]
    finished = cli(
        "run", "--data", built_set, "--models", "hf:output/lora", "--run-eval", "--run-id", "r", *small
    )
    assert finished.code == 0, finished.stderr
    [report] = tmp_path.glob("output/bench_runs/r/models/*/repeat_01/report.json")
    assert json.loads(report.read_text())["status_counts"]["truncated"] == 2


@pytest.mark.model
def test_the_grpo_recipe_shows_the_images_and_calls_the_reward(recipe, tiny_model, tmp_path):
    from torch.nn.modules.module import register_module_forward_hook

    # Random weights may write an image's placeholder, for which the trainer then finds no image.
    config = json.loads((tiny_model("qwen3_vl") / "config.json").read_text())
    placeholders = [config["image_token_id"], config["video_token_id"]]
    small = {"num_generations": 2, "max_completion_length": 4, "logging_steps": 1}
    small["generation_kwargs"] = {"suppress_tokens": placeholders}
    called = set()
    with register_module_forward_hook(lambda module, *_: called.add(type(module).__name__)):
        trainer = recipe("GRPO", "qwen3_vl", "num_samples=2, cache_dir='cache'", **small)
    assert_lora_over_bfloat16(trainer.model)
    assert "Qwen3VLVisionModel" in called
    assert trainer.state.log_history[0]["rewards/reward/mean"] == 0  # four random bytes are no matrix
    assert (tmp_path / "output/grpo/adapter_model.safetensors").is_file()
