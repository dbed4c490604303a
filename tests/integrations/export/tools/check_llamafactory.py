import pytest
from llamafactory.data import get_dataset, get_template_and_fix_tokenizer
from llamafactory.hparams import get_train_args
from llamafactory.model import load_tokenizer
from llamafactory.train.tuner import run_exp

from tests.integrations.export.replies import image_count, is_true_answer


@pytest.fixture
def arguments(exported, readme_arguments, tiny_model):
    """The README's, for one step of a tiny model on the CPU."""
    return [
        *readme_arguments(exported("sharegpt"), "llamafactory-cli train"),
        *("--model_name_or_path", str(tiny_model("qwen2_5_vl"))),
        *("--use_cpu", "--max_steps", "1", "--per_device_train_batch_size", "2", "--report_to", "none"),
    ]


def test_the_loader_finds_every_image_and_puts_the_loss_on_the_whole_answer(arguments, rows):
    model_args, data_args, training_args, *_ = get_train_args(arguments)
    loaded = load_tokenizer(model_args)
    tokenizer = loaded["tokenizer"]
    template = get_template_and_fix_tokenizer(tokenizer, data_args)
    dataset = get_dataset(template, model_args, data_args, training_args, "sft", **loaded)["train_dataset"]
    for example, row in zip(dataset, rows, strict=True):
        answer = tokenizer.decode([label for label in example["labels"] if label >= 0])
        assert is_true_answer(answer.removesuffix("<|im_end|>\n"), row)
        assert tokenizer.decode(example["input_ids"]).count("<|vision_start|>") == image_count(row)


@pytest.mark.parametrize("charts", ["core"], indirect=True)
def test_the_readmes_command_trains_an_adapter(arguments, tmp_path):
    run_exp(arguments)
    assert (tmp_path / "output/lora/adapter_model.safetensors").is_file()
