"""The workbook's formulas that parse one input cell, in two stages.

The first normalizes the cell to a number or a text. The second encodes that as a number, a date's
seconds or a 1-based category index: 0 if the category is unseen and "" if the value is missing.
"""

from id3desk.export.formats.workbook.category_keys import (
    UNIX_EPOCH_SERIAL,
    index_numeric_texts,
    index_serial_numbers,
)
from id3desk.export.shared.category_matching import build_missing_label_lists
from id3desk.prediction.inputs import get_source_features
from id3desk.table.parsing.dates import MAX_SERIAL, MIN_SERIAL, SECONDS_PER_DAY
from id3desk.tree.feature import Feature

# A branch's key is node number × KEY_STRIDE + category number. It exceeds every category count.
KEY_STRIDE = 100_000
_DATE_PART_WIDTH = 20


def normalize_spaces(text: str) -> str:
    """Replace tabs, line feeds and no-break spaces as `build_normalize_formula` does."""
    return text.translate(dict.fromkeys((1, 9, 10, 160), " "))


def build_normalize_formula(feature: Feature, cell: str, column_flag: str) -> str:
    """`column_flag` is true if a percentage column holds fractions."""
    text = f'{cell}&""'
    # LibreOffice reads a tab in a cell of several lines as CHAR(1).
    for space in "CHAR(1)", "CHAR(9)", "CHAR(10)", "_xlfn.UNICHAR(160)":
        text = f'SUBSTITUTE({text},{space}," ")'
    if feature.column_type == "category":  # TRUE as text would be localized
        text = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),{text})'
    else:
        text = f"TRIM({text})"
    if feature.column_type == "number" and feature.parse_options.grammar_version > 1:
        for zero_cents in ",--", ",-", ".--", ".-":
            text = f'SUBSTITUTE({text},"{zero_cents}","")'
    source = get_source_features(feature)[0] if feature.derivation else feature
    number = _build_percent_scaling(source, cell, column_flag)
    if source.parse_options.duration_format:
        number = _build_time_scaling(source, cell)
    return f'IFERROR(IF(ISNUMBER({cell}),{number},{text}),"")'


def build_encode_formula(feature: Feature, index: int, cell: str, column_flag: str) -> str:
    """`column_flag` is true if a binned feature's input has the name of its source column."""
    if feature.column_type != "category":
        return _build_ordered_parser(feature, cell)
    code = _build_category_match(feature, index, cell)
    if feature.derivation:
        value = _build_ordered_parser(get_source_features(feature)[0], cell)
        # MATCH fails for "", which is neither a label nor a value.
        binned = f"IFERROR(INDEX(Bin_{index}_index,MATCH({value},Bin_{index}_edge,1)),0)"
        code = f"IF(OR(AND({column_flag},ISNUMBER({cell})),{code}=0),{binned},{code})"
    missing_tests = [f'TRIM({cell})=""']
    exact, lowercase, _ = build_missing_label_lists(feature)
    for table, text, labels in (
        ("MissingExact", cell, exact),
        ("MissingLower", f"LOWER({cell})", lowercase),
    ):
        if labels:
            missing_tests.append(f"SUMPRODUCT(1*EXACT(TRIM({table}_{index}_text),TRIM({text})))>0")
    return f'IF(OR({",".join(missing_tests)}),"",{code})'


def _build_percent_scaling(feature: Feature, cell: str, column_flag: str) -> str:
    """Excel stores 45% as 0.45, and only the cell's number format distinguishes the two."""
    is_fraction_scale = feature.percent_cells_are_fractions or feature.percent_divisor != 1
    if feature.column_type != "number" or is_fraction_scale:
        return cell
    # Excel for the web has no CELL("format").
    is_percentage = (
        f'IFERROR(LEFT(CELL("format",{cell}))="P",ABS({cell})<={feature.fraction_limit!r})'
    )
    if feature.fraction_limit:
        is_percentage = f"OR({column_flag},{is_percentage})"
    return f"IF({is_percentage},ROUND({cell}*100,10),{cell})"


