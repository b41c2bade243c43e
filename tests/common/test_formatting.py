import pytest

from id3desk.common.formatting import truncate_text
from id3desk.common.quoting import quote_text


@pytest.mark.parametrize(("text", "expected"), [("", ""), ("abcd", "abcd"), ("abcde", "abc…")])
def test_truncate_text_counts_ellipsis_in_limit(text, expected):
    assert truncate_text(text, 4) == expected


def test_quote_text_collapses_whitespace_and_truncates():
    assert quote_text(" a\n b ") == "“a b”"
    assert quote_text("a" * 41) == f"“{'a' * 39}…”"
