import datetime
import random
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal

import pytest

from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.formulas.syntax import FormulaError
from tests.support.formula_cases import generate_formula, generate_table
from tests.support.table_cells import get_column_texts

TABLE = Table(
    (
        Column.from_cells("x", ["4", "0", "-2.5", ""], "number"),
        Column.from_cells("y", ["2", "", "0", ""], "number"),
        Column.from_cells("sex", ["F", "M", "", "F"]),
        Column.from_cells("partner", ["F", "F", "M", ""]),
        Column.from_cells("flag", ["True", "False", "", "True"]),
        Column.from_cells("day", ["2024-02-29", "1969-12-31 23:00", "2023-01-01", ""], "date"),
        Column.from_cells("size [cm]", ["1", "2", "3", "4"], "number"),
    )
)


def compute_cells(formula, table=TABLE):
    return get_column_texts(table.add_computed_column("result", formula), len(table.columns))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=[x] / [y]", "2|||"),
        ("1 + 2 * x ^ 2", "33|1|13.5|"),
        ("2 ^ -[X]", "0.0625|1|5.65685424949|"),
        ("[x] ^ 0.5", "2|0||"),
        ("[x] ^ -1", "0.25||-0.4|"),
        ("[x] ^ [y]", "16||1|"),
        ("SQRT([x]) + LN([x])", "3.38629436112|||"),
        ("LOG10([x] * 250) + LOG([x], 2)", "5|||"),
        ("1 / (1 + EXP([x] * -1000))", "1|0.5||"),
        ("[x] * 0 + 0.1 + 0.2 - 0.3", "0|0|0|"),
        ("[x] * 0.1 + 0.2 = 0.6", "TRUE|FALSE|FALSE|"),
        ("[x] * 1e-20", "4e-20|0|-2.5e-20|"),
        ("[x] * 1e300 * 1e300", "|0||"),
        ("[x] * 50%", "2|0|-1.25|"),
        ("ROUND([x]) + INT([x])", "8|0|-6|"),
        ("MOD([x], 3)", "1|0|0.5|"),
        ("MOD([x] * 0.3, 0.1)", "0|0|0.05|"),
        ("AND([x] > 0, [y] > 0)", "TRUE|FALSE|FALSE|"),
        ("OR([x] >= 0; [y] > 0)", "TRUE|TRUE|FALSE|"),
        ("OR([x] > 0, [y] > 0)", "TRUE||FALSE|"),
        ("NOT([x] <> 0)", "FALSE|TRUE|FALSE|"),
        ("([x] > 0) + ([x] <= 0) * 2", "1|2|2|"),
        ('if([x] > 0, "high", "")', "high|||"),
        ('IFS([x] > 0, "a ""b""", [x] = 0, "zero", TRUE, "low")', 'a "b"|zero|low|'),
        ("IFERROR([x] / [y], -1)", "2|-1|-1|-1"),
        ('IF([y] = "", 1, 0) + ISBLANK([sex])', "0|1|1|1"),
        ("SUM([x], [y])", "6|0|-2.5|"),
        ("AVERAGE([x], [y])", "3|0|-1.25|"),
        ("MAX([x], [y]) - MIN([x], [y], 1)", "3|0|2.5|"),
        ('[sex] = "f"', "TRUE|FALSE||TRUE"),
        ('"other" <> [sex]', "TRUE|TRUE||TRUE"),
        ("[sex] = [partner]", "TRUE|FALSE||"),
        ('IF([x] > 0, "other", [partner])', "other|F|M|"),
        ("IF([flag], 1, 2)", "1|2||1"),
        ("[flag] = FALSE", "FALSE|TRUE||FALSE"),
        ("[size [cm]]] * 2", "2|4|6|8"),
        ("[day] + 1", "2024-03-01|1970-01-01 23:00:00|2023-01-02|"),
        ("[day] - DATE(2023, 1, 1)", "424|-19358.0416667|0|"),
        ('DAYS([day], "2023-01-01")', "424|-19359|0|"),
        ('[day] >= "2023-01-01"', "TRUE|FALSE|TRUE|"),
        ('DATEDIF([day], "2025-02-28", "Y")', "0|55|2|"),
        ('DATEDIF([day], "2024-01-31", "m")', "|649|12|"),
        ("HOUR([day])", "0|23|0|"),
        ("DATE(YEAR([day]), MONTH([day]) + 1, 0)", "2024-02-29|1969-12-31|2023-01-31|"),
    ],
)
def test_formula_gives_expected_cells(formula, expected):
    assert compute_cells(formula) == expected.split("|")


