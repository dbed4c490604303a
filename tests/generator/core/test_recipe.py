import subprocess
import sys

import pytest

from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.recipe import CHART_TYPES, PROBES, CoreRecipe
from _chartbench.generator.samples import make_rows

# As another suite might: a member before the first of each shared enum, a colour ramp, and a field in Font.
WITH_ADDITIONS = r"""
import re, sys
from importlib.machinery import SourceFileLoader

def get_code(loader, name, original=SourceFileLoader.get_code):
    if not re.match(r"_chartbench\.(dataset\.taxonomy|generator\.drawing)", name):
        return original(loader, name)
    source = re.sub(r"(class \w+\(StrEnum\):\n)", r'\1    ADDED = "added"\n', loader.get_source(name))
    source = source.replace("RAMPS = {", "RAMPS = {'added': '#000000 #ffffff',")
    source = source.replace("    monospace: bool = False", "    monospace: bool = False\n    added: int = 0")
    return compile(source, loader.path, "exec")

SourceFileLoader.get_code = get_code
from _chartbench.dataset.taxonomy import ChartType, Split
from _chartbench.generator.drawing import colors, fonts
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows

assert ChartType.ADDED and colors.RAMPS["added"] and fonts.SANS.added == 0
for probe, count in ((None, 36), ("pairs", 2), ("versions", 2), ("match", 2)):
    for index in range(count):
        print(*(row.fingerprint for row in make_rows(make_recipe(probe=probe), Split.TEST, index)))
"""


def test_every_chart_type_of_core_has_a_kind():
    assert tuple(KINDS) == CHART_TYPES


@pytest.mark.slow
def test_additions_to_what_suites_share_change_no_chart_of_core():
    printed = subprocess.check_output([sys.executable, "-c", WITH_ADDITIONS], text=True)
    places = [(probe, index) for probe in (None, *PROBES) for index in range(2 if probe else 36)]
    rows = [row for probe, index in places for row in make_rows(CoreRecipe(probe=probe), Split.TEST, index)]
    assert printed.split() == [row.fingerprint for row in rows]
