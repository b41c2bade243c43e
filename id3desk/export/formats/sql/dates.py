"""Parses a cell as a date. The value is the number YYYYMMDDhhmmss, since date types differ."""

from string import digits

from id3desk.export.formats.sql.cells import Cell
from id3desk.export.formats.sql.expressions import Expression, fill_template
from id3desk.export.formats.sql.variables import Variables
from id3desk.table.parsing.dates import MAX_SERIAL, MIN_SERIAL, SECONDS_PER_DAY
from id3desk.tree.feature import Feature


def define_date(feature: Feature, cell: Cell, variables: Variables) -> Expression:
    """Return a typed date, or text such as 2024-03-04 or 4/3/24 1:30 PM, as a number or NULL."""

    def split_field(text: Expression, separators: str) -> tuple[Expression, Expression]:
        """Return the leading digits of `text`, and what follows them and `separators`."""
        tail = "LTRIM(txt, digits)"
        field = f"SUBSTRING(txt, 1, LENGTH(txt) - LENGTH({tail}))"
        arguments = {"txt": text, "digits": digits, "separators": separators}
        return (
            variables.define_template(
                "field", f"CASE WHEN LENGTH({field}) IN (1, 2, 4) THEN {field} END", **arguments
            ),
            variables.define_template("rest", f"LTRIM({tail}, separators)", **arguments),
        )

    first, rest = split_field(cell.text, "-/. ")
    second, rest = split_field(rest, "-/. ")
    third, time_text = split_field(rest, "Tt,. ")
    hour, rest = split_field(time_text, ":")
    minute, rest = split_field(rest, ":")
    seconds = fill_template(
        "CASE WHEN LENGTH(txt) - LENGTH(LTRIM(txt, digits)) = 2 "
        "THEN CAST(SUBSTRING(txt, 1, 2) AS INT) ELSE 0 END",
        txt=rest,
        digits=digits,
    )
    day, month = (first, second) if feature.parse_options.day_first else (second, first)
    max_year = feature.parse_options.two_digit_year_max
    # A field above 12 cannot be the month, whatever the order in training.
    year, month, day = (
        variables.define(
            role,
            fill_template(
                f"CASE WHEN LENGTH(field_1) = 4 THEN CAST({iso_field} AS INT) {other_orders} END",
                field_1=first,
                field_2=second,
                field_3=third,
                dd=day,
                mm=month,
                max_year=max_year,
            ),
            is_numeric=True,
        )
        for role, iso_field, other_orders in (
            (
                "year",
                "field_1",
                "WHEN LENGTH(field_3) = 4 THEN CAST(field_3 AS INT) WHEN LENGTH(field_3) = 2 "
                "THEN max_year - (max_year - CAST(field_3 AS INT)) % 100",
            ),
            (
                "month",
                "field_2",
                "ELSE CAST(CASE WHEN CAST(mm AS INT) > 12 THEN dd ELSE mm END AS INT)",
            ),
            (
                "day",
                "field_3",
                "ELSE CAST(CASE WHEN CAST(mm AS INT) > 12 THEN mm ELSE dd END AS INT)",
            ),
        )
    )
    # Three letters, so that the zone America/Lima is not AM.
    half = fill_template(
        "RTRIM(SUBSTRING(REPLACE(UPPER(LTRIM(rest, fraction)), '.', ''), 1, 3), ' +-(Z')",
        rest=rest,
        fraction=digits + "., ",
    )
    time = fill_template(
        """CASE WHEN time_text = '' THEN 0
        WHEN CAST(hh AS INT) < 24 AND CAST(mi AS INT) < 60 AND seconds <= 60 THEN 10000 * CASE
          WHEN half = 'PM' THEN CAST(hh AS INT) % 12 + 12
          WHEN half = 'AM' THEN CAST(hh AS INT) % 12
          ELSE CAST(hh AS INT) END + 100 * CAST(mi AS INT) + seconds END""",
        time_text=time_text,
        hh=hour,
        mi=minute,
        seconds=seconds,
        half=half,
    )
    date = fill_template(
        """CASE WHEN yyyy >= 1000 AND mm BETWEEN 1 AND 12 AND dd BETWEEN 1 AND CASE
          WHEN mm IN (4, 6, 9, 11) THEN 30
          WHEN mm <> 2 THEN 31
          WHEN yyyy % 4 = 0 AND (yyyy % 100 <> 0 OR yyyy % 400 = 0) THEN 29 ELSE 28 END
        THEN CAST(yyyy * 10000 + mm * 100 + dd AS BIGINT) * 1000000 + hhmmss END""",
        yyyy=year,
        mm=month,
        dd=day,
        hhmmss=time,
    )
    if feature.parse_options.grammar_version > 1:
        date = fill_template(
            "COALESCE(written, serial)", written=date, serial=_parse_serial(cell.text, variables)
        )
    return variables.define("date", date, is_numeric=True)


def _parse_serial(text: Expression, variables: Variables) -> Expression:
    """Parse a spreadsheet's day number. In its range, every fourth year is a leap year."""

    def define_integer(role: str, template: str, **arguments: Expression) -> Expression:
        return variables.define(role, fill_template(template, **arguments), is_numeric=True)

    # Counted from 1900-03-01, which has the serial number 61, so that a leap day ends its year.
    total = define_integer(
        "seconds",
        f"""CAST(ROUND((CAST(CASE WHEN LENGTH(txt) - LENGTH(LTRIM(txt, digits)) = 5
        AND LENGTH(txt) < 30 AND TRIM(txt, digits) IN ('', '.', ',')
        AND txt >= '{MIN_SERIAL}' AND txt < '{MAX_SERIAL}'
        THEN REPLACE(txt, ',', '.') END AS DOUBLE) - 61) * {SECONDS_PER_DAY}) AS BIGINT)""",
        txt=text,
        digits=digits,
    )
    total = fill_template("CAST(total AS BIGINT)", total=total)  # a variable may be a double
    quarter_days = f"(4 * {_divide('total', SECONDS_PER_DAY)} + 3)"
    year = define_integer("year", _divide(quarter_days, 1461), total=total)
    fifth_days = define_integer(
        "days", f"5 * {_divide(f'{quarter_days} % 1461', 4)} + 2", total=total
    )
    return fill_template(
        f"""(CAST(1900 + yyyy AS BIGINT) * 10000 + 100 * ({_divide("days", 153)} + 3)
        + CASE WHEN days >= 1530 THEN 8800 ELSE 0 END + {_divide("days % 153", 5)} + 1) * 1000000
        + 10000 * {_divide(f"total % {SECONDS_PER_DAY}", 3600)}
        + 100 * {_divide("total % 3600", 60)} + total % 60""",
        yyyy=year,
        days=fill_template("CAST(days AS INT)", days=fifth_days),
        total=total,
    )


def _divide(dividend: str, divisor: int) -> str:
    """Return a template that divides exactly, since dialects round quotients differently."""
    return f"CAST(({dividend} - {dividend} % {divisor}) / {divisor} AS BIGINT)"