@pytest.mark.parametrize(
    ("formula", "marked_text", "reason"),
    [
        ("[x] + [sexx]", "[sexx]", r"Did you mean \[sex\]"),
        ("[x] + [sex]", "[sex]", "is text, but a number"),
        ("RUOND([x])", "RUOND", "Did you mean ROUND"),
        ("ROUND([x], [y])", "[y]", "fixed whole number"),
        ("1 + LN([x], 2)", "LN([x], 2)", r"Write LN\(number\)"),
        ("([x] + 1", "", r"closing \)"),
        ("1 + [x", "[x", "closing ]"),
        ("[x] +", "", "A value is missing"),
        ("[x] * 1,5", ",", "decimals with a point"),
        ("IF([x] > 1,5; 1; 0)", ",", "decimals with a point"),
        ("1 < [x] < 5", "<", "For a range"),
        ("[x] > 1 and [y] > 1", "and", "Write AND"),
        ("1 + -[x]^2", "-[x]^2", "ambiguous"),
        ('[day] > "3/4/2024"', '"3/4/2024"', "2024-12-31"),
        ("TODAY() - [day]", "TODAY", "from day to day"),
        ('IF([x] > 0, 1, "no")', '"no"', "is text"),
        ("1 + 2", "1 + 2", "at least one column"),
        ("__import__('os')", "__import__", "no function"),
    ],
)
def test_error_marks_its_cause(formula, marked_text, reason):
    with pytest.raises(FormulaError, match=reason) as caught:
        compute_cells(formula)
    assert formula[caught.value.start : caught.value.end] == marked_text


@pytest.mark.parametrize(
    "formula",
    ["(" * 1500 + "x" + ")" * 1500, "-" * 3000 + "x", "x+" * 500 + "x", "x" + " " * 5000],
    ids=["parentheses", "signs", "sum", "length"],
)
def test_limits_reject_formula(formula):
    with pytest.raises(FormulaError, match="at most"):
        compute_cells(formula)


@pytest.mark.parametrize(
    ("function", "mode"),
    [("ROUND", ROUND_HALF_UP), ("ROUNDUP", ROUND_UP), ("ROUNDDOWN", ROUND_DOWN)],
)
@pytest.mark.parametrize("decimals", [-1, 0, 1, 2])
def test_rounding_matches_decimal_arithmetic(function, mode, decimals):
    numbers = [Decimal(count) / 1000 for count in range(-30_000, 30_000, 5)]
    table = Table((Column.from_cells("x", map(str, numbers), "number"),))
    expected = [float(x.quantize(Decimal(1).scaleb(-decimals), mode)) for x in numbers]
    assert list(map(float, compute_cells(f"{function}([x], {decimals})", table))) == expected


def test_calendar_matches_datetime():
    rng = random.Random(0)
    ordinals = [*range(730_000, 731_700), *(rng.randrange(580_000, 900_000) for _ in range(2000))]
    dates = list(map(datetime.date.fromordinal, ordinals))
    table = Table((Column.from_cells("d", map(str, dates), "date"),))
    assert compute_cells("DATE(YEAR(d), MONTH(d), DAY(d))", table) == list(map(str, dates))
    assert compute_cells("YEAR(d) * 10000 + MONTH(d) * 100 + DAY(d)", table) == [
        f"{date:%Y%m%d}" for date in dates
    ]
    assert compute_cells("WEEKDAY(d) * 100 + WEEKDAY(d, 2) * 10 + WEEKDAY(d, 3)", table) == [
        f"{date.isoweekday() % 7 + 1}{date.isoweekday()}{date.weekday()}" for date in dates
    ]


def test_mutated_formula_gives_column_or_formula_error():
    rng, table, accepted_count = random.Random(0), generate_table(20), 0
    for _ in range(400):
        formula = generate_formula(rng)
        assert len(compute_cells(formula, table)) == len(table)
        index = rng.randrange(len(formula))
        insertion = rng.choice([*'()[]",;^-%=<.\0é', "", "1e999", "[day]", "[group]", '""', "TRUE"])
        mutated = formula[:index] + insertion + formula[index + rng.randrange(4) :]
        try:
            accepted_count += len(compute_cells(mutated, table)) == len(table)
        except FormulaError as error:
            assert 0 <= error.start <= error.end <= len(mutated)
    assert 10 < accepted_count < 390
