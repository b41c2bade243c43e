"""Seeded synthetic datasets."""

import numpy as np
import pandas as pd

INFORMATIVE_FEATURE_COUNT = 6


def generate_dataset(
    row_count, categorical_count=10, numeric_count=10, noise=0.1, class_count=2, seed=0
):
    """Return a DataFrame whose last column, "Outcome", has balanced classes.

    The first INFORMATIVE_FEATURE_COUNT columns determine the label. A fraction `noise` of the
    labels is then replaced by uniformly random ones.
    """
    rng = np.random.default_rng(seed)
    columns, scores = _generate_inputs(rng, row_count, categorical_count, numeric_count)
    labels = np.searchsorted(np.quantile(scores, np.arange(1, class_count) / class_count), scores)
    is_noisy = rng.random(row_count) < noise
    labels = np.where(is_noisy, rng.integers(class_count, size=row_count), labels)
    class_names = np.array([f"Class {label + 1}" for label in range(class_count)], object)
    columns["Outcome"] = class_names[labels]
    return pd.DataFrame(columns)


def generate_regression_dataset(row_count, categorical_count=10, numeric_count=10, seed=0):
    """Like `generate_dataset`, but "Outcome" is the underlying score plus Gaussian noise."""
    rng = np.random.default_rng(seed)
    columns, scores = _generate_inputs(rng, row_count, categorical_count, numeric_count)
    return pd.DataFrame(columns).assign(Outcome=(scores + rng.normal(size=row_count)).round(3))


def _generate_inputs(rng, row_count, categorical_count, numeric_count):
    columns, effects = {}, []
    for index in range(max(categorical_count, numeric_count)):
        if index < categorical_count:
            category_count = 3 + index % 6
            codes = rng.integers(category_count, size=row_count)
            prefix = chr(ord("a") + index % 26)
            categories = np.array([f"{prefix}-{code}" for code in range(category_count)], object)
            columns[f"Category {index + 1}"] = categories[codes]
            if len(effects) < INFORMATIVE_FEATURE_COUNT:
                effects.append(rng.normal(size=category_count)[codes])
        if index < numeric_count:
            values = rng.normal(size=row_count)
            columns[f"Number {index + 1}"] = (values * 15 + 50).round(index % 4)
            if len(effects) < INFORMATIVE_FEATURE_COUNT:
                effects.append(np.sin(values * 1.5))
    return columns, sum(effects) + effects[0] * effects[1]
