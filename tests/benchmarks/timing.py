"""Wall-clock timing. It imports no Qt, so that headless benchmarks do not load it."""

import time


def measure_time(function, repeat_count=1):
    """Return the minimum duration of `function()` in seconds, and its last result."""
    min_seconds = float("inf")
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        result = function()
        min_seconds = min(min_seconds, time.perf_counter() - start_time)
    return min_seconds, result
