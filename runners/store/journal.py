"""The response log: an append-only file that gains a line as each reply or failure arrives."""

import codecs
import os
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import msgspec

from _chartbench.errors import InputError
from _chartbench.io.records import check_version
from _chartbench.progress import notify
from _chartbench.runners.contract import KEPT_CHARACTERS, Failure, Finish, Reply, Usage
from _chartbench.runners.store.digests import answer_hash

FORMAT_VERSION = 1

_SECONDS_BETWEEN_SYNCS = 2  # a written line survives the process; only a power cut needs the sync


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """A line of `raw_responses.jsonl` or `judge_responses.jsonl`. It has a `response` or an `error`."""

    format_version: int = FORMAT_VERSION
    sample_id: str
    fingerprint: str | None = None
    request_id: str
    model: str
    response: str | None
    error: str | None = None
    is_table: bool = False
    option_order: str | None = None
    reasoning: str | None = None
    finish_reason: Finish | None = None
    provider_finish_reason: str | None = None
    warning: str | None = None
    usage: Usage | None = None
    failed_usage: Usage | None = None  # of the failed attempts; for a timeout, the most that it can have used
    latency_seconds: float | None = None
    served_model: str | None = None
    image_size: tuple[int, int] | None = None
    mock: bool = False
    attempts: int = 1
    max_tokens: int | None = None
    prompt_hash: str | None = None
    image_hash: str | None = None
    answer_hash: str | None = None  # in a judgement: of the answer that it is about
    date: str | None = None

    @property
    def is_reply(self) -> bool:
        return self.response is not None

    @property
    def result(self) -> Reply | Failure:
        if self.response is None:
            return Failure(self.error or "")
        return Reply(
            text=self.response,
            is_table=self.is_table,
            reasoning=self.reasoning,
            finish_reason=self.finish_reason or Finish.STOP,
            provider_finish_reason=self.provider_finish_reason,
            warning=self.warning,
            usage=self.usage,
            latency_seconds=self.latency_seconds,
            served_model=self.served_model,
            image_size=self.image_size,
            mock=self.mock,
        )

    def is_final(self, max_tokens: int | None) -> bool:
        """Whether this is a reply that need not be requested again under the given token limit."""
        more_room = (max_tokens or 0) > (self.max_tokens or 0)
        return self.is_reply and not (self.finish_reason is Finish.LENGTH and more_room)


@dataclass(slots=True)
class History:
    """The current state of a response log.

    To save memory, `latest` and `replies` hold only the start of a long text. `results` and
    `judgements_of` read such an entry again from the file.
    """

    path: Path
    latest: dict[str, Entry] = field(default_factory=dict)  # by request id: the last reply, else failure
    usages: list[Usage] = field(default_factory=list)  # of every reply, also those since replaced
    failed_usages: list[Usage] = field(default_factory=list)
    _offsets: dict[str, int] = field(default_factory=dict)  # in the file, of each entry that is shortened

    def add(self, entry: Entry, offset: int) -> None:
        if entry.usage:
            self.usages.append(entry.usage)
        if entry.failed_usage:
            self.failed_usages.append(entry.failed_usage)
        earlier = self.latest.get(entry.request_id)
        if not entry.is_reply and earlier and earlier.is_reply and earlier.answer_hash == entry.answer_hash:
            return  # a failure replaces only a failure or an outdated judgement
        self._offsets.pop(entry.request_id, None)
        texts = {"response": entry.response, "reasoning": entry.reasoning}
        if starts := {
            key: text[:KEPT_CHARACTERS] for key, text in texts.items() if text and len(text) > KEPT_CHARACTERS
        }:
            self._offsets[entry.request_id] = offset
            entry = msgspec.structs.replace(entry, **starts)
        self.latest[entry.request_id] = entry

    def whole_entry(self, request_id: str) -> Entry:
        if request_id not in self._offsets:
            return self.latest[request_id]
        with self.path.open("rb") as file:
            file.seek(self._offsets[request_id])
            entry = _decode(self.path, file.readline())
        if entry is None or entry.request_id != request_id:
            raise InputError(f"{self.path} was rewritten while it was being read. Run the command again.")
        return entry

    @property
    def replies(self) -> list[Entry]:
        return [entry for entry in self.latest.values() if entry.is_reply]

    @property
    def results(self) -> Mapping[str, Reply | Failure]:
        return _Results(self)

    def judgements_of(self, answers: Mapping[str, Reply | Failure]) -> dict[str, list[Entry]]:
        """By sample id. A judgement is outdated once its answer is replaced, as a cut-off one may be."""
        judgements = defaultdict(list)
        for entry in self.latest.values():
            answer = answers.get(entry.sample_id)
            if isinstance(answer, Reply) and entry.answer_hash == answer_hash(answer):
                judgements[entry.sample_id].append(self.whole_entry(entry.request_id))
        return judgements

    def has_final_reply(self, request_id: str, max_tokens: int | None) -> bool:
        return request_id in self.latest and self.latest[request_id].is_final(max_tokens)


