"""Detects the encoding of a text file."""

import locale
import os

import chardet

# The languages of the systems that use each code page.
_REGIONAL_CODE_PAGES = {
    "cp1250": ("bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq"),
    "cp1251": ("be", "bg", "mk", "ru", "sr", "uk"),
    "cp1254": ("az", "tr"),
    "cp1257": ("et", "lt", "lv"),
    "cp1258": ("vi",),
    "cp874": ("th",),
    "cp1253": ("el",),
    "cp1255": ("he",),
    "cp1256": ("ar", "fa", "ur"),
    "cp932": ("ja",),
    "cp936": ("zh",),
    "cp949": ("ko",),
    "cp950": ("zh",),
}
_UNIVERSAL_ENCODINGS = (
    "ascii", "cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32",
    "utf-32-be", "utf-32-le", "iso2022_jp_2",
)  # fmt: skip
_CHARDET_NAMES = {"cp936": "gb18030", "cp950": "big5hkscs"}  # their supersets
_ASCII_BYTES = bytes(range(128))
_MAX_AMBIGUOUS_BYTE_COUNT = 3  # distinct non-ASCII bytes


def detect_encoding(data: bytes) -> str | None:
    """Return the encoding of `data`, or None if it is binary.

    A currency sign or a few accented letters fit Windows-1252 and the regional code pages equally
    well. In that case, only the system's own regional code page is a candidate.
    """
    is_ambiguous = (
        len(set(data.translate(None, _ASCII_BYTES)[:100_000])) <= _MAX_AMBIGUOUS_BYTE_COUNT
    )
    language = (os.environ.get("LC_ALL") or os.environ.get("LANG", "")).partition("_")[0]
    system_code_pages = [
        _CHARDET_NAMES.get(code_page, code_page)
        for code_page, languages in _REGIONAL_CODE_PAGES.items()
        if code_page == locale.getencoding() or language in languages
    ]
    return chardet.detect(
        data,
        max_bytes=max(len(data), 1),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=[*_UNIVERSAL_ENCODINGS, *system_code_pages] if is_ambiguous else None,
    )["encoding"]
