import gc
from threading import Event

from id3desk.ui.tasks.runner import TaskKey, TaskRunner
from tests.support.window_driver import TIMEOUT_MS


def test_gc_stays_disabled_until_all_runners_are_idle(qtbot):
    slow_runner, fast_runner, release_event, results = TaskRunner(), TaskRunner(), Event(), []
    slow_runner.start_task(
        TaskKey.TRAIN, "", lambda _: release_event.wait(), on_success=results.append
    )
    try:
        fast_runner.start_task(TaskKey.OPEN, "", lambda _: "fast", on_success=results.append)
        qtbot.waitUntil(lambda: fast_runner.is_idle, timeout=TIMEOUT_MS)
        assert not gc.isenabled()
    finally:
        release_event.set()
        slow_runner.shut_down()
    assert gc.isenabled()
    assert results == ["fast"]