@dataclass(frozen=True, slots=True, eq=False)
class _Results(Mapping[str, Reply | Failure]):
    """A history's results by request id, each read when it is looked up."""

    history: History

    def __getitem__(self, request_id: str) -> Reply | Failure:
        return self.history.whole_entry(request_id).result

    def __iter__(self) -> Iterator[str]:
        return iter(self.history.latest)

    def __len__(self) -> int:
        return len(self.history.latest)


class Journal:
    """A response log and its history. One process at a time may append."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = History(path)
        for entry, offset in _read_entries(path):
            self.history.add(entry, offset)
        self._whole = False  # whether the file is known to end with a whole line
        self._synced = monotonic()

    def append(self, entry: Entry) -> None:
        if not self._whole:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            _repair_last_line(self.path)
        self._whole = False  # a full disk can leave a partial line
        with self.path.open("ab") as file:
            offset = file.tell()
            file.write(msgspec.json.encode(entry) + b"\n")
            if monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = monotonic()
        self._whole = True
        self.history.add(entry, offset)


class _Versioned(msgspec.Struct):
    format_version: int = FORMAT_VERSION


def _read_entries(path: Path) -> Iterator[tuple[Entry, int]]:
    """Each entry with its offset. A damaged line is skipped, so that the replies around it stay readable."""
    if not path.exists():
        return
    damaged, any_read, offset = [], False, 0
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if entry := _decode(path, line):
                any_read = True
                yield entry, offset
            elif line.strip() and not _may_be_partial(line):
                damaged.append(number)
            offset += len(line)
    if damaged and not any_read:  # another program rewrote the file, and a resume would pay for it again
        raise InputError(
            f"{path}: no line of this response log can be read. Save it as JSON Lines in UTF-8, "
            "with LF or CRLF line ends; or move it away to have its requests sent again."
        )
    for number in damaged:
        notify(f"{path}, line {number}: damaged, so its request counts as unanswered.")


def _may_be_partial(line: bytes) -> bool:
    """Whether a crash could have left it: the start of one entry, or zeros, without a line end."""
    return line.lstrip(b"\0")[:1] in (b"", b"{") and b"\n" not in line and b"\r" not in line


def _decode(path: Path, line: bytes) -> Entry | None:
    line = line.removeprefix(codecs.BOM_UTF8).lstrip(b"\0")  # a power cut can leave zeros before a line
    try:
        version = msgspec.json.decode(line, type=_Versioned, strict=False).format_version
        check_version(path, version, FORMAT_VERSION)
        return msgspec.json.decode(line, type=Entry, strict=False)  # a data frame writes 12 as 12.0
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _repair_last_line(path: Path) -> None:
    """Remove a partial last line that a crash left. Any other last line gets its line end."""
    with path.open("a+b") as file:
        file.seek(0)
        last = b"".join(deque(file, maxlen=1))
        if last.endswith(b"\n") or not last:
            return
        if _may_be_partial(last) and not _decode(path, last):
            file.truncate(file.tell() - len(last))
        else:
            file.write(b"\n")
