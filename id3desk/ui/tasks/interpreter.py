"""Workarounds for the GIL and the garbage collector. Call them from the UI thread only."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from id3desk.common.concurrency import pause_workers

# Qt releases the GIL in every call. With the default interval of 5 ms, a busy worker thread would
# hold the GIL for that long after each call, and one repaint would take seconds.
# Windows rounds this down to a 0 ms wait, so a waiting thread spins while another is in a long C
# call that holds the GIL. The shortest real wait, 1 ms, would instead delay every Qt call.
GIL_SWITCH_INTERVAL_SECONDS = 0.00002

_gc_suspension_count = 0


def shorten_gil_switch_interval() -> None:
    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)


@contextmanager
def prioritize_ui_thread() -> Iterator[None]:
    """Pause worker threads at their next progress report, to avoid GIL contention. Reentrant."""
    with pause_workers():
        yield


def suspend_gc() -> None:
    """Disable automatic garbage collection until every call has a matching `resume_gc`.

    A collection triggered in a worker thread could destroy a QObject in that thread and crash.
    """
    global _gc_suspension_count
    _gc_suspension_count += 1
    gc.disable()


def resume_gc() -> None:
    global _gc_suspension_count
    _gc_suspension_count -= 1
    if not _gc_suspension_count:
        gc.enable()
