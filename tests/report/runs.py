"""Run folders written directly, with the replies of scripted readers."""

import json
import re
from random import Random

from _chartbench.analysis.read.report import read_report
from _chartbench.dataset.row import row_fields
from _chartbench.io.writing import write_json_lines
from _chartbench.runners.store.config import ModelConfig, RunConfig, write_config
from _chartbench.runners.store.folder import ANSWERS, TRUTH, model_key, repeat_folder
from _chartbench.runners.store.journal import Entry
from _chartbench.runners.store.load import open_run
from _chartbench.runners.tasks.options import TaskOptions
from tests.analysis.charts import axis, chart, read

TYPES = ("bar_v", "line", "pie", "heatmap", "box", "radar")


def tagged_rows(count, seed=0):
    """Charts without images. As in real sets, log scales go with line charts and with the hardest tier."""
    random = Random(seed)
    rows = []
    for number in range(count):
        chart_type = TYPES[number % len(TYPES)]
        is_log = random.random() < {"line": 0.6, "bar_v": 0.2}.get(chart_type, 0)
        rows.append(
            chart(
                [[round(random.uniform(20, 100), 1) for _ in range(4)]],
                axis(0, 100),
                sample_id=f"cb_{number:04}",
                fingerprint=f"{seed}-{number}",
                chart_type=chart_type,
                difficulty_tier="L4" if is_log else random.choice(["L1", "L2", "L3", "L4"]),
                annotation_mode=random.choice(["labeled", "partial", "unlabeled"]),
                theme_domain=random.choice(["energy", "finance", "health", "sport"]),
                axis_scale="log" if is_log else "linear",
                semantic_risk_tags=["log_scale"] * is_log,
                perceptual_tags=[tag for tag in ("blur", "noise") if random.random() < 0.15],
            )
        )
    return rows


def exact(row):
    return row.values


def off_by(factor, where=lambda row: True):
    return lambda row: [[value * factor if where(row) else value for value in each] for each in row.values]


def right_at_the_top(count):
    """Right on every rung but a ladder's last, and there on `count` of the 10 charts."""
    return off_by(9, lambda row: row.size == 256 and int(row.sample_id[-1]) >= count)


def scored(rows, reader):
    outcomes = [read(row, reader(row)) for row in rows]
    return outcomes, read_report(outcomes)


def write_run(folder, rows, readers, *, repeats=1, model=None, **options):
    """A reader gives a matrix, a raw reply, the fields of a stored line, or None for no request at all."""
    models = [ModelConfig(name=name, repeats=repeats, **{"settings": {}} | (model or {})) for name in readers]
    config = RunConfig(
        command="chartbench-e run",
        date="2026-01-02T03:04:05+00:00",
        versions={"python": "3.11"},
        run_id=folder.name,
        task="read",
        options=TaskOptions(**options),
        models=models,
    )
    write_config(folder, config)
    write_json_lines(folder / TRUTH, map(row_fields, rows))
    for name, reader in readers.items():
        for repeat in range(1, repeats + 1):
            lines = [_line(name, row, reply) for row in rows if (reply := reader(row)) is not None]
            write_json_lines(repeat_folder(folder, model_key(name), repeat) / ANSWERS, lines)
    return open_run(folder)


def charts_in(page):
    return json.loads(re.search(r'<script type="application/json" id="charts">(.*?)</script>', page, re.S)[1])


def _line(name, row, reply):
    if isinstance(reply, list):
        reply = json.dumps({"values": reply})
    fields = reply if isinstance(reply, dict) else {"response": reply}
    return Entry(sample_id=row.sample_id, request_id=row.sample_id, model=name, **fields)
