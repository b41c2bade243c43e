from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.project.serialization import load_project
from id3desk.table.core.column import Column
from id3desk.table.parsing.dates import format_date
from id3desk.table.parsing.durations import format_duration
from id3desk.table.parsing.parse_options import ParseOptions


def parse_text(text, column_type="number", **options):
    column = Column.from_cells("", [text], column_type)
    [number] = column.replace(parse_options=ParseOptions(**options)).numbers
    return None if np.isnan(number) else number


@pytest.mark.parametrize(
    ("text", "expected", "expected_in_version_1"),
    [
        ("<5", 2.5, None),
        ("< 0,05", 0.025, None),
        ("<-4", -4, None),
        ("<=5", 5, None),
        (">1,000", 1000, None),
        ("≥ $2M", 2e6, None),
        ("$1.1M", 1_100_000, None),
        ("850K", 850_000, None),
        ("-$2.5bn", -2.5e9, None),
        ("1,5 Mio. €", 1_500_000, None),
        ("5m", None, None),
        ("4B", None, None),
        ("5 km", None, None),
        ("90 Kč", 90, 90),
        ("90 kr", 90, 90),
        ("90 DKK", 90, 90),
        ("90,-", 90, -90),
        ("1.290,- €", 1290, None),
        ("Fr. 90.–", 90, None),
        ("-90,-", -90, None),
        ("90-", -90, -90),
        ("3:12", None, None),
    ],
)
def test_parse_number_depends_on_grammar_version(text, expected, expected_in_version_1):
    assert parse_text(text) == expected
    assert parse_text(text, grammar_version=1) == expected_in_version_1


@pytest.mark.parametrize(
    ("text", "duration_format", "expected"),
    [
        ("1:02:10", "h:mm", 3730),
        ("3:12", "h:mm", 11_520),
        ("3:12.5", "m:ss", 192.5),
        ("1h 30m", "h:mm", 5400),
        ("2 Min 5 sec", "m:ss", 125),
        ("570", "h:mm", 570),
        ("3:1", "h:mm", None),
    ],
)
def test_parse_duration_returns_seconds(text, duration_format, expected):
    assert parse_text(text, duration_format=duration_format) == expected


def test_format_duration_round_trips():
    for seconds in (np.random.default_rng(0).integers(0, 10**8, 50) / 100).tolist():
        assert parse_text(format_duration(seconds), duration_format="h:mm") == seconds


@pytest.mark.parametrize(
    "zone", ["GMT+1", "EST", "AEST", "UTC-05:00", "+01", "(CET)", "Europe/Berlin", "+0100 CET"]
)
def test_parse_date_ignores_time_zone(zone):
    seconds = parse_text(f"2025/03/10 1:15:00 PM {zone}", "date")
    assert format_date(seconds) == "2025-03-10 13:15:00"


@pytest.mark.parametrize("zone", ["America/Lima", "AMST"])
def test_parse_date_does_not_take_zone_for_meridiem(zone):
    assert format_date(parse_text(f"2024-03-04 12:30 {zone}", "date")) == "2024-03-04 12:30:00"


def test_parse_date_accepts_serial_numbers_from_version_2():
    assert format_date(parse_text("43831.5", "date")) == "2020-01-01 12:00:00"
    assert parse_text("99999", "date") is None
    assert parse_text("43831", "date", grammar_version=1) is None
    assert parse_text("2025/03/10 1:15 EST", "date", grammar_version=1) is None


def test_version_1_files_keep_version_1_grammar():
    directory = Path(__file__).parents[2] / "formats"
    project, stored_model = load_project(directory / "project-1.id3desk")
    assert {column.parse_options.grammar_version for column in project.table.columns} == {1}
    for model in stored_model, id3desk.load_model(directory / "model-1.json"):
        feature = next(feature for feature in model.features if feature.column_type == "number")
        numbers = feature.encode_column(pd.Series(["90,-", "<5"]))
        np.testing.assert_array_equal(numbers, [-90, np.nan])
