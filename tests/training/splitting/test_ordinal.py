import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.tree.settings import METHOD_TITLES

LEVELS = ["Bronze", "Silver", "Gold", "Platinum", "Diamond"]


@pytest.mark.parametrize("method", METHOD_TITLES)
def test_ordinal_splits_respect_the_order(method):
    rng = np.random.default_rng(0)
    ranks = rng.integers(len(LEVELS), size=300)
    tiers = pd.Categorical.from_codes(ranks, LEVELS, ordered=True)
    frame = pd.DataFrame({"Tier": tiers, "X": rng.normal(size=300)})
    frame["Y"] = np.where((ranks % 2 == 1) ^ (rng.random(300) < 0.05), "odd", "even")
    model = id3desk.train(frame, "Y", method)
    assert model.features[0].categories == tuple(LEVELS)
    tier_splits = np.flatnonzero(model.tree.feature_indices == 0)
    assert len(tier_splits) >= 4
    for node_index in tier_splits:
        left, right = (model.tree.branch_categories[x] for x in model.tree.get_children(node_index))
        assert [*left, *right] == list(range(len(LEVELS)))
    assert (model.predict(frame) == frame["Y"]).mean() > 0.9


def test_ordinal_target_keeps_its_order():
    tiers = pd.Categorical.from_codes([0, 1, 2, 2] * 3, LEVELS, ordered=True)
    frame = pd.DataFrame({"X": [*"abcc"] * 3, "Tier": tiers})
    model = id3desk.train(frame, "Tier")
    assert model.classes == ("Bronze", "Silver", "Gold")
    assert model.predict(frame).tolist() == frame["Tier"].tolist()
