import numpy as np
import pytest

from id3desk.table.core.column import Column
from id3desk.table.core.outliers import SuspectValues, find_suspect_values

AGES = [*range(18, 86)] * 2
RATINGS = [1, 2, 3, 4, 5] * 8
PRESSURES = [*range(60, 100)] * 2


def find_in(numbers):
    return find_suspect_values(Column.from_cells("X", map(str, numbers), "number"))


@pytest.mark.parametrize(
    ("regular", "codes"),
    [
        (AGES, (-99,)),
        (AGES, (-1,)),
        (AGES, (998, 999)),
        (AGES, (-9, 9999)),
        (RATINGS, (8, 9)),
        (RATINGS, (-99, 99)),
        (PRESSURES, (0,)),
    ],
)
def test_find_suspect_values_returns_missing_codes(regular, codes):
    assert find_in([*regular, *codes * 4]) == SuspectValues(missing_codes=codes)


def test_find_suspect_values_returns_isolated_outlier():
    assert find_in([*AGES, 455]) == SuspectValues(outliers=(455,))


@pytest.mark.parametrize(
    "numbers",
    [
        [*range(100)],
        [*range(10)] * 3,
        [-1, 0, 1] * 9,
        [*range(-9, 30)],
        [*range(499, 1000, 10)],
        [0] * 200 + [*range(100, 900, 100)],
        np.random.default_rng(0).lognormal(10, 1, 3000).round().tolist(),
    ],
)
def test_find_suspect_values_accepts_regular_columns(numbers):
    assert find_in(numbers) == SuspectValues()
