import pytest

from _chartbench.generator.drawing.numerals import NumberFormat, percentages, shared_places, write_number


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


@pytest.mark.parametrize(("values", "places"), [([1200.0, 300.0], -2), ([1200.0, 35.0], 0), ([1.5, 0.25], 2)])
def test_the_most_exact_value_decides_the_shared_places(values, places):
    assert shared_places(values) == places


@pytest.mark.parametrize(("parts", "shares"), [(100, [33, 34, 33]), (1000, [33.3, 33.4, 33.3])])
def test_rounded_thirds_still_add_up_to_a_hundred(parts, shares):
    assert percentages([2, 2, 2], parts) == shares
