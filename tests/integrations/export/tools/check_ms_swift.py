import pytest
from swift.pipelines import SwiftSft

from tests.integrations.export.replies import image_count, is_true_answer


@pytest.fixture
def pipeline(exported, readme_arguments, tiny_model, monkeypatch):
    """The README's command, for one step of a tiny model on the CPU."""
    folder = exported("sharegpt")
    monkeypatch.setenv("ROOT_IMAGE_DIR", str(folder))
    monkeypatch.setenv("MAX_PIXELS", "12544")
    return SwiftSft(
        [
            *readme_arguments(folder, "swift sft"),
            *("--model", str(tiny_model("qwen2_5_vl"))),
            *("--model_type", "qwen2_5_vl", "--template", "qwen2_5_vl"),
            *("--use_cpu", "true", "--max_steps", "1", "--gradient_accumulation_steps", "1"),
            *("--dataset_shuffle", "false", "--dataloader_num_workers", "0", "--report_to", "none"),
        ]
    )


def test_the_loader_finds_every_image_and_puts_the_loss_on_the_whole_answer(pipeline, rows):
    dataset, _ = pipeline.args.load_dataset()
    tokenizer = pipeline.template.tokenizer
    for example, row in zip(dataset, rows, strict=True):
        encoded = pipeline.template.encode(example)
        answer = tokenizer.decode([label for label in encoded["labels"] if label >= 0])
        assert is_true_answer(answer.removesuffix("<|im_end|>\n"), row)
        assert len(encoded.get("image_grid_thw", ())) == image_count(row)


@pytest.mark.parametrize("charts", ["core"], indirect=True)
def test_the_readmes_command_trains_an_adapter(pipeline, tmp_path):
    pipeline.main()
    assert list(tmp_path.glob("output/lora/*/checkpoint-1/adapter_model.safetensors"))
