import asyncio
import multiprocessing
import signal
import sqlite3
import threading
import time
from contextlib import closing, suppress
from functools import partial

import pytest
from PIL import Image

from _chartbench.runners.contract import Request
from _chartbench.runners.models.function import _arguments
from chartbench_e import batched
from tests.runners.bench import read_truly


@pytest.fixture(params=["script", "running loop"])
def call(request, bench):
    """`bench.call`, from a script and from a coroutine."""

    async def in_loop(*arguments, **flags):
        return bench.call(*arguments, **flags)

    if request.param == "script":
        return bench.call
    return lambda *arguments, **flags: asyncio.run(in_loop(*arguments, **flags))


def number_of(image):
    return image.getpixel((0, 0))[0]


def test_a_plain_function_runs_in_the_callers_thread(call):
    with closing(sqlite3.connect(":memory:")) as database:  # refuses any other thread
        run = call(lambda *asked: database.execute("select ?", [read_truly(*asked)]).fetchone()[0])

    assert run.scores["lambda"]["oa"] == 1


def test_a_plain_function_may_run_an_event_loop_of_its_own(bench):
    run = bench.call(lambda *asked: asyncio.run(asyncio.sleep(0, read_truly(*asked))))

    assert run.scores["lambda"]["oa"] == 1


class Client:
    def __init__(self, most=100):
        self.semaphore, self.in_flight, self.most_in_flight = asyncio.Semaphore(most), 0, 0

    async def __call__(self, image, prompt):
        self.thread = threading.current_thread()
        async with self.semaphore:
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            await asyncio.sleep(0.05)
            self.in_flight -= 1
        return read_truly(image, prompt)


def test_an_async_function_has_max_workers_calls_in_flight(call):
    run = call(partial(client := Client()), max_workers=3)

    assert ([scores["oa"] for scores in run.scores.values()], client.most_in_flight) == ([1], 3)


def test_an_async_function_runs_in_the_thread_of_a_script(bench):
    bench.call(client := Client())

    assert client.thread is threading.current_thread()


def test_an_async_functions_semaphore_still_works_in_the_next_run(call):
    client = Client(most=2)
    call({"first": client})

    assert call({"second": client}).scores["second"]["oa"] == 1


def test_a_client_of_another_event_loop_fails_with_a_remedy(bench):
    async def use_elsewhere():
        await asyncio.gather(*(client(Image.new("RGB", (1, 1)), "") for _ in range(2)))

    client = Client(most=1)
    asyncio.run(use_elsewhere())

    assert "Give the function a new client" in bench.call(client).missing[0]


def test_a_batched_method_gets_its_object(bench):
    class Reader:
        @batched
        def ask(self, images, prompts):
            return list(map(read_truly, images, prompts))

    assert bench.call(Reader().ask).scores["ask"]["oa"] == 1


def test_an_async_call_that_takes_too_long_fails(bench):
    run = bench.call(lambda image, prompt: asyncio.sleep(60), timeout_seconds=0.01)

    assert "6 failed. Most often: TimeoutError" in run.missing[0]


@pytest.mark.parametrize("wrap", [list, iter, partial(asyncio.sleep, 0)], ids=["list", "iterator", "async"])
def test_a_batched_function_gets_lists_of_batch_size(bench, wrap):
    sizes = []

    @batched
    def ask(images, prompts):
        sizes.append(len(images))
        return wrap(list(map(read_truly, images, prompts)))

    assert (bench.call(ask, batch_size=4).scores["ask"]["oa"], sizes) == (1, [4, 2])


def fail_on_three(image, prompt):
    if number_of(image) == 3:
        raise StopIteration("three")  # the one exception that a future cannot carry
    return read_truly(image, prompt)


@pytest.mark.parametrize(
    "ask",
    [fail_on_three, batched(lambda *lists: [fail_on_three(*each) for each in zip(*lists, strict=True)])],
)
def test_an_exception_fails_only_its_request_which_a_resume_asks_again(bench, ask):
    scores = bench.call({"f": ask}).scores["f"]
    assert (scores["complete"], scores["status_counts"]["request_failed"]) == (False, 1)

    assert bench.call({"f": read_truly}).scores["f"]["complete"]
    assert [(line["sample_id"], line.get("error")) for line in bench.response_log(model="f")][2::4] == [
        ("cb_3", "StopIteration: three"),
        ("cb_3", None),
    ]