def _build_time_scaling(feature: Feature, cell: str) -> str:
    """Excel stores a time as a fraction of a day. Without a known format, its size decides."""
    limit = 2 * (feature.max_value or 0) / SECONDS_PER_DAY
    has_time_format = f'IFERROR(LEFT(CELL("format",{cell}))="D",FALSE)'
    is_time = f"OR({has_time_format},AND(MOD({cell},1)>0,ABS({cell})<={limit!r}))"
    return f"IF({is_time},ROUND({cell}*{SECONDS_PER_DAY},4),{cell})"


def _build_category_match(feature: Feature, index: int, cell: str) -> str:
    """Each table's indices are offset by its precedence, so MAX selects the preferred match."""
    matches = [
        _build_text_match(f"Exact_{index}", f'{cell}&""'),
        _build_text_match(f"Lower_{index}", f"LOWER({cell})"),
    ]
    if index_numeric_texts(feature):
        number = f'SUBSTITUTE(TRIM({cell}),",",".")'
        sign, digits = f"Numeric_{index}_sign", f"Numeric_{index}_digits"
        padding = f"(LEN({number})-LEN({sign}&{digits}))"
        padded = f'{sign}&REPT("0",({padding}>0)*{padding})&{digits}'
        matches.append(f"SUMPRODUCT(MAX(EXACT({padded},{number})*Numeric_{index}_index))")
    if index_serial_numbers(feature):
        position = f"MATCH(ROUND({cell}*{SECONDS_PER_DAY},0),Serial_{index}_key,0)"
        matches.append(f"IF(ISNUMBER({cell}),IFERROR(INDEX(Serial_{index}_index,{position}),0),0)")
    return f"MOD(MAX({','.join(matches)}),{KEY_STRIDE})"


def _build_text_match(table: str, text: str) -> str:
    """MATCH ignores case and treats * as a wildcard. FIND checks the spaces that TRIM merges."""
    is_equal = f"EXACT(TRIM({table}_text),TRIM({text}))*ISNUMBER(FIND({table}_text,{text}))"
    return f"SUMPRODUCT(MAX({is_equal}*{table}_index))"


def _build_ordered_parser(feature: Feature, cell: str) -> str:
    if feature.column_type == "date":
        serial = _build_date_parser(feature, cell)
        if feature.parse_options.grammar_version > 1:
            is_in_range = f"AND(VALUE({cell})>={MIN_SERIAL},VALUE({cell})<{MAX_SERIAL})"
            is_serial = f"IF(LEN({cell})=5,IFERROR({is_in_range},FALSE),FALSE)"
            serial = f"IF({is_serial},VALUE({cell}),{serial})"
        serial = f"IF(ISNUMBER({cell}),{cell},{serial})"
        return f'IFERROR(ROUND(({serial}-{UNIX_EPOCH_SERIAL})*{SECONDS_PER_DAY},0),"")'
    number = _build_number_parser(feature, cell)
    if feature.parse_options.grammar_version > 1:
        number = f"IFERROR({number},{_build_extended_parser(feature, cell)})"
    if feature.parse_options.duration_format:
        number = f'IF(ISNUMBER(FIND(":",{cell})),{_build_duration_parser(feature, cell)},{number})'
    else:  # NUMBERVALUE accepts times
        number = f'IF(ISNUMBER(FIND(":",{cell})),NA(),{number})'
    if feature.percent_divisor != 1:
        is_percentage = f'ISNUMBER(FIND("%",{cell}))'
        divisor = f"IF({is_percentage},{feature.percent_divisor},1)"
        number = f"ROUND({number}/{divisor},IF({is_percentage},12,30))"
    number = f'IF(OR(ISNUMBER({cell}),{cell}=""),{cell},IFERROR({number},""))'
    if codes := ",".join(map(repr, feature.parse_options.missing_codes)):
        return f'IF(ISNUMBER(MATCH({number},{{{codes}}},0)),"",{number})'
    return number


