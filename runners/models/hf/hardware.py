"""Chooses the device and the precision, and recognises a lack of memory."""

import gc

import torch

from _chartbench.errors import InputError, option
from _chartbench.progress import notify

_SPREAD = "auto"  # transformers' name for spreading a model over every GPU
_DTYPES = ("bfloat16", "float16", "float32")
_CPU_BF16_FLAGS = ("avx512_bf16", "amx_bf16")


def choose_device(wanted: str | None) -> str:
    """The wanted device, or the fastest on which torch can really compute."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    others = [*(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    if wanted is not None and wanted != _SPREAD:
        if wanted not in (present := [*(["cuda", *gpus] if gpus else []), *others]):
            raise InputError(
                f"There is no device {wanted!r} here. Give {option('device')} one of: {', '.join(present)}."
            )
        if wanted not in others and (fault := _start_error(wanted)):
            raise InputError(f"{fault} Or give {option('device', 'cpu')}.")
        return wanted
    faults = {gpu: fault for gpu in gpus if (fault := _start_error(gpu))}
    if gpus and not faults:
        return _SPREAD if len(gpus) > 1 else "cuda"
    chosen = next(device for device in [*gpus, *others] if device not in faults)
    if faults:
        notify(f"{next(iter(faults.values()))} The model runs on {chosen}.")
    return chosen


def _start_error(gpu: str) -> str | None:
    """torch also counts cards whose driver is too old for it, or for which it has no kernels."""
    try:
        if torch.cuda.is_available():
            torch.ones(1, device=gpu).add(1).item()
            return None
        cause = "CUDA does not start"
    except (AssertionError, RuntimeError) as error:  # the first comes from a build without CUDA
        cause = str(error).strip().partition("\n")[0].rstrip(".")
    return (
        f"torch {torch.__version__} cannot use {gpu}: {cause}. "
        "Check with nvidia-smi that the card is free, and install a torch that is built for its CUDA version."
    )


def choose_dtype(wanted: str | None, device: str) -> str:
    """bfloat16 where the hardware supports it. Emulated, it is several times slower than float32."""
    if wanted is not None:
        if wanted not in _DTYPES:
            raise InputError(
                f"Unknown dtype {wanted!r}. Give {option('dtype')} one of: {', '.join(_DTYPES)}."
            )
        return wanted
    if device == "cpu":
        flags = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}  # older torch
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
