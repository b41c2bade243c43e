"""A shared thread pool for NumPy work, which releases the GIL, and cooperative pausing."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

THREAD_COUNT = min(os.cpu_count() or 1, 8)
MAX_PAUSE_SECONDS = 0.1  # prevents deadlock if the pausing thread waits for a worker

_resume_event = Event()
_pause_deadline = 0.0


@contextmanager
def pause_workers() -> Iterator[None]:
    """Make `wait_if_paused` block, since GIL contention makes a repaint three times as slow.

    For the main thread only. Leaving a nested pause restores the deadline of the enclosing one.
    """
    global _pause_deadline
    enclosing_deadline, _pause_deadline = _pause_deadline, monotonic() + MAX_PAUSE_SECONDS
    _resume_event.clear()
    try:
        yield
    finally:
        _pause_deadline = enclosing_deadline
        if enclosing_deadline <= monotonic():
            _resume_event.set()


def wait_if_paused() -> None:
    """Block a worker thread until `pause_workers` exits, for at most `MAX_PAUSE_SECONDS`."""
    if (remaining_seconds := _pause_deadline - monotonic()) > 0:
        _resume_event.wait(remaining_seconds)


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], use_threads: bool = True
) -> Iterator[Result]:
    """Yield `function(item)` in input order. Closing the iterator cancels unstarted items."""

    def run_work_item(item: Item) -> Result:
        wait_if_paused()
        return function(item)

    if not use_threads or THREAD_COUNT == 1 or len(items) < 2:
        yield from map(function, items)
        return
    executor = _get_executor(THREAD_COUNT, os.getpid())
    pending = deque((item, executor.submit(run_work_item, item)) for item in items)
    try:
        while pending:
            item, future = pending.popleft()
            # Running an unstarted item here prevents deadlock in nested calls, and keeps a short
            # task from queuing behind a long one.
            yield run_work_item(item) if future.cancel() else future.result()
    finally:
        for future in [future for _, future in pending if not future.cancel()]:
            future.exception()  # blocks until the item finishes


@cache
def _get_executor(thread_count: int, process_id: int) -> ThreadPoolExecutor:
    """`process_id` gives a forked child its own executor, since it inherits no threads."""
    from concurrent.futures import ThreadPoolExecutor  # deferred to shorten start-up

    return ThreadPoolExecutor(thread_count)
