import numpy as np
import pytest

from id3desk.api.functions import train_from_options
from id3desk.explanation.calculation_steps import build_candidate_steps, build_gain_steps
from id3desk.explanation.gain_curve import compute_gain_curve
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.reasons import describe_rows, explain_node
from id3desk.explanation.scatter import compute_scatter
from id3desk.explanation.split_analysis import analyze_node
from id3desk.explanation.text_formats import format_as_latex
from tests.support.printed_formulas import evaluate_formula
from tests.support.synthetic_prices import generate_prices


def train_prices(method="cart", weights=None, is_regression=True, scale=1.0):
    frame = generate_prices(scale=scale)
    if not is_regression:
        frame["Price"] = np.where(frame["Price"] > 200, "High", "Low")
    return frame, train_from_options(frame, "Price", method=method, weights=weights, max_depth=3)


def compute_impurity(targets, weights):
    if targets.dtype.kind == "f":
        return np.average((targets - np.average(targets, weights=weights)) ** 2, weights=weights)
    fractions = np.array([weights[targets == x].sum() for x in set(targets)]) / weights.sum()
    return -(fractions * np.log2(fractions)).sum()


def compute_gain(rows, left_mask, weights_name):
    targets = rows["Price"].to_numpy()
    weights = rows[weights_name].to_numpy() if weights_name else np.ones(len(rows))
    child_impurity = sum(
        weights[mask].sum() * compute_impurity(targets[mask], weights[mask])
        for mask in (left_mask, ~left_mask)
    )
    return compute_impurity(targets, weights) - child_impurity / weights.sum()


@pytest.mark.parametrize("is_regression", [True, False])
@pytest.mark.parametrize("weights", [None, "Weight"])
@pytest.mark.parametrize("method", ["cart", "recommended"])
def test_gains_and_formulas_match_reference_at_every_node(method, weights, is_regression):
    frame, result = train_prices(method, weights, is_regression)
    assert result.model.leaf_count > 1
    for node_index in range(len(result.model.tree)):
        analysis = analyze_node(result, node_index)
        rows, formatter = frame.iloc[analysis.row_indices], analysis.create_formatter()
        for candidate in analysis.candidates:
            stump = analysis.build_display_stump(candidate.feature_index)
            column, condition = rows[candidate.feature_name], stump.get_condition(1)
            values = column.astype(object).where(column.notna(), None)
            left_mask = np.array([condition.matches_value(value) for value in values])
            assert candidate.gain == pytest.approx(compute_gain(rows, left_mask, weights), abs=1e-6)
            for step in build_candidate_steps(analysis, candidate, stump, formatter, 50):
                if step.formula:
                    text = step.result.split()[1]
                    tolerance = 2 * 10.0 ** -len(text.partition(".")[2])
                    expected = pytest.approx(evaluate_formula(text, 2), abs=tolerance, rel=2e-3)
                    assert evaluate_formula(step.formula, 2) == expected


@pytest.mark.parametrize("is_regression", [True, False])
@pytest.mark.parametrize("weights", [None, "Weight"])
def test_gain_curve_matches_reference(weights, is_regression):
    frame, result = train_prices("cart", weights, is_regression)
    curve, areas = compute_gain_curve(analyze_node(result, 0), 0), frame["Area"].to_numpy()
    expected_gains = [
        max(compute_gain(frame, mask, weights) for mask in (areas <= threshold, areas > threshold))
        for threshold in curve.thresholds
    ]
    assert curve.gains == pytest.approx(expected_gains)


@pytest.mark.parametrize(
    ("scale", "unit_name"), [(1, "squared units"), (1e3, "billions"), (1e-6, "units of 1e-9")]
)
def test_variance_keeps_its_digits_at_any_scale(scale, unit_name):
    frame, result = train_prices(scale=scale)
    analysis = analyze_node(result, 0)
    formatter = analysis.create_formatter()
    variance_step = build_gain_steps(analysis.build_display_stump(0), formatter, 10)[0]
    assert formatter.unit_name == unit_name
    variance = evaluate_formula(variance_step.result.split()[1], 2) * formatter.unit_size
    assert variance == pytest.approx(frame["Price"].var(ddof=0), rel=1e-3)
    assert "more than any other column" in explain_node(result.model, 0, analysis)


def test_scatter_holds_rows_threshold_and_branch_means():
    frame, result = train_prices()
    analysis = analyze_node(result, 0)
    scatter = compute_scatter(analysis, analysis.build_display_stump(0))
    assert scatter.boundary == result.model.tree.thresholds[0]
    assert np.array_equal(np.c_[scatter.x, scatter.y], frame[["Area", "Price"]].dropna())
    assert scatter.means == pytest.approx(result.model.moments.means[1:3])

    scatter = compute_scatter(analysis, analysis.build_display_stump(1))
    is_left = scatter.x < scatter.boundary
    assert scatter.means == pytest.approx([scatter.y[x].mean() for x in (is_left, ~is_left)])


def test_weighted_working_shows_rows_and_weights():
    frame, result = train_prices(weights="Weight", is_regression=False)
    stump = analyze_node(result, 0).build_display_stump(0)
    headers, *rows = build_gain_steps(stump, MathFormatter(), 10)[1].table
    assert headers == ["Area", "Rows", "High", "Low", "Share", "Entropy"]
    assert sum(int(row[1]) for row in rows) == len(frame)
    high_weights = frame["Weight"][frame["Price"] == "High"]
    assert sum(float(row[2]) for row in rows) == pytest.approx(high_weights.sum())
    fraction = high_weights.sum() / frame["Weight"].sum()
    assert f"{len(high_weights)} High ({fraction:.0%} by weight)" in describe_rows(result.model, 0)


def test_latex_of_refined_regression_split_is_ascii_with_escaped_percent():
    analysis = analyze_node(train_prices("recommended")[1], 0)
    candidate, formatter = analysis.candidates[1], MathFormatter(is_latex=True, variance_exponent=0)
    stump = analysis.build_display_stump(candidate.feature_index)
    latex = format_as_latex("", build_candidate_steps(analysis, candidate, stump, formatter, 10))
    assert "Extra loss" in latex
    assert latex.count("%") == latex.count(r"\%") > 0
    assert latex.isascii()
