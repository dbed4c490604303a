"""The sampling settings that a local model accepts. Nothing here imports torch."""

from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import asdict

from _chartbench.errors import InputError, option
from _chartbench.runners.options import Decoding

NEED_TEMPERATURE = ("top_k", "top_p", "min_p", "seed")


class Sampling(Struct, frozen=True, kw_only=True):
    """The names and meanings are vLLM's. The defaults are greedy decoding without penalties."""

    temperature: Annotated[float, Meta(ge=0, le=100)] = 0.0
    top_k: Annotated[int, Meta(ge=1)] | None = None
    top_p: Annotated[float, Meta(gt=0, le=1)] = 1.0
    min_p: Annotated[float, Meta(ge=0, le=1)] = 0.0
    repetition_penalty: Annotated[float, Meta(gt=0, le=100)] = 1.0  # on the prompt's and the reply's tokens
    presence_penalty: Annotated[float, Meta(ge=-2, le=2)] = 0.0  # on the reply's tokens
    seed: int = 0  # is combined with the repeat and the request's id

    def changed(self) -> dict[str, float]:
        """The settings that differ from their defaults."""
        return dict(item for item in asdict(self).items() if item not in asdict(Sampling()).items())


SAMPLING_KEYS = Sampling.__struct_fields__


def sampling_of(decoding: Decoding) -> Sampling:
    """The temperature and the parameters, checked."""
    given = decoding.param | ({} if decoding.temperature is None else {"temperature": decoding.temperature})
    if unknown := given.keys() - SAMPLING_KEYS:
        raise InputError(
            f"A local model has no parameter `{min(unknown)}`. "
            f"Give {option('param')} one of: {', '.join(SAMPLING_KEYS)}."
        )
    try:
        sampling = convert(given, Sampling)
    except ValidationError as error:
        raise InputError(f"A sampling parameter is wrong: {str(error).replace('$.', '')}. Fix it.") from None
    if not sampling.temperature and (unused := given.keys() & NEED_TEMPERATURE):
        raise InputError(
            f"`{min(unused)}` has no effect on greedy decoding. Give a {option('temperature')} above 0."
        )
    return sampling
