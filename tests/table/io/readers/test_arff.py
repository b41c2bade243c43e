import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("yy/MM/dd", "24/03/04", "2024-03-04"),
        ("ddMMyyyy", "04032024", "2024-03-04"),
        ("yyyy-dd-MM", "2024-04-03", "2024-03-04"),
        ("HH:mm M/d/yyyy", "10:30 3/4/2024", "2024-03-04 10:30"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "2024-03-04T10:30:00.250+0100", "2024-03-04 10:30"),
        ("EEE MMM d yyyy h a", "Mon Mar 4 2024 3 PM", "2024-03-04 15:00"),
        ("yyyy", "2024", "2024-01-01"),
    ],
)
def test_read_table_follows_date_pattern(read_content, pattern, text, expected):
    table = read_content(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{text}"\n?\n')
    assert table.frame["d"].dropna().tolist() == [pd.Timestamp(expected)]


def test_read_table_imports_row_weights(read_content):
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
    table = read_content(header + "1,a,{2.5}\n2,b\n{0 3, 1 b}, {4} % note\n{0 5}\n")
    weights = table.columns[0]
    assert (weights.is_weight, weights.is_included) == (True, False)
    assert table.frame.to_dict("list") == {
        "Row weight": [2.5, 1, 4, 1],
        "x": [1, 2, 3, 5],
        "c": ["a", "b", "b", "a"],
    }
