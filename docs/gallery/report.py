"""Make the README's picture of a report: the top of the page beside its browser of charts.

python docs/gallery/report.py RUN [--out FILE] [--show "chart=cb_0000007&model=NAME"]

It needs Playwright, and Chromium on the PATH or from `playwright install chromium`.
"""

import argparse
import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from _chartbench.io.writing import write_pieces
from _chartbench.report.html.page import render_page
from _chartbench.report.leaderboard import rank_models
from _chartbench.runners.store.load import open_run

_WIDTH, _HEIGHT = 1000, 1100  # of each half
_GUTTER = 8


def screenshots(addresses: list[str]) -> list[Image.Image]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        images = []
        for address in addresses:
            with browser.new_page(viewport={"width": _WIDTH, "height": _HEIGHT}) as page:
                page.goto(address)
                images.append(Image.open(BytesIO(page.screenshot())))
        return images


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path, help="A run folder. It is left as it is.")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("report.webp"))
    parser.add_argument("--show", default="", help="What follows `#browser?` in the address of a chart.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        write_pieces(page, render_page(rank_models([open_run(arguments.run)])))
        halves = screenshots([page.as_uri(), f"{page.as_uri()}#browser?{arguments.show}"])
    picture = Image.new("RGB", (2 * _WIDTH + 3 * _GUTTER, _HEIGHT + 2 * _GUTTER), "#d0d4da")
    for index, half in enumerate(halves):
        picture.paste(half, (_GUTTER + index * (_WIDTH + _GUTTER), _GUTTER))
    picture.save(arguments.out, quality=85)


if __name__ == "__main__":
    main()
