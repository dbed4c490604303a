"""Chooses the device and the precision, and recognises a lack of memory."""

import gc

import torch

from _chartbench.errors import InputError, option

_SPREAD = "auto"  # transformers' name for spreading a model over every GPU
_DTYPES = ("bfloat16", "float16", "float32")
_CPU_BF16_FLAGS = ("avx512_bf16", "amx_bf16")


def choose_device(wanted: str | None) -> str:
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = [
        *(["cuda", *gpus] if gpus else []),
        *(["mps"] if torch.backends.mps.is_available() else []),
        "cpu",
    ]
    if wanted is None or wanted == _SPREAD:
        return _SPREAD if len(gpus) > 1 else present[0]
    if wanted not in present:
        raise InputError(
            f"There is no device {wanted!r} here. Give {option('device')} one of: {', '.join(present)}."
        )
    return wanted


def choose_dtype(wanted: str | None, device: str) -> str:
    """bfloat16 where the hardware supports it. Emulated, it is several times slower than float32."""
    if wanted is not None:
        if wanted not in _DTYPES:
            raise InputError(
                f"Unknown dtype {wanted!r}. Give {option('dtype')} one of: {', '.join(_DTYPES)}."
            )
        return wanted
    if device == "cpu":
        flags = torch.cpu.get_capabilities()
        return "bfloat16" if any(flags.get(flag) for flag in _CPU_BF16_FLAGS) else "float32"
    if device == "mps" or torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    return "float16"


def is_out_of_memory(error: Exception) -> bool:
    """Whether memory ran out. Only CUDA has an exception for it; on CPU and MPS the message tells."""
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory", "not enough memory")
    )


def release_memory() -> None:
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
