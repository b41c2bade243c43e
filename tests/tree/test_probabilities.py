import numpy as np
import pytest

import id3desk
from id3desk.tree import probabilities
from tests.support.reference_implementations import generate_random_frame


@pytest.mark.parametrize("seed", range(30))
def test_probabilities_sum_to_one_and_agree_with_the_majority(seed, monkeypatch):
    model = id3desk.train(generate_random_frame(seed, 80), "Class", "id3", max_depth=2)
    nodes = np.arange(len(model.tree))
    estimates = model.compute_probabilities(nodes)
    assert estimates.sum(axis=1) == pytest.approx(1)
    assert estimates[nodes, model.predictions] == pytest.approx(estimates.max(axis=1))
    assert np.array_equal(model.compute_probabilities(nodes[::-2]), estimates[::-2])
    monkeypatch.setattr(probabilities, "MAX_CELLS_PER_BATCH", 4)
    assert model.probabilities == pytest.approx(estimates[nodes, model.predictions])


def test_play_tennis_leaf_is_smoothed_toward_the_root(get_sample_path):
    model = id3desk.train(id3desk.read_table(get_sample_path("Play tennis")))
    root_probability = (9 + 0.5) / (14 + 1)
    overcast_probability = (4 + root_probability) / (4 + 1)
    assert model.probabilities[:2] == pytest.approx([root_probability, overcast_probability])
