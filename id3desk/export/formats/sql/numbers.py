"""Parses a cell as a number, with the string functions that every dialect has.

Only validated text reaches a CAST, because one failed cast aborts the whole query.
"""

from string import ascii_letters, digits

from id3desk.export.formats.sql.cells import Cell
from id3desk.export.formats.sql.durations import define_duration
from id3desk.export.formats.sql.expressions import (
    Expression,
    create_lookup,
    fill_template,
    replace_all,
)
from id3desk.export.formats.sql.variables import Variables
from id3desk.table.parsing.numbers import BARE_MAGNITUDES, MAGNITUDE_EXPONENTS
from id3desk.table.parsing.text_shapes import MAX_TEXT_LENGTH
from id3desk.tree.feature import Feature

# The units of `table.parsing.numbers`. `_REPLACEMENTS` covers those that end in a period.
UNITS = (  # noqa: SIM905
    "% $ US$ A$ AU$ C$ CA$ NZ$ HK$ R$ S$ € £ ¥ ￥ ₹ ₽ ₩ ₺ ₪ ₫ ₱ ฿ ¢ 円 元 kr zł Kč Ft Rs "
    "USD EUR GBP CHF JPY CNY INR CAD AUD SEK NOK DKK PLN BRL"
).split()
_REPLACEMENTS = {"−": "-", "–": "-", "’": "'", "\u00a0": " ", "\u202f": " "}
_REPLACEMENTS |= {"kr.": "kr", "Rs.": "Rs", "Fr.": "CHF"}
_SIGN_CHARACTERS = "+-() "
_AFFIX_CHARACTERS = _SIGN_CHARACTERS + "".join(sorted(set("".join(UNITS))))
_MANTISSA_CHARACTERS = digits + ".,' "
# In a shape, 9 is a digit and 0 is the group separator. The second list is Indian grouping.
_GROUPED_SHAPES = [
    *("9" * width + "0999" * count for count in range(1, 6) for width in (1, 2, 3)),
    *("9" * width + "099" * count + "0999" for count in range(1, 4) for width in (1, 2)),
]


def define_number(
    feature: Feature, cell: Cell, variables: Variables, accepts_booleans: bool
) -> Expression:
    """Return the cell as a double, or NULL. With `accepts_booleans`, true and false are 1 and 0."""
    return _mask_missing_codes(
        feature, _parse_cell(feature, cell, variables, accepts_booleans), variables
    )


def _parse_cell(
    feature: Feature, cell: Cell, variables: Variables, accepts_booleans: bool
) -> Expression:
    # Plain numbers skip the parser: its string functions then all receive NULL.
    is_plain = fill_template(
        """LENGTH(txt) <= max_length AND txt <> '.' AND txt NOT LIKE '% %'
        AND TRIM(txt, digits) IN ('', '.')""",
        txt=cell.text,
        digits=digits,
        max_length=MAX_TEXT_LENGTH,
    )
    # A typed number has a decimal point, whatever the notation in training.
    is_typed = cell.is_typed if feature.parse_options.decimal == "," else None
    if is_typed is not None:
        is_plain = fill_template("plain AND typed", plain=is_plain, typed=is_typed)
    formatted = fill_template(
        "CASE WHEN plain THEN NULL WHEN LENGTH(txt) <= max_length THEN normalized END",
        plain=is_plain,
        txt=cell.text,
        max_length=MAX_TEXT_LENGTH,
        normalized=replace_all(cell.text, _REPLACEMENTS),
    )
    has_extended_grammar = feature.parse_options.grammar_version > 1
    if has_extended_grammar:
        formatted = _expand_magnitude(_define_unbounded(formatted, variables), variables)
    parsed = _parse_formatted(feature, formatted, variables, is_typed)
    flags = "WHEN txt = 'true' THEN '1' WHEN txt = 'false' THEN '0' " if accepts_booleans else ""
    number = fill_template(
        f"CAST(CASE WHEN plain THEN txt {flags}ELSE parsed END AS DOUBLE)",
        plain=is_plain,
        txt=cell.text,
        parsed=parsed,
    )
    if (
        cell.is_float is not None and not accepts_booleans
    ):  # PostgreSQL cannot cast a boolean to a double
        number = fill_template(
            "CASE WHEN is_float THEN CAST(cell AS DOUBLE) ELSE parsed END",
            is_float=cell.is_float,
            cell=cell.value,
            parsed=number,
        )
    number = variables.define("number", number, is_numeric=True)
    if not has_extended_grammar:
        return number
    number = fill_template(
        """CASE WHEN txt LIKE '<%' AND txt NOT LIKE '<=%' AND number > 0 THEN number * 0.5
        ELSE number END""",
        txt=cell.text,
        number=number,
    )
    if duration_format := feature.parse_options.duration_format:
        duration = define_duration(cell.text, duration_format, variables)
        number = fill_template("COALESCE(number, duration)", number=number, duration=duration)
    return variables.define("number", number, is_numeric=True)


