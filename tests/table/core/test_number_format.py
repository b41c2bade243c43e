import pytest

from id3desk.table.core.column import Column
from id3desk.table.core.number_format import infer_number_format
from id3desk.table.core.type_inference import infer_column_type
from id3desk.tree.feature import Feature


@pytest.mark.parametrize(
    ("cells", "estimate", "expected"),
    [
        ("$12,000|$755,000", 21_437.2, "$21,400"),
        ("$12,000|$755,000", -1234, "-$1,230"),
        ("$1.25|$9.99", 4.499, "$4.50"),
        ("12,50 €|900,00 €", 123.4, "123 €"),
        ("CHF 40|CHF 900", 123.4, "CHF 123"),
        ("$40|€900", 123.4, "123"),
        ("5%|40.5%", 12.53, "12.5%"),
        ("1950|2020", 1985.34, "1985.3"),
        ("1000001.5|1000004", 1_000_002.517, "1,000,002.52"),
        ("0.00012|0.00095", 0.00045678, "0.000457"),
        ("-50|50", 1e-9, "0"),
        ("0:03:12|1:02:10|0:11:40", 570.4, "0:09:30"),
    ],
)
def test_format_estimate_follows_format_of_column(cells, estimate, expected):
    column = infer_column_type(Column.from_cells("Y", cells.split("|"))).column
    feature = Feature(
        "Y",
        "number",
        min_value=float(column.numbers.min()),
        max_value=float(column.numbers.max()),
        parse_options=column.parse_options,
        number_format=infer_number_format(column),
    )
    assert feature.format_estimate(estimate) == expected
