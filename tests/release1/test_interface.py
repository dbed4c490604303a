"""The commands, flags and Python signatures of release 1 still mean the same. Additions are allowed."""

import inspect
import re
from dataclasses import fields

import pytest

import chartbench_e
from tests.release1.support import assert_kept, chartbench, expected

COMMANDS = "demo build subset audit import publish models run pilot score compare report".split()  # noqa: SIM905
FUNCTIONS = ("analyze", "load", "load_metric", "parse_reply", "reward", "rms_f1", "score")
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def help_entries(command, heading):
    """The entries under a heading of `--help`, each as its first column and its description."""
    section = chartbench(f"{command} --help").partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    entries = (
        re.split(r"\s{2,}", entry, maxsplit=1)
        for entry in re.findall(r"^  (\S.*(?:\n   .*)*)", section, re.M)
    )
    return [(head, " ".join(re.sub(r"-\n +", "-", "".join(rest)).split())) for head, *rest in entries]


def flags_of(command):
    flags = {}
    for head, description in help_entries(command, "Options"):
        choices = re.search(r"[<\[]([\w|]+\|\w+)[>\]]", head)
        default = re.search(r"\[default: \(?([^\];)]*)", description)
        for name in re.findall(r"--[\w-]+", head):
            flags[name] = {
                "takes_value": not head.split()[-1].startswith("-"),
                "required": "required]" in description,
                "choices": choices[1].split("|") if choices else [],
                "default": default and default[1],
                "help": f"{head} {description}",
            }
    return flags


def arguments_of(command):
    """For each positional argument, whether it is required."""
    return ["required]" in description for _, description in help_entries(command, "Arguments")]


def parameters_of(function):
    return {
        name: {
            "kind": each.kind.name,
            "default": "required" if each.default is each.empty else repr(each.default),
        }
        | ({"position": position} if each.kind.name in POSITIONAL else {})
        for position, (name, each) in enumerate(inspect.signature(function).parameters.items())
    }


def builder_options():
    config = chartbench_e.ChartBenchE.BUILDER_CONFIG_CLASS()
    return {field.name: str(getattr(config, field.name)) for field in fields(config)}


def record():
    flags = {command: flags_of(command) for command in COMMANDS}
    for flag in (flag for each in flags.values() for flag in each.values()):
        del flag["help"]
    return {
        "flags": flags,
        "arguments": {command: arguments_of(command) for command in COMMANDS},
        "names": chartbench_e.__all__,
        "signatures": {name: parameters_of(getattr(chartbench_e, name)) for name in FUNCTIONS},
        "builder": builder_options(),
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags_with_their_choices_and_defaults(command):
    before, now = expected("interface")["flags"][command], flags_of(command)
    assert set(before) - set(now) == set()
    assert {name for name in now if now[name]["required"]} <= {
        name for name in before if before[name]["required"]
    }
    for name, flag in before.items():
        words = re.findall(r"\w+", now[name]["help"])
        assert now[name]["takes_value"] == flag["takes_value"], name
        assert set(flag["choices"]) <= set(now[name]["choices"] or words), name
        # A default that has come to depend on other flags may be given in the description instead.
        described = re.search(rf"Default: {re.escape(str(flag['default']))}\b(?!\.\d)", now[name]["help"])
        assert now[name]["default"] == flag["default"] or (described and not now[name]["default"]), name


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_its_arguments_and_requires_no_more(command):
    before, now = expected("interface")["arguments"][command], arguments_of(command)
    assert len(now) >= len(before)
    assert sum(now) <= sum(before)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_keeps_its_parameters_and_gains_only_optional_keywords(name):
    before, now = expected("interface")["signatures"][name], parameters_of(getattr(chartbench_e, name))
    assert_kept(before, now)
    for added in now.keys() - before.keys():
        assert now[added]["kind"] in ("KEYWORD_ONLY", "VAR_KEYWORD"), added
        assert now[added]["kind"] == "VAR_KEYWORD" or now[added]["default"] != "required", added


def test_the_module_keeps_its_names():
    assert set(expected("interface")["names"]) <= set(chartbench_e.__all__)
    assert issubclass(chartbench_e.InputError, ValueError)


@pytest.mark.slow
def test_the_builder_keeps_its_options_and_configs():
    assert_kept(expected("interface")["builder"], builder_options())
    assert {"standard", "advanced", "extreme"} <= set(chartbench_e.ChartBenchE.builder_configs)