def _mask_missing_codes(feature: Feature, number: Expression, variables: Variables) -> Expression:
    if not (codes := list(feature.parse_options.missing_codes)):
        return number
    masked = fill_template(
        "CASE WHEN number NOT IN (codes) THEN number END", number=number, codes=codes
    )
    return variables.define("number", masked, is_numeric=True)


def _define_unbounded(text: Expression, variables: Variables) -> Expression:
    """Return `text` without a leading bound (<5) or a dash for zero cents (90,-)."""
    unbounded = fill_template(
        """LTRIM(SUBSTRING(txt, CASE WHEN SUBSTRING(txt, 1, 2) IN ('<=', '>=') THEN 3
        WHEN SUBSTRING(txt, 1, 1) IN (bounds) THEN 2 ELSE 1 END, LENGTH(txt)), ' ')""",
        txt=variables.define("formatted", text),
        bounds=list("<>≤≥~≈"),
    )
    zero_cents = {mark + dashes: mark for mark in ".," for dashes in ("--", "-", "—")}
    return variables.define("unbounded", replace_all(unbounded, zero_cents))


def _expand_magnitude(text: Expression, variables: Variables) -> Expression:
    """Return `text` with an exponent in place of a magnitude: $1.2M becomes $1.2E6."""
    letters = ascii_letters + "č."
    head = fill_template(
        "RTRIM(txt, characters)", txt=text, characters=_AFFIX_CHARACTERS + letters + ",'"
    )
    tail = variables.define_template(
        "tail", "LTRIM(SUBSTRING(txt, LENGTH(head) + 1, LENGTH(txt)), ' ')", txt=text, head=head
    )
    rest = fill_template("LTRIM(tail, letters)", tail=tail, letters=letters)
    suffix = fill_template("SUBSTRING(tail, 1, LENGTH(tail) - LENGTH(rest))", tail=tail, rest=rest)
    return fill_template(
        """COALESCE(CASE WHEN suffix IN (bare) OR TRIM(head || rest, non_currency) <> ''
        THEN head || exponent || rest END, txt)""",
        suffix=suffix,
        bare=list(BARE_MAGNITUDES),
        head=head,
        rest=rest,
        non_currency=_MANTISSA_CHARACTERS + _SIGN_CHARACTERS + "%",
        exponent=create_lookup(
            suffix, ((name, f"E{power}") for name, power in MAGNITUDE_EXPONENTS.items())
        ),
        txt=text,
    )


