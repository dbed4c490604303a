"""Opens a tiny local model, and asks it."""

import asyncio
from dataclasses import fields, replace

from _chartbench.runners.models.hf.backend import local_model
from _chartbench.runners.options import Decoding, LocalOptions

SMALL = LocalOptions(device="cpu", dtype="float32", max_pixels=128**2)


def ask(source, requests, *, constrained=False, **options):
    """The model's details and its results. Options are those of `Decoding` and `LocalOptions`."""
    decoding = Decoding(
        **{each.name: options.pop(each.name) for each in fields(Decoding) if each.name in options}
    )

    async def session():
        model = local_model(str(source), replace(SMALL, **options), decoding, constrained=constrained)
        try:
            return await model.open(), await model.answer(requests)
        finally:
            await model.close()

    return asyncio.run(session())


def texts(source, requests, **options):
    return [reply.text for reply in ask(source, requests, **options)[1]]


def edit_template(folder, old, new):
    template = folder / "chat_template.jinja"
    template.write_text(template.read_text().replace(old, new))


def edit_weights(folder, change):
    from safetensors.torch import load_file, save_file

    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    change(weights)
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
