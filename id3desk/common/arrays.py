"""Type aliases for NumPy arrays. Docstrings state the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type BoolArray = NDArray[np.bool_]
type IntArray = NDArray[np.integer]
type FloatArray = NDArray[np.float64]
