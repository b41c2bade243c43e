import numpy as np
import pytest

from id3desk.evaluation.intervals import estimate_proportion, is_significantly_positive


def test_interval_and_paired_test_keep_nominal_levels_for_correlated_rows():
    rng = np.random.default_rng(0)
    covered_count = significant_count = 0
    for _ in range(400):
        unit_codes = np.repeat(np.arange(30), rng.integers(1, 20, 30))
        is_correct = rng.random(len(unit_codes)) < rng.beta(0.3, 0.3, 30)[unit_codes]
        metric = estimate_proportion(is_correct.astype(float), unit_codes)
        covered_count += metric.low <= 0.5 <= metric.high
        significant_count += is_significantly_positive(is_correct - 0.5, unit_codes)
    assert 0.92 <= covered_count / 400 <= 0.99
    assert significant_count / 400 <= 0.08


def test_mean_interval_matches_wilson_interval_and_ignores_copies():
    values = (np.arange(100) < 80).astype(float)
    metric = estimate_proportion(values, None)
    assert (metric.low, metric.high) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    metric = estimate_proportion(np.repeat(values, 9), np.repeat(np.arange(100), 9))
    assert (metric.low, metric.high) == pytest.approx((0.7112, 0.8666), abs=3e-3)
