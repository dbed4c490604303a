"""The dataset card: the README whose header tells `datasets` and the Hub where each split lies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from _chartbench.dataset.folder.layout import DATA
from _chartbench.dataset.folder.schema import arrow_schema, card_features
from _chartbench.dataset.folder.summary import Origin, Summary
from _chartbench.dataset.suites import find_suite
from _chartbench.dataset.taxonomy import ChallengeLevel
from _chartbench.errors import InputError

_INTRODUCTION = """\
# ChartBench-E

Charts with the numbers that they show, to measure how well a vision-language model reads them.
Show a model a row's `image` with its `prompt`, and compare the reply with `values`: a matrix with a row for
each of `series_names` and a column for each of `categories`. The other columns say what makes the chart hard.
"""

_USE = """\
```python
import chartbench_e
import datasets

charts = {loader}
replies = [ask_your_model(chart["image"], chart["prompt"]) for chart in charts]
{scoring}
```
"""

_SCORE = 'print(chartbench_e.score(replies, charts["values"]))'
_SCORE_WITH_MARGINS = 'print(chartbench_e.analyze(replies, charts)["oa"])  # uses `margins`'

_USE_OF_MATCH = """\
These rows are multiple-choice questions about the charts, and `answer` is the right letter.

```sh
chartbench-e run --data {address} --models YOUR_MODEL --run-eval
```
"""

_GENERATED = """\
Generated charts are synthetic: their titles and numbers describe nothing real. Their licence is Apache-2.0.
With the same generator version, a config's command gives the same values on any machine; the images
are the same bytes where the library versions are the same too.
"""

_FROM_TABLES = "Charts drawn from tables show their numbers, which keep the licence of their source.\n"
_IMPORTED = "Imported charts keep the licence of their source.\n"


def card_text(configs: Mapping[Path, Summary], *, address: str) -> str:
    """The card for built folders, by their places beside it. Users open them at `address`."""
    summaries = sorted(configs.items(), key=lambda item: _rank(item[1]))
    first = summaries[0][1]
    licences = dict.fromkeys(_licence(summary.origin) for _, summary in summaries)
    header: dict[str, Any] = {
        "pretty_name": "ChartBench-E",
        "license": "apache-2.0" if list(licences) == [_GENERATED] else "other",
        "task_categories": ["image-text-to-text"],
        "tags": ["charts", "benchmark"],
        "configs": [_config(place, summary, default=summary is first) for place, summary in summaries],
        "dataset_info": [_dataset_info(summary) for _, summary in summaries],
    }
    sections = [
        _INTRODUCTION,
        _example(first, address),
        *(_section(summary) for _, summary in summaries),
        "## Licence and origin\n",
        *(text for text in (_GENERATED, _FROM_TABLES, _IMPORTED) if text in licences),
    ]
    return _card(header, "\n".join(sections))


def unfinished_card() -> str:
    """A card that names a missing file, so that `datasets` fails instead of loading a partial build."""
    return _card(
        {"configs": [{"config_name": "default", "data_files": "this-build-is-unfinished.parquet"}]},
        "This build is unfinished. Run the same command again to finish it.\n",
    )


def read_configs(card: Path) -> dict[str, dict[str, list[str]]]:
    """The file patterns of each split of each config, with the default config first."""
    text = card.read_text(encoding="utf-8-sig", errors="replace") if card.is_file() else ""
    if not text.startswith("---"):
        return {}
    try:
        configs = yaml.safe_load(text[3:].partition("\n---")[0]).get("configs", [])
        configs = sorted(configs, key=lambda config: not config.get("default"))
        return {config["config_name"]: _patterns(config["data_files"]) for config in configs}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise InputError(
            f"{card}: the header does not list `configs`, each with `data_files` by `split` and `path`. "
            "Fix the card, or give one Parquet file."
        ) from None


def _patterns(data_files: list[dict[str, Any]]) -> dict[str, list[str]]:
    paths = {files["split"]: files["path"] for files in data_files}
    return {split: [path] if isinstance(path, str) else path for split, path in paths.items()}


def _licence(origin: Origin) -> str:
    if origin.command is None:
        return _IMPORTED
    return _FROM_TABLES if origin.options.get("tables") else _GENERATED


def _rank(summary: Summary) -> tuple[bool, str]:
    return summary.origin.name != ChallengeLevel.STANDARD, summary.origin.name


def _config(place: Path, summary: Summary, *, default: bool) -> dict[str, Any]:
    return {
        "config_name": summary.origin.name,
        **({"default": True} if default else {}),
        # `datasets` keys its cache on a folder's name and this header: without the fingerprint,
        # it could serve the rows of another build of the same name.
        "description": f"truth fingerprint {summary.truth_fingerprint}",
        "data_files": [
            {"split": split, "path": (place / DATA / f"{split}-*.parquet").as_posix()}
            for split in summary.splits
        ],
    }


def _dataset_info(summary: Summary) -> dict[str, Any]:
    return {
        "config_name": summary.origin.name,
        "features": card_features(arrow_schema(find_suite(summary.origin.suite), summary.fields)),
        # `datasets` checks the counts, so it notices a lost file. It insists on a size too, and 0 is unknown.
        "splits": [
            {"name": split, "num_bytes": 0, "num_examples": count} for split, count in summary.splits.items()
        ],
    }


def _example(summary: Summary, address: str) -> str:
    if "answer" in summary.fields:
        return _USE_OF_MATCH.format(address=address)
    scoring = _SCORE_WITH_MARGINS if "margins" in summary.fields else _SCORE
    return _USE.format(loader=_loader(summary, address), scoring=scoring)


def _loader(summary: Summary, address: str) -> str:
    split = "test" if "test" in summary.splits else next(iter(summary.splits))
    if summary.origin.format.has_parquet:
        return f'datasets.load_dataset("{address}", "{summary.origin.name}", split="{split}")'
    return f'chartbench_e.load(data_dir="{address}", split="{split}")  # this folder has no Parquet copy'


def _section(summary: Summary) -> str:
    origin = summary.origin
    facts = {
        "Rows": ", ".join(f"{split} {count:,}" for split, count in summary.splits.items()),
        "Suite": origin.suite if origin.command else None,
        "Seed": origin.options.get("seed"),
        "Generator version": origin.options.get("generator_version"),
        "A subset: the rows listed in": origin.options.get("subset"),
        "Truth fingerprint": f"`{summary.truth_fingerprint}`",
        "Made with": ", ".join(f"{name} {version}" for name, version in summary.libraries.items()),
    }
    lines = [f"## Config `{origin.name}`", ""]
    lines += [f"- {name}: {fact}" for name, fact in facts.items() if fact is not None]
    if origin.command:
        lines += [
            "",
            f"To rebuild {'the whole set' if 'subset' in origin.options else 'it'}:",
            "",
            "```sh",
            origin.command,
            "```",
        ]
    return "\n".join(lines) + "\n"


def _card(header: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}"
