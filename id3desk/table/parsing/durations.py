"""Vectorized parsing of durations such as 1:02:10 and 1h 30m. A duration is a float of seconds."""

import re
from functools import lru_cache

from id3desk.common.arrays import FloatArray
from id3desk.table.parsing.parse_options import DurationFormat
from id3desk.table.parsing.text_shapes import ShapeGroup, find_digit_ranges

# The patterns match casefolded shapes, in which 9 stands for any digit. Exports embed them.
_FRACTION = r"(?:[.,](?P<fraction>9{1,6}))?"
_THREE_FIELDS = r"(?P<hours>9{1,6}):(?P<minutes>99):(?P<seconds>99)" + _FRACTION
_UNIT_WORDS = (
    r"(?:(?P<hours>9{1,6}) ?h(?:rs?|ours?)? ?)?(?:(?P<minutes>9{1,6}) ?m(?:ins?|inutes?)? ?)?"
    rf"(?:(?P<seconds>9{{1,6}}){_FRACTION} ?s(?:ecs?|econds?)?)?"
)
DURATION_PATTERNS = {
    duration_format: [re.compile(pattern) for pattern in (_THREE_FIELDS, two_fields, _UNIT_WORDS)]
    for duration_format, two_fields in (
        ("h:mm", r"(?P<hours>9{1,6}):(?P<minutes>99)"),
        ("m:ss", r"(?P<minutes>9{1,6}):(?P<seconds>99)" + _FRACTION),
    )
}
_SECONDS_BY_FIELD = {"hours": 3600, "minutes": 60, "seconds": 1}


def parse_duration_group(group: ShapeGroup, duration_format: DurationFormat) -> FloatArray | None:
    """Return the seconds of each text, or None if the shape of `group` is not a duration."""
    digit_ranges = _match_fields(group.shape.casefold(), duration_format)
    if digit_ranges is None:
        return None
    start, stop = digit_ranges.get("fraction", (0, 0))
    scale = 10 ** (stop - start)
    ticks = group.parse_integers(start, stop)
    for field, seconds in _SECONDS_BY_FIELD.items():
        ticks += group.parse_integers(*digit_ranges.get(field, (0, 0))) * seconds * scale
    return ticks / scale


def infer_duration_format(texts: list[str]) -> DurationFormat:
    """Return how most of `texts` are written, or "" unless they are durations.

    Two fields are hours and minutes, as in a spreadsheet, unless they have a fraction or occur
    beside three fields that all reach an hour (59:30 and 1:02:10).
    """
    texts = [text.strip().casefold() for text in texts if text.lstrip()[:1].isdigit()]
    matches = [
        (text, fields)
        for text in texts
        if (fields := _match_fields(re.sub("[0-9]", "9", text), "m:ss"))
    ]
    if 2 * len(matches) <= len(texts):
        return ""
    clock_texts = [text for text, _ in matches if ":" in text]
    if not clock_texts:  # a single unit, as in 5 m, may be something other than time
        return (
            "h:mm"
            if len({field for _, fields in matches for field in fields} - {"fraction"}) > 1
            else ""
        )
    short_texts = [text for text in clock_texts if text.count(":") == 1]
    hours = [int(text.split(":")[0]) for text in clock_texts if text.count(":") == 2]
    has_fraction = any(re.search("[.,]", text) for text in short_texts)
    omits_zero_hours = short_texts and hours and min(hours) > 0
    return "m:ss" if has_fraction or omits_zero_hours else "h:mm"


def format_duration(seconds: float) -> str:
    """Return 3730.5 as 1:02:10.5."""
    minutes, microseconds = divmod(round(abs(seconds) * 1e6), 60_000_000)
    seconds_text = f"{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds_text}"


@lru_cache(maxsize=4096)
def _match_fields(shape: str, duration_format: DurationFormat) -> dict[str, tuple[int, int]] | None:
    for pattern in DURATION_PATTERNS[duration_format]:
        if match := pattern.fullmatch(shape):
            return find_digit_ranges(match)
    return None
