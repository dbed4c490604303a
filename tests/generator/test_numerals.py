import pytest

from _chartbench.generator.numerals import NumberFormat, write_number


@pytest.mark.parametrize(
    ("value", "number_format", "unit", "decimals", "printed"),
    [
        (12500.0, NumberFormat.PLAIN, "", 0, "12500"),
        (12500.0, NumberFormat.GROUPED, "EUR", 0, "€12,500"),
        (12500.0, NumberFormat.COMPACT, "", 0, "12.5k"),
        (-3_000_000.0, NumberFormat.COMPACT, "USD", 1, "−$3M"),
        (999.0, NumberFormat.COMPACT, "tonnes", 0, "999"),
        (4.0, NumberFormat.PLAIN, "%", 2, "4.00%"),
        (0.00005, NumberFormat.PLAIN, "", 0, "0.00005"),
        (0.0, NumberFormat.COMPACT, "", 0, "0"),
    ],
)
def test_a_number_is_printed_in_full_precision(value, number_format, unit, decimals, printed):
    assert write_number(value, number_format, unit, decimals) == printed
