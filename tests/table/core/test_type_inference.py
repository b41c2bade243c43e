import numpy as np
import pandas as pd
import pytest

from id3desk.table.analysis.data_check import check_table
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.type_inference import infer_column_type
from id3desk.table.io.reading import read_text


def infer_column(cells, name="Value"):
    return infer_column_type(Column.from_cells(name, cells.split("|"))).column


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Lead", "<5|<5|<5|7.9|12.4|33.1", "number"),
        ("Income", "<=50K|>50K|<=50K|>50K", "category"),
        ("Children", "0|1|2|>2|0|1|2|1|0", "category"),
        ("Term", "12M|24M|36M|12M|24M|12M", "category"),
        ("Patient", "34M|25F|61M|47M|34M|52F|25F", "category"),
        ("Budget", "$25K|$50K|$25K|$50K", "number"),
        ("Score", "31|absent|28|absent|40|absent|35|absent", "number"),
        ("Score", "1|2|many|1|2|many|1|2", "category"),
        ("Slot", "09:00|10:00|09:00|11:00|10:00|09:00", "category"),
        ("Time", "1h 5m|45m|2h|1h 30m", "number"),
        ("Length", "5m|12m|7m|5m|12m", "category"),
        ("Weight", "150|210|095|140|165", "number"),
        ("Zip", "94110|02134|60614|94110|10001", "category"),
        ("Store", "007|012|150|007|230", "category"),
        ("Q4", "1|1,3|2|2,4|3|1,2|4|1", "category"),
        ("Grade", "1|1,3|1,7|2|2,3|2,7|3", "number"),
        ("Rating", "1|1,5|2,5|3,5|5|4", "number"),
        ("Hired", "2019-01-14|43831|43900|44000|44100|44200", "date"),
        ("Salary", "43831|43900|44000|44100|44200", "number"),
        ("Respondent", "3|5|6|9|12|13|17|20", "identifier"),
        ("Dose", "3|5|6|9|12|13|17|20", "number"),
    ],
)
def test_infer_column_type_separates_quantities_from_codes(name, cells, expected):
    assert infer_column(cells, name).column_type == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [("59:30|1:02:10|48:05", 3570), ("7:30|8:15|6:45", 27_000), ("7:30|0:08:15|6:45", 27_000)],
)
def test_infer_column_type_resolves_two_field_durations(cells, expected):
    assert infer_column(cells).numbers[0] == expected


@pytest.mark.parametrize(
    ("delimiter", "cells", "expected"),
    [
        (";", "1.613|850|2.003", 1613),
        (",", "1.613|850|2.003", 1613),
        (";", "1,613|850|2,003", 1613),
        (",", "1.613|2|2.003", 1.613),
        (";", "1,613|2|2,003", 1.613),
        (",", "€523.000|€92.500|€110.000", 523_000),
        (",", "$3.459|$3.299|$4.019", 3.459),
    ],
)
def test_read_text_resolves_three_digits_after_mark(delimiter, cells, expected):
    lines = [f"Count{delimiter}Ok", *(f"{cell}{delimiter}yes" for cell in cells.split("|"))]
    assert read_text("\n".join(lines)).columns[0].numbers[0] == expected


def test_infer_column_type_orders_scale_and_declares_nonresponse_missing():
    column = infer_column("Agree|Don't know|disagree|Neutral|Disagree|Disagree")
    assert column.column_type == "category"
    assert column.categories.labels == ["Disagree", "Neutral", "Agree"]
    assert column.categories.label_indices[column.codes].tolist() == [2, -1, 0, 1, 0, 0]


def test_as_column_keeps_order_of_ordered_categorical():
    series = pd.Series(pd.Categorical(["b", "z"], ["z", "a", "b"], ordered=True))
    assert as_column(series).levels == ("z", "a", "b")
    assert as_column(series).categories.labels == ["z", "b"]
    assert as_column(series.cat.as_unordered()).levels is None


@pytest.mark.filterwarnings("error")
def test_inference_and_data_check_accept_random_mixtures():
    texts = [
        "", "<5", ">1e308", "-1e308", "1e-320", "$1.2M", "90,-", "1:02:10", "3:12", "5m", "-99",
        "999", "0", "1", "2", "9", "1.613", "850", "1,3", "1,2,3", "007", "43831", "2020-01-01",
        "Refused", "**", "Agree", "None", "Low", "High", "1-5", "65+", "1 - Poor", "€5.000",
        "$523,000", "٣", "²",
    ]  # fmt: skip
    rng = np.random.default_rng(0)
    for _ in range(60):
        cells = rng.choice(rng.choice(texts, rng.integers(1, 9)), 14).tolist()
        table = read_text("\n".join(["X;Ok", *(f"{cell};yes" for cell in cells)]))
        for issue in check_table(table, "Ok"):
            assert issue.title and issue.explanation
        assert not np.isinf(table.columns[0].numbers).any()