@pytest.mark.parametrize(("wrap", "calls"), [(partial, 8), (batched, 1 + 8)])
def test_a_function_that_always_raises_stops_early_and_shows_its_traceback(bench, capsys, wrap, calls):
    made = []

    def broken(image, prompt):
        made.append(image)
        return {}["my_key"]

    run = bench.call({"broken": wrap(broken), "sound": read_truly}, repeats=10)

    assert (len(made), run.scores["sound"]["oa"]) == (calls, 1)
    assert capsys.readouterr().err.count('return {}["my_key"]') == 1
    assert "8 requests in a row failed. KeyError: 'my_key'" in repr(run)


def test_a_resume_sends_failed_requests_last(bench):
    calls = iter(range(100))
    bench.call({"f": lambda image, prompt: 1 / 0}, repeats=2)  # 8 fail, and 4 are not asked

    bench.call({"f": lambda image, prompt: "" if next(calls) < 4 else 1 / 0}, repeats=2)

    assert [
        line["sample_id"] for line in bench.response_log(model="f", repeat=2) if not line.get("error")
    ] == [f"cb_{number}" for number in (3, 4, 5, 6)]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda image, prompt: None, "returned None"),
        (lambda image, prompt: [[10, 20]], "of type list"),
        (lambda image, prompt: b"[[10, 20]]", "of type bytes"),
        (batched(lambda images, prompts: "sixsix"), "of type str"),
        (batched(lambda images, prompts: [""] * 5), "5 replies for 6 prompts"),
        (batched(lambda images, prompts: [{"text": ""}] * 6), "of type dict"),
    ],
)
def test_anything_but_text_is_a_failed_request_and_not_a_wrong_answer(bench, ask, message):
    run = bench.call(ask)

    assert run.scores["lambda"]["status_counts"]["request_failed"] == 6
    assert message in run.missing[0]


def test_a_reply_with_half_a_surrogate_pair_is_kept(bench):
    assert bench.call(lambda *asked: read_truly(*asked) + "\ud83d").scores["lambda"]["oa"] == 1


def raise_interrupt():
    raise KeyboardInterrupt


def swallow_interrupt():
    with suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    "interrupt", [partial(signal.raise_signal, signal.SIGINT), raise_interrupt, swallow_interrupt]
)
def test_an_interrupt_keeps_the_replies_so_far_and_stops_the_caller(bench, call, interrupt):
    def ask(image, prompt):
        return read_truly(image, prompt) if number_of(image) < 3 else interrupt() or "partial"

    with pytest.raises(KeyboardInterrupt):
        call([ask, lambda image, prompt: pytest.fail("the next model was started")])

    assert [line["sample_id"] for line in bench.response_log(model="ask")] == ["cb_1", "cb_2"]
    assert (bench.folder / "report.html").is_file()
    assert call({"ask": read_truly}).scores["ask"]["oa"] == 1


@pytest.mark.parametrize("is_async", [False, True])
def test_a_function_that_exits_ends_the_program_and_frees_the_folder(call, is_async):
    def leave(image, prompt):
        raise SystemExit(7)

    async def leave_later(image, prompt):
        leave(image, prompt)

    with pytest.raises(SystemExit, match="7"):
        call({"f": leave_later if is_async else leave})

    assert call({"f": read_truly}).scores["f"]["oa"] == 1


def test_several_images_come_as_a_list_with_marks_in_the_prompt_and_none_as_none(tmp_path):
    Image.new("RGB", (3, 2)).save(path := tmp_path / "chart.png")

    images, prompt = _arguments(Request("", ("A) ", path, "\nB) ", path, "\nWhich?")))

    assert ([image.size for image in images], prompt) == ([(3, 2)] * 2, "A) <image>\nB) <image>\nWhich?")
    assert _arguments(Request("", ("Which?",))) == (None, "Which?")


def test_a_cancellation_inside_the_function_fails_only_its_request(bench):
    async def ask(image, prompt):
        if image.getpixel((0, 0))[0] == 2:
            raise asyncio.CancelledError
        return read_truly(image, prompt)

    counts = bench.call(ask, max_workers=1).scores["ask"]["status_counts"]

    assert (counts["ok"], counts["request_failed"]) == (5, 1)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_process_that_a_function_forks_can_be_terminated(bench):
    """As `with multiprocessing.Pool()` does to its workers, before it waits for them."""
    context, exit_codes = multiprocessing.get_context("fork"), []
    started = context.Event()

    def with_a_helper(image, prompt):
        helper = context.Process(target=lambda: started.set() or time.sleep(10))
        helper.start()
        started.wait()
        helper.terminate()
        helper.join()
        exit_codes.append(helper.exitcode)
        return read_truly(image, prompt)

    run = bench.call(with_a_helper, max_samples=1)

    assert (exit_codes, run.scores["with_a_helper"]["oa"]) == ([-signal.SIGTERM], 1)