def _build_date_parser(feature: Feature, cell: str) -> str:
    """Parse 2024-03-04, 3/14/38 or 14.03.1938, whatever the locale of the spreadsheet."""
    iso_date = f'VALUE(SUBSTITUTE(LEFT({cell},19),"T"," "))'
    width = _DATE_PART_WIDTH
    padded = f'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({cell},".","/"),"-","/"),"/",REPT(" ",{width}))'
    day, month, year = (f"VALUE(TRIM(MID({padded},{1 + width * n},{width})))" for n in range(3))
    if not feature.parse_options.day_first:
        day, month = month, day
    year_max = feature.parse_options.two_digit_year_max
    year = f"IF({year}<100,{year_max}-MOD({year_max}-{year},100),{year})"
    # DATE would roll 31 February over into March, whereas DATEVALUE rejects it.
    day_and_month = f'IF({month}>12,{day}&"-"&{month},{month}&"-"&{day})'
    return f'IF(MID({cell},5,1)="-",{iso_date},DATEVALUE({year}&"-"&{day_and_month}))'


def _build_number_parser(feature: Feature, cell: str) -> str:
    """`other_mark` is a thousands separator only before three digits."""
    decimal_mark = feature.parse_options.decimal
    other_mark = ".,".replace(decimal_mark, "")
    text = _strip_units(cell)
    offset, decimal_offset = (f'FIND("{mark}",{text})' for mark in (other_mark, decimal_mark))
    is_decimal = f"IF(ISNUMBER({decimal_offset}),{decimal_offset}<{offset},"
    is_decimal += f'OR(MOD(LEN({text})-{offset},4)<>3,LEFT(SUBSTITUTE({text},"-",""))="0"))'
    with_other_mark = f'_xlfn.NUMBERVALUE({text},"{other_mark}","{decimal_mark}")'
    with_training_mark = f'_xlfn.NUMBERVALUE({text},"{decimal_mark}","{other_mark}")'
    number = f"IF(IFERROR({is_decimal},FALSE),{with_other_mark},{with_training_mark})"
    return f'IF({text}="",NA(),{number})'


def _strip_units(text: str) -> str:
    for symbol in "%$€£":
        text = f'SUBSTITUTE({text},"{symbol}","")'
    return f"TRIM({text})"


def _build_extended_parser(feature: Feature, cell: str) -> str:
    """Parse a bound or a magnitude, such as <5 or $1.2M. Other forms give an error."""
    decimal_mark = feature.parse_options.decimal
    other_mark = ".,".replace(decimal_mark, "")
    bound_length = f'ISNUMBER(FIND(LEFT({cell}),"<>≤≥~≈"))*(1+(MID({cell},2,1)="="))'
    suffixes = f'IF(ISNUMBER(FIND(LEFT({cell}),"$€£")),"kKMmBb","kKM")'
    exponent = f"IFERROR(3*INT((FIND(RIGHT({cell}),{suffixes})+1)/2),0)"
    text = _strip_units(f"MID(LEFT({cell},LEN({cell})-({exponent}>0)),1+{bound_length},99)")
    # `other_mark` must be a thousands separator, as in >1,000 but not in <0,5 or <0,005.
    is_misplaced = (
        f'IFERROR(OR(MOD(LEN({text})-FIND("{other_mark}",{text}),4)<>3,LEFT({text})="0"),FALSE)'
    )
    number = f'_xlfn.NUMBERVALUE({text}&"E"&{exponent},"{decimal_mark}","{other_mark}")'
    is_halved = f'AND(LEFT({cell})="<",MID({cell},2,1)<>"=",ISERROR(FIND("-",{cell})))'
    return f"IF({is_misplaced},NA(),{number})/IF({is_halved},2,1)"


def _build_duration_parser(feature: Feature, cell: str) -> str:
    """Parse 1:02:10.5 or 59:30 as seconds."""
    width = _DATE_PART_WIDTH
    padded = f'SUBSTITUTE(SUBSTITUTE({cell},",","."),":",REPT(" ",{width}))'
    first, second, third = (
        f'_xlfn.NUMBERVALUE(TRIM(MID({padded},{1 + width * n},{width})),".",",")' for n in range(3)
    )
    has_three_fields = f'LEN({cell})-LEN(SUBSTITUTE({cell},":",""))=2'
    scale = 60 if feature.parse_options.duration_format == "h:mm" else 1
    clock = f"3600*{first}+60*{second}+{third}"
    return f"ROUND(IF({has_three_fields},{clock},{scale}*(60*{first}+{second})),6)"
