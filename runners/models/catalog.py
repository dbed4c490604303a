"""Resolves model names to `ModelSpec`s, through the registry and the backends. It needs no key."""

from dataclasses import replace
from difflib import get_close_matches
from pkgutil import resolve_name

from _chartbench.errors import InputError, option
from _chartbench.runners.contract import SOURCE, ModelSpec, Script
from _chartbench.runners.models.backends import BACKENDS, Backend, backend_of, named_backends
from _chartbench.runners.models.registry import (
    CONSTRAINED,
    ModelChoice,
    Registry,
    RegistryEntry,
    read_registry,
)
from _chartbench.runners.models.scripted import BASELINE, scripted_spec
from _chartbench.runners.options import Decoding, RunOptions
from _chartbench.runners.tasks.options import PromptMode

_TABLE_TOKENS = 4096  # for a model that replies in tables, whose entry gives no limit
_PROMPT_SETTINGS = ("system_prompt", "shots", "min_pixels")  # stored alike for every backend


def resolve_models(options: RunOptions) -> list[ModelSpec]:
    registry = read_registry(options.registry)
    specs = [
        (_resolve_source if name in options.sources else _resolve)(name, registry, options)
        for name in _expand(options, registry)
    ]
    if options.mock_from_truth:
        return [spec if spec.script else scripted_spec(spec.name, Script.TRUTH) for spec in specs]
    return specs


def resolve_judge(name: str, options: RunOptions) -> ModelSpec:
    """The judge's spec. The decoding options and the revision apply only to the models under test."""
    own = replace(options, decoding=Decoding(), local=replace(options.local, revision=None))
    spec = _resolve(name, read_registry(options.registry), own)
    if spec.prompt or spec.replies_in_tables:
        raise InputError(f"{name} only turns charts into tables. Give {option('judge')} a chat model.")
    if spec.script:
        raise InputError(f"{name} reads nothing, so it cannot judge. Give {option('judge')} a real model.")
    return spec


def _expand(options: RunOptions, registry: Registry) -> list[str]:
    given = [name.strip() for name in options.models if name.strip()]
    groups = {} if "all" in options.sources else {"all": registry.enabled}
    expanded = [each for name in given for each in groups.get(name, [name])]
    if not expanded:
        raise InputError(f"{option('models')} names no model. See `chartbench-e models` for the choices.")
    return list(dict.fromkeys(expanded))


def _resolve(name: str, registry: Registry, options: RunOptions) -> ModelSpec:
    choice = registry.find(name)
    if choice is None:
        raise _unknown(name, registry)
    return _spec(backend_of(choice.entry.provider), choice, options)


def _resolve_source(name: str, registry: Registry, options: RunOptions) -> ModelSpec:
    """A model that was given in Python under a name of the user's choice: an object, or another name."""
    source = options.sources[name]
    if isinstance(source, str):
        spec = _resolve(source, registry, options)
        return replace(spec, name=name, settings={SOURCE: source} | spec.settings)
    for key, backend in BACKENDS.items():
        if backend.matches and backend.matches(source):
            entry = RegistryEntry(provider=key, id=name)
            choice = ModelChoice(
                name=name, entry=entry, registry=registry, registered=False, constrained=False
            )
            spec = _spec(backend, choice, options)
            return replace(spec, settings={SOURCE: key} | spec.settings, identified=False)
    kinds = " or ".join(backend.example for backend in BACKENDS.values() if backend.matches)
    raise InputError(f"A value of type {type(source).__name__} is not a model. Give a model's name, {kinds}.")


def _spec(backend: Backend, choice: ModelChoice, options: RunOptions) -> ModelSpec:
    spec: ModelSpec = _with_own_format(resolve_name(backend.factory)(choice, options), choice, options)
    if spec.script:  # it sees no prompt, and stands beside models with any settings
        return spec
    given = options.decoding.given()
    if refused := [key for key in given if key not in ("max_tokens", *backend.accepts)]:
        raise InputError(f"{choice.name} cannot honour {option(refused[0])}. Leave it out.")
    return replace(
        spec,
        settings=spec.settings | {key: given[key] for key in _PROMPT_SETTINGS if key in given},
        decoding=options.decoding,
        note=" ".join(filter(None, [choice.entry.note, spec.note])) or None,
        paid=backend.paid,
        prices=choice.entry.prices if backend.paid else None,
        pooled=backend.pooled,
    )


def _with_own_format(spec: ModelSpec, choice: ModelChoice, options: RunOptions) -> ModelSpec:
    """The spec with its entry's own prompt and reply format. They are settings, so a resume guards them."""
    entry, in_tables = choice.entry, choice.entry.reply_format == "table"
    if choice.constrained and (in_tables or options.task_options.prompt_mode is PromptMode.TABLE):
        raise InputError(f"{choice.name} is to reply with a table, and {CONSTRAINED} forces JSON. Drop it.")
    if options.decoding.shots and (in_tables or entry.prompt):
        raise InputError(f"{choice.name} has its own prompt or reply format. Leave out {option('shots')}.")
    own = {"prompt": entry.prompt, "reply_format": entry.reply_format}
    return replace(
        spec,
        settings=spec.settings | {name: value for name, value in own.items() if value},
        max_tokens=spec.max_tokens or (_TABLE_TOKENS if in_tables else None),
        prompt=entry.prompt,
        replies_in_tables=in_tables,
    )


def _unknown(name: str, registry: Registry) -> InputError:
    close = get_close_matches(name, [*registry.models, BASELINE], n=1)
    return InputError(
        f"Unknown model {name!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Use all, {', '.join(backend.example for backend in named_backends().values())}, "
        f"or a key of the registry: {', '.join(registry.models)}."
    )
