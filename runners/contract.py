"""The contract between tasks and models: requests, replies, and the `Task` and `Model` protocols."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar

import msgspec

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.presentation import Presentation
from _chartbench.metric.matrix import Status
from _chartbench.runners.options import Decoding

JUDGE_TOKENS = 512  # a verdict takes one, but some judges explain first

Part = str | Path  # text, or an image file, which is read only when it is sent
_Price = Annotated[float, msgspec.Meta(ge=0, le=1e6)]  # the bound keeps out infinity

SOURCE = "source"  # a setting of the models that only Python can name: what the name stands for
KEPT_CHARACTERS = 200  # of a text that has been scored. Long reasoning would otherwise fill the memory


@dataclass(frozen=True, slots=True)
class Example:
    """A solved question, shown before the real one."""

    parts: tuple[Part, ...]
    answer: str


@dataclass(frozen=True, slots=True)
class Request:
    id: str
    parts: tuple[Part, ...]
    max_tokens: int | None = None  # what the answer alone needs; a model that reasons allows itself more
    schema: Mapping[str, Any] | None = None  # the answer's JSON schema, for models that can enforce one
    is_table: bool = False  # the reply will be a table with the model's own labels
    option_order: str | None = None  # of shuffled options; logged, since the reply's letter depends on it
    examples: tuple[Example, ...] = ()
    repeat: int = 1  # seeds a local model's sampling

    def turns(self, system_prompt: str | None = None) -> list[tuple[str, tuple[Part, ...]]]:
        """The conversation that ends in this question, as roles and their parts."""
        turns: list[tuple[str, tuple[Part, ...]]] = [("system", (system_prompt,))] if system_prompt else []
        for example in self.examples:
            turns += [("user", example.parts), ("assistant", (example.answer,))]
        return [*turns, ("user", self.parts)]


class Finish(StrEnum):
    STOP = auto()
    LENGTH = auto()
    REFUSAL = auto()


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0  # reasoning included
    reasoning_tokens: int = 0


class Prices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: _Price
    output: _Price

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    text: str
    is_table: bool = False  # a table with the model's own labels, to be aligned by name
    reasoning: str | None = None
    finish_reason: Finish = Finish.STOP
    provider_finish_reason: str | None = None  # the server's own word
    warning: str | None = None  # something odd about the reply, which the user is told
    usage: Usage | None = None
    latency_seconds: float | None = None
    served_model: str | None = None
    image_size: tuple[int, int] | None = None  # width and height, as a local model's processor showed it
    mock: bool = False

    @property
    def has_only_reasoning(self) -> bool:
        """Whether the answer may be in the reasoning, where it is not scored."""
        has_reasoning = bool(self.reasoning and self.reasoning.strip())
        return self.finish_reason is Finish.STOP and has_reasoning and not self.text.strip()


ONLY_REASONING = "there is reasoning but no answer after it, so the reply counts as wrong."


class Cause(StrEnum):
    """The causes of a transient failure that the run treats in a way of their own."""

    THROTTLED = auto()  # a rate limit
    UNAVAILABLE = auto()  # the server says that it is down or overloaded
    NO_CONNECTION = auto()
    TIMEOUT = auto()  # the request may be billed all the same


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that got no reply. It is never scored as an answer, and a resumed run asks again."""

    message: str
    fatal: bool = False  # every further request to this model would fail too
    transient: bool = False  # worth another attempt, which the run loop makes
    retry_after: float | None = None  # seconds that the server asked us to wait
    cause: Cause | None = None
    usage: Usage | None = None  # if the server billed the attempt
    provider_finish_reason: str | None = None


class Model(Protocol):
    """Turns requests into replies. It knows nothing of charts."""

    @property
    def batch_size(self) -> int:
        """The most requests that one call of `answer` takes."""

    @property
    def concurrency(self) -> int:
        """How many calls of `answer` may be in flight. Like `batch_size`, it is read after `open`."""

    async def open(self) -> Mapping[str, object]:
        """Load or connect, and return details for `run_config.json`, such as the weights' revision.

        A detail with the name of a setting is that setting's resolved value, and must not change on resume.
        """

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        """One result per request, in order."""

    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedReply(Reply):
    """A reply from a prediction file. Its record may hold an extracted answer, and lack a finish reason."""

    values: object = None  # the extracted answer, of any type, where the task accepts one
    status: Status | None = None  # None: the record does not say whether the reply was cut off


