"""Read time of a long and a wide CSV file compared with pandas.read_csv, and peak memory.

python -m tests.benchmarks.reading [ROW_COUNT]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from id3desk import read_table
from tests.benchmarks.timing import measure_time
from tests.support.datasets import generate_dataset

MAX_TIME_RATIO = 2
MAX_MEMORY_GB = 1.5
# VmHWM, unlike getrusage, excludes the memory of the parent process.
PEAK_MEMORY_SCRIPT = """
import re, sys, id3desk
id3desk.train(id3desk.read_table(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_mixed_csv(path, row_count):
    """Write 20 synthetic columns, with IDs, dates, prices, markers and variant spellings."""
    rng = np.random.default_rng(1)
    frame = generate_dataset(row_count, categorical_count=7, numeric_count=7)
    dates = pd.date_range("2015-01-01", periods=3_000).strftime("%d/%m/%Y").to_numpy()
    memberships = np.array(["Yes", "No", "yes "], object)
    text_columns = {
        "Customer ID": [f"C{index:07d}" for index in range(row_count)],
        "Joined": rng.choice(dates, row_count),
        "Spend": [f"${cents / 100:,.2f}" for cents in rng.integers(10**7, size=row_count)],
        "Visits": rng.choice(np.array([*map(str, range(40)), "N/A", ""], object), row_count),
        "Member": rng.choice(memberships, row_count, p=[0.5, 0.49, 0.01]),
    }
    pd.concat([pd.DataFrame(text_columns), frame], axis=1).to_csv(path, index=False)


def write_wide_csv(path):
    """Write 2,000 rows of 2,000 synthetic columns."""
    generate_dataset(2_000, categorical_count=1_000, numeric_count=999).to_csv(path, index=False)


def compare_with_pandas(title, path):
    durations = [
        (measure_time(lambda: pd.read_csv(path))[0], measure_time(lambda: read_table(path))[0])
        for _ in range(3)
    ]
    pandas_seconds, seconds = np.min(durations, axis=0)
    print(
        f"{title}: {seconds:.2f} s, pandas {pandas_seconds:.2f} s, "
        f"{seconds / pandas_seconds:.1f}x (at most {MAX_TIME_RATIO}x)"
    )


def main(row_count=1_000_000):
    with tempfile.TemporaryDirectory() as directory:
        long_path, wide_path = Path(directory, "long.csv"), Path(directory, "wide.csv")
        write_mixed_csv(long_path, row_count)
        write_wide_csv(wide_path)
        compare_with_pandas(f"Open {row_count:,} x 20", long_path)
        compare_with_pandas("Open 2,000 x 2,000", wide_path)
        if sys.platform == "linux":
            command = [sys.executable, "-c", PEAK_MEMORY_SCRIPT, long_path]
            peak_gb = int(subprocess.check_output(command)) * 1024 / 1e9
            print(f"Open and train: {peak_gb:.2f} GB at the peak (at most {MAX_MEMORY_GB})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
