"""Formatting of counts, lists, percentages and long texts for display."""

from collections.abc import Sequence


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return text such as '1 row' or '1,200 rows'. `plural` defaults to `noun` plus 's'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_list(
    items: Sequence[str], conjunction: str = "and", max_items: int | None = None
) -> str:
    """Return 'a, b and c', or 'a, b and 7 more' if at least two items exceed `max_items`."""
    parts = list(items)
    if max_items is not None and len(parts) > max_items + 1:
        parts = [*parts[:max_items], f"{len(parts) - max_items:,} more"]
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def format_percent(fraction: float) -> str:
    """Return a whole percentage that is 0% or 100% only if `fraction` is exactly 0 or 1."""
    if 0 < fraction < 0.005:
        return "<1%"
    if 0.995 <= fraction < 1:
        return ">99%"
    return f"{fraction:.0%}"


def truncate_text(text: str, max_length: int) -> str:
    """Shorten `text` to at most `max_length` characters, including a final ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
