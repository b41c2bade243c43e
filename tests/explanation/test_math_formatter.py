import pytest

from id3desk.explanation.math_formatter import MathFormatter


@pytest.mark.parametrize(
    ("gains", "expected_decimals"), [([0.2, 0.2], 3), ([0.2001, 0.2], 4), ([0.00002], 5), ([], 3)]
)
def test_adjust_precision_distinguishes_close_gains(gains, expected_decimals):
    assert MathFormatter().adjust_precision(gains).decimals == expected_decimals
