import pytest

from id3desk.api.functions import train_from_options
from id3desk.explanation.gain_curve import compute_gain_curve
from id3desk.explanation.split_analysis import analyze_node
from tests.support import reference_implementations as reference


@pytest.mark.parametrize("seed", range(30))
def test_gain_curve_matches_reference(seed):
    frame = reference.generate_random_frame(seed, 60)
    analysis = analyze_node(train_from_options(frame, "Class", method="recommended"), 0)
    labels = frame["Class"].tolist()
    for feature_index, name in enumerate(frame.columns[:-1]):
        curve, values = compute_gain_curve(analysis, feature_index), frame[name]
        assert (curve is None) == (values.dtype.kind != "f" or values.nunique() < 2)
        if curve:
            assert curve.histogram.sum() == values.count()
            expected_gains = [
                max(
                    reference.compute_impurity_decrease(labels, x)
                    for x in (values <= threshold, values > threshold)
                )
                for threshold in curve.thresholds
            ]
            assert curve.gains == pytest.approx(expected_gains, abs=1e-8)
