import pytest

from id3desk.explanation.calculation_steps import build_candidate_steps
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.reasons import explain_node
from id3desk.tree.settings import METHOD_TITLES
from tests.support.printed_formulas import evaluate_formula


@pytest.mark.parametrize("method", METHOD_TITLES)
@pytest.mark.parametrize("seed", range(8))
def test_formula_evaluates_to_printed_result_within_rounding(method, seed, analyze_random_tree):
    formatter = MathFormatter(log_base=2 + seed % 2)
    for analysis in analyze_random_tree(seed, method)[1]:
        assert explain_node(analysis.model, analysis.node_index, analysis).endswith(".")
        for candidate in analysis.candidates:
            stump = analysis.build_stump(candidate.feature_index)
            for step in build_candidate_steps(analysis, candidate, stump, formatter, 50):
                if step.formula:
                    sign, result_text = step.result.replace("−", "-").split()
                    expected = pytest.approx(float(result_text), abs=1e-9 if sign == "=" else 3e-3)
                    assert evaluate_formula(step.formula, formatter.log_base) == expected
