"""The Hugging Face Hub's client: a repository to publish to, and Hub errors as `InputError`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from importlib import import_module
from pathlib import Path

from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    DatasetInfo,
    HfApi,
    SpaceInfo,
    constants,
    errors,
    get_token,
)
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from _chartbench.errors import InputError, option

# The client's HTTP library: httpx in huggingface-hub 1, and httpx2 in 2.
_HTTP = import_module(errors.HfHubHTTPError.__mro__[1].__module__.partition(".")[0])
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN"


class HubRepository:
    """A repository to publish to. Nothing is created or changed before `commit`."""

    def __init__(self, repo: str, kind: str, *, public: bool) -> None:
        if not get_token():
            raise InputError(f"Publishing needs a Hugging Face token with write access. {_LOG_IN}.")
        self._api, self._repo, self._kind, self._public = HfApi(), repo, kind, public
        self._failure = f"Could not publish to {repo}"
        self._info: DatasetInfo | SpaceInfo | None = None
        describe = self._api.space_info if kind == "space" else self._api.dataset_info
        with hub_errors(self._failure), suppress(errors.RepositoryNotFoundError):
            self._info = describe(repo)
        if self._info and not self._info.private and not public:
            raise InputError(
                f"{repo} is public already. "
                f"Add {option('public')} to publish there, or give another {option('repo')}."
            )

    def list_files(self) -> list[Path]:
        files = self._info.siblings if self._info else None
        return [Path(file.rfilename) for file in files or () if not file.rfilename.startswith(".")]

    def fetch(self, name: Path) -> Path:
        with hub_errors(self._failure):
            return Path(self._api.hf_hub_download(self._repo, name.as_posix(), repo_type=self._kind))

    def commit(self, files: Mapping[Path, Path], stale: Sequence[Path], message: str) -> str:
        """Upload in one commit, so that a card never appears without its files. `upload_folder` may not."""
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationDelete(name.as_posix()) for name in stale),
            *(CommitOperationAdd(name.as_posix(), source) for name, source in files.items()),
        ]
        with hub_errors(self._failure):
            address = self._api.create_repo(
                self._repo,
                repo_type=self._kind,
                private=not self._public,
                exist_ok=self._info is not None,
                space_sdk="static" if self._kind == "space" else None,
            )
            self._api.create_commit(
                self._repo,
                operations,
                commit_message=message,
                repo_type=self._kind,
                parent_commit=self._info.sha if self._info else None,  # the card lists its configs
            )
            if self._public and self._info and self._info.private:
                self._api.update_repo_settings(self._repo, repo_type=self._kind, private=False)
        return str(address)


def check_name(repo: str) -> None:
    with hub_errors(f"{option('repo')} is {repo!r}"):
        validate_repo_id(repo)
    if "/" not in repo:
        raise InputError(f"{option('repo')} is {repo!r}. Give it with its owner, as OWNER/{repo}.")


@contextmanager
def hub_errors(what_failed: str) -> Iterator[None]:
    """Turn the Hub's errors into `InputError`, with the cause and the remedy."""
    try:
        yield
    except errors.HFValidationError as error:
        raise InputError(f"{what_failed}. {error}") from None
    except (errors.LocalEntryNotFoundError, _HTTP.TransportError, ConnectionError):
        raise InputError(
            f"{what_failed}: {constants.ENDPOINT} cannot be reached. "
            "Check the network, HF_ENDPOINT and HF_HUB_OFFLINE."
        ) from None
    except errors.HfHubHTTPError as error:
        raise InputError(f"{what_failed}: {_describe(error)}") from None


def _describe(error: errors.HfHubHTTPError) -> str:
    if isinstance(error, errors.RevisionNotFoundError):
        return "there is no such revision. Check what follows the @."
    if isinstance(error, errors.EntryNotFoundError):
        return "a file is missing from the repository. Give a dataset that `publish` uploaded."
    status = error.response.status_code
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return (
            f"it does not exist, or you have no access to it (HTTP {status}). Check the name. "
            f"{_LOG_IN} to a token with access."
        )
    return f"the Hub answered HTTP {status} ({error.server_message or 'no reason given'}). Try again."
