"""How local models are run. Apart from the backend, so that reading a command line imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class LocalOptions:
    """None leaves the choice to the backend, which reports what it chose."""

    device: str | None = None  # cpu, mps, cuda, cuda:1, or auto to spread a model over every GPU
    dtype: str | None = None  # bfloat16, float16 or float32
    batch_size: int | None = None
    max_pixels: int | None = None  # the image budget: a larger image is scaled down to this area
    max_tokens: int | None = None  # replaces each request's own limit
    revision: str | None = None  # a branch, tag or commit of the weights
