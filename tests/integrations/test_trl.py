import json

import pytest

import chartbench_e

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


def one_step(config_class, folder, **settings):
    return config_class(
        output_dir=str(folder),
        max_steps=1,
        per_device_train_batch_size=2,
        learning_rate=0.01,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
        **settings,
    )


@pytest.fixture
def endless_charts():
    return chartbench_e.load(split="train", streaming=True, chat=True)


@pytest.mark.model
def test_a_step_of_sft_gives_an_adapter_that_run_can_score(
    tiny_model, endless_charts, built_set, cli, tmp_path
):
    from peft import LoraConfig
    from trl import SFTConfig, SFTTrainer

    trainer = SFTTrainer(
        model=str(tiny_model("qwen2_5_vl")),
        args=one_step(SFTConfig, tmp_path, max_length=None),
        train_dataset=endless_charts,
        peft_config=LoraConfig(target_modules=["q_proj", "v_proj"]),
    )
    trainer.train()
    trainer.save_model(tmp_path / "adapter")
    assert any(weights.any() for name, weights in trainer.model.named_parameters() if "lora_B" in name)

    options = [
        "--max-samples",
        2,
        "--max-tokens",
        4,
        "--max-pixels",
        10_000,
        "--out",
        tmp_path,
        "--run-id",
        "r",
    ]
    finished = cli(
        "run", "--data", built_set, "--models", f"hf:{tmp_path / 'adapter'}", "--run-eval", *options
    )
    assert finished.code == 0, finished.stderr
    [report] = (tmp_path / "r").glob("models/*/repeat_01/report.json")
    assert json.loads(report.read_text())["status_counts"]["truncated"] == 2


@pytest.mark.model
def test_a_step_of_grpo_shows_the_images_and_calls_the_reward(tiny_model, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    trainer = GRPOTrainer(
        model=str(tiny_model("qwen3_vl")),
        args=one_step(GRPOConfig, tmp_path, num_generations=2, max_completion_length=4, logging_steps=1),
        train_dataset=chartbench_e.load(split="train", num_samples=2, chat=True, cache_dir=tmp_path),
        reward_funcs=chartbench_e.reward,
    )
    looks = []
    trainer.model.model.visual.register_forward_hook(lambda *_: looks.append(1))
    trainer.train()
    assert looks
    assert trainer.state.log_history[0]["rewards/reward/mean"] == 0  # four random bytes are no matrix
