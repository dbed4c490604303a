"""Resolves model names to `ModelSpec`s, through the registry and the backends. It needs no key."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pkgutil import resolve_name

from _chartbench.errors import InputError, option
from _chartbench.runners.contract import ModelSpec, Script
from _chartbench.runners.models.backends import BACKENDS, backend_of
from _chartbench.runners.models.registry import Registry, read_registry
from _chartbench.runners.models.scripted import BASELINE, scripted_spec
from _chartbench.runners.options import Decoding, RunOptions


def resolve_models(options: RunOptions) -> list[ModelSpec]:
    registry = read_registry(options.registry)
    specs = [_resolve(name, registry, options) for name in _expand(options.models, registry)]
    if options.mock_from_truth:
        return [spec if spec.script else scripted_spec(spec.name, Script.TRUTH) for spec in specs]
    return specs


def resolve_judge(name: str, options: RunOptions) -> ModelSpec:
    """The judge's spec. The decoding options and the revision apply only to the models under test."""
    own = replace(options, decoding=Decoding(), local=replace(options.local, revision=None))
    spec = _resolve(name, read_registry(options.registry), own)
    if spec.script:
        raise InputError(f"{name} reads nothing, so it cannot judge. Give {option('judge')} a real model.")
    return spec


def _expand(names: Iterable[str], registry: Registry) -> list[str]:
    given = [name.strip() for name in names if name.strip()]
    expanded = [each for name in given for each in (registry.enabled if name == "all" else [name])]
    if not expanded:
        raise InputError(f"{option('models')} names no model. See `chartbench-e models` for the choices.")
    return list(dict.fromkeys(expanded))


def _resolve(name: str, registry: Registry, options: RunOptions) -> ModelSpec:
    choice = registry.find(name)
    if choice is None:
        raise _unknown(name, registry)
    backend = backend_of(choice.entry.provider)
    spec: ModelSpec = resolve_name(backend.factory)(choice, options)
    prices = choice.entry.prices if backend.paid else None
    return replace(spec, note=choice.entry.note, paid=backend.paid, prices=prices, pooled=backend.pooled)


def _unknown(name: str, registry: Registry) -> InputError:
    close = get_close_matches(name, [*registry.models, BASELINE], n=1)
    return InputError(
        f"Unknown model {name!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Use all, {', '.join(backend.example for backend in BACKENDS.values())}, "
        f"or a key of the registry: {', '.join(registry.models)}."
    )
