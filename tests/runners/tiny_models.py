"""Qwen2.5-VL, Qwen3-VL and DePlot with random weights: the real architectures, small enough for a test."""

import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

_SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
_VISION = ["<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
_VOCABULARY = {
    token: index for index, token in enumerate([*sorted(ByteLevel.alphabet()), *_SPECIAL, *_VISION])
}
_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
    "{% if part.type == 'image' %}<|vision_start|><|image_pad|><|vision_end|>"
    "{% else %}{{ part.text }}{% endif %}{% endfor %}{% endif %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_SPREAD = 0.3  # of the random weights: wide enough that the image changes the output


def save_tiny_model(folder, architecture):
    tokenizer = hf.Qwen2Tokenizer(
        vocab=_VOCABULARY, merges=[], eos_token="<|im_end|>", extra_special_tokens=["<|im_start|>", *_VISION]
    )
    config, processor = {"qwen2_5_vl": _qwen2_5, "qwen3_vl": _qwen3}[architecture](tokenizer)
    torch.manual_seed(0)
    network = hf.AutoModelForImageTextToText.from_config(config)
    # As in the published checkpoints. A reply that follows them is not greedy.
    network.generation_config.update(do_sample=True, temperature=0.7, repetition_penalty=1.5)
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def _qwen2_5(tokenizer):
    vision = {"fullatt_block_indexes": [1]}
    processor = hf.Qwen2_5_VLProcessor(
        hf.Qwen2VLImageProcessor(max_pixels=112**2),
        tokenizer,
        hf.Qwen2VLVideoProcessor(),
        chat_template=_TEMPLATE,
    )
    return _config(hf.Qwen2_5_VLConfig, tokenizer, {}, vision), processor


def _qwen3(tokenizer):
    vision = {"deepstack_visual_indexes": [0], "num_position_embeddings": 16}
    images = hf.Qwen2VLImageProcessor(patch_size=16, max_pixels=128**2)
    processor = hf.Qwen3VLProcessor(images, tokenizer, hf.Qwen3VLVideoProcessor(), chat_template=_TEMPLATE)
    return _config(hf.Qwen3VLConfig, tokenizer, {"head_dim": 16}, vision), processor


def _config(config_class, tokenizer, text, vision):
    shared = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": _SPREAD}
    start, end, image, video = tokenizer.convert_tokens_to_ids(_VISION)
    return config_class(
        text_config={
            **shared,
            **text,
            "vocab_size": len(tokenizer)
            + 5,  # Qwen's networks have more rows than their tokenizers have tokens
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "rope_parameters": {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [2, 3, 3]},
            "bos_token_id": None,
            "eos_token_id": tokenizer.eos_token_id,
            "pad_token_id": tokenizer.pad_token_id,
        },
        vision_config={**shared, **vision, "depth": 2, "num_heads": 2, "out_hidden_size": 32},
        vision_start_token_id=start,
        vision_end_token_id=end,
        image_token_id=image,
        video_token_id=video,
    )


def save_tiny_deplot(folder):
    tokenizer = hf.Qwen2Tokenizer(vocab=_VOCABULARY, merges=[], eos_token="<|im_end|>")
    shared = {"hidden_size": 16, "d_kv": 8, "d_ff": 32, "initializer_range": _SPREAD}
    config = hf.Pix2StructConfig(
        text_config={**shared, "num_layers": 1, "num_heads": 2, "vocab_size": len(tokenizer)},
        vision_config={**shared, "num_hidden_layers": 1, "num_attention_heads": 2},
        initializer_range=_SPREAD,
    )
    torch.manual_seed(0)
    hf.Pix2StructForConditionalGeneration(config).save_pretrained(folder)
    hf.Pix2StructProcessor(hf.Pix2StructImageProcessor(is_vqa=True), tokenizer).save_pretrained(folder)
    return folder
