"""`chartbench_e.run` in a real IPython kernel."""

import sys
from pathlib import Path

import pytest
from jupyter_client import KernelManager

pytestmark = pytest.mark.slow

SETUP = """
import asyncio, sys, threading, time
sys.path.insert(0, {clone!r})
import chartbench_e
from tests.runners.bench import read_truly

def run(models, **flags):
    return chartbench_e.run(models, {index!r}, out={out!r}, run_id="trial", **flags)
"""


@pytest.fixture
def cell(bench):
    """Runs a cell and returns its last output. It presses stop whenever the cell prints `stop now`."""
    manager = KernelManager(connection_file=str(bench.root / "kernel.json"))
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=bench.root)
    client = manager.client()

    def execute(code):
        outputs = []

        def on_output(message):
            if message["msg_type"] in ("execute_result", "error"):
                outputs.append(message["content"])
            elif "stop now" in message["content"].get("text", ""):
                manager.interrupt_kernel()

        client.execute_interactive(code, output_hook=on_output, stop_on_error=False, timeout=120)
        return outputs[-1] if outputs else None

    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        clone, out = Path(__file__).parents[2], bench.folder.parent
        assert execute(SETUP.format(clone=str(clone), index=str(bench.index), out=str(out))) is None
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_notebook_is_interrupted_resumes_and_shows_a_table(bench, cell):
    stopped = cell("""
def plain(image, prompt):
    assert threading.current_thread() is threading.main_thread()
    if image.getpixel((0, 0))[0] == 3:
        print("stop now", flush=True)
        time.sleep(1000)
    return read_truly(image, prompt)

run(plain)
""")
    assert (stopped["ename"], len(bench.response_log(model="plain"))) == ("KeyboardInterrupt", 2)

    stopped = cell("""
async def hanging(image, prompt):
    if image.getpixel((0, 0))[0] == 2:
        for press in range(2):
            print("stop now", flush=True)
            await asyncio.sleep(1)
        await asyncio.sleep(1000)
    return read_truly(image, prompt)

run(hanging, max_workers=1)
""")
    assert (stopped["ename"], len(bench.response_log(model="hanging"))) == ("KeyboardInterrupt", 1)

    shown = cell("""
await asyncio.sleep(0)
fixed = lambda *asked: asyncio.sleep(0, read_truly(*asked))
run({"plain": read_truly, "hanging": fixed, "hosted": "gpt-5.2"})
""")["data"]
    for name in ("plain", "hanging", "hosted"):
        assert f"{name}</td><td>100.0</td>" in shown["text/html"]
        assert name in shown["text/plain"]