class Script(StrEnum):
    """The two models whose replies the task writes."""

    TRUTH = auto()  # a mock run
    BLIND = auto()  # baseline:blind


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelSpec:
    """A model before it is created. Making one needs no key and loads no weights."""

    name: str
    create: Callable[[], Model]  # raises InputError for a missing key, extra or weights
    settings: dict[str, Any]  # stored, and may not change once the model has replied
    max_tokens: int | None = None  # replaces each request's own limit
    decoding: Decoding = field(default_factory=Decoding)  # the user's options
    identified: bool = True  # whether the settings and details tell it from another model of its name
    script: Script | None = None
    prompt: str | None = None  # replaces the text of each request
    replies_in_tables: bool = False
    note: str | None = None  # shown before a run, such as a retirement
    paid: bool = False  # this and the next two come from its backend and registry entry
    prices: Prices | None = None
    pooled: bool = False

    def limit(self, request: Request) -> int | None:
        """The token limit that is sent with a request."""
        return None if self.script else self.max_tokens or request.max_tokens


@dataclass(frozen=True, slots=True)
class Replies:
    """The model's answer to one item, and the judge's replies about it. None: it was not asked."""

    answer: Reply | Failure | None
    judgements: Mapping[str, Reply | Failure] = field(default_factory=dict)  # by judge request id

    def shortened(self) -> "Replies":
        """The same with only the start of each long text, to be kept after scoring."""
        judgements = {name: _shortened(each) for name, each in self.judgements.items()}
        return Replies(self.answer and _shortened(self.answer), judgements)


def _shortened(result: Reply | Failure) -> Reply | Failure:
    if isinstance(result, Failure) or max(len(result.text), len(result.reasoning or "")) <= KEPT_CHARACTERS:
        return result
    reasoning = result.reasoning and result.reasoning[:KEPT_CHARACTERS]
    return replace(result, text=result.text[:KEPT_CHARACTERS], reasoning=reasoning)


class Item(Protocol):
    """One question with its truth, as a dataclass: a line of `truth_subset.jsonl`."""

    @property
    def sample_id(self) -> str: ...

    @property
    def fingerprint(self) -> str | None:
        """Changes with the question or its answer."""


ItemT = TypeVar("ItemT", bound=Item)
OutcomeT = TypeVar("OutcomeT", bound=Outcome)


class Task(Protocol[ItemT, OutcomeT]):
    """A benchmark, as pure functions. None of them opens an image."""

    @property
    def name(self) -> str: ...

    @property
    def headline(self) -> str:
        """The summary's key for the mean score: "oa" or "accuracy"."""

    @property
    def presentation(self) -> Presentation:
        """How results are shown. `Presentation()` is enough for right and wrong answers."""

    @property
    def truth(self) -> Sequence[ItemT]:
        """The items as they were loaded. With the task's options, they are enough to score a run again."""

    def items(self, repeat: int) -> Sequence[ItemT]:
        """The items as they are shown in one repeat, such as with shuffled options. Repeats count from 1."""

    def request(self, item: ItemT) -> Request:
        """The request for an item. Its id is the item's `sample_id`."""

    def scripted_reply(self, item: ItemT, script: Script) -> str: ...

    def judge_requests(self, item: ItemT, replies: Replies) -> Sequence[Request]:
        """The requests that the judge has yet to answer for this item. Ids are unique within a repeat."""

    def outcome(self, item: ItemT, replies: Replies) -> OutcomeT: ...

    def summary(self, outcomes: Sequence[OutcomeT]) -> dict[str, Any]:
        """The content of `report.json`, for the outcomes of one repeat or of several."""
