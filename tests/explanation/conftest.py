import pytest

from id3desk.api.functions import train_from_options
from id3desk.explanation.split_analysis import analyze_node
from tests.support import reference_implementations as reference


@pytest.fixture
def analyze_random_tree():
    """Return a function that trains on a random frame and returns it with each node's analysis."""

    def analyze_tree(seed, method):
        frame = reference.generate_random_frame(seed, 60, 2 if seed % 2 else None)
        training_result = train_from_options(frame, "Class", method=method, detail=3)
        node_indices = range(len(training_result.model.tree))
        return frame, [analyze_node(training_result, node_index) for node_index in node_indices]

    return analyze_tree
