import asyncio
import gc
import multiprocessing
import time

import pytest

from _chartbench.runners.event_loop import Driver


def drive(work):
    Driver(work, on_abort=lambda: None).run()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_thread_still_wakes_the_loop_after_a_forked_child_has_dropped_its_copy():
    """As when a DataLoader starts its workers between two runs."""
    woken = []

    async def wait_for_a_thread():
        async with asyncio.timeout(20):
            woken.append(await asyncio.to_thread(lambda: time.sleep(0.05) or "by the thread"))

    drive(asyncio.sleep(0))
    child = multiprocessing.get_context("fork").Process(target=gc.collect)
    child.start()
    child.join()

    drive(wait_for_a_thread())

    assert woken == ["by the thread"]
