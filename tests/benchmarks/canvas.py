"""Time to first paint, repaint time and event-loop stalls of the tree canvas, for large trees.

xvfb-run python -m tests.benchmarks.canvas
"""

import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF

import id3desk
from id3desk.project.loading import LoadResult, load_file
from id3desk.ui.state.page_id import PageId
from tests.benchmarks.common import measure_action, open_window
from tests.benchmarks.timing import measure_time
from tests.support.datasets import generate_dataset


def benchmark_first_paint(window, model):
    def show_model():
        window.show_document(LoadResult("Tree", model=model), PageId.TREE)
        window.repaint()

    seconds, _ = measure_action(window, show_model)
    print(f"{len(model.tree):,} nodes on screen in {seconds:.2f} s")


def benchmark_repaint(window):
    canvas = window.workspace.current_page.canvas
    seconds, stall_seconds = measure_action(
        window, lambda: canvas.update_expansion(lambda expansion: expansion.expand_subtree(0))
    )
    print(
        f"{len(canvas.scene.layout):,} nodes expanded in {seconds:.1f} s, "
        f"longest stall {stall_seconds * 1000:.0f} ms"
    )
    durations_ms = []
    while canvas.viewport.zoom < 1.5:
        canvas.zoom_by(1)
        for _ in range(5):
            canvas.viewport.pan_by(QPointF(37, 0))
            canvas.apply_viewport()
            durations_ms.append(measure_time(canvas.repaint)[0] * 1000)
    median, p95, maximum = np.percentile(durations_ms, [50, 95, 100])
    print(f"Repaint: median {median:.1f} ms, 95th percentile {p95:.1f}, maximum {maximum:.1f}")


def benchmark_training_stall(window, path):
    project = load_file(path).project.with_settings(method="id3")

    def has_split_analysis():
        return window.workspace and window.workspace.current_page.panel.detail

    seconds, stall_seconds = measure_action(
        window, lambda: window.show_document(LoadResult("Rows", project)), has_split_analysis
    )
    print(
        f"Textbook ID3 on {len(project.table):,} rows, with the root's split analysis: "
        f"{seconds:.1f} s, longest stall {stall_seconds * 1000:.0f} ms"
    )


def main():
    frame = generate_dataset(1_000_000, categorical_count=20, numeric_count=0, noise=0.3)
    with tempfile.TemporaryDirectory() as directory, open_window() as window:
        for row_count in 18_500, 1_000_000, 185_000:
            benchmark_first_paint(window, id3desk.train(frame[:row_count], method="id3"))
        benchmark_repaint(window)
        frame.to_csv(path := Path(directory, "rows.csv"), index=False)
        del frame
        benchmark_training_stall(window, path)


if __name__ == "__main__":
    main()
