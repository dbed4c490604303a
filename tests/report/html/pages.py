"""Writing a report, and opening it in Chromium."""

from contextlib import contextmanager

from _chartbench.report.writing import write_reports
from tests.report.runs import write_run

MARKUP = '</script><!--<script><b id="injected">{{ 7 * 7 }}</b> &amp; "\u2028?#%41+=\''


@contextmanager
def opened(chromium, folder, state="", *, name="report.html", **options):
    """Fails if the page raises an error, or asks for anything but itself."""
    address, faults = (folder / name).as_uri(), []
    with chromium.new_page(
        offline=True, permissions=["clipboard-read", "clipboard-write"], **options
    ) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.split("#")[0] == address or faults.append(request.url))
        page.goto(address + state)
        yield page
    assert faults == []


def reported(folder, rows, readers, **options):
    write_reports([write_run(folder, rows, readers, **options)], folder)
    return folder


def choose(page, **filters):
    for name, value in filters.items():
        page.select_option(f"[name={name}]", value)


def shown_id(page):
    return page.locator(".tags span").first.text_content()
