"""Models and edge-case inputs on which every export must reproduce the app's predictions."""

import dataclasses
import random
from functools import cache
from math import inf, nextafter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

import id3desk
from id3desk.prediction.inference import find_terminal_nodes
from id3desk.table.core.column import Column, format_value
from id3desk.table.core.derivation import Binning
from id3desk.table.core.table import Table
from id3desk.table.parsing.dates import SECONDS_PER_DAY
from id3desk.table.parsing.parse_options import ColumnType, ParseOptions
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType
from id3desk.tree.presentation.rules import get_rule_number

FILES_DIRECTORY = Path(__file__).parents[1] / "files"
FILE_METHODS = {
    "churn": "cart",
    "formula_text": "id3",
    "tree_markup_labels": "id3",
    "tree_adjacent_floats": "id3",
    "genotypes": "id3",
    "shift_jis": "id3",
    "utf8": "id3",
}
PUBLIC_DATASET_METHODS = {
    "titanic": "id3",
    "penguins": "c45",
    "vote": "cart",
    "heart-c": "cart",
}

SPECIAL_CATEGORIES = (
    *("Zürich", "Straße", "Москва", "東京", "ΟΔΟΣ", "Yes", "yes", "AA", "Aa", "no", "007", "7"),
    *("=1+1", "O'Neil", 'say "hi"', "a*", "a?c", "abc", "back\\", "</script>", "R&amp;D", "TRUE"),
    *("New York", "New  York", "two\nlines", "__proto__", "{{ x }}", "-- x", "10-14", "N/A"),
)


MAX_EDGE_CASE_SPLITS = 30
MAX_TRAINING_ROWS = 100  # that are also test cases


class ExportCase(NamedTuple):
    model: TreeModel
    rows: list[dict[str, str]]  # cell texts by column name; "" is missing
    expected_predictions: list[str] | list[float]
    column_types: dict[str, ColumnType]

    @property
    def expected_results(self):
        return compute_expected_results(self.model, self.rows)

    def get_typed_rows(self, parse_date=str):
        """Return `rows` with None for missing values, floats, and dates from `parse_date`."""
        parsers = {"number": float, "date": parse_date, "category": str}
        return [
            {
                name: parsers[self.column_types[name]](text) if text else None
                for name, text in row.items()
            }
            for row in self.rows
        ]


def build_table(rows):
    return Table(tuple(Column.from_cells(name, [row[name] for row in rows]) for name in rows[0]))


def predict_rows(model, rows):
    """Return the app's predictions for `rows`, a list of dicts of cell texts."""
    return [result["prediction"] for result in compute_expected_results(model, rows)]


def find_row_nodes(model, rows):
    return find_terminal_nodes(model, build_table(rows)).tolist() if rows[0] else [0] * len(rows)


def compute_expected_results(model, rows):
    """Return a dict of the app's outputs for each row, in the order of the SQL query's columns."""
    node_indices = find_row_nodes(model, rows)
    results = {index: _compute_node_result(model, index) for index in set(node_indices)}
    return [results[index] for index in node_indices]


def _compute_node_result(model, node_index):
    if model.is_regression:
        lower, upper = model.summarize_node(node_index).interval
        result = {"interval_lower": lower, "interval_upper": upper}
        prediction = float(model.predictions[node_index])
    else:
        result = {"probability": min(round(float(model.probabilities[node_index]), 3), 0.999)}
        prediction = model.get_prediction_text(node_index)
    rule_number = get_rule_number(model, node_index) if model.tree.is_leaf[node_index] else None
    return {**result, "rule_number": rule_number, "prediction": prediction}


