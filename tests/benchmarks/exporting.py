"""Duration, file size and longest event-loop stall of each export, at its maximum tree size.

python -m tests.benchmarks.exporting [ROW_COUNT]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import id3desk
from id3desk.export.registry import get_export_formats
from id3desk.ui.printing.report import write_report
from tests.benchmarks.common import measure_action, open_window
from tests.support.datasets import generate_dataset


def main(row_count=200_000):
    frame = generate_dataset(row_count, noise=0.3)
    export_formats = get_export_formats(write_report)
    models = {
        max_rules: id3desk.train(frame, "Outcome", "id3", max_depth=60, max_leaves=max_rules)
        for max_rules in {export_format.max_rules for export_format in export_formats}
    }
    print(f"{'Format':<12}{'Rules':>8}{'Time':>9}{'Size':>10}{'Longest stall':>15}")
    with tempfile.TemporaryDirectory() as directory, open_window() as window:
        for export_format in export_formats:
            model = models[export_format.max_rules]
            path = Path(directory, f"tree{export_format.extension}")
            save_model = partial(export_format.save_model, model, path)
            start_task = partial(
                window.task_runner.start_task, path, "Saving", save_model, on_success=lambda _: None
            )
            seconds, stall_seconds = measure_action(window, start_task)
            print(
                f"{export_format.extension:<12}{model.leaf_count:>8,}{seconds:>8.1f}s"
                f"{path.stat().st_size / 1e6:>7.1f} MB{stall_seconds * 1000:>12.0f} ms"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
