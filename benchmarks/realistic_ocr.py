"""Read the tick labels and legends of `realistic` with OCR, box by box, and look for text faults.

pip install rapidocr onnxruntime
python benchmarks/realistic_ocr.py [--charts N] [--seed N] [--misses]

Each box is cut from the final image and set upright. It counts as read if every character is right,
apart from spaces, the case of letters and the form of a character (a raised 2 is a 2).
"""

import argparse
import math
import re
import unicodedata
from collections import defaultdict
from statistics import fmean

import numpy as np
from PIL import Image
from rapidocr import RapidOCR

from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.realistic.renderers.faults import text_faults
from _chartbench.generator.realistic.renderers.page import Role, TextBox
from _chartbench.generator.realistic.samples import Chart, draw
from _chartbench.generator.realistic.specs import make_figure, sample_spec
from _chartbench.generator.realistic.styles.media import project
from _chartbench.generator.realistic.suite import RealisticRecipe

HEIGHT = 48  # of the recognizer's input
PADDING = 2  # page units round a box


def cut_out(chart: Chart, box: TextBox) -> Image.Image:
    top_left, top_right, _, bottom_left = np.array(box.corners)
    width, height = math.dist(top_left, top_right), math.dist(top_left, bottom_left)
    across, down = (top_right - top_left) / width, (bottom_left - top_left) / height
    left, right, top, bottom = -PADDING, width + PADDING, -PADDING, height + PADDING
    corners = [
        top_left + x * across + y * down
        for x, y in ((left, top), (left, bottom), (right, bottom), (right, top))
    ]
    quad = [number for corner in corners for number in project(chart.placement.transform, *corner)]
    size = round(HEIGHT * (right - left) / (bottom - top)), HEIGHT
    return chart.image.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)


def plain(text: str) -> str:
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).replace("−", "-").casefold()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--charts", type=int, default=240)
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--misses", action="store_true", help="print each text that is misread")
    arguments = parser.parse_args()
    ocr = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    results, faulty = defaultdict(list), 0
    for index in range(arguments.charts):
        spec = sample_spec(RealisticRecipe(seed=arguments.seed), Split.TEST, index)
        chart = draw(spec, make_figure(spec))
        if faults := list(text_faults(chart.placement.page)):
            faulty += 1
            print(f"Chart {index + 1}: {'; '.join(faults)}")
        for box in chart.placement.page.texts():
            if box.role is not Role.OTHER:
                read = ocr(cut_out(chart, box), use_det=False, use_cls=False).txts[0]
                is_right = plain(read) == plain(box.text)
                for group in ("all", spec.medium, spec.language, spec.renderer, box.role):
                    results[group].append(is_right)
                if arguments.misses and not is_right:
                    print(f"Chart {index + 1} ({spec.medium}, {spec.style}): {box.text!r} read as {read!r}")
    for group, rights in sorted(results.items()):
        print(f"{group:11}{fmean(rights):7.1%} of {len(rights):,} boxes")
    print(f"{faulty} of {arguments.charts} charts have clipped or colliding text")


if __name__ == "__main__":
    main()
