"""Operations on large string arrays, chunked so that no single call holds the GIL for long."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from threading import Lock

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from id3desk.common.arrays import Array, BoolArray, IntArray
from id3desk.table.parsing.parse_options import STRING_DTYPE, StringArray

CHUNK_SIZE = 32_768

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio
_used_lengths: dict[int, int] = {}  # by id() of each buffer from `allocate_with_capacity`
_used_lengths_lock = Lock()


def iterate_slices(length: int, chunk_size: int = CHUNK_SIZE) -> Iterator[slice]:
    """Yield consecutive slices of at most `chunk_size` that cover `range(length)`."""
    return (slice(start, min(start + chunk_size, length)) for start in range(0, length, chunk_size))


def take_strings(strings: StringArray, indices: IntArray) -> StringArray:
    result = np.empty(len(indices), STRING_DTYPE)
    for chunk in iterate_slices(len(indices)):
        result[chunk] = strings[indices[chunk]]
    return result


def strings_to_list(strings: StringArray) -> list[str]:
    result: list[str] = []
    for chunk in iterate_slices(len(strings)):
        result += strings[chunk].tolist()
    return result


def strings_from_list(strings: list[str]) -> StringArray:
    result = np.empty(len(strings), STRING_DTYPE)
    for chunk in iterate_slices(len(strings)):
        result[chunk] = strings[chunk]
    return result


def map_strings(
    function: Callable[[str], object], strings: StringArray, dtype: DTypeLike = STRING_DTYPE
) -> Array:
    """Return `function(string)` for each string, as an array of `dtype`."""
    result = np.empty(len(strings), dtype)
    for chunk in iterate_slices(len(strings)):
        result[chunk] = list(map(function, strings[chunk].tolist()))
    return result


def get_blank_mask(strings: StringArray) -> BoolArray:
    """Return which strings are empty or only whitespace."""
    is_blank = np.empty(len(strings), bool)
    for chunk in iterate_slices(len(strings)):
        is_blank[chunk] = (strings[chunk] == "") | np.strings.isspace(strings[chunk])
    return is_blank


def get_code_dtype(value_count: int) -> type[np.integer]:
    """Return the smallest integer type that can index `value_count` values."""
    return np.uint8 if value_count < 256 else np.uint16 if value_count < 65_536 else np.int32


def factorize_keys(keys: Array) -> tuple[IntArray, IntArray]:
    """Return each key's code, numbered by first occurrence, and each code's first index."""
    codes, unique_keys = pd.factorize(keys)
    first_indices = np.empty(len(unique_keys), np.intp)
    if len(unique_keys):
        last_new_index = int(np.argmax(codes == len(unique_keys) - 1))
        # Assigned in reverse, so the first occurrence is written last.
        first_indices[codes[last_new_index::-1]] = np.arange(last_new_index, -1, -1)
    return codes, first_indices


def factorize_strings(strings: StringArray) -> tuple[IntArray, IntArray]:
    """`factorize_keys` by 64-bit hash. Among a million strings, P(collision) is 3e-8."""
    return factorize_keys(map_strings(hash, strings, np.int64))


def combine_hashes(hashes: NDArray[np.uint64], words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Mix one more 64-bit word into each hash (xorshift-multiply)."""
    return np.asarray((hashes ^ (hashes >> np.uint64(29))) * _HASH_MULTIPLIER + words)


def factorize_bytes(byte_strings: NDArray[np.bytes_]) -> tuple[IntArray, IntArray]:
    """`factorize_keys` for fixed-width byte strings whose width is a multiple of 8. Exact."""
    word_count = byte_strings.itemsize // 8
    hashes, *later_words = byte_strings.view(np.uint64).reshape(len(byte_strings), word_count).T
    later_words = [words for words in later_words if words.any()]
    for words in later_words:
        hashes = combine_hashes(hashes, words)
    codes, first_indices = factorize_keys(hashes)
    # `combine_hashes` is invertible, so equal hashes and equal later words imply equal first words.
    if all(np.array_equal(words[first_indices][codes], words) for words in later_words):
        return codes, first_indices
    return factorize_keys(np.unique(byte_strings, return_inverse=True)[1])


def allocate_with_capacity(length: int, dtype: DTypeLike = STRING_DTYPE) -> Array:
    """Like `np.empty`, but a large array has spare capacity for `append_with_capacity`."""
    if length < CHUNK_SIZE:
        return np.empty(length, dtype)
    buffer = np.empty(length + CHUNK_SIZE, dtype)
    _used_lengths[id(buffer)] = length
    weakref.finalize(buffer, _used_lengths.pop, id(buffer))
    return buffer[:length]


def concatenate_with_capacity(arrays: Sequence[Array]) -> Array:
    """Concatenate one or more `arrays` into a result of `allocate_with_capacity`."""
    result, offset = allocate_with_capacity(sum(map(len, arrays)), arrays[0].dtype), 0
    for array in arrays:
        for chunk in iterate_slices(len(array)):
            result[offset:][chunk] = array[chunk]
        offset += len(array)
    return result


def append_with_capacity(array: Array, suffix: Array) -> Array:
    """Return `array` followed by `suffix`, leaving `array` unchanged.

    Successive results are views of one buffer, so the undo history holds no copies.
    """
    length, buffer = len(array) + len(suffix), array.base
    with _used_lengths_lock:
        if (
            buffer is not None
            and _used_lengths.get(id(buffer)) == len(array)
            and length <= len(buffer)
        ):
            _used_lengths[id(buffer)] = length
            buffer[len(array) : length] = suffix
            return buffer[:length]
    return concatenate_with_capacity([array, suffix])
