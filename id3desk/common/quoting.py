"""Quoting of user text inside messages."""

from id3desk.common.formatting import truncate_text

MAX_QUOTED_LENGTH = 40


def quote_text(text: str) -> str:
    """Return `text` in quotation marks, with whitespace collapsed, truncated if it is long."""
    line = " ".join(text[: 4 * MAX_QUOTED_LENGTH].split())  # the slice bounds the work
    return f"“{truncate_text(line, MAX_QUOTED_LENGTH)}”"
