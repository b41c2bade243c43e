"""A seeded, made-up table with a numeric target."""

import numpy as np
import pandas as pd


def generate_prices(row_count, seed=0):
    """Return a DataFrame in which Area and District determine Price, and Noise does not."""
    rng = np.random.default_rng(seed)
    areas, districts = rng.uniform(40, 200, row_count).round(1), rng.integers(3, size=row_count)
    prices = 1_000 * areas + 40_000 * districts + rng.normal(0, 15_000, row_count)
    return pd.DataFrame(
        {
            "Area": areas,
            "District": np.array(["North", "East", "South"])[districts],
            "Noise": rng.normal(size=row_count).round(3),
            "Price": prices.round(),
        }
    )