@cache
def build_export_case(name, directory=None):
    """Train on a synthetic dataset, or on `name`.csv in `directory` (default: tests/files)."""
    if name in SYNTHETIC_DATASETS:
        generate_table, settings = SYNTHETIC_DATASETS[name]
        table = generate_table(random.Random(name))
        model = id3desk.train(table, **settings)
    else:
        table = id3desk.read_table((directory or FILES_DIRECTORY) / f"{name}.csv")
        method = (FILE_METHODS | PUBLIC_DATASET_METHODS).get(name, "id3")
        model = id3desk.train(table, table.names[-1], method)
    column_types = {feature.name: feature.column_type for feature in model.used_features}
    frame = table if isinstance(table, pd.DataFrame) else table.frame
    rows = [
        {name: _format_cell(row[name], column_type) for name, column_type in column_types.items()}
        for row in frame.to_dict("records")
    ]
    rows = rows[:: len(rows) // MAX_TRAINING_ROWS + 1] + _generate_edge_cases(model, rows)
    return ExportCase(model, rows, predict_rows(model, rows), column_types)


def _format_cell(value, column_type):
    if pd.isna(value):
        return ""
    if column_type == "category":
        return value
    return format_value(value.timestamp() if column_type == "date" else value, column_type)


def _generate_edge_cases(model, rows):
    """For each split, copy a row that reaches it with missing, unseen and boundary values."""
    rng, tree, edge_cases = random.Random(1), model.tree, []
    if not model.used_features:
        return edge_cases
    terminal_nodes = find_terminal_nodes(model, pd.DataFrame(rows))
    for node_index in np.flatnonzero(tree.is_split)[:MAX_EDGE_CASE_SPLITS]:
        feature = model.get_split_feature(node_index)
        row = rows[rng.choice(np.flatnonzero(tree.get_subtree_mask(node_index)[terminal_nodes]))]
        options = feature.parse_options
        texts = ["", *map(str, options.missing_codes), *map(str.upper, options.missing_labels)]
        if tree.split_types[node_index] == SplitType.CATEGORY:
            texts += ["never seen", "  "]
            categories = feature.categories
            for text in categories if node_index < 3 else rng.choices(categories, k=2):
                texts += [text.upper(), text.lower(), f" {text}  ", f"\u00a0{text.title()}\t"]
        elif tree.split_types[node_index] == SplitType.THRESHOLD:
            threshold = float(tree.thresholds[node_index])
            is_number = feature.column_type == "number"
            next_value = nextafter(threshold, inf) if is_number else threshold + 1
            if feature.parse_options.decimal == ",":  # see the limits of SQL in docs/exports.md
                next_value = threshold + 0.0001
            values = threshold, next_value, threshold - SECONDS_PER_DAY
            texts += [format_value(value, feature.column_type) for value in values]
        edge_cases += [{**row, feature.name: text} for text in texts]
    return edge_cases


def _generate_special_character_table(rng):
    rows = [
        (rng.choice(SPECIAL_CATEGORIES), rng.choice(("x", "y", None)), rng.choice((1, 2.5, None)))
        for _ in range(300)
    ]
    categories, flags, numbers = zip(*rows, strict=True)
    labels = [rng.choice(("=A1", "<i>'\"\\", "是", "1")) for _ in rows]

    def create_text_column(name, values):
        column = Column.from_cells(name, [_format_cell(value, "category") for value in values])
        return column.replace(parse_options=ParseOptions(merge_spellings=False))

    number_texts = [_format_cell(number and float(number), "number") for number in numbers]
    return Table(
        (
            create_text_column('Место "<b>"', categories),
            create_text_column("a'b -- c", flags),
            Column.from_cells("=SUM(A1) 值", number_texts, "number"),
            create_text_column("Class </title>", labels),
        )
    )


def _generate_date_table(rng):
    start = pd.Timestamp("2023-12-25")
    days = [start + pd.Timedelta(days=rng.randrange(90)) for _ in range(200)]
    timestamps = [start + pd.Timedelta(minutes=rng.randrange(600)) for _ in days]
    labels = [
        (day.month == 2) != (timestamp.hour in (3, 4))
        for day, timestamp in zip(days, timestamps, strict=True)
    ]
    days[::15] = [None] * len(days[::15])
    return pd.DataFrame({"Day": days, "Moment": timestamps, "Late": labels})


def _generate_single_class_table(rng):
    return pd.DataFrame({"Size": ["big", "small"], "Class": ["same", "same"]})


def _generate_survey_table(rng):
    """An ordinal feature, row weights, and values that are declared missing."""
    levels = ("Disagree", "Neutral", "Agree", "Strongly agree")
    rows = []
    for _ in range(240):
        opinion, age = (
            rng.choice((*levels, "Refused", "NA")),
            rng.choice((*range(20, 70, 5), -99, 999)),
        )
        score = (opinion in (*levels[2:], "Refused", "NA")) + (not 0 < age < 45) + rng.random()
        rows.append(
            (opinion, str(age), rng.choice(("0.5", "1", "3")), "yes" if score > 1.6 else "no")
        )
    opinions, ages, weights, labels = map(list, zip(*rows, strict=True))
    return Table(
        (
            Column.from_cells("Opinion", opinions, "category").replace(
                levels=levels, parse_options=ParseOptions(missing_labels=("Refused", "NA"))
            ),
            Column.from_cells("Age", ages, "number").replace(
                parse_options=ParseOptions(missing_codes=(-99.0, 999.0))
            ),
            Column.from_cells("Weight", weights, "number"),
            Column.from_cells("Buys", labels),
        )
    )


def _generate_price_table(rng):
    district_prices = {"North": 90_000, "South": 140_000, "East": 100_000, "Centre": 260_000}
    rows = []
    for _ in range(200):
        district, area = rng.choice(list(district_prices)), rng.randrange(40, 160)
        price = district_prices[district] + 900 * area + round(rng.gauss(0, 9_000))
        rows.append({"District": district, "Area": str(area), "Price": f"${price:,}"})
    district, *number_columns = build_table(rows).columns
    return Table((district, *(column.replace(column_type="number") for column in number_columns)))


# The generator of each synthetic table, and its training settings.
SYNTHETIC_DATASETS = {
    "special_characters": (_generate_special_character_table, {"method": "id3"}),
    "dates": (_generate_date_table, {"method": "cart"}),
    "one_leaf": (_generate_single_class_table, {"method": "id3"}),
    "survey": (_generate_survey_table, {"target": "Buys", "method": "cart", "weights": "Weight"}),
    "prices": (
        _generate_price_table,
        {"target": "Price", "method": "recommended", "task": "regression"},
    ),
}

# Synthetic columns: the training texts of the classes "low" and "high", and texts to classify.
SINGLE_COLUMNS = {
    "percentages": (["20%", "35%", "45%"], ["60%", "75%", "100%"], ["45%", "60 %", "45", "75"]),
    "fractions": (["0.2", "0.35", "0.45"], ["0.6", "0.75", "1"], ["35%", "75%", "0.35", "0.75"]),
    "codes": (
        ["01020", "2", "-3", "x", "07", "007"],
        ["02134", "4.5", "y", "0", "z"],
        ["1020", "2134", "002134", "2.0", "4,50", "4.500", "-03", "7", "0.00", "2134e0", "21"],
    ),
    "amounts": (
        ["1", "3", "2"],
        ["7", "1200000", "90"],
        ["<5", "<=5", "$1.1M", "2k", "90,-", ">1,000", "<0.5"],
    ),
    "durations": (
        ["0:10:00", "0:59:00"],
        ["1:02:10", "2:00:00", "3:00:00"],
        ["0:12:30", "1:30:00.5", "1:30", "0:30", "600"],
    ),
    "birth_dates": (
        ["3/14/1938", "7/22/1945"],
        ["11/30/1969", "1/25/1984"],
        [
            "3/14/38",
            "1/25/84",
            "12/31/44",
            "2/30/84",
            "2/30/38",
            "1/25/1984",
            "1938-03-14",
            "14000",
            "30000",
        ],
    ),
}


def train_on_texts(low_texts, high_texts, column_type=None, **option_changes):
    column = Column.from_cells("Input", [*low_texts, *high_texts] * 4, column_type)
    column = column.replace(parse_options=replace(column.parse_options, **option_changes))
    labels = ["low"] * len(low_texts) + ["high"] * len(high_texts)
    return id3desk.train(Table((column, Column.from_cells("Class", labels * 4))), "Class", "id3")


@cache
def train_single_column_model(name):
    low_texts, high_texts, _ = SINGLE_COLUMNS[name]
    column_type, option_changes = {
        "percentages": ("number", {"unit": "%"}),
        "fractions": ("number", {}),
        "codes": ("category", {"merge_spellings": False}),
        "amounts": ("number", {}),
        "durations": ("number", {"duration_format": "h:mm"}),
        "birth_dates": ("date", {"day_first": False, "two_digit_year_max": 2020}),
    }[name]
    return train_on_texts(low_texts, high_texts, column_type, **option_changes)


def train_binned_model():
    """The class is "high" from 30 to under 50. The source column is Age."""
    binning = Binning("Age", "number", (30.0, 50.0), ("young", "middle", "old"))
    model = train_on_texts(["young", "old"], ["middle"], "category")
    return dataclasses.replace(model, features=(replace(model.features[0], derivation=binning),))


NUMBER_TEXTS = (
    *("12", " 45,51 ", "45.51", "1,200", "1.200", "0,215", "1.200,5", "1,200.5", "1 200", ".5"),
    *("$1,200", "45 €", "12%", "(30)", "−4", "5-", "1e3", "1.5E-2", "1e999", "N/A", "4x", "1,2,3"),
)


EXTENDED_NUMBER_TEXTS = (
    *("<5", "< 0.5", "<=5", ">1,000", "≥ 7", "~12", "<-3", "$1.1M", "850K", "2 k", "$3B", "90,-"),
    *("<0,005", "1,2 Mio. €", "€2.5bn", "<$2k", "(1.5M)", "5m", "4B", "12 km", "5 kr", "1<2", "**"),
    *("-99", "-99.0", "1:02:10", "1:02:10.5", "59:30", "59:30.25", "1:2", "1h 30m", "2 hours"),
    *("5 min 3,5 s", "1h30", "h"),
)
NUMBER_OPTIONS = (
    ParseOptions(grammar_version=1),
    ParseOptions(missing_codes=(-99.0,)),
    ParseOptions(decimal=",", duration_format="h:mm"),
    ParseOptions(duration_format="m:ss"),
)


def parse_texts(texts, column_type, options):
    """Return the app's number, or None, for each text."""
    column = Column.from_cells("x", ["1"], column_type).replace(parse_options=options)
    return [None if np.isnan(x) else x for x in column.parse_texts(list(texts)).tolist()]
