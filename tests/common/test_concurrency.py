import threading

import pytest

from id3desk.common import concurrency


@pytest.fixture(autouse=True)
def use_two_threads(monkeypatch):
    monkeypatch.setattr(concurrency, "THREAD_COUNT", 2)


def test_map_parallel_preserves_order_without_deadlock_when_nested():
    def compute_products(factor):
        return list(concurrency.map_parallel(lambda value: value * factor, range(6)))

    expected = [[value * factor for value in range(6)] for factor in range(8)]
    assert list(concurrency.map_parallel(compute_products, range(8))) == expected


def test_map_parallel_reuses_worker_threads():
    used_threads = set()
    for _ in range(20):
        used_threads.update(
            concurrency.map_parallel(lambda _: threading.current_thread(), range(50))
        )
    assert len(used_threads - {threading.current_thread()}) <= 2


def test_map_parallel_propagates_exception():
    with pytest.raises(ZeroDivisionError):
        list(concurrency.map_parallel(lambda value: 1 / value, [1, 0, 2]))


def test_workers_stay_paused_until_outermost_pause_ends(monkeypatch):
    monkeypatch.setattr(concurrency, "MAX_PAUSE_SECONDS", 60)
    worker = threading.Thread(target=concurrency.wait_if_paused)
    with concurrency.pause_workers():
        with concurrency.pause_workers():
            worker.start()
        worker.join(0.05)
        assert worker.is_alive()
    worker.join(30)
    assert not worker.is_alive()
