"""Parses a cell as a duration in seconds: 1:02:10, 59:30 or 1h 30m."""

from string import digits

from id3desk.export.formats.sql.expressions import Expression, fill_template, replace_all
from id3desk.export.formats.sql.variables import Variables
from id3desk.table.parsing.parse_options import DurationFormat

_MAX_FIELD_LENGTH = 6
_SECONDS_BY_UNIT = {"h": 3600, "m": 60, "s": 1}
_REPLACEMENTS = {" ": "", ",": "."} | {
    word: word[0]
    for word in "hours hour hrs hr minutes minute mins min seconds second secs sec".split()  # noqa: SIM905
}
# A layout is a text without its digits. It maps to the unit of each field before the fraction.
_WORD_LAYOUTS = {units: units for units in ("h", "m", "s", "hm", "hs", "ms", "hms")} | {
    f"{units}.s": f"{units}s" for units in ("", "h", "m", "hm")
}
_CLOCK_LAYOUTS = {
    "h:mm": {"::": "hms", "::.": "hms", ":": "hm"},
    "m:ss": {"::": "hms", "::.": "hms", ":": "ms", ":.": "ms"},
}


def define_duration(
    text: Expression, duration_format: DurationFormat, variables: Variables
) -> Expression:
    """Return the seconds as a double, or NULL if `text` is not a duration."""
    lowercase = fill_template("LOWER(txt)", txt=text)
    rest = text = variables.define("duration", replace_all(lowercase, _REPLACEMENTS))
    layout = variables.define("layout", replace_all(text, dict.fromkeys(digits, "")))
    fields = {}
    for index in range(4):
        arguments = {"txt": rest, "digits": digits}
        length = "LENGTH(txt) - LENGTH(LTRIM(txt, digits))"
        is_valid = f"{length} BETWEEN 1 AND {_MAX_FIELD_LENGTH}"
        fields[f"field_{index}"] = variables.define_template(
            "field", f"CASE WHEN {is_valid} THEN SUBSTRING(txt, 1, {length}) END", **arguments
        )
        if index < 3:
            rest = variables.define_template(
                "rest", "SUBSTRING(LTRIM(txt, digits), 2, LENGTH(txt))", **arguments
            )
    layouts = _CLOCK_LAYOUTS[duration_format] | _WORD_LAYOUTS
    branches = " ".join(_build_branch(key, units) for key, units in layouts.items())
    seconds = fill_template(
        f"CAST(CASE {branches} END AS DOUBLE)", layout=layout, txt=text, digits=digits, **fields
    )
    return variables.define("seconds", seconds, is_numeric=True)


def _build_branch(layout: str, units: str) -> str:
    """The result is a text, so that the fraction is rounded only once."""
    tests = [f"layout = '{layout}'"]
    if ":" in layout:
        tests += [f"LENGTH(field_{index}) = 2" for index in range(1, len(units))]
    else:
        tests.append("RTRIM(txt, digits) = txt")
    total = " + ".join(
        f"CAST(field_{index} AS BIGINT) * {_SECONDS_BY_UNIT[unit]}"
        for index, unit in enumerate(units)
    )
    fraction = f" || '.' || field_{len(units)}" if "." in layout else ""
    return f"WHEN {' AND '.join(tests)} THEN CAST({total} AS TEXT){fraction}"
