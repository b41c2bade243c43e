import numpy as np
import pytest

from id3desk.training.splitting.thresholds import find_shortest_threshold


@pytest.mark.parametrize(
    ("lower", "upper", "expected"),
    [(1, 2, 1), (1.24, 1.37, 1.3), (96, 131, 100), (-0.4, 0.3, 0), (0.3, 0.30000000000000004, 0.3)],
)
def test_threshold_is_the_shortest_decimal_in_the_gap(lower, upper, expected):
    bounds = np.array([[lower], [upper]], float)
    assert find_shortest_threshold(*bounds, is_date=False)[0] == expected
