"""Finds what `hf:<source>` names, and pins the exact weights, without loading any."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from msgspec import Struct

from _chartbench.errors import InputError
from _chartbench.io.records import read_json

_MODEL_CONFIG = "config.json"
_ADAPTER_CONFIG = "adapter_config.json"
_CONFIGS = (_ADAPTER_CONFIG, _MODEL_CONFIG)  # trainers leave both beside an adapter
_WEIGHT_FILES = ("*.safetensors", "*model*.bin")


@dataclass(frozen=True, slots=True)
class Weights:
    name: str  # a Hub id, or an absolute path
    commit: str | None  # on the Hub
    revision: str  # the commit, or a hash of a folder's weights


@dataclass(frozen=True, slots=True)
class Checkpoint:
    base: Weights
    model_type: str
    adapter: Weights | None = None
    quantization: str | None = None  # the base's `quant_method`

    @property
    def revision(self) -> str:
        """An id of the base weights and the adapter together."""
        return "+".join(weights.revision for weights in (self.base, self.adapter) if weights)


class _Quantization(Struct):
    quant_method: str | None = None


class _ModelConfig(Struct):
    model_type: str
    quantization_config: _Quantization | None = None


class _AdapterConfig(Struct):
    base_model_name_or_path: str
    revision: str | None = None


def check_source(source: str) -> None:
    """Refuse what can be neither a model's folder nor a Hub id. Needs no network."""
    if folder := _as_folder(source):
        _folder_config(folder)
        return
    try:
        validate_repo_id(source)
    except errors.HFValidationError:
        raise InputError(
            f"hf:{source} is neither a folder nor a Hub id. "
            "Name a folder written by save_pretrained, or an id of the form owner/name."
        ) from None


def find_checkpoint(source: str, revision: str | None = None) -> Checkpoint:
    """A whole model, or an adapter with the base that it names."""
    weights, config = _locate(source, revision)
    if config.name == _MODEL_CONFIG:
        return _checkpoint(weights, config)
    adapter = read_json(config, _AdapterConfig)
    base_name = adapter.base_model_name_or_path
    beside = config.parent / base_name
    try:
        base, base_config = _locate(str(beside) if beside.is_dir() else base_name, adapter.revision)
        if base_config.name != _MODEL_CONFIG:
            raise InputError("It is an adapter too. Merge it into its own base first.")
    except InputError as error:
        raise InputError(f"{config}: base_model_name_or_path names {base_name}. {error}") from None
    return _checkpoint(base, base_config, weights)


def _checkpoint(base: Weights, config: Path, adapter: Weights | None = None) -> Checkpoint:
    model = read_json(config, _ModelConfig)
    quantization = model.quantization_config.quant_method if model.quantization_config else None
    return Checkpoint(base, model.model_type, adapter, quantization)


def _locate(source: str, revision: str | None) -> tuple[Weights, Path]:
    check_source(source)
    if folder := _as_folder(source):
        return Weights(str(folder), None, _hash_weights(folder)), _folder_config(folder)
    config = _hub_config(source, revision)
    commit = config.parent.name  # the cache keeps a file in snapshots/<commit>/
    return Weights(source, commit, commit), config


def _as_folder(source: str) -> Path | None:
    path = Path(source).expanduser()
    return path.resolve() if source and path.is_dir() else None


def _folder_config(folder: Path) -> Path:
    for name in _CONFIGS:
        if (folder / name).is_file():
            return folder / name
    raise InputError(
        f"{folder} holds neither {_MODEL_CONFIG} nor {_ADAPTER_CONFIG}. "
        "Name a folder written by save_pretrained."
    )


def _hash_weights(folder: Path) -> str:
    paths = sorted(path for pattern in _WEIGHT_FILES for path in folder.glob(pattern))
    if not paths:
        raise InputError(f"{folder} holds no weights (*.safetensors). Save the model again.")
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def _hub_config(repo: str, revision: str | None) -> Path:
    with _explaining_hub_errors(repo, revision):
        try:
            return Path(hf_hub_download(repo, _MODEL_CONFIG, revision=revision))
        except errors.EntryNotFoundError:
            return Path(hf_hub_download(repo, _ADAPTER_CONFIG, revision=revision))


@contextmanager
def _explaining_hub_errors(repo: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(f"{repo} is gated. Accept its terms on the Hub, then run: hf auth login") from None
    except errors.RevisionNotFoundError:
        raise InputError(f"{repo} has no revision {revision}. Name a branch, tag or commit.") from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"{repo} is neither a folder nor a model on the Hub. "
            "Check the spelling; for a private model, run: hf auth login"
        ) from None
    except errors.RemoteEntryNotFoundError:
        raise InputError(f"{repo} has no {_MODEL_CONFIG}. Name a model in the transformers format.") from None
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError) as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0].rstrip(".")
        raise InputError(
            f"{repo} is no folder, and its weights cannot be downloaded ({cause}). "
            "Check the id, your connection and your access, or name a folder that holds the weights."
        ) from None
