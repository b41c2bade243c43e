import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.explanation.exclusions import find_excluded_columns
from id3desk.explanation.reasons import explain_node
from id3desk.explanation.records import ExclusionReason
from id3desk.explanation.split_analysis import analyze_node
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table


def test_c45_lists_included_identifier_and_admits_its_higher_gain(get_sample_path):
    days = Column.from_cells("Day", [f"D{number}" for number in range(1, 15)])
    days = days.replace(column_type="identifier", is_included=True)
    table = Table((days, *id3desk.read_table(get_sample_path("Play tennis")).columns))
    analysis = analyze_node(train_from_options(table, "Play", method="c45"), 0)
    gains = {candidate.feature_name: candidate.gain for candidate in analysis.candidates}
    assert gains["Day"] == pytest.approx(0.940, abs=1e-3)
    assert find_excluded_columns(analysis, table) == {
        ExclusionReason.BELOW_AVERAGE_GAIN: ["Temperature", "Wind"],
        ExclusionReason.TOO_FEW_ROWS: ["Day"],
    }
    assert "Day gains more, but would leave too few rows" in explain_node(
        analysis.model, 0, analysis
    )
    assert len(analysis.build_display_stump(0).tree) == 15


def test_every_column_is_target_candidate_or_excluded_with_its_reason(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "visits.csv"
    pd.DataFrame(
        {
            "Visit ID": [f"V{number:04}" for number in range(120)],
            "Clinic": np.repeat([f"c{number}" for number in range(20)], 6),
            "Weight": rng.integers(1, 4, 120),
            "Country": "Norway",
            "Notes": rng.choice(["a", "b"], 120),
            "Age": rng.integers(20, 60, 120),
            "Outcome": rng.choice(["Well", "Ill"], 120),
        }
    ).to_csv(path, index=False)
    table = Table(
        tuple(
            x if x.name == "Visit ID" else x.replace(is_included=x.name != "Notes")
            for x in id3desk.read_table(path).columns
        )
    )
    result = train_from_options(table, "Outcome", method="cart", group="Clinic", weights="Weight")
    analysis = analyze_node(result, 0)
    assert [candidate.feature_name for candidate in analysis.candidates] == ["Age"]
    assert find_excluded_columns(analysis, table) == {
        ExclusionReason.CONSTANT: ["Country"],
        ExclusionReason.IDENTIFIER: ["Visit ID"],
        ExclusionReason.GROUP: ["Clinic"],
        ExclusionReason.WEIGHT: ["Weight"],
        ExclusionReason.LEFT_OUT: ["Notes"],
    }
