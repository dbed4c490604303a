"""Merging runs into one leaderboard: the check that they are comparable, and unique model names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.wording import listed, tolerance_text
from _chartbench.errors import InputError, option
from _chartbench.runners.contract import SOURCE
from _chartbench.runners.models.scripted import BASELINE
from _chartbench.runners.store.load import ModelRun, Run

# Runs may differ in these, since that is what experiments compare. The table then says so.
_PROMPT_OPTIONS = ("prompt_mode", "prompts_dir", "blind", "shuffle_options")
_GRADING_OPTIONS = ("judged", "cot_score", "alpha")
_PROMPT_SETTINGS = ("shots", "system_prompt", "min_pixels")  # stored with each model


def check_comparable(runs: Sequence[Run]) -> None:
    first, *others = runs
    for other in others:
        both = f"{first.folder} and {other.folder}"
        if first.task.name != other.task.name:
            raise InputError(
                f"{both} ran different tasks ({first.task.name} and {other.task.name}). Report each alone."
            )
        if difference := _difference_of_charts(first, other):
            raise InputError(
                f"{both} are not on the same charts: {difference}. Run both with the same "
                f"{option('truth_index')} and {option('max_samples')}, or use `chartbench-e compare`, "
                "which pairs the charts they share."
            )
        ours, theirs = (_outcomes(run)[0].rule_keys().get("tolerance") or 0 for run in (first, other))
        if ours != theirs:
            raise InputError(
                f"{both} were scored at tolerances of {tolerance_text(ours)} and {tolerance_text(theirs)}. "
                f"Give {option('tolerance')} to score both at one."
            )


def chosen_models(runs: Sequence[Run], choices: Sequence[str]) -> dict[str, tuple[Run, ModelRun]]:
    """The models by the name of their row: all, or those of `choices`, each NAME or NAME=LABEL."""
    models = {name: (run, model) for name, run, model in _named_models(runs)}
    known = models | _shared_baseline(runs)
    chosen: dict[str, tuple[Run, ModelRun]] = {}
    taken = set()
    for choice in choices:
        # A name may itself hold "=", as lr=1e-4 does, so the longest one that fits is meant.
        name = max((name for name in known if f"{choice}=".startswith(f"{name}=")), key=len, default=None)
        if name is None:
            raise InputError(
                f"{option('models')} names {choice!r}, which is not in the report. "
                f"Choose from: {', '.join(models)}."
            )
        label = choice[len(name) + 1 :].strip() or name
        if name in taken or label in chosen:
            twice = name if name in taken else label
            raise InputError(
                f"{option('models')} has {twice!r} twice. Give each row its own model and label."
            )
        taken.add(name)
        chosen[label] = known[name]
    return chosen or models


def _named_models(runs: Sequence[Run]) -> Iterator[tuple[str, Run, ModelRun]]:
    """Every model of every run. One that several runs have is named with its run as well."""
    uses = Counter(model.name for run in runs for model in run.models)
    for run, label in zip(runs, run_labels(runs), strict=True):
        for model in run.models:
            yield model.name if uses[model.name] == 1 else f"{model.name} ({label})", run, model


def _shared_baseline(runs: Sequence[Run]) -> dict[str, tuple[Run, ModelRun]]:
    """The blind baseline under its plain name, if it scores the same in every run that has it."""
    copies = [(run, model) for run in runs for model in run.models if model.name == BASELINE]
    scores = {
        frozenset((each.sample_id, each.score) for repeat in model.repeats for each in repeat.outcomes)
        for _, model in copies
    }
    return {BASELINE: copies[0]} if len(scores) == 1 else {}


def run_labels(runs: Sequence[Run]) -> list[str]:
    ids = [run.config.run_id for run in runs]
    return ids if len(set(ids)) == len(ids) else [str(run.folder) for run in runs]


def is_baseline(model: ModelRun) -> bool:
    return bool(model.config.settings.get(SOURCE, model.name) == BASELINE)


def condition_notes(rows: Mapping[str, tuple[Run, ModelRun]]) -> Iterator[str]:
    """A sentence for each condition in which the rows differ. The baseline sees no prompt, so it has none."""
    for condition in (*_PROMPT_OPTIONS, *_PROMPT_SETTINGS, *_GRADING_OPTIONS):
        values = {name: _value_of(condition, *row) for name, row in rows.items() if not is_baseline(row[1])}
        distinct = list(dict.fromkeys(values.values()))
        if len(distinct) < 2:
            continue
        groups = defaultdict(list)
        for name, value in values.items():
            is_file = rows[name][0].folder.is_file()  # it does not say how its model was prompted
            unknown = is_file and not value and condition not in _GRADING_OPTIONS
            groups["not recorded" if unknown else _value_text(condition, value, distinct)].append(name)
        each = (f"{text} for {listed(names)}" for text, names in groups.items())
        yield f"The rows differ in {condition}: {'; '.join(each)}."


def _value_of(condition: str, run: Run, model: ModelRun) -> object:
    if condition in _PROMPT_SETTINGS:
        return model.config.settings.get(condition)
    return getattr(run.config.options, condition)


def _value_text(condition: str, value: object, distinct: Sequence[object]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "none" if condition in _PROMPT_SETTINGS else "default"
    if condition == "system_prompt":  # too long for a caption
        return f"prompt {[each for each in distinct if each].index(value) + 1}"
    return str(value)


def _difference_of_charts(first: Run, other: Run) -> str | None:
    ours, theirs = _questions(first), _questions(other)
    if lone := sorted(ours.keys() ^ theirs.keys()):
        return f"they have {len(ours):,} and {len(theirs):,}, and only one of them has {lone[0]!r}"
    changed = next((name for name in ours if ours[name] != theirs[name]), None)
    return None if changed is None else f"{changed!r} is another chart in each"


def _questions(run: Run) -> dict[str, object]:
    """The fingerprint and the true answer of each sample id."""
    return {each.sample_id: (each.fingerprint, each.truth) for each in _outcomes(run)}


def _outcomes(run: Run) -> Sequence[Outcome]:
    return run.models[0].repeats[0].outcomes
