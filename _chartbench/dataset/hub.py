"""What went wrong with the Hub, in words that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from huggingface_hub import constants, errors

from _chartbench.errors import InputError

LOG_IN = "Run `hf auth login`, or set HF_TOKEN"


@contextmanager
def explained(what_failed: str) -> Iterator[None]:
    try:
        yield
    except errors.HFValidationError as error:
        raise InputError(f"{what_failed}. {error}") from None
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled, ConnectionError):
        raise _unreachable(what_failed) from None
    except errors.HfHubHTTPError as error:
        raise InputError(f"{what_failed}: {_refusal(error)}") from None


def _unreachable(what_failed: str) -> InputError:
    return InputError(
        f"{what_failed}: {constants.ENDPOINT} cannot be reached. "
        "Check the network, HF_ENDPOINT and HF_HUB_OFFLINE."
    )


def _refusal(error: errors.HfHubHTTPError) -> str:
    if isinstance(error, errors.RevisionNotFoundError):
        return "there is no such revision. Check what follows the @."
    if isinstance(error, errors.EntryNotFoundError):
        return "a file is missing from the repository. Give a dataset that `publish` uploaded."
    status = error.response.status_code
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return (
            f"it does not exist, or you have no right to it (HTTP {status}). Check the name. "
            f"{LOG_IN} to a token with that right."
        )
    return f"the Hub answered HTTP {status} ({error.server_message or 'no reason given'}). Try again later."
