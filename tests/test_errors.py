import pytest

from _chartbench.dataset.taxonomy import Probe
from _chartbench.errors import naming_flags, option

SPELLINGS = [
    (("max_cost",), "`max_cost`", "--max-cost"),
    (("probe", Probe.PAIRS), "probe='pairs'", "--probe pairs"),
    (("max_retries", 0), "max_retries=0", "--max-retries 0"),
]


@pytest.mark.parametrize(("given", "in_python", "in_a_command"), SPELLINGS)
def test_an_option_is_named_as_the_caller_writes_it(given, in_python, in_a_command):
    with naming_flags():
        assert option(*given) == in_a_command
    assert option(*given) == in_python
