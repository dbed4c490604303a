"""`chartbench-e models`"""

from typing import Annotated

from typer import Exit, Option

from _chartbench.cli.run import LIMITS, RegistryOption, RetriesOption, TimeoutOption, WaitOption
from _chartbench.runners.options import RunOptions

_CHECK_WAIT_SECONDS = 10.0  # the user is waiting for the verdict


def command(
    registry: RegistryOption = None,
    check: Annotated[bool, Option("--check", help="Send each model one chart. This costs money.")] = False,
    models: Annotated[str, Option(help="The models to check, named as for `run`.")] = "all",
    max_retries: RetriesOption = LIMITS.max_retries,
    max_wait: WaitOption = _CHECK_WAIT_SECONDS,
    timeout_seconds: TimeoutOption = LIMITS.timeout_seconds,
) -> None:
    """List the known models and their keys, or check that they reply."""
    from _chartbench.report.tables.runs import check_table, registry_table
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.runners.models.registry import read_registry

    if not check:
        print_table(registry_table(read_registry(registry)))
        return
    from _chartbench.runners.check import check_models

    options = RunOptions.from_keywords(
        models=models,
        registry=registry,
        max_retries=max_retries,
        max_wait=max_wait,
        timeout_seconds=timeout_seconds,
    )
    checks = check_models(options)
    print_table(check_table(checks))
    raise Exit(0 if all(each.outcome.complete for each in checks) else 1)
