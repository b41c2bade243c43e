"""Groups texts by shape, such as $9,999.99, so that a regex is matched once per shape."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from id3desk.common.arrays import IntArray
from id3desk.table.parsing.categories import normalize_width
from id3desk.table.parsing.parse_options import StringArray
from id3desk.table.parsing.string_arrays import factorize_bytes, iterate_slices, map_strings

MAX_TEXT_LENGTH = 56  # no number or date is longer

_TEXTS_PER_BATCH = 65_536  # so that a shape code fits in uint16, which NumPy sorts by radix
_FULL_WIDTH_UTF8_PREFIX = "０".encode()[:2]
_DIGITS_TO_NINES = bytes.maketrans(b"012345678", b"999999999")
_NINE = ord("9")


class ShapeGroup(NamedTuple):
    """Texts that differ only in their digits."""

    shape: str  # the text with 9 for every digit
    indices: IntArray  # into the input array
    digits: NDArray[np.uint8]  # ASCII codes, of shape (digits per text, texts)

    def parse_integers(self, start: int, stop: int) -> IntArray:
        """Return the integer formed by `digits[start:stop]` of each text."""
        integers = np.zeros(len(self.indices), np.int64)
        for ascii_codes in self.digits[start:stop]:
            integers *= 10
            integers += ascii_codes & 15
        return integers


def find_digit_ranges(match: re.Match[str]) -> dict[str, tuple[int, int]]:
    """Return the (start, stop) among a shape's digits of each named group that matched digits."""
    shape = match.string
    return {
        name: (shape.count("9", 0, match.start(name)), shape.count("9", 0, match.end(name)))
        for name, text in match.groupdict().items()
        if text and text[0] == "9"
    }


def group_by_shape(texts: StringArray) -> Iterator[ShapeGroup]:
    """Yield groups of `texts`, skipping those without a digit or too long to be a number or date.

    A shape is yielded once for each batch in which it occurs.
    """
    for batch in iterate_slices(len(texts), _TEXTS_PER_BATCH):
        max_length = min(int(np.strings.str_len(texts[batch]).max()), MAX_TEXT_LENGTH)
        byte_width = (max_length + 15) // 8 * 8  # characters such as € take several bytes
        encoded = texts[batch].astype(f"V{byte_width}")
        if _FULL_WIDTH_UTF8_PREFIX in encoded.tobytes():
            encoded = map_strings(normalize_width, texts[batch]).astype(encoded.dtype)
        shapes = np.frombuffer(encoded.tobytes().translate(_DIGITS_TO_NINES), f"S{byte_width}")
        shape_codes, first_indices = factorize_bytes(shapes)
        order = np.argsort(shape_codes.astype(np.uint16), kind="stable")
        stops = np.cumsum(np.bincount(shape_codes)).tolist()
        unique_shapes = shapes[first_indices].tolist()
        for shape, start, stop in zip(unique_shapes, [0, *stops], stops, strict=False):
            if b"9" in shape and len(shape) < byte_width:
                indices = order[start:stop]
                digit_offsets = [offset for offset, byte in enumerate(shape) if byte == _NINE]
                byte_matrix = encoded.take(indices).view(np.uint8).reshape(-1, byte_width)
                yield ShapeGroup(
                    normalize_width(shape.decode()).strip(),
                    indices + batch.start,
                    byte_matrix.T[digit_offsets],
                )
