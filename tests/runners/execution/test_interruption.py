"""What real processes leave behind when they are killed, interrupted or out of room."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.runners.loopback import completion

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits"),
]


@pytest.fixture
def gate(bench):
    """The server answers two requests, and holds the rest until this is set."""
    opened = threading.Event()

    def respond(received):
        if received.number > 2:
            opened.wait()
        return bench.truth(received)

    bench.server.respond = respond
    yield opened
    opened.set()


def read_until(process, words):
    assert any(words in line for line in process.stderr)


def finish(bench):
    """Resume, and give the number of requests that it took."""
    bench.server.respond = bench.truth
    assert bench.run("--run-eval").code == 0
    assert bench.report()["oa"] == 1
    return len(bench.asked)


def test_a_second_process_is_refused_and_a_kill_repeats_only_what_was_in_flight(bench, gate, cli):
    with bench.process("--max-workers", 2) as process:
        bench.server.wait_for(4)
        second = cli(*bench.arguments())
        process.kill()

    assert (second.code, len(bench.asked)) == (2, 4)
    assert "another process" in second.stderr
    assert finish(bench) == 4


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_keeps_the_replies_in_flight(bench, gate, name):
    with bench.process("--max-workers", 2) as process:
        bench.server.wait_for(4)
        process.send_signal(getattr(signal, name))
        read_until(process, "Stopping")
        gate.set()
        rest = process.stderr.read()
        assert process.wait() == 130

    assert "2 not asked" in rest
    assert "Traceback" not in rest
    assert finish(bench) == 2


def test_a_closed_terminal_keeps_the_replies_in_flight(bench, gate):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "_chartbench", *bench.arguments("--max-workers", 2)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as process:
        bench.server.wait_for(4)
        os.close(ours)
        os.close(theirs)
        for _ in range(2):  # from the system, and from the shell
            process.send_signal(signal.SIGHUP)
            time.sleep(0.3)
        gate.set()

    assert (process.returncode, len(bench.response_log())) == (130, 4)


def test_under_nohup_a_hangup_stops_nothing(bench, gate):
    with bench.process(
        "--max-workers", 2, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as process:
        bench.server.wait_for(4)
        process.send_signal(signal.SIGHUP)
        gate.set()
        assert process.wait() == 0


def test_a_second_ctrl_c_does_not_wait(bench, gate):
    with bench.process("--max-workers", 2) as process:
        bench.server.wait_for(4)
        process.send_signal(signal.SIGINT)
        read_until(process, "Stopping")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130

    assert finish(bench) == 4


def test_a_full_disk_stops_the_spending_and_says_how_to_resume(bench):
    import resource

    def leave_room_for_two_and_a_half_replies():
        resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000))

    bench.server.respond = lambda received: completion(f"{bench.row(received)['values']}{' ' * 10_000}")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    with bench.process(
        "--max-workers", 1, preexec_fn=leave_room_for_two_and_a_half_replies, env=environment
    ) as process:
        told = process.stderr.read()
        assert process.wait() == 2

    assert "resume with" in told.splitlines()[-1]
    assert len(bench.asked) == 3
    assert finish(bench) == 4
    assert len(bench.response_log()) == 6
