"""The table of ladders. Each has a file, with its rungs, sampler, drawing and audit reader."""

from _chartbench.dataset.taxonomy import Ladder
from _chartbench.generator.capacity.chart import Chart
from _chartbench.generator.capacity.ladders.heatmap import Heatmap
from _chartbench.generator.capacity.ladders.panels import Panels
from _chartbench.generator.capacity.ladders.search import Search
from _chartbench.generator.capacity.ladders.series import Series
from _chartbench.generator.capacity.ladders.stack import Stack
from _chartbench.generator.capacity.ladders.trace import Trace

LADDERS: dict[Ladder, type[Chart]] = {
    Ladder.SERIES: Series,
    Ladder.HEATMAP: Heatmap,
    Ladder.STACK: Stack,
    Ladder.PANELS: Panels,
    Ladder.SEARCH: Search,
    Ladder.TRACE: Trace,
}
