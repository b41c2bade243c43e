"""A seeded, made-up table with a numeric target and a column of row weights."""

import numpy as np
import pandas as pd

CONDITION_LEVELS = ["Low", "Medium", "High"]


def generate_prices(row_count=200, seed=0, scale=1.0):
    """Return a DataFrame whose "Price" depends on "Area", "Zone" and the ordered "Condition"."""
    rng = np.random.default_rng(seed)
    areas, zones = rng.integers(30, 130, row_count), rng.integers(3, size=row_count)
    conditions = rng.integers(3, size=row_count)
    prices = 2 * areas + 40 * (zones == 1) + 25 * conditions + rng.normal(0, 20, row_count)
    return pd.DataFrame(
        {
            "Area": np.where(rng.random(row_count) < 0.05, np.nan, areas),
            "Zone": np.array(["East", "North", "West"])[zones],
            "Condition": pd.Categorical.from_codes(conditions, CONDITION_LEVELS, ordered=True),
            "Weight": rng.uniform(0.2, 3, row_count).round(2),
            "Price": prices.round() * scale,
        }
    )