def _parse_formatted(
    feature: Feature, formatted: Expression, variables: Variables, is_typed: Expression | None
) -> Expression:
    """Return text such as ($1,200.50) as -1200.50, or NULL if it is not a number."""
    text = variables.define("formatted", formatted)
    body = _define_body(text, variables)
    exponent = fill_template("LTRIM(body, characters)", body=body, characters=_MANTISSA_CHARACTERS)
    mantissa = variables.define_template(
        "mantissa",
        # MySQL and SQL Server ignore trailing spaces in comparisons.
        "REPLACE(SUBSTRING(body, 1, LENGTH(body) - LENGTH(exponent)), ' ', '_')",
        body=body,
        exponent=exponent,
    )
    # The sign and the exponent share a variable: databases limit the number of columns.
    default_exponent = "E-2" if feature.percent_divisor == 100 else "E0"
    layout = variables.define_template(
        "layout",
        """CASE WHEN REPLACE(txt, body, '') LIKE '%-%' OR txt LIKE '%(%' THEN '-#' ELSE '#' END
        || CASE
          WHEN exponent = '' THEN
            CASE WHEN REPLACE(txt, '%', '') <> txt THEN default_exponent ELSE 'E0' END
          WHEN UPPER(RTRIM(exponent, digits)) IN ('E', 'E+', 'E-')
            AND LENGTH(exponent) - LENGTH(RTRIM(exponent, digits)) IN (1, 2, 3)
          THEN UPPER(exponent) END""",
        txt=text,
        body=body,
        exponent=exponent,
        default_exponent=default_exponent,
        digits=digits,
    )
    unsigned = _define_unsigned(mantissa, feature.parse_options.decimal, variables, is_typed)
    # PostgreSQL raises an error on overflow and on underflow. Doubles span 3e-324 to 1e308.
    return fill_template(
        """CASE
          WHEN unsigned IS NULL THEN NULL
          WHEN magnitude + LENGTH(unsigned) - LENGTH(LTRIM(unsigned, digits)) <= 308
            AND magnitude + LENGTH(unsigned) <= 324 THEN number
          WHEN layout NOT LIKE '%E-%' THEN NULL
          WHEN magnitude <= 323 AND SUBSTRING(unsigned, 1, 1) >= '1'
            OR magnitude = 324 AND SUBSTRING(unsigned, 1, 1) >= '3' THEN number
          WHEN layout IS NOT NULL THEN '0' END""",
        magnitude=fill_template("CAST(LTRIM(layout, '-+#E') AS INT)", layout=layout),
        number=fill_template("REPLACE(layout, '#', unsigned)", layout=layout, unsigned=unsigned),
        unsigned=unsigned,
        layout=layout,
        digits=digits,
    )


def _define_body(text: Expression, variables: Variables) -> Expression:
    """Return `text` without its sign and unit, or NULL if these are invalid."""
    body = variables.define_template(
        "body", "NULLIF(TRIM(txt, characters), '')", txt=text, characters=_AFFIX_CHARACTERS
    )
    affixes = fill_template("REPLACE(REPLACE(txt, body, '#'), ' ', '')", txt=text, body=body)
    unit = fill_template("TRIM(affixes, signs)", affixes=affixes, signs=_SIGN_CHARACTERS + "#")
    return variables.define_template(
        "body",
        """CASE WHEN unit IN ('', units) AND SUBSTRING(txt, 1, 1) <> '%'
          AND REPLACE(affixes, unit, '') IN ('#', '+#', '-#', '#-', '(#)') THEN body END""",
        unit=unit,
        units=UNITS,
        txt=text,
        affixes=affixes,
        body=body,
    )


def _define_unsigned(
    mantissa: Expression, decimal: str, variables: Variables, is_typed: Expression | None
) -> Expression:
    """Return `mantissa` with a decimal point and no group separators, or NULL if it is invalid."""
    shape = variables.define("shape", replace_all(mantissa, dict.fromkeys(digits[:-1], "9")))
    head = fill_template("RTRIM(shape, '9')", shape=shape)
    first_separator = fill_template("SUBSTRING(LTRIM(shape, '9'), 1, 1)", shape=shape)
    last_separator = fill_template("SUBSTRING(head, LENGTH(head), 1)", head=head)
    # 1,200 is an integer unless its separator is the decimal mark or its first digit is 0.
    is_fraction = "separator = mark OR mantissa LIKE '0%'"
    if decimal == ",":  # without a type test, -1.125 may be a typed number
        is_fraction += " OR separator = '.'" if is_typed is None else " OR typed"
    return variables.define_template(
        "unsigned",
        f"""CASE
          WHEN shape NOT LIKE '%9%' THEN NULL
          WHEN head = '' THEN mantissa
          WHEN LTRIM(head, '9') IN ('.', ',') AND ({is_fraction})
          THEN REPLACE(mantissa, ',', '.')
          WHEN REPLACE(shape, separator, '0') IN (shapes) THEN REPLACE(mantissa, separator, '')
          WHEN last_separator NOT IN ('.', ',') THEN NULL
          WHEN LTRIM(head, '9') = last_separator THEN REPLACE(mantissa, ',', '.')
          WHEN REPLACE(SUBSTRING(head, 1, LENGTH(head) - 1), separator, '0') IN (shapes)
            AND REPLACE(last_separator, separator, '') <> ''
          THEN REPLACE(REPLACE(mantissa, separator, ''), ',', '.') END""",
        shape=shape,
        head=head,
        mantissa=mantissa,
        separator=first_separator,
        last_separator=last_separator,
        mark=decimal,
        typed=is_typed,
        shapes=_GROUPED_SHAPES,
    )
